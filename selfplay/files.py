"""Reading and writing files so that nothing is lost and every failure has a clear message."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from games.text_files import read_text

__all__ = ["TEMPORARY", "PathLike", "append", "read_text", "write_atomically"]

PathLike = str | os.PathLike[str]
TEMPORARY = ".{}.tmp"


def write_atomically(path: Path, data: bytes) -> None:
    """After a crash or a full disk, the file is either wholly old or wholly new."""
    path = path.resolve() if path.is_symlink() else path
    temporary = path.with_name(TEMPORARY.format(path.name))
    with _naming(path):
        try:
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def append(path: Path, data: bytes) -> None:
    """A crash or a full disk can leave only the first part of the data."""
    with _naming(path), path.open("ab") as file:
        file.write(data)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A failed write names no file, or the temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
