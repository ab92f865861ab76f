"""All that is kept of a network while it is trained in rounds."""

import itertools
from collections.abc import Sequence

import numpy as np

from learners.learner import Arrays
from learners.network.weights import Weights, new_soap_state


class Model:
    """The latest weights, the older ones that the actors play with, and the optimiser's state."""

    def __init__(self, sizes: Sequence[int], seed: int) -> None:
        self.weights, self.actors_weights = Weights(sizes), Weights(sizes)
        self.weights.randomise(seed)
        self.update_actors()
        self.soap = [
            new_soap_state(inputs + 1, units) for inputs, units in itertools.pairwise(sizes)
        ]
        self.steps = np.zeros(1, np.int64)

    def update_actors(self) -> None:
        self.actors_weights.assign(list(self.weights.arrays().values()))

    def state(self, prefix: str = "") -> Arrays:
        arrays = self.weights.arrays() | self.actors_weights.arrays("actors.")
        for layer, state in enumerate(self.soap):
            arrays |= {f"soap.layer{layer}.{name}": part for name, part in state._asdict().items()}
        arrays["soap.steps"] = self.steps
        return {prefix + name: array for name, array in arrays.items()}
