"""Luck adjustment: the variance reduction of backgammon programs, for any game with dice.

A roll's luck is the value after its best move, less the mean of that over all the rolls. Its own
mean is zero whatever the evaluator, so a result less its luck is an unbiased estimate. The move
must be the evaluator's own, and not the one that was played, or skill would count as luck.
"""

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board, Boards, Reals
from games.core.history import History, pop, result_after, seat_after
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
    def add_up(self, referee: Referee, first_roll_probabilities: Reals, since: int) -> None:
        """Find the `total` from ply `since` on. This takes the referee's history back to there."""
        history, rules = referee.history, referee.rules
        self.total[POINTS] = self.total[WIN_MARGIN] = 0
        while history.ply > since:  # backwards, as judging writes on the next board
            pop(history)
            ply = history.ply
            probabilities = rules.roll_probabilities if ply else first_roll_probabilities
            sign = -1 if history.seats[ply] else 1
            self.add_turn(history, referee.played[ply, 0], probabilities, sign)

    @kernel
    def add_turn(self, history: History, rolled: int, probabilities: Reals, sign: int) -> None:
        self.judge.evaluator.reset()
        for roll in range(len(probabilities)):
            surprise = (roll == rolled) - probabilities[roll]
            if surprise:
                self.add_roll(history, roll, sign * surprise)

    @kernel
    def add_roll(self, history: History, roll: int, weight: float) -> None:
        count = legal_moves(history.rules, history.boards[history.ply], roll, self.moves)
        ratings = self.ratings[:count]
        self.judge.shortlisted_values(history, self.moves[:count], ratings)
        best = ratings.argmax()
        self.total[POINTS] += weight * ratings[best]
        self.total[WIN_MARGIN] += weight * self.win_margin(history, self.moves[best])

    @kernel
    def win_margin(self, history: History, after: Board) -> float:
        points, sign = result_after(history, after), sign_for_mover(history.rules, after)
        if points is None:
            self.judge.evaluator.seat = seat_after(history, after)
            return sign * self.judge.evaluator.win_margin(after)
        return sign * min(max(points, -1), 1)
