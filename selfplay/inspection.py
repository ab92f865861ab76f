"""What a checkpoint holds."""

from pathlib import Path
from typing import Any

import numpy as np

from games.errors import InputError
from games.tasks.task import Task
from learners.learner import Learner
from learners.task_learner import TaskLearner
from selfplay.checkpoint import Checkpoint, digest
from selfplay.files import PathLike
from selfplay.run_folder import checkpoint_at
from selfplay.task_solving import action_values, finite_or_none, solve_task


def inspect(checkpoint: PathLike) -> dict[str, Any]:
    """Check a checkpoint, or a run's latest, and describe it as plain data.

    Two checkpoints have the same `digest` exactly when their learners are in the same state.
    """
    path = checkpoint_at(Path(checkpoint))
    opened = Checkpoint.load(path)
    header = opened.header()
    plan = header.pop("plan")
    return {
        "checkpoint": str(path),
        **{key: plan[key] for key in ("world", "learner", "seed", "settings")},
        "budget": vars(opened.plan.budget),
        **header,
        "digest": digest(opened.learner.state()),
        "model": opened.learner.describe(),
        "values": _beside_exact(opened.learner),
    }


def _beside_exact(learner: Learner[Any]) -> list[dict[str, Any]]:
    """For a task with a model: each learned Q, and the exact one for the learner's discount."""
    task = learner.world
    if not (isinstance(learner, TaskLearner) and isinstance(task, Task) and task.model):
        return []
    learned = action_values(task, learner.policy())
    try:
        exact = solve_task(task, gamma=learner.settings.gamma).q
    except InputError:  # a task that never ends has no finite values without a discount
        exact = np.full_like(learned, np.nan)
    return [
        {
            "state": task.name_state(state),
            "action": task.name_action(state, action),
            "learned": float(learned[state, action]),
            "exact": finite_or_none(exact[state, action]),
        }
        for state, action in np.argwhere(task.model.legal()).tolist()
    ]
