"""Game records on disk."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from games.catalog import find_world
from games.errors import InputError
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
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file")
    if path.exists() and not force:
        raise InputError(f"{path} exists: choose another name, or replace it with --force")
    probe = path.with_name(f".{path.name}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    with contextlib.suppress(OSError):
        probe.unlink()


def write_records(game: Game, records: Iterable[Record], path: Path) -> None:
    write_atomically(path, "\n".join(game.record_format.write(records)).encode())


def can_be_rewritten(game: Game, path: Path) -> bool:
    """Whether a file is one game just as we write it, so that writing it again loses nothing."""
    records = list(read_records(game, path))
    ours = "\n".join(game.record_format.write(records))
    return len(records) == 1 and path.read_text("utf-8", errors="replace") == ours
