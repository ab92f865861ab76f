"""What the learners with a counted model share."""

from dataclasses import dataclass
from typing import Any

from games.compiled import helper
from games.tasks.task import ENDED
from learners.parts.counted_model import END, CountedModel, model_arrays
from learners.parts.features import Features
from learners.parts.store import Arrays
from learners.settings import Settings, setting
from learners.value_learner import ValueLearner


@dataclass(frozen=True)
class ModelSettings(Settings):
    memory: float = setting(
        1, "what is left of a pair's counts at each try; 0 keeps only the last outcome", 0, 1
    )


def add_model(learner: ValueLearner[Any], to: Arrays) -> None:
    """Add an empty model to a learner's `knowledge` or `memory`."""
    arrays, limits = model_arrays(learner.task)
    to |= arrays
    learner.limits |= limits


@helper
def observe_step(
    model: CountedModel,
    here: Features,
    action: int,
    reward: float,
    there: Features,
    continuation: float,
) -> int:
    """Count a step between two rows of a table, and return its pair."""
    pair = here.main * model.width + action
    model.actions[here.main] = here.actions
    if continuation != ENDED:
        model.actions[there.main] = there.actions
    model.observe(pair, reward, END if continuation == ENDED else there.main)
    return pair
