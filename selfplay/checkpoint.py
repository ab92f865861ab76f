"""A learner's whole state in one safetensors file. docs/checkpoints.md gives the format."""

import contextlib
import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from games.catalog import stored_world
from games.errors import InputError, quote
from games.tasks.maps import map_task
from games.world import World
from learners.featured import FeatureLearner
from learners.learner import Arrays, Learner
from selfplay.files import write_atomically
from selfplay.plan import Plan, Wishes, names_world
from selfplay.quantities import read_count

FORMAT = 1
METADATA_KEY = "selfplay"
MAX_BYTES = 2**30


@dataclass(frozen=True)
class Checkpoint:
    plan: Plan
    learner: Learner[Any]
    seconds: float
    """The training time so far."""
    plays_only: bool = False
    """Whether it leaves out what only training needs, to be small."""

    def header(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "plan": self.plan.as_table(),
            "versions": _versions(self.learner),
            "episodes": self.learner.episodes,
            "seconds": self.seconds,
            "plays_only": self.plays_only,
        }

    def save(self, path: Path) -> None:
        state = self.learner.playing_state() if self.plays_only else self.learner.state()
        # safetensors writes a view's memory as it lies, whatever its strides.
        arrays = {name: np.ascontiguousarray(array) for name, array in state.items()}
        header = self.header()
        metadata = json.dumps({**header, "digest": digest(arrays, header)}, sort_keys=True)
        write_atomically(path, safetensors.numpy.save(arrays, {METADATA_KEY: metadata}))

    @classmethod
    def load(cls, path: Path, world: World | None = None) -> "Checkpoint":
        """Open and check a checkpoint. If a world is given, it must be the checkpoint's."""
        with _naming(path):
            return _restore(*_read(path), world)


def read_unopened(path: Path) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays of an undamaged checkpoint, whose world need not be at hand."""
    with _naming(path):
        return _read(path)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"cannot use the checkpoint {path}: {error}") from None


def digest(arrays: Arrays, header: dict[str, Any] | None = None) -> str:
    checksum = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        checksum.update(json.dumps([name, array.dtype.name, array.shape]).encode())
        checksum.update(array.tobytes())
    return checksum.hexdigest()


def all_finite(arrays: Arrays) -> bool:
    return all(np.isfinite(array).all() for array in arrays.values())


def _versions(learner: Learner[Any]) -> dict[str, int]:
    features = {"features": learner.features.version} if isinstance(learner, FeatureLearner) else {}
    return {"rules": learner.world.version, **features}


def _read(path: Path) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays, known to be as they were written."""
    try:
        if not path.is_file():
            raise InputError("there is no such file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError("it is larger than the limit of 1 GB")
        path.open("rb").close()  # safetensors reports every failure to open as a missing file
        with safetensors.safe_open(path, "numpy") as file:
            header = _parse_header(file.metadata() or {})
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except (safetensors.SafetensorError, TypeError):
        raise InputError("it is cut short, damaged, or not a safetensors file") from None
    if header.pop("digest", None) != digest(arrays, header):
        raise InputError("it is damaged: its checksum does not match")
    return header, arrays


def _parse_header(metadata: dict[str, str]) -> dict[str, Any]:
    if METADATA_KEY not in metadata:
        raise InputError("it was not written by selfplay, or it is damaged")
    try:
        header: dict[str, Any] = json.loads(metadata[METADATA_KEY])
        is_newer = header["format"] > FORMAT
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("its header is damaged") from None
    if is_newer:
        raise InputError(f"it has the newer format {header['format']}: upgrade selfplay")
    return header


def _own_world(name: str, table: dict[str, Any]) -> World:
    return map_task(name, str(table["map"])) if "map" in table else stored_world(name)


def _restore(header: dict[str, Any], arrays: Arrays, world: World | None) -> Checkpoint:
    try:
        table, versions = dict(header["plan"]), dict(header["versions"])
        name, seconds = str(table["world"]), float(header["seconds"])
        episodes = read_count(header["episodes"], "its count of episodes", low=0)
    except (ValueError, KeyError, TypeError):
        raise InputError("its header is incomplete") from None
    if world is not None and not names_world(table, world):
        if world.source and "map" in table:
            raise InputError(f"it was trained on a map that differs from {world.name}")
        raise InputError(f"it was trained on {quote(name)}, not on {world.name}")
    plan = Wishes.from_table({**table, "world": world or _own_world(name, table)}).plan()
    learner = plan.new_learner()
    for part, version in _versions(learner).items():
        if versions.get(part) != version and plan.world.file:
            raise InputError(f"it was trained on other {part} than {plan.world.location} has now")
        if versions.get(part) != version:
            found = quote(versions.get(part))
            raise InputError(f"it needs version {found} of {name}'s {part}, and this is {version}")
    if not (all_finite(arrays) and 0 <= seconds < math.inf):
        raise InputError("it holds numbers that are NaN or infinite")
    if plays_only := header.get("plays_only") is True:
        needed = learner.playing_state()
        arrays |= {name: array for name, array in learner.state().items() if name not in needed}
    learner.restore(arrays, episodes)
    return Checkpoint(plan, learner, seconds, plays_only)
