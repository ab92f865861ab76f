"""Luck adjustment: the variance reduction of backgammon programs, for any game with dice.

A roll's luck is the value after its best move, less the mean of that over all the rolls. Its own
mean is zero whatever the evaluator, so a result less its luck is an unbiased estimate. The move
must be the evaluator's own, and not the one that was played, or skill would count as luck.
"""

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board, Boards, Reals
from games.core.history import History, result_after, seat_to_move
from games.core.referee import Referee
from games.core.rules import Rules, legal_moves, sign_for_mover
from learners.search.expectimax import Expectimax

POINTS, WIN_MARGIN = range(2)  # the two measures of a result. The second is +1, 0 or -1


class Luck(Compiled):
    judge: Expectimax
    moves: Boards
    ratings: Reals
    total: Reals  # in each measure, for the side that moved first

    def __init__(self, rules: Rules, judge: Expectimax) -> None:
        self.judge, self.moves = judge, rules.new_boards(rules.max_moves)
        self.ratings, self.total = np.empty(rules.max_moves), np.zeros(2)

    @kernel
    def add_up(self, referee: Referee, first_roll_probabilities: Reals) -> None:
        """Find the `total` of the game so far. This uses up the referee's history."""
        history, rules, total = referee.history, referee.rules, self.total
        total[POINTS] = total[WIN_MARGIN] = 0
        for ply in range(history.ply - 1, -1, -1):  # backwards, as judging writes on the next board
            history.ply = ply
            self.judge.evaluator.reset()
            probabilities = rules.roll_probabilities if ply else first_roll_probabilities
            for roll in range(len(probabilities)):
                surprise = (roll == referee.played[ply, 0]) - probabilities[roll]
                if surprise:
                    self.add_roll(history, roll, -surprise if history.seats[ply] else surprise)

    @kernel
    def add_roll(self, history: History, roll: int, weight: float) -> None:
        count = legal_moves(history.rules, history.boards[history.ply], roll, self.moves)
        ratings = self.ratings[:count]
        self.judge.static_values(history, self.moves[:count], ratings)
        best = ratings.argmax()
        self.total[POINTS] += weight * ratings[best]
        self.total[WIN_MARGIN] += weight * self.win_margin(history, self.moves[best])

    @kernel
    def win_margin(self, history: History, after: Board) -> float:
        points, sign = result_after(history, after), sign_for_mover(history.rules, after)
        if points is None:
            self.judge.evaluator.seat = (seat_to_move(history) + (sign < 0)) % 2
            return sign * self.judge.evaluator.win_margin(after)
        return sign * min(max(points, -1), 1)
