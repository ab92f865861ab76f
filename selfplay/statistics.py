"""Means with 95% intervals, and the Elo scale."""

import math

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964
TAIL = 0.025
ELO_SCALE = 400

Interval = tuple[float, float]


def mean_interval(samples: ArrayLike) -> Interval:
    """The normal interval for the mean of independent samples."""
    values = np.asarray(samples, float)
    mean, error = float(values.mean()), Z * float(values.std()) / math.sqrt(len(values))
    return mean - error, mean + error


def bounded_interval(samples: ArrayLike, lowest: float, highest: float) -> Interval:
    """The same for samples with a known range, and sound even if they are few or all equal.

    Twenty draws have no variance, yet do not prove two players equal. An outcome that was never
    seen may still have the chance `unseen`, and the interval is never narrower than that allows.
    """
    values = np.asarray(samples, float)
    mean, unseen = float(values.mean()), 1 - TAIL ** (1 / len(values))
    low, high = mean_interval(values)
    low = min(low, mean - unseen * (mean - lowest))
    high = max(high, mean + unseen * (highest - mean))
    return max(low, lowest), min(high, highest)


def elo(score: float) -> float | None:
    """The rating difference that predicts a score. No finite one predicts 0 or 1."""
    return ELO_SCALE * math.log10(score / (1 - score)) if 0 < score < 1 else None
