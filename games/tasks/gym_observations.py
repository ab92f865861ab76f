"""From Gymnasium's observations to our states and coordinates."""

import math
from typing import Any

import numpy as np

from games.errors import InputError, SelfplayError

MAX_DIMENSIONS = 64
UNBOUNDED = 1e30  # some environments write infinity as the largest float


class Observations:
    """Reads an observation space as a flat list of coordinates."""

    def __init__(self, space: Any) -> None:
        from gymnasium import spaces

        self.space = space
        parts = _leaves(space)
        for part in parts:
            if not isinstance(part, spaces.Discrete | spaces.Box):
                kind = type(part).__name__
                raise InputError(f"it observes a {kind}, and only Discrete, Tuple and Box work")
        dimensions = sum(math.prod(part.shape) for part in parts)
        if not 0 < dimensions <= MAX_DIMENSIONS:
            raise InputError(f"it observes {dimensions:,} numbers; the limit is {MAX_DIMENSIONS}")
        self.is_finite = all(isinstance(part, spaces.Discrete) for part in parts)
        self.is_number = isinstance(space, spaces.Discrete)
        self.sizes = [int(part.n) for part in parts] if self.is_finite else []
        self.low, self.high = np.hstack([_bounds(part) for part in parts]).astype(float)
        self.unbounded = (self.low < -UNBOUNDED) | (self.high > UNBOUNDED)

    def ranges(self) -> list[tuple[float, float]]:
        """None for a lone Discrete, whose numbers are only names."""
        low, high = np.where(self.unbounded, -1, self.low), np.where(self.unbounded, 1, self.high)
        return [] if self.is_number else list(zip(low.tolist(), high.tolist(), strict=True))

    def places(self) -> np.ndarray:
        return np.ascontiguousarray(np.argwhere(np.ones(self.sizes)) + self.low)

    def state(self, observation: Any) -> int:
        """Kernels index their tables by this number, so it is checked."""
        parts = (observation,) if self.is_number else flatten(observation)
        state = 0
        for part, low, size in zip(parts, self.low.tolist(), self.sizes, strict=True):
            if not low <= part < low + size:
                raise SelfplayError(f"the environment observed {observation}, outside its space")
            state = state * size + int(part - low)
        return state


def _leaves(space: Any) -> list[Any]:
    from gymnasium.spaces import Tuple

    is_tuple = isinstance(space, Tuple)
    return [leaf for part in space.spaces for leaf in _leaves(part)] if is_tuple else [space]


def _bounds(space: Any) -> np.ndarray:
    if hasattr(space, "n"):
        return np.array([[space.start], [space.start + space.n - 1]])
    return np.array([space.low.ravel(), space.high.ravel()])


def flatten(observation: Any) -> np.ndarray:
    if isinstance(observation, tuple):
        return np.concatenate([flatten(part) for part in observation])
    return np.ravel(observation)
