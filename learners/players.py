"""A player chooses a move. These are the ones that need no evaluator, and a game between two."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board, Ints, Reals
from games.compiled.clock import nanoseconds
from games.core.history import mover_sign
from games.core.referee import Referee
from games.core.rules import Rules, sign_for_mover
from games.randomness import random_argmax
from learners.workers import StopFlag


class Player(Compiled):
    """A choice depends only on the game so far and on `referee.policy_rng`, not on other games."""

    @kernel
    def choose(self, referee: Referee) -> int:
        """Which row of `referee.moves` to play."""
        raise NotImplementedError

    @kernel
    def last_value(self) -> float:
        """The points that it expects from its last choice, or NaN if it has no opinion."""
        return math.nan

    def choose_all(self, referees: Sequence[Referee]) -> list[int]:
        """A move in each of several games. Some players are faster at that than one by one."""
        return list(map(self.choose, referees))


class RandomPlayer(Player):
    @kernel
    def choose(self, referee: Referee) -> int:
        return referee.policy_rng.below(referee.count)


class HeuristicPlayer(Player):
    """Plays the move that a game's own heuristic scores highest, but always takes a win."""

    score: Callable[[Board, Board], float]
    scores: Reals

    def __init__(self, rules: Rules, score: Callable[[Board, Board], float]) -> None:
        self.score, self.scores = score, np.empty(rules.max_moves)

    @kernel
    def choose(self, referee: Referee) -> int:
        board, scores = referee.history.boards[referee.history.ply], self.scores[: referee.count]
        for move in range(len(scores)):
            points = referee.rules.result(referee.moves[move])
            if (
                points is not None
                and points * sign_for_mover(referee.rules, referee.moves[move]) > 0
            ):
                return move
            scores[move] = self.score(board, referee.moves[move])
        return random_argmax(scores, referee.policy_rng)


@kernel
def play_game(
    referee: Referee, first: Player, second: Player, mover: int, thinking: Ints, stop_flag: StopFlag
) -> int:
    """Finish the game that the referee has begun, and return the points of `first`.

    `mover` is 0 if it is that player's turn. Each one's nanoseconds are added to `thinking`.
    """
    while not (referee.over or stop_flag.is_set):
        started = nanoseconds()
        move = (second if mover else first).choose(referee)
        thinking[mover] += nanoseconds() - started
        referee.play(move)
        mover = 1 - mover if mover_sign(referee.history) < 0 else mover
    return -referee.points if mover else referee.points


def play_together(
    referees: Sequence[Referee],
    players: Sequence[Player],
    seats: Sequence[int],
    thinking: Ints,
    stop_flag: StopFlag,
) -> None:
    """The same for many games in step. `seats` are those of the first player."""
    while not (all(referee.over for referee in referees) or stop_flag.is_set):
        for mover, player in enumerate(players):
            due = [
                referee
                for referee, seat in zip(referees, seats, strict=True)
                if not referee.over and (referee.history.seat + seat) % 2 == mover
            ]
            started = time.perf_counter_ns()
            moves = player.choose_all(due) if due else []
            thinking[mover] += time.perf_counter_ns() - started
            for referee, move in zip(due, moves, strict=True):
                referee.play(move)
