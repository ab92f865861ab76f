"""Progress, on standard error: a live bar on a terminal, and plain lines anywhere else."""

import contextlib
import sys
import time
from pathlib import Path
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from games.tasks.task import Task
from games.world import World
from learners.learner import NO_ACTION, Update
from selfplay.cli.compiling import noticing_compilation
from selfplay.cli.output import counted, printable, say, with_interval
from selfplay.storage.config import RunConfig
from selfplay.storage.run_folder import LADDER, LOSS_PER_MOVE, Row
from selfplay.storage.sweep_folder import Configs
from selfplay.support.quantities import write_duration
from selfplay.sweeps.runner import SweepWatcher
from selfplay.tournaments.runner import TournamentWatcher
from selfplay.training.loop import Watcher

BAR_WIDTH = 20
SECONDS_BETWEEN_LINES = 10


class Display:
    """A bar with a line of text beside it and another below. It vanishes when it is closed."""

    def __init__(self) -> None:
        self.console = Console(stderr=True)
        self.is_live = self.console.is_interactive
        self.share, self.beside, self.below = 0.0, "", ""
        self._closing = contextlib.ExitStack()
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._closing.enter_context(noticing_compilation(self.line))
        if self.is_live:
            live = Live(
                console=self.console,
                get_renderable=self._draw,
                transient=True,
                redirect_stdout=False,
            )
            self._closing.enter_context(live)
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.close()

    def line(self, text: str) -> None:
        """A line that stays, above the bar."""
        if self.is_live:
            self.console.print(Text(printable(text)), soft_wrap=True)
        else:
            say(text, err=True)

    def notice(self, text: str) -> None:
        self.line(text)

    def line_now_and_then(self) -> None:
        """Where there is no bar, a line stands in for it."""
        if not self.is_live and time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.line(self.beside)

    def _draw(self) -> Group:
        if not self.beside:
            return Group()
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(1, self.share, BAR_WIDTH), Text(self.beside, no_wrap=True))
        return Group(row, Text(self.below)) if self.below else Group(row)


def describe_strength(row: Row) -> str:
    form = "+,.0f" if row["measure"] == LADDER else "+.2f"
    return f"{row['measure']}: {with_interval(row['strength'], row['strength_interval'], form)}"


class TrainingDisplay(Display, Watcher):
    def __init__(self, updates_are_results: bool = False) -> None:
        super().__init__()
        self.steps, self.traced, self.updates_are_results = 0, 0, updates_are_results

    def stepped(self, steps: int) -> None:
        self.steps = steps

    def updated(self, update: Update) -> None:
        self.traced += 1
        text = f"{self.traced:>4}  {describe_update(self.plan.world, update)}"
        # On a terminal, only the display can write without tearing its bar.
        shares_terminal = self.is_live and sys.stdout.isatty()
        if self.updates_are_results and not shares_terminal:
            say(text)
        else:
            self.line(text)

    def started(self, plan: RunConfig, path: Path, episodes: int, seconds: float) -> None:
        self.plan = plan
        verb = f"Resuming at {episodes:,} {plan.unit}:" if episodes else "Training"
        what = f"{plan.learner.name} on {plan.world.name}"
        self.line(f"{verb} {what} for {plan.describe_budget()}, seed {plan.seed}")
        self.line(f"Run folder: {path}")
        if plan.budget.seconds is not None:
            self.line("With a time budget, the same seed will not give the same result twice.")

    def progressed(self, episodes: int, seconds: float) -> None:
        self.share = self.plan.budget.share(episodes, seconds, self.steps)
        self.beside = f"{self.share:4.0%}  {episodes:,} {self.plan.unit}"
        if self.share and seconds:
            left = write_duration(round(seconds * (1 - self.share) / self.share))
            self.beside += f"  {episodes / seconds:,.0f}/s  {left} left"

    def measured(self, row: Row) -> None:
        self.progressed(row["episodes"], row["seconds"])
        self.below = describe_strength(row)
        if LOSS_PER_MOVE in row:
            self.below += f"; gives up {row[LOSS_PER_MOVE]:.4f} a move"
        if not self.is_live:
            self.line(f"{self.beside}  {self.below}")


class SweepDisplay(Display, SweepWatcher):
    def started(self, path: Path, configs: Configs, at_once: int) -> None:
        self._runs, world = len(configs), next(iter(configs.values())).world
        self._first: tuple[float, float] | None = None  # the first time and share that were heard
        self.line(f"Sweep of {counted(self._runs, 'run')} on {world.name}, {at_once} at a time")
        self.line(f"Sweep folder: {path}")
        if any(plan.budget.seconds for plan in configs.values()):
            self.line("With a time budget, the runs share the machine and will not repeat exactly.")

    def progressed(self, share: float, ended: int) -> None:
        now = time.monotonic()
        then, before = self._first = self._first or (now, share)
        self.share, self.beside = share, f"{share:4.0%}  {ended:,} of {self._runs:,} runs"
        if share > before:
            left = write_duration(round((now - then) * (1 - share) / (share - before)))
            self.beside += f"  {left} left"
        self.line_now_and_then()

    def ended(self, name: str, last: Row | None, error: str | None) -> None:
        self.line(f"{name}  {describe_strength(last) if last else f'failed: {error}'}")


class MatchDisplay(Display):
    def __init__(self, unit: str = "games") -> None:
        super().__init__()
        self._unit, self._played = unit, 0

    def __call__(self, games: int, total: int) -> None:
        self._played = self._played % total + games  # `evaluate` plays one match after another
        self.played(self._played, total)

    def played(self, games: int, total: int) -> None:
        self.share, self.beside = games / total, f"{games:,} of {total:,} {self._unit}"
        self.line_now_and_then()


class TournamentDisplay(MatchDisplay, TournamentWatcher):
    """A tournament's notices and games reach the same bar as a match's."""


def describe_update(world: World, update: Update) -> str:
    """As in `Q((0,0), right) = 0 + 0.9 * max(63, 81, 100) = 90`."""
    target = _number(update.reward)
    if update.discount:
        options = ", ".join(f"{option:.4g}" for option in update.options)
        next_value = f"max({options})" if options else _term(update.next_value)
        target += (
            f" {'-' if update.discount < 0 else '+'} {abs(update.discount):.4g} * {next_value}"
        )
    if update.rate != 1:
        target = f"{_number(update.old)} + {update.rate:.4g} * ({target} - {_term(update.old)})"
    result = _number(update.new)
    working = result if target == result else f"{target} = {result}"
    return f"{_subject(world, update)} = {working}"


def _subject(world: World, update: Update) -> str:
    if not isinstance(world, Task):
        return f"Q(position {update.state}, move {update.action + 1})"
    if update.action == NO_ACTION:
        return f"V({world.name_state(update.state)})"
    return f"Q({world.name_state(update.state)}, {world.name_action(update.state, update.action)})"


def _number(value: float) -> str:
    return f"{value + 0.0:.4g}"  # adding zero turns -0 into 0


def _term(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)
