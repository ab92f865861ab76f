"""What a network predicts: for each gap between a game's results, the chance of ending above it.

Backgammon's results are -3, -2, -1, 1, 2 and 3, so it has five chances; the middle one is the
chance to win. A game with draws has two: not to lose, and to win. The expected points are what
backgammon players call the cubeless equity.
"""

from collections.abc import Sequence

import numpy as np

from games.compiled import Compiled, helper
from games.compiled.arrays import Reals, Vector


class Outcomes(Compiled):
    results: Reals

    def __init__(self, results: Sequence[int]) -> None:
        self.results = np.array(results, np.float64)


@helper
def expected_points(outcomes: Outcomes, chances: Vector) -> float:
    results = outcomes.results
    points: float = results[0]
    for gap in range(len(results) - 1):
        points += chances[gap] * (results[gap + 1] - results[gap])
    return points


@helper
def expected_sign(outcomes: Outcomes, chances: Vector) -> float:
    results = outcomes.results
    sign: float = np.sign(results[0])
    for gap in range(len(results) - 1):
        sign += chances[gap] * (np.sign(results[gap + 1]) - np.sign(results[gap]))
    return sign


@helper
def rule_out(outcomes: Outcomes, worst: int, best: int, chances: Vector) -> None:
    """Give no chance to the results below `worst` and above `best`."""
    for gap in range(len(chances)):
        if outcomes.results[gap + 1] <= worst:
            chances[gap] = 1
        elif outcomes.results[gap] >= best:
            chances[gap] = 0


@helper
def put_in_order(outcomes: Outcomes, chances: Vector) -> None:
    """Make a larger win no likelier than a smaller. Separate sigmoids do not ensure that.

    This is isotonic regression: neighbours that are out of order share their mean. It is weighted
    by the points in each gap, which leaves the expected points as they were.
    """
    results = outcomes.results
    for last in range(1, len(chances)):
        first, mean = last, chances[last] * 1.0
        while first > 0 and chances[first - 1] < mean:
            first -= 1
            share = (results[first + 1] - results[first]) / (results[last + 1] - results[first])
            mean += share * (chances[first] - mean)
        for gap in range(first, last + 1):
            chances[gap] = mean


@helper
def write_certainty(outcomes: Outcomes, points: float, chances: Vector) -> None:
    """The chances of a finished game. A draw in a game without draws lies halfway up its gap."""
    results = outcomes.results
    for gap in range(len(results) - 1):
        share = (points - results[gap]) / (results[gap + 1] - results[gap])
        chances[gap] = min(max(share, 0.0), 1.0)


@helper
def change_sides(chances: Vector) -> None:
    """Turn one side's chances into the other's: I end above a gap if you end below its mirror."""
    for gap in range((len(chances) + 1) // 2):
        mirror = len(chances) - 1 - gap
        chances[gap], chances[mirror] = 1 - chances[mirror], 1 - chances[gap]
