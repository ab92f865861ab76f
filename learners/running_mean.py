"""A mean that favours recent samples.

It is an array, so that it is saved with a learner's state.
"""

import numpy as np

from games.compiled import helper
from games.compiled.arrays import Reals

MEMORY = 10_000  # roughly how many samples count


def new_running_mean() -> Reals:
    """The weighted sum of the samples, and the sum of their weights."""
    return np.zeros(2)


@helper
def add_sample(sums: Reals, sample: float, weight: float = 1.0) -> None:
    keep = MEMORY / (MEMORY + weight)
    sums[0] = sums[0] * keep + sample * weight
    sums[1] = sums[1] * keep + weight


def mean_of(sums: Reals) -> float:
    return float(sums[0] / sums[1]) if sums[1] else 0.0
