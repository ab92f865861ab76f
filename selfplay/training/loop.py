"""The one loop that trains every learner: it owns the clock, measurements and checkpoints."""

import contextlib
import dataclasses
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from games.errors import SelfplayError
from games.world import World
from learners.learner import Abandoned, TrainingSlice, Update
from learners.workers import Workers
from selfplay.storage.checkpoint import Checkpoint, all_finite
from selfplay.storage.config import RunConfig
from selfplay.storage.run_folder import Row, RunFolder
from selfplay.training.strength import Yardstick

SNAPSHOTS = 20
# A long run is measured between snapshots too, about this often.
EPISODES_BETWEEN_POINTS, SECONDS_BETWEEN_POINTS, MAX_POINTS_PER_SNAPSHOT = 30_000, 10, 10
SECONDS_BETWEEN_SAVES = 15
SLICE_SECONDS, MAX_SLICE_GROWTH, MAX_SLICE = 0.1, 4, 100_000


class Watcher:
    """Callbacks for a run's progress. Override the methods that interest you."""

    def notice(self, text: str) -> None:
        """Something that the user should know."""

    def started(self, plan: RunConfig, path: Path, episodes: int, seconds: float) -> None:
        """Training begins, or goes on from so many episodes and seconds."""

    def progressed(self, episodes: int, seconds: float) -> None:
        """Called several times a second."""

    def stepped(self, steps: int) -> None:
        """Called just before `progressed`, with the steps that the learner of a task has taken."""

    def updated(self, update: Update) -> None:
        """One of the updates that `trace` asked for."""

    def measured(self, row: Row) -> None:
        """A row was added to metrics.jsonl."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run, which can be resumed from the folder `path`."""

    def __init__(self, path: Path, world: World, model: object = None) -> None:
        super().__init__(f"the run is saved in {path}")
        self.path, self.world, self.model = path, world, model

    def __reduce__(self) -> tuple[Any, ...]:
        return Interrupted, (self.path, self.world, self.model)


