"""Start, resume or extend a training run."""

import base64
import contextlib
import dataclasses
import html
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from games.errors import InputError, check_type
from games.world import World
from learners.schedule import Schedule
from learners.settings import as_text
from learners.workers import Workers
from selfplay.agents.catalog import prepare_learner
from selfplay.storage.checkpoint import Checkpoint
from selfplay.storage.config import RunConfig, RunOptions
from selfplay.storage.run_folder import Row, RunFolder, checkpoint_at
from selfplay.storage.sweep_folder import SweepFolder
from selfplay.support.cluster import open_workers
from selfplay.support.files import PathLike
from selfplay.support.quantities import read_count
from selfplay.training.arguments import RunArguments, read_options
from selfplay.training.loop import Interrupted, RunLoop, Watcher
from selfplay.training.strength import opponent_of
from selfplay.training.warm_start import first_learner

MAX_TRACED = 10_000
Opened = Iterator[tuple[RunFolder, Checkpoint]]


@dataclass(frozen=True)
class Run:
    """A finished run."""

    path: Path
    checkpoint: Path
    plan: RunConfig
    episodes: int
    seconds: float
    metrics: list[Row] = dataclasses.field(repr=False)
    """The rows of metrics.jsonl."""

    def __fspath__(self) -> str:
        """So it can be given wherever its folder can."""
        return str(self.path)

    def _repr_html_(self) -> str:
        from selfplay.plots.panels import learning_curve  # matplotlib is slow to import

        plan, png = self.plan, learning_curve(self.metrics, self.plan.unit)
        what = f"{plan.learner.name} on {plan.world.name}: {self.episodes:,} {plan.unit}"
        picture = f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}">'
        return f"<p>{html.escape(f'{what}, in {self.path}')}</p>{picture}"


def train(
    world: str | World | None = None,
    *,
    watcher: Watcher | None = None,
    trace: int | str | None = None,
    **arguments: Unpack[RunArguments],
) -> Run:
    """Train a learner on a world. `RunArguments` lists the options of `selfplay train`.

    Ctrl-C saves the run and raises KeyboardInterrupt.
    """
    options, watcher = read_options(world, arguments), watcher or Watcher()
    check_type(watcher, Watcher, "the watcher")
    out, resume = arguments.get("out"), arguments.get("resume")
    traced = 0 if trace is None else read_count(trace, "trace", high=MAX_TRACED)
    if resume is None:
        opening = new_run(options.resolve(), out, arguments.get("force", False), watcher, traced)
    else:
        opening = resumed_run(options, RunFolder.resuming(resume, out), watcher, traced)
    with open_workers(arguments.get("workers"), arguments.get("scheduler")) as pool:
        return run_training(opening, pool, watcher, arguments.get("tensorboard", False))


def run_training(
    opening: contextlib.AbstractContextManager[tuple[RunFolder, Checkpoint]],
    workers: Workers,
    watcher: Watcher,
    tensorboard: bool,
) -> Run:
    """Open a new or a resumed run, and train it to the end of its budget."""
    with opening as (folder, start):
        loop = RunLoop(start, folder, workers, watcher)
        if tensorboard:
            from selfplay.training.tensorboard_log import logging_to

            loop.listeners.append(logging_to(folder.tensorboard, loop.rows))
        try:
            loop.run()
        except KeyboardInterrupt:
            raise Interrupted(folder.path, start.plan.world, start.plan.model) from None
    return Run(
        folder.path, folder.latest, start.plan, loop.learner.episodes, loop.seconds, folder.rows()
    )


def _prepare(start: Checkpoint, traced: int) -> None:
    prepare_learner(start.learner, start.plan.agents)
    opponent_of(start.plan)  # refuses a bad one before anything is written
    if traced:
        start.learner.trace(traced)


@contextlib.contextmanager
def new_run(
    plan: RunConfig, out: PathLike | None, force: bool, watcher: Watcher, traced: int = 0
) -> Opened:
    wanted, plan = plan.settings.plain(), plan.for_this_machine()
    for name, value in plan.settings.plain().items():
        if value != wanted[name]:
            watcher.notice(f"On this machine it is faster to use {name}={as_text(value)}.")
    start = Checkpoint(plan, first_learner(plan), seconds=0.0)
    _prepare(start, traced)
    if out is None:
        folder = RunFolder.with_free_name(f"{Path(plan.world.name).stem}-{plan.learner.name}")
    else:
        folder = RunFolder(Path(out))
    with folder.claimed(force, watcher.notice):
        _save_start(folder, start)
        yield folder, start


