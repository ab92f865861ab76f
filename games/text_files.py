"""Reading the text files that users write."""

from pathlib import Path

from games.errors import InputError

MAX_TEXT_BYTES = 1_000_000


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file, with or without a byte order mark, and with any line endings."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    if len(text) > limit:
        raise InputError(f"{path} is longer than the limit of {limit:,} characters")
    return text