class RunLoop:
    """The run is divided into equal parts by evaluation points, where it is measured and saved."""

    def __init__(
        self, start: Checkpoint, folder: RunFolder, workers: Workers, watcher: Watcher
    ) -> None:
        self.plan, self.learner, self.seconds = start.plan, start.learner, start.seconds
        self.folder, self.workers, self.watcher = folder, workers, watcher
        # A hard kill can leave a row newer than the checkpoint. That work is done again.
        self.rows = [row for row in folder.rows() if row["episodes"] <= self.learner.episodes]
        self.yardstick = Yardstick(start, folder, self.rows)
        self.listeners: list[Callable[[Row], None]] = [watcher.measured]
        self.saved_at = self.seconds
        self.slice_size = 1
        budget = self.plan.budget
        length = (budget.episodes or 0) / EPISODES_BETWEEN_POINTS + (
            budget.seconds or 0
        ) / SECONDS_BETWEEN_POINTS
        self.evaluations = SNAPSHOTS * int(np.clip(length // SNAPSHOTS, 1, MAX_POINTS_PER_SNAPSHOT))

    def run(self) -> None:
        self.watcher.started(self.plan, self.folder.path, self.learner.episodes, self.seconds)
        if not self._finished():
            self.learner.prepare()
        self._evaluate_if_due()  # the first measurement compiles, so it is off the clock
        clock_zero = time.perf_counter() - self.seconds
        with stopping_on_ctrl_c(self.workers):
            try:
                while not self._finished():
                    self._train_a_slice()
                    self.seconds = time.perf_counter() - clock_zero
                    self._tell_watcher()
                    self._evaluate_if_due()
                    if self.workers.stop_flag.is_set:
                        raise KeyboardInterrupt
                    if self.seconds - self.saved_at >= SECONDS_BETWEEN_SAVES:
                        self._save(self.folder.latest)
            except Abandoned:
                raise  # the last checkpoint stands, and the work since then will be done again
            except KeyboardInterrupt:
                self._save(self.folder.latest)
                raise

    def _tell_watcher(self) -> None:
        for update in self.learner.new_updates():
            self.watcher.updated(update)
        self.watcher.stepped(self.learner.steps)
        self.watcher.progressed(self.learner.episodes, self.seconds)

    def _finished(self) -> bool:
        return self._evaluations_so_far() == self.evaluations

    def _evaluations_so_far(self) -> int:
        return self._evaluations_passed(self.learner.episodes, self.seconds, self.learner.steps)

    def _evaluations_passed(self, episodes: int, seconds: float, steps: int) -> int:
        budget = self.plan.budget
        if budget.steps is not None:
            return min(steps * self.evaluations // budget.steps, self.evaluations)
        if budget.episodes is not None:
            return min(episodes * self.evaluations // budget.episodes, self.evaluations)
        return int(budget.share(episodes, seconds) * self.evaluations)

    def _train_a_slice(self) -> None:
        """Train for about `SLICE_SECONDS`, but not past the next evaluation point."""
        first, budget = self.learner.episodes, self.plan.budget
        last = first + self.slice_size
        next_point = self._evaluations_so_far() + 1
        pause_at = budget.steps and -(-next_point * budget.steps // self.evaluations)
        if budget.episodes is not None:
            last = min(last, -(-next_point * budget.episodes // self.evaluations))
        for stage in self.plan.stages_ahead(first, self.learner.steps)[:1]:
            budget, last = stage.budget, min(last, stage.until)
            pause_at = min(filter(None, (pause_at, budget.steps)), default=None)
        started = time.perf_counter()
        self.learner.train(
            TrainingSlice(range(first, last), budget, self.seconds, pause_at), self.workers
        )
        speed = (self.learner.episodes - first) / max(time.perf_counter() - started, 1e-9)
        target = min(
            SLICE_SECONDS, (budget.seconds or math.inf) / self.evaluations / MAX_SLICE_GROWTH
        )
        self.slice_size = int(
            np.clip(speed * target, 1, min(self.slice_size * MAX_SLICE_GROWTH, MAX_SLICE))
        )
        if not all(map(math.isfinite, self.learner.metrics().values())):
            raise self._diverged()

    def _evaluate_if_due(self) -> None:
        episodes = self.learner.episodes
        last = self.rows[-1] if self.rows else None
        now = self._evaluations_so_far()
        before = (
            self._evaluations_passed(last["episodes"], last["seconds"], last.get("steps", 0))
            if last
            else -1
        )
        if now <= before or (last and last["episodes"] == episodes):
            return
        self._check_finite()
        self.rows.append(self._measure())
        per_snapshot = self.evaluations // SNAPSHOTS
        # In this order, a kill between any two writes leaves a run that resumes without a gap.
        if now // per_snapshot > before // per_snapshot:
            is_slim = self.learner.has_slim_snapshots and not self._finished()
            self._save(self.folder.snapshot(episodes), plays_only=is_slim)
        self.folder.write_rows(self.rows)
        self._save(self.folder.latest)
        for listener in self.listeners:
            listener(self.rows[-1])

    def _measure(self) -> Row:
        strength = self.yardstick.measure(self.seconds, self._finished(), self.workers)
        return {
            "episodes": self.learner.episodes,
            "seconds": self.seconds,
            **(self.learner.metrics() if self.learner.episodes else {}),
            **dataclasses.asdict(strength),
            **self.yardstick.examine(),
        }

    def _save(self, path: Path, plays_only: bool = False) -> None:
        self._check_finite()
        self.folder.write(
            path, Checkpoint(self.plan, self.learner, self.seconds, plays_only).to_bytes()
        )
        self.saved_at = self.seconds

    def _check_finite(self) -> None:
        if not all_finite(self.learner.state()):
            raise self._diverged()

    def _diverged(self) -> SelfplayError:
        return SelfplayError(
            f"training diverged to NaN or infinity by {self.learner.episodes:,} {self.plan.unit}:"
            f" try a lower rate. The last good checkpoint is {self.folder.latest}"
        )


@contextlib.contextmanager
def stopping_on_ctrl_c(workers: Workers, at_once: bool = False) -> Iterator[None]:
    """Let Ctrl-C raise the workers' flag, so that it never lands in the middle of an update.

    `at_once` raises KeyboardInterrupt too. The flag then matters if the compiler swallows that.
    """

    def stop_flag(*_: object) -> None:
        workers.stop_flag.is_set = True
        if at_once:
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, stop_flag)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
