"""The files of a training run.

settings.toml         the resolved plan, which `--config` can read
metrics.jsonl         one row for each measurement
latest.safetensors    where `--resume` goes on from
snapshots/            checkpoints along the way, named by the episodes trained
"""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from games.errors import InputError
from selfplay.files import write_atomically

RUNS = Path("checkpoints", "runs")
Row = dict[str, Any]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings = path / "settings.toml"
        self.metrics = path / "metrics.jsonl"
        self.latest = path / "latest.safetensors"
        self._snapshots = path / "snapshots"
        self._lock = path / ".lock"

    @classmethod
    def with_free_name(cls, stem: str) -> "RunFolder":
        """A new folder under `RUNS`, with the first number that is not taken."""
        stem = re.sub(r"[^\w-]+", "-", stem).strip("-")
        with _explaining(RUNS):
            RUNS.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                with contextlib.suppress(FileExistsError):
                    (path := RUNS / f"{stem}-{number}").mkdir()
                    break
        return cls(path)

    @property
    def is_run(self) -> bool:
        was_begun = self._lock.exists() and self.settings.is_file()
        return was_begun or self.newest_checkpoint() is not None

    def check_unused(self) -> None:
        """Refuse to start a run on top of anything."""
        if self.is_run:
            raise InputError(
                f"{self.path} already holds a run: go on with --resume, choose another --out,"
                " or move it aside with --force"
            )
        if self.path.exists() and (
            not self.path.is_dir() or set(self.path.iterdir()) - {self._lock}
        ):
            raise InputError(f"{self.path} exists and is not an empty folder: choose another --out")

    def move_aside(self) -> Path:
        """Give the run a new name, so that its old one is free."""
        path = self.path.resolve()
        if Path.cwd().is_relative_to(path):
            raise InputError(f"cannot move {self.path} aside while working inside it")
        names = (path.with_name(f"{path.name}-old-{number}") for number in itertools.count(1))
        with self.locked():
            pass  # nobody is training there; Windows cannot rename a folder while it is locked
        with _explaining(self.path):
            return path.rename(next(name for name in names if not name.exists()))

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system drops the lock if this process is killed."""
        lock = filelock.FileLock(self._lock, blocking=False)
        with _explaining(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except filelock.Timeout:
                raise InputError(
                    f"another process is training in {self.path}: stop it first"
                ) from None
        try:
            yield
        finally:
            lock.release()

    def write_settings(self, toml: str) -> None:
        with _explaining(self.path):
            write_atomically(self.settings, toml.encode())
            self._snapshots.mkdir(exist_ok=True)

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
        write_atomically(self.metrics, "".join(json.dumps(row) + "\n" for row in rows).encode())


@contextlib.contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write to {path}: {error.strerror}; choose another folder"
        ) from None


def checkpoint_at(path: Path) -> Path:
    """The checkpoint that a path stands for: the file itself, or a run's newest."""
    if not path.is_dir():
        return path
    newest = RunFolder(path).newest_checkpoint()
    if newest is None:
        raise InputError(f"{path} holds no checkpoint: name a run folder or a .safetensors file")
    return newest
