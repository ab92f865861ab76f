"""The built-in learners, by name, and which worlds they fit."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeGuard

from games.errors import InputError, find_name, quote
from games.loading.plugins import installed
from games.loading.user_code import is_python_file, load_file
from games.world import World
from learners.alphazero.learner import AlphaZero
from learners.learner import MODEL, Learner
from learners.linear.samuel import Samuel
from learners.linear.td import LinearLearner
from learners.network.imitation import Imitation
from learners.network.learner import NetworkLearner
from learners.network.td_gammon import TdGammon
from learners.tasks.approximate.boxes import BoxesLearner
from learners.tasks.approximate.gng_q import GngQ
from learners.tasks.approximate.linear_q import LinearQ
from learners.tasks.approximate.neural_q import NeuralQ
from learners.tasks.tabular.dyna_q import DynaQ
from learners.tasks.tabular.model_based import ModelBased
from learners.tasks.tabular.prioritized_sweeping import PrioritizedSweeping
from learners.tasks.tabular.q_learning import QLearning
from learners.tasks.tabular.sarsa import Sarsa
from learners.tasks.tabular.td_value import TdValue

TASK_LEARNERS: tuple[type[Learner[Any]], ...] = (
    QLearning,
    Sarsa,
    TdValue,
    ModelBased,
    DynaQ,
    PrioritizedSweeping,
    LinearQ,
    NeuralQ,
    GngQ,
    BoxesLearner,
)


LearnerClass = type[Learner[Any]]
DECLARED = ("name", "summary", "settings_class", "default_episodes")

_ALL: tuple[LearnerClass, ...] = (
    NetworkLearner,
    TdGammon,
    LinearLearner,
    Samuel,
    Imitation,
    AlphaZero,
    *TASK_LEARNERS,
)
LEARNERS = {learner.name: learner for learner in _ALL}


@functools.cache
def all_learners() -> dict[str, LearnerClass]:
    """The built-in learners, and those of installed packages."""
    added = installed("selfplay.learners", lambda thing: issubclass(thing, Learner))
    return LEARNERS | {name: learner for name, learner in added.items() if name not in LEARNERS}


def learners_for(world: World) -> list[str]:
    """The names of the learners that fit a world, its default first."""
    known = all_learners()
    names = dict.fromkeys(
        [*(find_name(name, known, "learner in recipes") for name in world.recipes), *known]
    )
    return [name for name in names if known[name].misfit(world) is None]


class UnknownLearnerError(InputError):
    pass


_given: dict[str, LearnerClass] = {}
"""The learners that this program was given as classes or files, so that their checkpoints open."""


def own_learner(given: object) -> LearnerClass:
    """A user's learner, from its class or from a `.py` file that defines one."""
    if is_python_file(given):
        module = load_file(Path(str(given)))
        found = [thing for thing in vars(module).values() if _is_learner(thing)]
        found = [thing for thing in found if thing.__module__ == module.__name__]
        found = [thing for thing in found if not any(thing in other.__bases__ for other in found)]
        if len(found) != 1:
            raise InputError(f"{given} must define one subclass of selfplay.Learner")
        given = found[0]
    if not _is_learner(given):
        raise InputError(f"a learner is a name, a .py file or a Learner class, not {quote(given)}")
    missing = [name for name in DECLARED if not hasattr(given, name)]
    if missing := [*missing, *sorted(given.__abstractmethods__)]:
        raise InputError(f"the learner {given.__name__} must define {', '.join(missing)}")
    if LEARNERS.get(given.name, given) is not given:
        raise InputError(f"{given.__name__} needs a name of its own: {given.name} is built in")
    _given[given.name] = given
    return given


def own_model(given: object) -> Callable[..., Any]:
    """What makes a user's torch module: a function or a class, or a `.py` file's `model`."""
    if is_python_file(given):
        names = vars(load_file(Path(str(given))))
        if not callable(factory := names.get(MODEL)):
            raise InputError(f"{given} must define model(inputs, policy)")
        classes = [thing for thing in names.values() if isinstance(thing, type)]
        for name in ("loss", "optimiser", "optimizer"):
            if callable(names.get(name)) and not any(hasattr(kind, name) for kind in classes):
                raise InputError(
                    f"{name} in {given} would not be used: make it the module's method"
                )
        given = factory
    if not callable(given) or (hasattr(given, "state_dict") and not isinstance(given, type)):
        raise InputError(
            "a model is a .py file, or a function or class that makes a torch module from"
            f" (inputs, policy); not {quote(given)}"
        )
    return given


def _is_learner(thing: object) -> TypeGuard[LearnerClass]:
    return isinstance(thing, type) and issubclass(thing, Learner)


def is_named(learner: object) -> TypeGuard[str]:
    return isinstance(learner, str) and not is_python_file(learner)


def learner_named(name: str) -> LearnerClass:
    if known := LEARNERS.get(name) or _given.get(name):
        return known
    try:
        return all_learners()[find_name(name, all_learners(), "learner")]
    except InputError as error:
        raise UnknownLearnerError(str(error)) from None


def find_learner(given: object, world: World) -> LearnerClass:
    """The learner that a name, a file or a class stands for, or the world's default."""
    given = given or learners_for(world)[0]
    learner = learner_named(given) if is_named(given) else own_learner(given)
    if reason := learner.misfit(world):
        fitting = ", ".join(learners_for(world))
        raise InputError(f"{learner.name} cannot learn {world.name}: {reason}; use {fitting}")
    return learner
