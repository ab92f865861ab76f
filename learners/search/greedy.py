"""Look one turn ahead, and play the move that leaves the opponent worst off."""

import math

from games.compiled import kernel
from games.compiled.bits import copy_board
from games.history import result_after
from games.referee import Referee
from learners.players import contend
from learners.search.search import Search


class Greedy(Search):
    @kernel
    def choose(self, referee: Referee) -> int:
        self.evaluator.reset()
        choice, best, ties = 0, -math.inf, 0
        for move in range(referee.count):
            after = referee.moves[move]
            points = result_after(referee.history, after)
            value = -self.evaluator.value(after) if points is None else -points
            take, best, ties = contend(value, best, ties, referee.luck)
            if take:
                choice = move
                self.leaf_is_over = points is not None
                self.leaf_points = 0 if points is None else points
        copy_board(referee.moves[choice], self.leaf)
        self.value, self.leaf_plies = best, 1
        return choice
