"""One game between two players."""

from games.compiled import kernel
from games.compiled.arrays import Ints
from games.compiled.clock import nanoseconds
from games.referee import Referee
from learners.players import Player
from learners.workers import Halt


@kernel
def play_out(referee: Referee, mover: Player, waiter: Player, thinking: Ints, halt: Halt) -> int:
    """Finish the game that the referee has begun, and return the points of `mover`.

    Each player's nanoseconds are added to its entry in `thinking`.
    """
    turn = 0
    while not (referee.over or halt.raised):
        started = nanoseconds()
        move = (waiter if turn else mover).choose(referee)
        thinking[turn] += nanoseconds() - started
        referee.play(move)
        turn = 1 - turn
    return -referee.points if turn else referee.points
