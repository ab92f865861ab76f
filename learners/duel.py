"""One game between two players."""

from games.compiled import kernel
from games.compiled.arrays import Ints
from games.compiled.clock import nanoseconds
from games.referee import Referee
from learners.players import Player
from learners.workers import Halt


@kernel
def play_out(
    referee: Referee, first: Player, second: Player, mover: int, thinking: Ints, halt: Halt
) -> int:
    """Finish the game that the referee has begun, and return the points of `first`.

    `mover` is 0 if it is that player's turn. Each one's nanoseconds are added to `thinking`.
    """
    while not (referee.over or halt.raised):
        started = nanoseconds()
        move = (second if mover else first).choose(referee)
        thinking[mover] += nanoseconds() - started
        referee.play(move)
        mover = 1 - mover
    return -referee.points if mover else referee.points
