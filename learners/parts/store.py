"""The arrays that make up a learner's state, with the limits that its kernels rely on."""

import math
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from games.errors import InputError

Arrays = dict[str, NDArray[Any]]
Limits = Mapping[str, tuple[float, float]]
"""By the name of an array, the lowest and highest number that it may hold."""

MAX_ENTRIES = 10_000_000
NOT_NEGATIVE = 0, math.inf


def check_limits(arrays: Arrays, limits: Limits) -> None:
    """A copy such as `best.count` has the limits of its original."""
    for name, array in arrays.items():
        ends = limits.get(name.removeprefix("best."))
        if ends and array.size and not ends[0] <= array.min() <= array.max() <= ends[1]:
            raise InputError(f"the array {name!r} holds numbers that its world does not allow")


def check_size(entries: float, what: str, cure: str) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"{what} would need more than {MAX_ENTRIES:,} numbers: {cure}")
