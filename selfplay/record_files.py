"""Game records on disk."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from games.catalog import find_world
from games.errors import InputError, quote
from games.game import Game
from games.records import Record
from games.world import World
from selfplay.files import PathLike, write_atomically

MAX_BYTES = 100_000_000


def find_game(game: str | World) -> Game:
    world = find_world(game)
    if not isinstance(world, Game):
        raise InputError(f"{world.name} is a task for one agent: try selfplay evaluate")
    return world


def read_records(game: str | World, file: PathLike) -> Iterator[Record]:
    """The games in a file, with every move checked. A faulty game has an `error`."""
    game, path = find_game(game), Path(file)
    try:
        if path.stat().st_size > MAX_BYTES or not path.is_file():
            raise InputError(f"it is not a file of at most {MAX_BYTES // 10**6} MB")
        # The moves are ASCII, so a name or comment in an older encoding need not stop the file.
        text = path.read_text("utf-8-sig", errors="replace")
        if "\0" in text:
            raise InputError("it is not UTF-8 text: save it as UTF-8")
        records = game.record_format.read(game, text)
        if (first := next(records, None)) is None:
            raise InputError(
                f"it holds no {game.name} games in the {game.record_format.suffix} format"
            )
    except (OSError, InputError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    yield first
    yield from records


def check_writable(path: Path, force: bool) -> None:
    """Refuse, before any work is done, a file that may not or cannot be written."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file: name one")
        if path.exists() and not force:
            raise InputError(f"{path} exists: choose another name, or replace it with --force")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(probe := path.with_name(f"{path.name}.probe-{os.getpid()}"), b"")
        probe.unlink()
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot write {quote(path)}: {getattr(error, 'strerror', error)}"
        ) from None


def write_records(game: Game, records: Iterable[Record], path: Path) -> None:
    """If `records` is interrupted, or fails, the games that it has given so far are written."""
    lines: list[str] = []
    try:
        for line in game.record_format.write(records):
            lines.append(line)
    finally:
        while lines and lines[-1]:  # an empty line ends each game
            lines.pop()
        if lines:
            write_atomically(path, "\n".join(lines).encode())


def can_be_rewritten(game: Game, path: Path) -> bool:
    """Whether a file is one game just as we write it, so that writing it again loses nothing."""
    records = list(read_records(game, path))
    ours = "\n".join(game.record_format.write(records))
    return len(records) == 1 and path.read_text("utf-8", errors="replace") == ours
