"""Warm starts: a new run that begins with what another agent has learned."""

import os
from pathlib import Path
from typing import Any

from games.errors import InputError, quote
from games.world import World
from learners.learner import MODEL, Learner
from selfplay.agents.catalog import built_in_name, checkpoint_named
from selfplay.agents.code_options import without_learner
from selfplay.agents.options import split_name, take_option
from selfplay.storage.checkpoint import Checkpoint, digest, read_raw
from selfplay.storage.config import Parent, RunConfig
from selfplay.storage.pretrained_files import shipped_checkpoints
from selfplay.support.files import PathLike, as_checkpoint


def find_parent(agent: PathLike, world: World | None, expected: str | None = None) -> Parent:
    """`agent` is a checkpoint, a run or a shipped agent. `expected` is for one that a file names.

    It is then the digest that it must have, or empty for any.
    """
    agent = as_checkpoint(agent, "the agent to start from")
    if agent == "pretrained" and world is None and not os.path.exists(agent):
        raise InputError("name the game whose pretrained agent to start from")
    source, options = split_name(os.fspath(agent))
    if expected is None and (model := take_option(options, MODEL)[0]):
        raise InputError(f"start from {quote(source)}, and add --set model={model}")
    if expected is None and without_learner(options):
        raise InputError(f"training takes no search options: start from {quote(source)}")
    if isinstance(agent, str) and world and (name := built_in_name(source, world)):
        if name not in shipped_checkpoints(world):
            raise InputError(f"{name} has learned nothing: start from a run or from pretrained")
        source, path = name, shipped_checkpoints(world)[name]
    else:
        path = checkpoint_named(source)
        source = Path(path).as_posix()
    learner = Checkpoint.load(path, world).learner
    found = digest(read_raw(path)[1])
    if expected and expected != found:
        raise InputError(
            f"{source} has changed since the run began from it: start from that run's"
            " first snapshot instead"
        )
    return Parent(source, found, learner)


def first_learner(plan: RunConfig) -> Learner[Any]:
    """The learner before any training."""
    learner = plan.new_learner()
    if parent := plan.parent:
        if parent.learner is None:
            parent = find_parent(parent.agent, plan.world, parent.digest)
        assert parent.learner
        try:
            learner.warm_start(parent.learner)
        except InputError as error:
            raise InputError(f"{learner.name} cannot start from {parent.agent}: {error}") from None
    return learner
