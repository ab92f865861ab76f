"""What a learner believes before its first step."""

import math

import numpy as np

from games.compiled.arrays import RealTable
from games.errors import InputError, find_name, quote
from games.randomness import derive_seed
from games.tasks.task import Task
from learners.settings import as_text

KINDS = ("zero", "random", "optimistic", "heuristic")
RANDOM_SPREAD = 0.1


def read_initial(text: str) -> str:
    """One of `KINDS` or a number, in its standard spelling."""
    try:
        number = float(text)
    except ValueError:
        return find_name(text, KINDS, "initial value (which may also be a number)")
    if not math.isfinite(number):
        raise InputError(f"initial must be finite, not {quote(text)}")
    return as_text(number)


def initial_weights(
    kind: str, task: Task, rows: int, gamma: float, seed: int, is_table: bool
) -> RealTable:
    shape = rows, task.actions
    if kind == "random":
        random = np.random.default_rng(derive_seed(seed, "initial values"))
        return random.uniform(-RANDOM_SPREAD, RANDOM_SPREAD, shape)
    if kind == "heuristic":
        if task.heuristic is None or not is_table:
            raise InputError(
                "initial=heuristic needs a table, and a grid or a task with a heuristic:"
                " give a number instead"
            )
        return _guessed(task)
    if kind == "optimistic":
        if (best := task.best_case(gamma)) is None:
            raise InputError(f"{task.name} declares no largest reward: give initial as a number")
        return np.full(shape, best)
    return np.full(shape, 0.0 if kind == "zero" else float(kind))


def _guessed(task: Task) -> RealTable:
    assert task.heuristic is not None
    guesses = np.zeros((task.states, task.actions))
    legal = task.model.legal() if task.model else np.ones_like(guesses)
    for state, action in np.argwhere(legal).tolist():
        guesses[state, action] = task.heuristic(state, action)
    if not np.isfinite(guesses).all():
        raise InputError("the heuristic must give finite numbers")
    return guesses
