"""Reading runs, finished or not. Nothing here takes a lock, or runs a user's world."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from games.compiled.arrays import Reals
from games.errors import InputError
from learners.settings import as_text
from selfplay.storage.checkpoint import digest, read_raw
from selfplay.storage.run_folder import LOSS_PER_MOVE, MEAN_RETURN, Row, RunFolder
from selfplay.storage.sweep_folder import SweepFolder
from selfplay.support.quantities import write_duration

BUDGETS = {"games": "episodes", "episodes": "episodes", "steps": "steps", "time": "seconds"}
"""For each kind of budget, the column of metrics that counts towards it."""


@dataclass(frozen=True)
class RunRecord:
    folder: RunFolder
    plan: dict[str, Any]
    versions: dict[str, int]
    rows: list[Row]

    @property
    def budget_kind(self) -> str:
        return next(kind for kind in BUDGETS if kind in self.plan)

    @property
    def shares(self) -> Reals:
        """The share of the budget that was used at each row."""
        kind = self.budget_kind
        return np.minimum(self.column(BUDGETS[kind]) / float(self.plan[kind]), 1.0)

    @property
    def is_finished(self) -> bool:
        return bool(self.shares[-1] == 1)

    @property
    def unit(self) -> str:
        return "episodes" if self.rows[0]["measure"] == MEAN_RETURN else "games"

    def column(self, name: str) -> Reals:
        """NaN where a row has no such figure, as the untrained learner has no loss."""
        return np.array([row.get(name, 0 if name == "steps" else None) for row in self.rows], float)

    @property
    def settings(self) -> dict[str, str]:
        """All that decides what the run learns but for its seed, as text."""
        plan = self.plan
        budget = " extended to ".join(map(_write_budget, [*plan.get("extended_from", ()), plan]))
        return {
            "world": str(plan["world"]),
            **({"map": digest({}, {"map": plan["map"]})[:6]} if "map" in plan else {}),
            "rules": str(self.versions.get("rules")),
            "learner": str(plan["learner"]),
            "budget": budget,
            "from": plan["from"]["digest"][:8] if "from" in plan else "scratch",
            **{name: as_text(value) for name, value in plan["settings"].items()},
        }


def _write_budget(table: dict[str, Any]) -> str:
    kind = next(kind for kind in BUDGETS if kind in table)
    return write_duration(table[kind]) if kind == "time" else f"{table[kind]:,} {kind}"


def read_runs(paths: Iterable[Path]) -> tuple[list[RunRecord], list[Path]]:
    """The runs that have been measured, and the folders of those that have not yet."""
    folders = {run.resolve(): run for path in paths for run in _runs_in(path)}
    records = {path: _read(RunFolder(path)) for path in folders.values()}
    measured = [record for record in records.values() if record]
    if not measured:
        raise InputError("there is nothing to report yet: name a run that has been measured once")
    return measured, [path for path, record in records.items() if not record]


def _runs_in(path: Path) -> list[Path]:
    if (sweep := SweepFolder(path)).is_begun:
        return [path / name for name in sweep.read_tables()]
    if RunFolder(path).is_begun:
        return [path]
    problem = "is not the folder of a run or a sweep" if path.exists() else "does not exist"
    raise InputError(f"{path} {problem}: name a folder that selfplay train made")


def _read(folder: RunFolder) -> RunRecord | None:
    rows, checkpoint = folder.rows(), folder.newest_checkpoint()
    if not rows or checkpoint is None:
        return None
    for number, row in enumerate(rows, 1):
        try:
            low, high = row["strength_interval"]
            figures = [low, high, row["strength"], row["seconds"], row.get("loss", 0)]
            figures.append(row.get(LOSS_PER_MOVE, 0))
            is_sound = np.isfinite(figures).all() and isinstance(row["measure"], str)
        except (KeyError, TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise InputError(f"line {number} of {folder.metrics} is damaged: delete it")
    header, _ = read_raw(checkpoint)
    return RunRecord(folder, header["plan"], header["versions"], rows)
