"""Means with 95% intervals, the Elo scale, and the sequential test."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from games.compiled.arrays import Reals

Z = 1.959964
TAIL = 0.025
ELO_SCALE = 400
ELO_PER_LOGIT = ELO_SCALE / math.log(10)

ERROR_RATE = 0.05  # of the sequential test, for each kind of error
LLR_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
EMPTY_COUNT = 1e-3  # stands in for an outcome that has not occurred
BISECTIONS, REFINEMENTS = 50, 10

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
    return ELO_PER_LOGIT * math.log(score / (1 - score)) if 0 < score < 1 else None


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def superiority(scores: Reals) -> float:
    """The likelihood that the true score is above a half."""
    mean, (low, high) = float(scores.mean()), bounded_interval(scores, 0, 1)
    margin = mean - low if mean > 0.5 else high - mean
    return NormalDist().cdf(Z * (mean - 0.5) / margin)


def normalised_elo(scores: Reals, games_each: int = 2) -> float | None:
    """The lead in units of one game's deviation, which does not depend on how drawish a game is."""
    deviation = float(scores.std()) * math.sqrt(games_each)
    return 2 * ELO_PER_LOGIT * (float(scores.mean()) - 0.5) / deviation if deviation else None


@dataclass(frozen=True)
class Hypotheses:
    """Two differences in Elo, between which the generalised sequential test decides."""

    low: float
    high: float
    normalised: bool = False

    def log_likelihood_ratio(self, counts: ArrayLike) -> float:
        """`counts` are of each outcome, worst first: three for games, five for pairs.

        Each hypothesis is given the likeliest distribution of outcomes that agrees with it. The
        usual short cut by mean and variance explodes while all the outcomes so far are alike.
        """
        seen = np.maximum(np.asarray(counts, float), EMPTY_COUNT)
        low, high = (self._likeliest(seen / seen.sum(), elo) for elo in (self.low, self.high))
        return float(seen @ np.log(high / low))

    def _likeliest(self, shares: Reals, elo: float) -> Reals:
        scores = np.linspace(0, 1, len(shares))
        if not self.normalised:
            return _tilted(shares, scores - expected_score(elo))
        lead = elo * math.sqrt(len(shares) // 2) / (2 * ELO_PER_LOGIT)
        fitted = np.full(len(shares), 1 / len(shares))
        for _ in range(REFINEMENTS):
            deviations = scores - fitted @ scores
            spread = math.sqrt(fitted @ deviations**2)
            fitted = _tilted(
                shares, scores - 0.5 - lead * spread * (1 + (deviations / spread) ** 2) / 2
            )
        return fitted


def _tilted(shares: Reals, terms: Reals) -> Reals:
    """The distribution nearest to `shares` under which the mean of `terms` is zero."""
    pairs = list(zip(shares.tolist(), terms.tolist(), strict=True))
    low, high = -1 / float(terms.max()), -1 / float(terms.min())
    for _ in range(BISECTIONS):
        tilt = (low + high) / 2
        is_too_small = sum(share * term / (1 + tilt * term) for share, term in pairs) > 0
        low, high = (tilt, high) if is_too_small else (low, tilt)
    return shares / (1 + tilt * terms)


def verdict(log_likelihood_ratio: float) -> str | None:
    """H1 for the higher difference, H0 for the lower, or None while the test must go on."""
    if abs(log_likelihood_ratio) < LLR_BOUND:
        return None
    return "H1" if log_likelihood_ratio > 0 else "H0"
