"""Reading and writing files so that nothing is lost and every failure has a clear message."""

import os
from pathlib import Path

from games.text_files import read_text

__all__ = ["PathLike", "read_text", "write_atomically"]

PathLike = str | os.PathLike[str]


def write_atomically(path: Path, data: bytes) -> None:
    """After a crash or a full disk, the file is either wholly old or wholly new."""
    path = path.resolve() if path.is_symlink() else path
    temporary = path.with_name(f".{path.name}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
