"""Means with 95% confidence intervals, and the Elo scale."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from games.compiled.arrays import Reals

Z = 1.959964
TAIL = 0.025
NEARLY_NORMAL = 100  # degrees of freedom, beyond which Student's quantile is within about 1% of Z
FEWEST_FOR_BAND = 3  # the interval of two seeds is so wide that it would hide every curve
BLUNDER_IN_POINTS, BLUNDER_IN_SCORE = 0.5, 0.25
ELO_SCALE = 400
ELO_PER_LOGIT = ELO_SCALE / math.log(10)


Interval = tuple[float, float]


class Sample:
    """Independent observations, along the first axis.

    An observation with a weight of 3 stands for three copies of itself: it counts three times in
    the mean, but the copies add no evidence.
    """

    def __init__(self, values: ArrayLike, weights: ArrayLike | None = None) -> None:
        self.values = np.asarray(values, float)
        given = np.ones(len(self.values)) if weights is None else np.asarray(weights, float)
        self.shares = given / given.sum()
        self.size = float(given.sum() ** 2 / (given @ given))
        """Kish's effective sample size."""
        self.mean = given @ self.values / given.sum()

    def deviation(self) -> float:
        return math.sqrt(self.shares @ (self.values - self.mean) ** 2)

    def t_interval(self, may_be_skewed: bool = True) -> Reals:
        """The low and the high end for the mean. One observation shows no scatter."""
        errors = self.values - self.mean
        third_moment = self.shares**3 @ errors**3 if may_be_skewed else 0
        return np.asarray(self.mean + margins(self.shares**2 @ errors**2, third_moment, self.size))

    def interval(self, lowest: float, highest: float) -> Interval:
        """The same for values with a known range, and sound even if they are few or all equal."""
        low, high = self.t_interval().tolist()
        return allow_for_unseen((low, high), float(self.mean), self.size, (lowest, highest))

    def adjusted_estimate(
        self, lowest: float, highest: float, blunder: float
    ) -> tuple[float, Interval]:
        """The mean and its interval, for results without luck. Only the mean has a known range.

        What scatter is left comes mostly from rare mistakes, so the interval allows for one more.
        """
        mean = float(self.mean)
        unseen = t_quantile(self.size - 1) * blunder / self.size if self.size > 1 else math.inf
        down, up = np.hypot(self.t_interval() - mean, unseen)
        low, mean, high = np.clip([mean - down, mean, mean + up], lowest, highest).tolist()
        return mean, (low, high)


def allow_for_unseen(interval: Interval, mean: float, size: float, bounds: Interval) -> Interval:
    """Twenty draws have no variance, yet do not prove two players equal.

    An outcome that was never seen may still have the probability `unseen`, and lie at a bound.
    """
    (low, high), (lowest, highest), unseen = interval, bounds, 1 - TAIL ** (1 / size)
    low = min(low, mean - unseen * (mean - lowest))
    high = max(high, mean + unseen * (highest - mean))
    return float(max(low, lowest)), float(min(high, highest))


def margins(variance: ArrayLike, third_moment: ArrayLike, size: float) -> Reals:
    """From an estimate to each end of its interval, given the moments of its error.

    This is Student's interval, stretched on the side of the longer tail. A sample that is short
    of a rare outcome understates the variance as well as the mean. So, as in Wilson's score
    interval, the variance is taken at the end itself: it grows by `slope` for each unit moved.
    """
    variance = np.asarray(variance, float)
    if size <= 1:
        return np.zeros((2, *variance.shape))
    slope = np.divide(third_moment, variance, out=np.zeros_like(variance), where=variance > 0)
    squared = t_quantile(max(size - 1, 1)) ** 2
    plain = squared * variance * size / (size - 1)
    below, above = (squared * np.maximum(sign * slope, 0) / 2 for sign in (-1, 1))
    return np.array([-below - np.sqrt(below**2 + plain), above + np.sqrt(above**2 + plain)])


def t_quantile(degrees_of_freedom: float) -> float:
    if degrees_of_freedom > NEARLY_NORMAL:
        return Z
    from scipy.special import stdtrit  # slow to import, and most matches do without it

    return float(stdtrit(degrees_of_freedom, 1 - TAIL))


def elo(score: float) -> float | None:
    """The rating difference that predicts a score. No finite one predicts 0 or 1."""
    return ELO_PER_LOGIT * math.log(score / (1 - score)) if 0 < score < 1 else None


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def superiority(scores: Sample) -> float:
    """The likelihood that the true score is above a half."""
    mean, (low, high) = float(scores.mean), scores.interval(0, 1)
    margin = mean - low if mean > 0.5 else high - mean
    return NormalDist().cdf(Z * (mean - 0.5) / margin)


def normalised_elo(scores: Sample, games_each: int = 2) -> float | None:
    """The lead in units of one game's deviation, which does not depend on how drawish a game is."""
    if not np.ptp(scores.values):
        return None
    deviation = scores.deviation() * math.sqrt(games_each)
    return 2 * ELO_PER_LOGIT * (float(scores.mean) - 0.5) / deviation


def finite_or_none(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None
