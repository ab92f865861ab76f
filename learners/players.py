"""A player chooses a move. These are the ones that need no evaluator."""

import math
from collections.abc import Callable

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Reals
from games.randomness import Random
from games.referee import Referee
from games.rules import Rules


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
    scores: Reals

    def __init__(self, rules: Rules, score: Callable[[Board, Board], float]) -> None:
        self.score, self.scores = score, np.empty(rules.max_moves)

    @kernel
    def choose(self, referee: Referee) -> int:
        board, scores = referee.history.boards[referee.history.ply], self.scores[: referee.count]
        for move in range(len(scores)):
            opponents_points = referee.rules.result(referee.moves[move])
            if opponents_points is not None and opponents_points < 0:
                return move
            scores[move] = self.score(board, referee.moves[move])
        return best_of(scores, referee.luck)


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
