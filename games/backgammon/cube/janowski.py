"""Janowski's formulas: cubeful equities from cubeless chances. All is seen from the first seat.

If nobody could double, the equity would be a straight line in the chance to win: the dead cube.
If chances changed smoothly, each side could double just where the other must pass, and the line
would bend at those two points: the live cube. Real play lies between, by the cube's efficiency.
"""

from collections.abc import Callable

import numpy as np

from games.backgammon.board import (
    BACKGAMMON,
    HOME_POINTS,
    MOVER,
    OFF,
    OPPONENT,
    has_contact,
    rearmost,
)
from games.backgammon.cube.stakes import Stakes
from games.backgammon.features import pips_beyond
from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, IntTable, Reals, RealTable, Vector

RESULTS = (-3, -2, -1, 1, 2, 3)
LOSS, WIN = RESULTS.index(-1), RESULTS.index(1)
WIN_CHANCE = LOSS  # among the chances, each of which is to end above a gap between results
# Each further redouble moves a take point a third as far as the last. For money they converge on
# Janowski's (L - 1/2) / (W + L + 1/2), where W and L are the mean win and the mean loss.
MOST_DOUBLES = 8
MOST_STATES, NO_STATE = 1 + 2 * MOST_DOUBLES, -1

# GNU Backgammon's efficiencies. In a race, it grows with the pips to go.
WITH_CONTACT, SHORT_RACE, LONG_RACE = 0.68, 0.6, 0.7
RACE_BASE, RACE_PER_PIP = 0.55, 0.00125

# A live line bends at these chances, at the heights of passing and of being passed.
TAKE_POINT, TAKE_HEIGHT, CASH_POINT, CASH_HEIGHT = BEND_FIELDS = range(4)


class Payoffs(Compiled):
    """What each result is worth in each state of the cube: as it is, and as doubles may leave it.

    They are normalised, so that a single win at the present cube is 1, and a single loss -1.
    """

    results: RealTable
    doubled: IntTable  # for each state and seat, the state after that seat's double is taken
    beavers: bool

    def __init__(self, stakes: Stakes, worth: Callable[[int], float]) -> None:
        """`worth` is that of ending the game with so many points."""
        states, doubled = [stakes], []
        for state in states:
            row = [NO_STATE, NO_STATE]
            for seat in range(2):
                if state.is_live(seat) and state.cube < stakes.cube << MOST_DOUBLES:
                    row[seat] = len(states)
                    states.append(state.doubled_by(seat))
            doubled.append(row)
        worths = np.array(
            [[worth(state.points(one)) for one in RESULTS] for state in states], float
        )
        self.unit = float(worths[0, WIN] - worths[0, LOSS]) / 2
        self.middle = float(worths[0, WIN] + worths[0, LOSS]) / 2
        self.results, self.doubled = (worths - self.middle) / self.unit, np.array(doubled, np.int64)
        self.beavers = stakes.allows_beaver()


def new_bends() -> RealTable:
    return np.empty((MOST_STATES, len(BEND_FIELDS)))


@kernel
def write_equities(
    payoffs: Payoffs, chances: Vector, efficiency: float, bends: RealTable, equities: Reals
) -> None:
    """For each state, the equity if nobody doubles just now. `bends` is room to work in."""
    chance = chances[WIN_CHANCE]
    for state in range(len(payoffs.results) - 1, -1, -1):  # a double leads to a later state
        results, own = payoffs.results[state], bends[state]
        loss, win = _mean_loss(results, chances), _mean_win(results, chances)
        own[TAKE_POINT], own[TAKE_HEIGHT], own[CASH_POINT], own[CASH_HEIGHT] = 0, loss, 1, win
        ours, theirs = payoffs.doubled[state, 0], payoffs.doubled[state, 1]
        if theirs != NO_STATE:
            own[TAKE_POINT], own[TAKE_HEIGHT] = _reach(bends[theirs], results[LOSS]), results[LOSS]
        if ours != NO_STATE:
            own[CASH_POINT], own[CASH_HEIGHT] = _reach(bends[ours], results[WIN]), results[WIN]
        dead = _between(chance, 0, loss, 1, win)
        equities[state] = dead + efficiency * (_live(own, chance, loss, win) - dead)


@helper
def _mean_win(results: Reals, chances: Vector) -> float:
    extra = 0.0
    for gap in range(WIN, len(chances)):
        extra += chances[gap] * (results[gap + 1] - results[gap])
    return float(results[WIN] + (extra / chances[WIN_CHANCE] if extra else 0))


@helper
def _mean_loss(results: Reals, chances: Vector) -> float:
    extra = 0.0
    for gap in range(LOSS):
        extra += (1 - chances[gap]) * (results[gap + 1] - results[gap])
    return float(results[LOSS] - (extra / (1 - chances[WIN_CHANCE]) if extra else 0))


@helper
def _reach(bends: Reals, height: float) -> float:
    """The chance at which a live line has this height: where taking is as good as passing."""
    low, high = bends[TAKE_HEIGHT], bends[CASH_HEIGHT]
    return min(max(_between(height, low, bends[TAKE_POINT], high, bends[CASH_POINT]), 0.0), 1.0)


@helper
def _live(bends: Reals, chance: float, loss: float, win: float) -> float:
    low, high = bends[TAKE_POINT], bends[CASH_POINT]
    if chance < low:
        return _between(chance, 0, loss, low, bends[TAKE_HEIGHT])
    if chance > high:
        return _between(chance, high, bends[CASH_HEIGHT], 1, win)
    return _between(chance, low, bends[TAKE_HEIGHT], high, bends[CASH_HEIGHT])


@helper
def _between(x: float, x0: float, y0: float, x1: float, y1: float) -> float:
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0) if x1 > x0 else y0


@helper
def cube_efficiency(board: Board) -> float:
    if has_contact(board):
        return WITH_CONTACT
    if max(rearmost(board, MOVER), rearmost(board, OPPONENT)) <= HOME_POINTS:
        return SHORT_RACE
    grown = RACE_BASE + RACE_PER_PIP * pips_beyond(board, MOVER, OFF)
    return min(max(grown, SHORT_RACE), LONG_RACE)


@helper
def result_equity(payoffs: Payoffs, state: int, result: int) -> float:
    """Of a result on the board. A game that the length cap ends has none."""
    place = result + BACKGAMMON - (result > 0)
    return float(payoffs.results[state, place]) if result else 0.0


@helper
def double_and_take(payoffs: Payoffs, equities: Reals, state: int, seat: int) -> float:
    """The doubler's equity, given those of all the states. Below 0, a beaver doubles it."""
    taken = float(equities[payoffs.doubled[state, seat]] * (-1 if seat else 1))
    return 2 * taken if payoffs.beavers and taken < 0 else taken


@helper
def act_on_cube(payoffs: Payoffs, equities: Reals, seat: int) -> None:
    """Let `seat` double wherever that pays, and the other side answer as is best."""
    sign = -1 if seat else 1
    for state in range(len(payoffs.results)):
        if payoffs.doubled[state, seat] != NO_STATE:
            passed = sign * result_equity(payoffs, state, sign)
            doubled = min(double_and_take(payoffs, equities, state, seat), passed)
            equities[state] = sign * max(sign * equities[state], doubled)
