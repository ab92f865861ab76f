"""A learner's whole state in one safetensors file. docs/checkpoints.md gives the format."""

import contextlib
import hashlib
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from games.errors import InputError, quote
from games.world import World
from learners.learner import Learner
from learners.patterns.layout import Patterns
from learners.state import Arrays
from selfplay.storage.config import RunConfig, check_fields, names_world
from selfplay.storage.stored_config import check_config, config_for, own_world
from selfplay.support.files import write_atomically
from selfplay.support.quantities import read_count

MAX_BYTES, MAX_HEADER_BYTES = 2**30, 2**23
LARGE_ARRAY = 2**20  # for play alone, one of so many numbers is kept in half precision
LENGTH_BYTES = 8  # a safetensors file begins with the length of its header
NOT_SAFETENSORS = "it is cut short, damaged, or not a safetensors file"


@dataclass(frozen=True)
class Checkpoint:
    plan: RunConfig
    learner: Learner[Any]
    seconds: float
    """The training time so far."""
    plays_only: bool = False
    """Whether it leaves out what only training needs, to be small."""

    def header(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "plan": self.plan.as_table(),
            "versions": {name: part.version for name, part in self.learner.versioned().items()},
            "episodes": self.learner.episodes,
            "seconds": self.seconds,
            "plays_only": self.plays_only,
        }

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        state = self.learner.playing_state() if self.plays_only else self.learner.state()
        # safetensors writes a view's memory as it lies, whatever its strides.
        arrays = {name: np.ascontiguousarray(array) for name, array in state.items()}
        if self.plays_only:
            arrays = _large_ones_as(arrays, np.float32, np.float16)
        header = self.header()
        metadata = json.dumps({**header, "digest": digest(arrays, header)}, sort_keys=True)
        return safetensors.numpy.save(arrays, {METADATA_KEY: metadata})

    @classmethod
    def load(cls, path: Path, world: World | None = None) -> "Checkpoint":
        """Open and check a checkpoint. If a world is given, it must be the checkpoint's."""
        with _naming(path):
            return _restore(*_read(path), world)


def read_raw(path: Path) -> tuple[dict[str, Any], Arrays]:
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
        checksum.update(np.ascontiguousarray(array).data)
    return checksum.hexdigest()


def _large_ones_as(arrays: Arrays, old: type, new: type) -> Arrays:
    return {
        name: array.astype(new) if array.dtype == old and array.size >= LARGE_ARRAY else array
        for name, array in arrays.items()
    }


def all_finite(arrays: Arrays) -> bool:
    return all(np.isfinite(array).all() for array in arrays.values())


def _read(path: Path) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays, checked as far as they can be without their world."""
    try:
        _check_sizes(path)
        # A memory map, the default, would take the file's size twice over.
        with safetensors.safe_open(path, "numpy", backend="pread") as file:
            header = parse_header(file.metadata() or {})
            arrays = {name: _read_array(file, name) for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except safetensors.SafetensorError:
        raise InputError(NOT_SAFETENSORS) from None
    if header.pop("digest", None) != digest(arrays, header):
        raise InputError("it is damaged: its checksum does not match")
    check_header(header)
    if not all_finite(arrays):
        raise InputError("it holds numbers that are NaN or infinite")
    return header, arrays


def _check_sizes(path: Path) -> None:
    if not path.is_file():
        raise InputError("there is no such file")
    size = path.stat().st_size
    if size > MAX_BYTES:
        raise InputError("it is larger than the limit of 1 GB")
    with path.open("rb") as file:
        header_bytes = int.from_bytes(file.read(LENGTH_BYTES), "little")
    if header_bytes > size:
        raise InputError(NOT_SAFETENSORS)
    if header_bytes > MAX_HEADER_BYTES:
        raise InputError("its header is larger than the limit of 8 MB")


def _read_array(file: Any, name: str) -> np.ndarray:
    try:
        return np.asarray(file.get_tensor(name))
    except (TypeError, ValueError, AttributeError):
        raise InputError(
            f"its array {quote(name)} has a type or a shape that numpy lacks"
        ) from None


def _restore(header: dict[str, Any], arrays: Arrays, world: World | None) -> Checkpoint:
    table, versions, name = header["plan"], header["versions"], header["plan"]["world"]
    if world is not None and not names_world(table, world):
        if world.source and "map" in table:
            raise InputError(f"it was trained on a map that differs from {world.name}")
        raise InputError(f"it was trained on {quote(name)}, not on {world.name}")
    plan = config_for(table, world or own_world(table))
    learner = plan.new_learner()
    for part, now in learner.versioned().items():
        if versions.get(part) in (now.version, *now.earlier_versions):
            continue
        if isinstance(now, Patterns):
            causes = "shape, largest, patterns or symmetries"
            raise InputError(f"it was trained with another {causes}: undo that, or train again")
        if plan.world.file:
            raise InputError(
                f"it was trained on other {part} than {plan.world.location} has now. Give any"
                f" @parameters as they were. If the {part} are truly the same, give them"
                f" earlier_versions=({versions.get(part)},)"
            )
        found = quote(versions.get(part))
        raise InputError(f"it needs version {found} of {name}'s {part}, and this is {now.version}")
    if header["plays_only"]:
        arrays, needed = _large_ones_as(arrays, np.float16, np.float32), learner.playing_state()
        arrays |= {name: array for name, array in learner.state().items() if name not in needed}
    learner.restore(arrays, header["episodes"])
    return Checkpoint(plan, learner, float(header["seconds"]), header["plays_only"])


FORMAT = 1
METADATA_KEY = "selfplay"
FIELDS = {
    "format": (int,),
    "plan": (dict,),
    "versions": (dict,),
    "episodes": (int,),
    "seconds": (int, float),
    "plays_only": (bool,),
}


def parse_header(metadata: dict[str, str]) -> dict[str, Any]:
    """Only the format is checked, since the checksum's own rule may change with it."""
    if METADATA_KEY not in metadata:
        raise InputError("it was not written by selfplay, or it is damaged")
    try:
        header: dict[str, Any] = json.loads(metadata[METADATA_KEY])
        version = read_count(header["format"], "format")
        json.dumps(header, allow_nan=False)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("its header is damaged") from None
    if version > FORMAT:
        raise InputError(f"it has the newer format {version}, which needs a later release")
    return header


def check_header(header: dict[str, Any]) -> None:
    """All that can be checked without the world and the learner that it names."""
    check_fields(header, FIELDS, "its header")
    check_config(header["plan"])
    check_fields(header["versions"], dict.fromkeys(header["versions"], (int,)), "its header")
    read_count(header["episodes"], "its count of episodes", low=0)
    if not 0 <= header["seconds"] <= sys.float_info.max:
        raise InputError("its training time is negative or too large")
