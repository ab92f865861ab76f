"""Ending a match as soon as it is decided, by the sequential probability ratio test."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from games.errors import InputError, quote
from selfplay.pairs import Played, pair_scores
from selfplay.statistics import LLR_BOUND, Hypotheses, verdict

MAX_ELO, MAX_NORMALISED_ELO = 1000, 100
PAIR_OUTCOMES = 5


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
    except ValueError:
        pass
    raise InputError(
        f"sprt takes LOW,HIGH in Elo, within {limit} of 0, as in 0,20; not {quote(given)}"
    )


class Sprt:
    """Takes the pairs in their scheduled order, so that timing cannot change the verdict."""

    def __init__(self, hypotheses: Hypotheses) -> None:
        self.hypotheses, self.llr = hypotheses, 0.0
        self.counts = np.zeros(PAIR_OUTCOMES)
        self.repeats = 0
        """How many pairs in a row have added no evidence."""
        self._seen: set[bytes] = set()

    def take(self, played: Played) -> int:
        """Count pairs until the test is decided. Returns how many it took."""
        for taken, (pair, score) in enumerate(
            zip(played.pairs, pair_scores(played.pairs), strict=True), 1
        ):
            games = pair["fingerprints"].tobytes()
            if pair["void"] or (games in self._seen and not pair["left_to_chance"]):
                self.repeats += 1
                continue
            self._seen.add(games)
            self.repeats = 0
            self.counts[round(score * (PAIR_OUTCOMES - 1))] += 1
            self.llr = self.hypotheses.log_likelihood_ratio(self.counts)
            if verdict(self.llr):
                return taken
        return len(played.pairs)

    def result(self) -> SprtResult:
        hypotheses = self.hypotheses
        return SprtResult(
            (hypotheses.low, hypotheses.high), hypotheses.normalised, verdict(self.llr), self.llr
        )
