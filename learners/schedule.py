"""Settings that change over a run, and the budget that says how far the run has come."""

import math
import re
from dataclasses import dataclass

import numpy as np

from games.compiled.arrays import Reals


@dataclass(frozen=True)
class Schedule:
    """A number that moves from `start` to `end`: in a straight line, or faster at first.

    As text it is `0.9` (fixed), `0.7:0.3` (a line) or `0.003:0^2` (what is left of the way shrinks
    as the square of what is left of the run).
    """

    start: float
    end: float
    power: float = 1.0

    @classmethod
    def parse(cls, text: str) -> "Schedule":
        parts = re.fullmatch(r"([^:^]+)(?::([^:^]+)(?:\^(.+))?)?", text)
        if parts is None:
            raise ValueError(text)
        start, end, power = parts.groups()
        schedule = cls(float(start), float(end or start), float(power or 1))
        if not 0 < schedule.power < math.inf:
            raise ValueError(text)
        return schedule if schedule.start != schedule.end else cls(schedule.start, schedule.end)

    def at(self, progress: Reals) -> Reals:
        """The values at these shares of the run, each from 0 to 1."""
        return np.asarray(self.end + (self.start - self.end) * (1 - progress) ** self.power)

    def value_at(self, progress: float) -> float:
        return float(self.at(np.array([progress]))[0])

    def __str__(self) -> str:
        start, end, power = (repr(float(x)).removesuffix(".0") for x in vars(self).values())
        if start == end:
            return start
        return f"{start}:{end}" if self.power == 1 else f"{start}:{end}^{power}"


@dataclass(frozen=True)
class Budget:
    """How long a run trains: a number of episodes or of seconds. One of them is None."""

    episodes: int | None = None
    seconds: float | None = None

    def share(self, episodes: int, seconds: float) -> float:
        """How much of the budget so many episodes in so many seconds use, from 0 to 1."""
        return float(self.progress(range(episodes, episodes + 1), seconds)[0])

    def progress(self, episodes: range, seconds: float) -> Reals:
        """The share of the budget that is used up as each of these episodes begins."""
        if self.seconds is not None:
            return np.full(len(episodes), min(seconds / self.seconds, 1.0))
        assert self.episodes is not None
        return np.minimum(np.arange(episodes.start, episodes.stop) / self.episodes, 1.0)

    def cut(self, episodes: range) -> range:
        """Those of the episodes that the budget has room for."""
        return range(episodes.start, min(episodes.stop, self.episodes or episodes.stop))
