"""What a checkpoint holds."""

from pathlib import Path
from typing import Any

from selfplay.checkpoint import Checkpoint, digest
from selfplay.files import PathLike
from selfplay.run_folder import checkpoint_at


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
    }
