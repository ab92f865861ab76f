"""Start, resume or extend a sweep."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from games.core.game import Game
from games.errors import InputError, check_type
from games.world import World
from learners.workers import Workers
from selfplay.agents.catalog import prepare_learner
from selfplay.storage.config import BUDGET_KEYS, RunConfig, RunOptions
from selfplay.storage.run_folder import Row, RunFolder
from selfplay.storage.sweep_folder import Configs, SweepFolder
from selfplay.support.cluster import open_workers
from selfplay.support.files import PathLike
from selfplay.support.notebooks import Displayed
from selfplay.sweeps.grid import Choices, check_stated_once, configure_runs
from selfplay.sweeps.runner import SweepRun, SweepRunner, SweepWatcher
from selfplay.training.arguments import RunArguments, read_options
from selfplay.training.loop import Interrupted, stopping_on_ctrl_c
from selfplay.training.strength import compile_measuring, opponent_of, usual_opponent
from selfplay.training.warm_start import first_learner

COMMON_OPPONENT = "mcts@simulations=100"  # the ladders of different runs cannot be compared
Opened = Iterator[tuple[SweepFolder, Configs]]


@dataclass(frozen=True)
class SweptRun(Displayed):
    path: Path
    checkpoint: Path
    plan: RunConfig
    last: Row | None
    """Its last row of metrics.jsonl."""
    error: str | None
    """Why it stopped short of its budget, if it did."""

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Sweep(Displayed):
    path: Path
    runs: list[SweptRun]

    def __fspath__(self) -> str:
        return str(self.path)


def sweep(
    world: str | World | None = None,
    values: Choices | None = None,
    *,
    seeds: int | str | None = None,
    watcher: SweepWatcher | None = None,
    **arguments: Unpack[RunArguments],
) -> Sweep:
    """Train every combination of `values` with `seeds` seeds, counted from `seed`.

    The other arguments are those of `train`, and each run is the one that it would give. Ctrl-C
    saves the runs and raises KeyboardInterrupt.
    """
    options = read_options(world, arguments)
    check_type(values or {}, Mapping, "the values to sweep")
    stated = [key for key in ("learner", *BUDGET_KEYS) if arguments.get(key) is not None]
    check_stated_once([*stated, *(arguments.get("settings") or {}), *(values or {})])
    out, resume = arguments.get("out"), arguments.get("resume")
    workers, scheduler = arguments.get("workers"), arguments.get("scheduler")
    watcher = watcher or SweepWatcher()
    check_type(watcher, SweepWatcher, "the watcher")
    if resume is None:
        configs = configure_runs(options, values or {}, 1 if seeds is None else seeds)
        usual = set(map(usual_opponent, configs.values()))
        if (
            isinstance(options.world, Game)
            and not options.against
            and (len(usual) > 1 or None in usual)
        ):
            common = next(iter(options.world.baselines), COMMON_OPPONENT)
            configs = {name: dataclasses.replace(configs[name], against=common) for name in configs}
        configs = {name: plan.for_this_machine() for name, plan in configs.items()}
        opening = _new_sweep(configs, out, arguments.get("force", False), watcher)
    elif values or seeds is not None:
        raise InputError("a resumed sweep keeps its runs: leave out --sweep and --seeds")
    else:
        opening = _resumed_sweep(options, SweepFolder.resuming(resume, out), watcher)
    # The runs open their own workers. These show, before any work, that they can.
    with open_workers(workers, scheduler), Workers(workers) as here, opening as (folder, configs):
        try:
            sweep_runs = [SweepRun(folder.path / name, plan) for name, plan in configs.items()]
            runner = SweepRunner(folder, sweep_runs, scheduler, arguments.get("tensorboard", False))
            at_once = _runs_at_once(runner.waiting, here.count)
            watcher.started(folder.path, configs, at_once)
            if not runner.waiting:
                watcher.notice("This sweep is finished. Give a larger budget to extend it.")
            _compile([one.plan for one in runner.waiting], here)
            runner.run(at_once, None if scheduler else -(-here.count // at_once), watcher)
        except KeyboardInterrupt:
            first = next(iter(configs.values()))
            raise Interrupted(folder.path, first.world, first.model) from None
    runs = [
        SweptRun(run.folder.path, run.folder.latest, run.plan, run.last, run.error)
        for run in sweep_runs
    ]
    return Sweep(folder.path, runs)


@contextlib.contextmanager
def _new_sweep(
    configs: Configs, out: PathLike | None, force: bool, watcher: SweepWatcher
) -> Opened:
    first = next(iter(configs.values()))
    for plan in configs.values():
        if plan.seed == first.seed:
            prepare_learner(first_learner(plan), plan.agents)  # refuses what cannot be trained
            opponent_of(plan)
    if out is None:
        out = RunFolder.with_free_name(f"{Path(first.world.name).stem}-sweep").path
    folder = SweepFolder(Path(out))
    with folder.claimed(force, watcher.notice):
        folder.write_configs(configs)
        yield folder, configs


@contextlib.contextmanager
def _resumed_sweep(options: RunOptions, folder: SweepFolder, watcher: SweepWatcher) -> Opened:
    if not folder.is_begun:
        raise InputError(f"{folder.path} is not a sweep's folder, so there is nothing to resume")
    with folder.locked():
        old = folder.read_configs(options.world)
        configs = {name: options.resuming(plan) for name, plan in old.items()}
        for before, after in zip(old.values(), configs.values(), strict=True):
            amounts = zip(vars(before.budget).values(), vars(after.budget).values(), strict=True)
            if any((new or 0) < (was or 0) for was, new in amounts):
                raise InputError(
                    f"a budget of {after.describe_budget()} would not extend runs of"
                    f" {before.describe_budget()}: give a larger one of that kind, or none"
                )
        if configs != old:
            watcher.notice(
                f"Extending the runs to {after.describe_budget()}, and stretching their schedules."
            )
            folder.write_configs(configs)
        yield folder, configs


def _runs_at_once(sweep_runs: list[SweepRun], cores: int) -> int:
    # The whole process shares torch's count of threads, so runs that differ in it take turns.
    if len({getattr(one.plan.settings, "threads", 1) for one in sweep_runs}) > 1:
        return 1
    return max(min(len(sweep_runs), cores), 1)


def _compile(configs: list[RunConfig], workers: Workers) -> None:
    """Compile on this thread, which Ctrl-C can interrupt, and before any run's clock starts."""
    with stopping_on_ctrl_c(workers, at_once=True):
        for plan in {plan.learner: plan for plan in configs}.values():
            learner = plan.new_learner()
            prepare_learner(learner, plan.agents)
            learner.prepare()
            compile_measuring(plan, learner, workers)
    if workers.stop_flag.is_set:
        raise KeyboardInterrupt
