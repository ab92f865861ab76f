"""Search with dice that spends its evaluator only on the moves that a quicker one shortlists."""

import math

import numpy as np

from games.compiled import kernel
from games.compiled.arrays import Boards, Reals
from games.game import Game
from games.history import History
from learners.evaluator import Evaluator
from learners.search.expectimax import Expectimax, worth_of_move

ALWAYS_JUDGED = 2  # so that the move played has a rival


class Scouted(Expectimax):
    scout: Evaluator
    shortlist: int
    scouted: Reals  # the scout's opinion of the moves in hand

    def __init__(
        self, game: Game, evaluator: Evaluator, depth: int, scout: Evaluator, shortlist: int
    ) -> None:
        super().__init__(game.rules, evaluator, depth)
        self.scout, self.shortlist, self.scouted = scout, shortlist, np.empty(game.max_moves)

    @kernel
    def glance(self, history: History, moves: Boards, ratings: Reals) -> None:
        scouted, is_short = self.scouted[: len(moves)], len(moves) <= self.shortlist
        self.scout.reset()
        for move in range(len(moves)):
            scouted[move] = 0 if is_short else worth_of_move(self.scout, history, moves[move])
            ratings[move] = -math.inf
        floor = scouted[scouted.argmax()] - self.margin
        for place in range(min(self.shortlist, len(moves))):
            best = scouted.argmax()
            if place >= ALWAYS_JUDGED and scouted[best] < floor:
                break
            scouted[best] = -math.inf
            ratings[best] = worth_of_move(self.evaluator, history, moves[best])
