"""A network's weights, laid out for inference, and the state of their optimiser."""

import itertools
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from games.compiled.arrays import Matrix, Vector
from learners.learner import Arrays
from learners.network.lanes import aligned_zeros, padded
from learners.parts.store import check_size

T = TypeVar("T")
MAX_ROTATED = 640  # the eigenvectors of a longer axis would take longer than the steps they save


class SoapState(NamedTuple, Generic[T]):
    """What the optimiser keeps for one layer: arrays in a checkpoint, and tensors at work."""

    mean: T
    square: T
    row_covariance: T
    column_covariance: T
    row_basis: T
    column_basis: T


def new_soap_state(rows: int, columns: int) -> SoapState[Matrix]:
    bases = [
        np.eye(size if size <= MAX_ROTATED else 0, dtype=np.float32) for size in (rows, columns)
    ]
    mean, square = np.zeros((2, rows, columns), np.float32)
    return SoapState(mean, square, np.zeros_like(bases[0]), np.zeros_like(bases[1]), *bases)


class Weights:
    """All zeros at first.

    `sizes` counts the inputs, the units of each hidden layer and the outputs.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        count = sum((inputs + 1) * units for inputs, units in itertools.pairwise(sizes))
        check_size(count, "the network", "lower hidden")
        self.sizes = tuple(sizes)
        *widths, outputs = sizes
        self.hidden: list[tuple[Matrix, Vector]] = [
            (aligned_zeros(padded(inputs), padded(units)), aligned_zeros(padded(units)))
            for inputs, units in itertools.pairwise(widths)
        ]
        self.output = aligned_zeros(outputs, padded(widths[-1])), aligned_zeros(outputs)

    def arrays(self, prefix: str = "") -> Arrays:
        """Views without the padding, layer by layer.

        A layer computes `inputs @ weights + biases`.
        """
        layers = [*self.hidden, (self.output[0].T, self.output[1])]
        arrays: Arrays = {}
        for depth, (weights, biases) in enumerate(layers):
            inputs, units = self.sizes[depth : depth + 2]
            arrays[f"{prefix}layer{depth}.weights"] = weights[:inputs, :units]
            arrays[f"{prefix}layer{depth}.biases"] = biases[:units]
        return arrays

    def assign(self, values: Sequence[np.ndarray]) -> None:
        """Copy in arrays that are ordered and shaped as `arrays` are."""
        for own, value in zip(self.arrays().values(), values, strict=True):
            np.copyto(own, value)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled without the padding, and aligned again on arrival."""
        return Weights, (self.sizes,), list(self.arrays().values())

    __setstate__ = assign

    def randomise(self, seed: int) -> None:
        """Small uniform weights, which shrink with the root of a layer's inputs, and no biases."""
        generator = np.random.default_rng(seed)
        for array in self.arrays().values():
            if array.ndim == 2:
                array[:] = generator.uniform(-1, 1, array.shape) / np.sqrt(len(array))

    def describe(self) -> dict[str, object]:
        count = sum(array.size for array in self.arrays().values())
        return {"layers": list(self.sizes), "parameters": count}
