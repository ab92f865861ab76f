"""The pentanomial sequential probability ratio test (SPRT), which ends a match once it can."""

import collections
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from games.compiled.arrays import Reals
from games.errors import InputError, quote
from selfplay.matches.pairs import PairResults, adjusted_scores, pair_scores
from selfplay.support.statistics import BLUNDER_IN_SCORE, ELO_PER_LOGIT, expected_score

ERROR_RATE = 0.05  # of the sequential test, for each kind of error
LLR_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
EMPTY_COUNT = 1e-3  # stands in for an outcome that has not occurred
BISECTIONS, REFINEMENTS = 50, 10
FEWEST_ADJUSTED = 20  # fewer pairs say too little of their variance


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

    def normal_log_likelihood_ratio(self, adjusted: "Moments", raw: "Moments") -> float:
        """The same for pairs with their luck taken out, which are about normally distributed.

        Normalised Elo keeps its meaning, so its unit comes from the `raw` scores.
        """
        deviation = math.sqrt(2 * raw.mean_square_from(raw.mean))
        low, high = (
            adjusted.mean_square_from(
                0.5 + elo * deviation / (2 * ELO_PER_LOGIT)
                if self.normalised
                else expected_score(elo)
            )
            for elo in (self.low, self.high)
        )
        return adjusted.count / 2 * math.log(low / high)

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


class Moments:
    """Of the scores so far, with an allowance for a blunder that has not yet been seen."""

    def __init__(self) -> None:
        self.count, self.mean, self._squares = 0, 0.0, BLUNDER_IN_SCORE**2

    def add(self, value: float) -> None:
        """By Welford's method."""
        self.count, error = self.count + 1, value - self.mean
        self.mean += error / self.count
        self._squares += error * (value - self.mean)

    def mean_square_from(self, centre: float) -> float:
        return self._squares / self.count + (self.mean - centre) ** 2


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


MAX_ELO, MAX_NORMALISED_ELO = 1000, 100
PAIR_OUTCOMES = 5
# The test gives up when more games would add next to nothing.
MAX_MEAN_COPIES, MAX_VOID_IN_A_ROW = 20, 100


@dataclass(frozen=True)
class SprtResult:
    bounds: tuple[float, float]
    normalised: bool
    verdict: str | None
    """H1 if the higher bound is accepted, H0 if the lower, and None if the games ran out first."""
    llr: float
    llr_bound: float = LLR_BOUND


def read_hypotheses(given: str | Sequence[float], normalised: bool) -> Hypotheses:
    limit = MAX_NORMALISED_ELO if normalised else MAX_ELO
    try:
        low, high = map(float, re.split("[,:]", given) if isinstance(given, str) else given)
        if -limit <= low < high <= limit:
            return Hypotheses(low, high, normalised)
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"sprt takes LOW,HIGH in Elo, within {limit} of 0, as in 0,20; not {quote(given)}"
    )


class Sprt:
    """Takes the pairs in their scheduled order, so that timing cannot change the verdict.

    Every pair counts towards the pentanomial frequencies, as it does towards the match's score.
    They are then scaled down to the effective sample size, since a replay is no new evidence.
    """

    def __init__(self, hypotheses: Hypotheses, is_adjusted: bool = False) -> None:
        self.is_adjusted, self._adjusted, self._raw = is_adjusted, Moments(), Moments()
        self.hypotheses, self.llr, self.is_over = hypotheses, 0.0, False
        self._counts = np.zeros(PAIR_OUTCOMES)
        self._copies = collections.Counter[bytes]()
        self._squared_copies = self._void_in_a_row = 0

    def take(self, played: PairResults) -> int:
        """Count pairs until the test is over. Returns how many it took."""
        rows = zip(
            played.pairs, pair_scores(played.pairs), adjusted_scores(played.pairs), strict=True
        )
        for taken, (pair, score, adjusted) in enumerate(rows, 1):
            self._void_in_a_row = self._void_in_a_row + 1 if pair["void"] else 0
            if not pair["void"] and self.is_adjusted:
                self._count_adjusted(float(adjusted), float(score))
            elif not pair["void"]:
                self._count(pair, score)
            self.is_over |= self._void_in_a_row == MAX_VOID_IN_A_ROW
            if self.is_over:
                return taken
        return len(played.pairs)

    def _count(self, pair: np.void, score: float) -> None:
        copies = 1
        if not pair["left_to_chance"]:
            games = pair["fingerprints"].tobytes()
            copies = self._copies[games] = self._copies[games] + 1
        self._counts[round(score * (PAIR_OUTCOMES - 1))] += 1
        self._squared_copies += copies**2 - (copies - 1) ** 2
        mean_copies = self._squared_copies / self._counts.sum()
        self.llr = self.hypotheses.log_likelihood_ratio(self._counts / mean_copies)
        self.is_over = verdict(self.llr) is not None or mean_copies > MAX_MEAN_COPIES

    def _count_adjusted(self, adjusted: float, raw: float) -> None:
        self._adjusted.add(adjusted)
        self._raw.add(raw)
        if self._adjusted.count >= FEWEST_ADJUSTED:
            self.llr = self.hypotheses.normal_log_likelihood_ratio(self._adjusted, self._raw)
            self.is_over = verdict(self.llr) is not None

    def result(self) -> SprtResult:
        hypotheses = self.hypotheses
        return SprtResult(
            (hypotheses.low, hypotheses.high), hypotheses.normalised, verdict(self.llr), self.llr
        )
