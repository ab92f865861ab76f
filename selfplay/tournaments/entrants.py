"""Who takes part. A run folder enters each of its snapshots."""

import collections
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from games.compiled.fingerprints import code_mark
from games.core.game import Game
from games.errors import InputError
from games.loading.user_code import digest_with_helpers, is_python_file
from learners.learner import MODEL
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import (
    AgentLike,
    built_in_name,
    checkpoint_named,
    find_agent,
    learned_agent,
    model_of,
    runs_code,
)
from selfplay.agents.code_options import split_code, without_learner
from selfplay.agents.options import join_name, split_name, take_option
from selfplay.storage.checkpoint import Checkpoint
from selfplay.storage.pretrained_files import shipped_checkpoints
from selfplay.storage.run_folder import RunFolder

MAX_ENTRANTS = 500


@dataclass(frozen=True)
class Entrant:
    label: str
    """Different for each entrant."""
    source: str
    """A built-in name, or the path of a checkpoint."""
    options: str
    digest: str | None = None
    """Of the checkpoint's file."""
    run: str | None = None
    """The run, with its options, whose snapshot this is."""
    episodes: int | None = None
    code: str | None = None
    """For the user's own agent or torch module, which is never stored: a mark of its code."""


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def enter(game: Game, names: Sequence[AgentLike]) -> list[list[tuple[Entrant, Agent]]]:
    """For each name, the entrants that it stands for."""
    groups: list[list[tuple[Entrant, Agent]]] = []
    labels = collections.Counter[str]()
    for name in names:
        groups.append([])
        for entrant, agent in _expand(game, name):
            labels[entrant.label] += 1
            if labels.total() > MAX_ENTRANTS:
                raise InputError(f"a tournament has room for {MAX_ENTRANTS} agents")
            if (times := labels[entrant.label]) > 1:
                entrant = replace(entrant, label=f"{entrant.label} ({times})")
            groups[-1].append((entrant, agent.named(entrant.label)))
    return groups


def _expand(game: Game, name: AgentLike) -> Iterator[tuple[Entrant, Agent]]:
    if not isinstance(name, str | os.PathLike):
        agent = find_agent(name, game)
        yield Entrant(agent.name, agent.name, "", code=code_mark(name)), agent
        return
    text = os.fspath(name)
    source, options = split_name(text)
    if is_python_file(source):
        agent = find_agent(text, game)
        yield Entrant(text, source, options, code=digest_with_helpers(Path(source))), agent
        return
    if built_in := isinstance(name, str) and built_in_name(source, game):
        agent, shipped = find_agent(text, game), shipped_checkpoints(game).get(built_in)
        digest = file_digest(shipped) if shipped else None
        yield Entrant(agent.name, built_in, options, digest), agent
        return
    path, is_run, seen = checkpoint_named(source), Path(source).is_dir(), set()
    search, code = without_learner(options), None
    if model := take_option(options, MODEL)[0] or model_of(name):
        code = digest_with_helpers(Path(model)) if is_python_file(model) else code_mark(model)
    for file in [*RunFolder(Path(source)).snapshots().values(), path] if is_run else [path]:
        learner = Checkpoint.load(file, game).learner
        if learner.episodes not in seen:  # `latest` is often the last snapshot again
            seen.add(learner.episodes)
            label = f"{text} at {learner.episodes:,}" if is_run else text
            run = text if is_run else None
            entrant = Entrant(
                label, str(file), options, file_digest(file), run, learner.episodes, code
            )
            agent = learned_agent(label, learner, search, model)
            agent.model = model
            yield entrant, agent


def reopen(
    game: Game, entrant: Entrant, copy: Path, given: Mapping[str, tuple[Entrant, Agent]]
) -> Agent:
    """The agent of a saved tournament. A checkpoint is read from the tournament's own copy.

    Code runs only if the user has `given` it again.
    """
    name = join_name(entrant.source, entrant.options)
    if (entrant.code or runs_code(name)) and not given:
        raise InputError(f"{entrant.label} is your own code: to go on, name all the agents again")
    models = {one.code: agent.model for one, agent in given.values() if agent.model}
    if entrant.digest and entrant.code and entrant.code not in models:
        raise InputError(f"the model of {entrant.label} has changed since the tournament began")
    if entrant.digest is None and (entrant.code or runs_code(name)):
        if entrant.label not in given or given[entrant.label][0] != entrant:
            raise InputError(f"{entrant.label} has changed since the tournament began")
        return given[entrant.label][1]
    if entrant.digest is None:
        return find_agent(name, game).named(entrant.label)
    if not copy.is_file() or file_digest(copy) != entrant.digest:
        raise InputError(f"{copy}, the tournament's copy of {entrant.label}, is missing or changed")
    return learned_agent(
        entrant.label,
        Checkpoint.load(copy, game).learner,
        split_code(entrant.options)[1],
        models.get(entrant.code),
    )
