"""Cubeful search: expectimax over Janowski's equities, for any evaluator that gives chances.

Values are normalised equities, in which a single win at the present cube is 1. Looking ahead, it
picks one play for each roll, and carries every state of the cube down that one tree.
"""

import math

import numpy as np

from games.backgammon.cube.janowski import (
    MOST_STATES,
    NO_STATE,
    RESULTS,
    Payoffs,
    act_on_cube,
    cube_efficiency,
    double_and_take,
    new_bends,
    result_equity,
    write_equities,
)
from games.backgammon.cube.match_equity import payoffs_of
from games.backgammon.cube.stakes import Stakes
from games.compiled import helper, kernel
from games.compiled.arrays import Board, Reals, RealTable, Vector
from games.compiled.clock import nanoseconds
from games.core.history import History, pop, seat_to_move
from games.core.rules import legal_moves
from learners.evaluator import Evaluator
from learners.network.outcomes import change_sides
from learners.search.base import begin_search, must_stop
from learners.search.expectimax import NARROWER, Expectimax

PRESENT = 0  # the state that the cube is in
PASSED = 1.0  # a double that is passed wins the present cube
CUBE_MARGIN = 2  # times that of moves, since a look ahead changes a cube action more
# Where the opponent will double and win anyway, all moves are worth the same. This much of the
# equity without that double still tells them apart.
TIE_BREAK = 1e-3


class CubefulEvaluator(Evaluator):
    source: Evaluator
    payoffs: Payoffs
    chances: Vector
    bends: RealTable
    equities: Reals

    def __init__(self, source: Evaluator) -> None:
        self.source, self.chances = source, np.empty(len(RESULTS) - 1, np.float32)
        self.bends, self.equities = new_bends(), np.empty(MOST_STATES)

    @kernel
    def value(self, board: Board) -> float:
        self.write_states(board, self.equities)
        return _best_action(self.payoffs, self.equities, self.seat)

    @kernel
    def write_states(self, board: Board, equities: Reals) -> None:
        self.write_chances(board, self.chances)
        if self.seat:
            change_sides(self.chances)
        write_equities(self.payoffs, self.chances, cube_efficiency(board), self.bends, equities)

    @kernel
    def result_value(self, points: int) -> float:
        sign = _sign(self.seat)
        return sign * result_equity(self.payoffs, PRESENT, sign * points)

    @kernel
    def write_chances(self, board: Board, chances: Vector) -> bool:
        self.source.seat = self.seat
        return self.source.write_chances(board, chances)

    @kernel
    def win_margin(self, board: Board) -> float:
        self.source.seat = self.seat
        return self.source.win_margin(board)

    @kernel
    def reset(self) -> None:
        self.source.reset()


class CubefulSearch(Expectimax):
    cubeful: CubefulEvaluator  # the same as `evaluator`
    equities: RealTable  # by the turns left to look ahead: the first seat's in each state
    no_double: float  # after `judge_cube`, for the side to move
    double_take: float  # NaN if it cannot double

    def __init__(self, search: Expectimax, stakes: Stakes) -> None:
        """It takes over the other search's limits and buffers."""
        self.__setstate__(search.__getstate__())
        self.evaluator = self.cubeful = CubefulEvaluator(search.evaluator)
        self.equities = np.empty((search.depth, MOST_STATES))
        self.play_for(stakes)

    def play_for(self, stakes: Stakes) -> None:
        self.cubeful.payoffs = payoffs_of(stakes)

    @kernel
    def chance_node(self, history: History, board: Board, depth: int) -> float:
        history.push(board)
        seat, equities = seat_to_move(history), self.equities[depth]
        goes_on = self.look_ahead(history, depth)
        pop(history)
        if goes_on:
            return _best_action(self.cubeful.payoffs, equities, seat)
        return float(_sign(seat) * equities[PRESENT])

    @kernel
    def look_ahead(self, history: History, depth: int) -> bool:
        """Write `equities[depth]` for a mover who rolls at once. False if the game is over."""
        payoffs, seat, points = self.cubeful.payoffs, seat_to_move(history), history.result()
        equities = self.equities[depth, : len(payoffs.results)]
        for state in range(len(equities)):
            equities[state] = (
                0 if points is None else result_equity(payoffs, state, _sign(seat) * points)
            )
        if points is None and depth:
            self.average_rolls(history, depth, equities)
        elif points is None:
            self.cubeful.seat = seat
            self.cubeful.write_states(history.boards[history.ply], equities)
        return points is None

    @kernel
    def average_rolls(self, history: History, depth: int, total: Reals) -> None:
        rules, board, later = history.rules, history.boards[history.ply], self.equities[depth - 1]
        after = self.stack[(depth - 1) * rules.max_moves : depth * rules.max_moves]
        for roll in range(len(rules.rolls)):
            if must_stop(self):
                return
            count = legal_moves(rules, board, roll, after)
            self.best_reply(history, after[:count], 1)
            history.push(after[self.ratings[1, :count].argmax()])
            if self.look_ahead(history, depth - 1):
                act_on_cube(self.cubeful.payoffs, later, seat_to_move(history))
            pop(history)
            for state in range(len(total)):
                total[state] += rules.roll_probabilities[roll] * later[state]

    @kernel
    def judge_cube(self, history: History) -> None:
        """Before the roll. It looks deeper only while the action is close, unless `multi_pv`."""
        begin_search(self)
        payoffs, seat, margin = self.cubeful.payoffs, seat_to_move(history), self.margin
        for depth in range(self.depth):
            self.look_ahead(history, depth)
            if self.stopped:
                return
            equities, self.depth_reached = self.equities[depth], depth + 1
            self.no_double, self.double_take = _sign(seat) * equities[PRESENT], math.nan
            if payoffs.doubled[PRESENT, seat] != NO_STATE:
                self.double_take = double_and_take(payoffs, equities, PRESENT, seat)
            doubled = min(self.double_take, PASSED)
            gap = min(abs(self.no_double - doubled), abs(self.double_take - PASSED))
            is_too_dear = (
                0 < self.time_limit < (nanoseconds() - self.started) * len(history.rules.rolls)
            )
            if is_too_dear or (gap > CUBE_MARGIN * margin and not self.multi_pv):
                return
            margin /= NARROWER


@helper
def _sign(seat: int) -> int:
    return -1 if seat else 1


@helper
def _best_action(payoffs: Payoffs, equities: Reals, seat: int) -> float:
    """The equity of the side to move, which doubles if it should."""
    undoubled = equities[PRESENT]
    act_on_cube(payoffs, equities, seat)
    return float(_sign(seat) * (equities[PRESENT] + TIE_BREAK * (undoubled - equities[PRESENT])))
