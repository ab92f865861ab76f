"""The files of a training run.

settings.toml         the resolved config, which `--config` can read
metrics.jsonl         one row for each measurement
latest.safetensors    where `--resume` goes on from
snapshots/            checkpoints along the way, named by the episodes trained
tensorboard/          the rows again, for TensorBoard, if that was asked for
"""

import contextlib
import itertools
import json
import re
from pathlib import Path
from typing import Any

from games.errors import InputError
from selfplay.storage.output_folder import Folder, explaining

RUNS = Path("checkpoints", "runs")
Row = dict[str, Any]
MEAN_RETURN, LADDER = "mean return", "Elo on a ladder of snapshots"  # for a row's `measure`
LOSS_PER_MOVE = "loss_per_move"


class RunFolder(Folder):
    kind = "run"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.settings = path / "settings.toml"
        self.metrics = path / "metrics.jsonl"
        self.latest = path / "latest.safetensors"
        self.tensorboard = path / "tensorboard"
        self._snapshots = path / "snapshots"

    @classmethod
    def with_free_name(cls, stem: str) -> "RunFolder":
        """A new folder under `RUNS`, with the first number that is not taken."""
        stem = re.sub(r"[^\w-]+", "-", stem).strip("-")
        with explaining(RUNS):
            RUNS.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                with contextlib.suppress(FileExistsError):
                    (path := RUNS / f"{stem}-{number}").mkdir()
                    break
        return cls(path)

    @property
    def is_begun(self) -> bool:
        return self.newest_checkpoint() is not None

    def write_settings(self, toml: str) -> None:
        self._snapshots.mkdir(exist_ok=True)
        self.write(self.settings, _encoded(toml))

    def has_other_settings(self, toml: str) -> bool:
        return self.settings.exists() and self.settings.read_bytes() != _encoded(toml)

    def snapshot(self, episodes: int) -> Path:
        return self._snapshots / f"{episodes:09}.safetensors"

    def snapshots(self) -> dict[int, Path]:
        """The snapshots by the episodes trained, in order."""
        files = self._snapshots.glob("*.safetensors")
        return dict(sorted((int(file.stem), file) for file in files if file.stem.isdecimal()))

    def newest_checkpoint(self) -> Path | None:
        return (
            self.latest if self.latest.exists() else next(reversed(self.snapshots().values()), None)
        )

    def rows(self) -> list[Row]:
        """The rows of metrics so far."""
        if not self.metrics.exists():
            return []
        rows = []
        for number, line in enumerate(self.metrics.read_bytes().splitlines(), 1):
            try:
                if line.strip():
                    row = json.loads(line)
                    if "steps" in row:
                        row["steps"] = int(row["steps"])
                    rows.append(
                        row | {"episodes": int(row["episodes"]), "seconds": +row["seconds"]}
                    )
            except (ValueError, KeyError, TypeError):
                raise InputError(f"line {number} of {self.metrics} is damaged: delete it") from None
        return rows

    def write_rows(self, rows: list[Row]) -> None:
        """The file is small. Writing it whole means that a reader never meets half a row."""
        self.write(self.metrics, "".join(json.dumps(row) + "\n" for row in rows).encode())


def _encoded(toml: str) -> bytes:
    """TOML cannot hold a file name that the locale could not decode. The checkpoint does."""
    return toml.encode(errors="replace")


def checkpoint_at(path: Path) -> Path:
    """The checkpoint that a path stands for: the file itself, or a run's newest."""
    if not path.is_dir():
        return path
    newest = RunFolder(path).newest_checkpoint()
    if newest is None:
        raise InputError(f"{path} holds no checkpoint: name a run folder or a .safetensors file")
    return newest
