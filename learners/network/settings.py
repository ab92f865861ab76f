"""The settings of a network of dense layers."""

from dataclasses import dataclass

from games.errors import InputError
from learners.learner import FeatureSettings
from learners.network.inference import ACTIVATIONS
from learners.rounds.learner import RoundSettings
from learners.settings import setting

MAX_LAYERS, MAX_UNITS = 8, 2048


@dataclass(frozen=True)
class DenseSettings(RoundSettings, FeatureSettings):
    hidden: tuple[int, ...] = setting("128,64", "the units in each hidden layer", 1, MAX_UNITS)
    activation: str = setting("relu", "what hidden units compute", choices=tuple(ACTIVATIONS))

    def __post_init__(self) -> None:
        if not 1 <= len(self.hidden) <= MAX_LAYERS:
            raise InputError(f"hidden must list from 1 to {MAX_LAYERS} layers, such as 128,64")
