"""A player chooses a move. These are the ones that need no evaluator."""

import math
from collections.abc import Callable

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Reals
from games.randomness import Random
from games.referee import Referee


class Player(Compiled):
    """A choice depends only on the game so far and on `referee.luck`, never on earlier games."""

    @kernel
    def choose(self, referee: Referee) -> int:
        """Which row of `referee.moves` to play."""
        raise NotImplementedError


class RandomPlayer(Player):
    @kernel
    def choose(self, referee: Referee) -> int:
        return referee.luck.below(referee.count)


class HeuristicPlayer(Player):
    """Plays the move that a game's own heuristic scores highest, but always takes a win."""

    score: Callable[[Board, Board], float]

    def __init__(self, score: Callable[[Board, Board], float]) -> None:
        self.score = score

    @kernel
    def choose(self, referee: Referee) -> int:
        board = referee.history.boards[referee.history.ply]
        choice, best, ties = 0, -math.inf, 0
        for move in range(referee.count):
            opponents_points = referee.rules.result(referee.moves[move])
            if opponents_points is not None and opponents_points < 0:
                return move
            score = self.score(board, referee.moves[move])
            take, best, ties = contend(score, best, ties, referee.luck)
            if take:
                choice = move
        return choice


@helper
def contend(value: float, best: float, ties: int, luck: Random) -> tuple[bool, float, int]:
    """One step of finding a maximum with ties broken at random.

    Returns whether to take the new candidate, and the new `best` and `ties`. Taking the n-th of
    equal candidates with chance 1/n leaves each of them equally likely.
    """
    if value > best:
        return True, value, 1
    if value == best:
        return luck.below(ties + 1) == 0, best, ties + 1
    return False, best, ties


@helper
def best_of(values: Reals, luck: Random) -> int:
    """The place of the highest value. Luck is drawn on only if that value is tied."""
    best, ties = -math.inf, 0
    for value in values:
        ties = 1 if value > best else ties + (value == best)
        best = max(best, value)
    skip = luck.below(ties)
    for place in range(len(values)):
        if values[place] == best:
            if skip == 0:
                return place
            skip -= 1
    return 0  # every value is NaN: a network has diverged, which the run loop will report
