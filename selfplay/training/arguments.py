"""The keyword arguments that `train` and `sweep` share. They are the options of the command."""

import dataclasses
import importlib
from collections.abc import Mapping
from typing import TypedDict

from games.errors import InputError, one_of, quote
from games.world import World
from learners.catalog import LearnerClass
from learners.learner import MODEL
from selfplay.agents.catalog import AgentLike, model_of
from selfplay.storage.config import RUN_KEYS, Parent, RunOptions
from selfplay.support.extras import needing
from selfplay.support.files import PathLike, as_path
from selfplay.training.warm_start import find_parent


class RunArguments(TypedDict, total=False):
    learner: PathLike | LearnerClass | None
    start_from: PathLike | None
    against: AgentLike | None
    games: int | str | None
    episodes: int | str | None
    time: float | str | None
    steps: int | str | None
    settings: Mapping[str, object] | None
    config: PathLike | None
    seed: int | None
    out: PathLike | None
    force: bool
    resume: PathLike | None
    workers: int | None
    scheduler: str | None
    tensorboard: bool


def read_options(world: str | World | None, arguments: RunArguments) -> RunOptions:
    """What the arguments ask to be learned, over whatever their `config` file asks."""
    for name in arguments.keys() - RunArguments.__optional_keys__:
        known = one_of(RunArguments.__annotations__, limit=20)
        raise InputError(f"{quote(name)} is not an argument: give {known}")
    table = {key: arguments.get(key) for key in (*RUN_KEYS, "settings")}
    options = RunOptions.from_user(table | {"world": world})
    if (config := arguments.get("config")) is not None:
        options = options.over(RunOptions.from_file(as_path(config, "config"), options.world))
    if (agent := arguments.get("start_from")) is not None:
        options = _with_parent(options, find_parent(agent, options.world))
        if model := model_of(agent):
            options = options.over(RunOptions.from_user({"settings": {MODEL: model}}))
    elif (parent := options.parent) and arguments.get("resume") is None:
        options = _with_parent(options, find_parent(parent.agent, options.world, parent.digest))
    for name in ("out", "resume"):
        as_path(arguments.get(name) or "", name)  # type: ignore[arg-type]
    if arguments.get("tensorboard"):
        with needing("tensorboard", "--tensorboard"):
            importlib.import_module("selfplay.training.tensorboard_log")
    return options


def _with_parent(options: RunOptions, parent: Parent) -> RunOptions:
    assert parent.learner
    return dataclasses.replace(options, world=parent.learner.world, parent=parent)
