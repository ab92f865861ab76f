"""Settings that change over a run, and the budget that says how far the run has come."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.compiled import helper
from games.compiled.arrays import Reals

EXPONENTIAL = 0.0  # in place of a power
COUNTS = "ktn"


@helper
def along(start: float, end: float, power: float, progress: Any) -> Any:
    """A schedule's value at a share of the run, or at an array of them."""
    if power == EXPONENTIAL:
        return start * (end / start) ** progress
    return end + (start - end) * (1 - progress) ** power


def _write(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


@dataclass(frozen=True)
class Schedule:
    """A number that moves from `start` to `end` over a run.

    As text it is `0.9` (fixed), `0.7:0.3` (a line), `0.003:0^2` (what is left of the way shrinks
    as the square of what is left of the run) or `10:0.1^exp` (by a constant factor).
    """

    start: float
    end: float
    power: float = 1.0

    @classmethod
    def fixed(cls, value: float) -> "Schedule":
        return cls(value, value)

    @classmethod
    def parse(cls, text: str) -> "Schedule":
        parts = re.fullmatch(r"([^:^]+)(?::([^:^]+)(?:\^(.+))?)?", text)
        if parts is None:
            raise ValueError(text)
        start, end = float(parts[1]), float(parts[2] or parts[1])
        if parts[3] == "exp":
            power, is_valid = EXPONENTIAL, start > 0 and end > 0
        else:
            power = float(parts[3] or 1)
            is_valid = 0 < power < math.inf
        if not is_valid:
            raise ValueError(text)
        return cls(start, end, power) if start != end else cls.fixed(start)

    @property
    def peak(self) -> float:
        return max(self.start, self.end)

    def at(self, progress: Reals) -> Reals:
        """The values at these shares of the run, each from 0 to 1."""
        return np.asarray(along(self.start, self.end, self.power, progress))

    def value_at(self, progress: float) -> float:
        return float(self.at(np.array([progress]))[0])

    def __str__(self) -> str:
        start, end, power = map(_write, vars(self).values())
        if start == end:
            return start
        shape = {1.0: "", EXPONENTIAL: "^exp"}.get(self.power, f"^{power}")
        return f"{start}:{end}{shape}"


@dataclass(frozen=True)
class Decay:
    """A number that falls as a count grows from 1: scale / (offset + count)^power.

    The count is k (visits to this state and action), t (steps) or n (episodes). As text it is
    `1/k`, `k^-0.6`, `100/t`, `1/(1+k)` or `5/(10+n)^0.5`.
    """

    count: str
    scale: float = 1.0
    offset: float = 0.0
    power: float = 1.0

    @classmethod
    def parse(cls, text: str) -> "Decay":
        text = re.sub(r"^([ktn])\^-", r"1/\1^", text.replace(" ", ""))
        parts = re.fullmatch(r"([^/]+)/(?:([ktn])|\((.+)\+([ktn])\))(?:\^(.+))?", text)
        if parts is None:
            raise ValueError(text)
        scale, offset, power = float(parts[1]), float(parts[3] or 0), float(parts[5] or 1)
        if not (0 < scale < math.inf and 0 <= offset < math.inf and 0 < power < math.inf):
            raise ValueError(text)
        return cls(parts[2] or parts[4], scale, offset, power)

    def __str__(self) -> str:
        if self.power != 1 and (self.scale, self.offset) == (1, 0):
            return f"{self.count}^-{_write(self.power)}"
        base = f"({_write(self.offset)}+{self.count})" if self.offset else self.count
        return f"{_write(self.scale)}/{base}" + (
            f"^{_write(self.power)}" if self.power != 1 else ""
        )


AnySchedule = Schedule | Decay
"""What the learners of tasks accept, since they can count visits and steps."""


def parse_schedule(text: str) -> AnySchedule:
    is_decay = "/" in text or text[:2] in (f"{count}^" for count in COUNTS)
    return Decay.parse(text) if is_decay else Schedule.parse(text)


@dataclass(frozen=True)
class Budget:
    """How long a run trains: a number of episodes, of seconds or of steps. Two are None."""

    episodes: int | None = None
    seconds: float | None = None
    steps: int | None = None

    def share(self, episodes: int, seconds: float, steps: int = 0) -> float:
        """How much of the budget so much training uses, from 0 to 1."""
        return float(self.progress(range(episodes, episodes + 1), seconds, steps)[0])

    def progress(self, episodes: range, seconds: float, steps: int = 0) -> Reals:
        """The share of the budget that is used up as each of these episodes begins."""
        if self.episodes is not None:
            return np.minimum(np.arange(episodes.start, episodes.stop) / self.episodes, 1.0)
        used = steps / self.steps if self.steps else seconds / (self.seconds or math.inf)
        return np.full(len(episodes), min(used, 1.0))

    def cut(self, episodes: range) -> range:
        """Those of the episodes that the budget has room for."""
        return range(episodes.start, min(episodes.stop, self.episodes or episodes.stop))