@contextlib.contextmanager
def resumed_run(
    options: RunOptions, folder: RunFolder, watcher: Watcher, traced: int = 0
) -> Opened:
    if SweepFolder(folder.path).is_begun:
        raise InputError(f"{folder.path} holds a sweep: resume it with selfplay.sweep")
    if not folder.is_begun:
        raise InputError(
            f"{folder.path} is not a run folder with a checkpoint, so there is nothing to resume:"
            " start the run with --out"
        )
    with folder.locked():
        old = _where_it_stopped(folder, options.world)
        if folder.has_other_settings(old.plan.as_toml()):
            _check_unedited(folder.settings, old.plan)
        if old.plays_only:
            raise InputError(
                f"the checkpoint in {folder.path} can play, but cannot be trained further"
            )
        wanted = options.resuming(old.plan)
        start, budget = old, wanted.budget
        if budget != old.plan.budget:
            plan = old.plan.extended(budget, old.learner.episodes, old.learner.steps)
            start = dataclasses.replace(old, plan=plan)
        start = dataclasses.replace(
            start, plan=dataclasses.replace(start.plan, agents=wanted.agents)
        )
        _prepare(start, traced)
        if start.plan.budget != old.plan.budget:
            _check_is_larger(old, start)
        folder.rows()  # refuses a damaged file before anything is changed
        if start.plan.budget != old.plan.budget:
            _extend(folder, old, start, watcher)
        elif _share_used(start) == 1:
            watcher.notice("This run is finished. Give a larger budget to extend it.")
        _save_start(folder, start)
        yield folder, start


def _save_start(folder: RunFolder, start: Checkpoint) -> None:
    """The checkpoint comes first, since it alone decides how a run goes on after a kill."""
    folder.write(folder.latest, start.to_bytes())
    folder.write_settings(start.plan.as_toml())


def _where_it_stopped(folder: RunFolder, world: World | None) -> Checkpoint:
    checkpoint = Checkpoint.load(checkpoint_at(folder.path), world)
    # A snapshot is written just before `latest`, so a kill can leave it the newer of the two.
    later = [
        path for count, path in folder.snapshots().items() if count > checkpoint.learner.episodes
    ]
    newest = Checkpoint.load(later[-1], world) if later else checkpoint
    return checkpoint if newest.plays_only else newest


def _check_unedited(settings: Path, plan: RunConfig) -> None:
    """The checkpoint decides how a run goes on.

    An edit to its settings must not pass in silence.
    """
    try:
        RunOptions.from_file(settings, plan.world).resuming(plan)
    except InputError as error:
        raise InputError(f"{settings} was edited: {error}") from None


def _share_used(checkpoint: Checkpoint) -> float:
    learner = checkpoint.learner
    return checkpoint.plan.budget.share(learner.episodes, checkpoint.seconds, learner.steps)


def _check_is_larger(old: Checkpoint, new: Checkpoint) -> None:
    before, after = vars(old.plan.budget), vars(new.plan.budget)
    is_smaller = any(before[kind] and after[kind] and after[kind] < before[kind] for kind in before)
    if is_smaller or _share_used(new) == 1:
        raise InputError(
            f"a budget of {new.plan.describe_budget()} would not extend this run, whose budget is"
            f" {old.plan.describe_budget()}: give a larger one, or none"
        )


def _extend(folder: RunFolder, old: Checkpoint, new: Checkpoint, watcher: Watcher) -> None:
    watcher.notice(
        f"Extending the run from {old.plan.describe_budget()} to {new.plan.describe_budget()}."
    )
    if _share_used(old) == 1:
        kept = folder.snapshot(old.learner.episodes)
        if not kept.exists():
            folder.write(kept, old.to_bytes())
        watcher.notice(f"The finished checkpoint is kept as {kept}.")
    share = _share_used(new)
    for name, value in vars(new.plan.settings).items():
        if isinstance(value, Schedule) and value.start != value.end:
            now = value.value_at(share)
            watcher.notice(
                f"New schedule: {name.rstrip('_')} goes on from {now:.3g} to {value.end:g}."
            )
