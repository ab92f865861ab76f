"""Reading the text files that users write."""

from pathlib import Path

from games.errors import InputError, quote

MAX_CHARACTERS = 1_000_000


def read_text(path: Path, limit: int = MAX_CHARACTERS, errors: str = "strict") -> str:
    """A UTF-8 file, with or without a byte order mark, and with any line endings."""
    not_utf_8 = InputError(f"{path} is not UTF-8 text: save it as UTF-8")
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise not_utf_8 from None
    except ValueError:
        raise InputError(f"{quote(path)} cannot be the name of a file") from None
    if "\0" in text:  # as every other byte of UTF-16 is
        raise not_utf_8
    if len(text) > limit:
        raise InputError(f"{path} is longer than the limit of {limit:,} characters")
    return text
