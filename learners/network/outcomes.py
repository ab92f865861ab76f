"""What a network predicts: for each gap between a game's results, the chance of ending above it.

Backgammon's results are -3, -2, -1, 1, 2 and 3, so it has five chances; the middle one is the
chance to win. A game with draws has two: not to lose, and to win.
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
