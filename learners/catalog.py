"""The built-in learners, by name, and which worlds they fit."""

from typing import Any

from games.errors import InputError, find_name
from games.world import World
from learners.learner import Learner
from learners.linear.samuel import Samuel
from learners.linear.td import LinearLearner
from learners.network.learner import NetworkLearner
from learners.network.td_gammon import TdGammon
from learners.task_catalog import TASK_LEARNERS

LearnerClass = type[Learner[Any]]

_ALL: tuple[LearnerClass, ...] = (NetworkLearner, TdGammon, LinearLearner, Samuel, *TASK_LEARNERS)
LEARNERS = {learner.name: learner for learner in _ALL}


def learners_for(world: World) -> list[str]:
    """The names of the learners that fit a world, its default first."""
    names = dict.fromkeys([*world.recipes, *LEARNERS])
    return [name for name in names if LEARNERS[name].misfit(world) is None]


def find_learner(name: str | None, world: World) -> LearnerClass:
    """The named learner, or the world's default."""
    fitting = learners_for(world)
    learner = LEARNERS[fitting[0] if name is None else find_name(name, LEARNERS, "learner")]
    if reason := learner.misfit(world):
        raise InputError(
            f"{learner.name} cannot learn {world.name}: {reason}; use {', '.join(fitting)}"
        )
    return learner
