"""Game records on disk."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from games.catalog import find_world
from games.errors import InputError, quote
from games.game import Game
from games.records import Record
from games.text_files import read_text
from games.world import World
from selfplay.files import PathLike, write_atomically

MAX_CHARACTERS, MAX_GAMES = 100_000_000, 250_000
UNDECODED = re.compile("[\udc80-\udcff]")


def find_game(game: str | World) -> Game:
    world = find_world(game)
    if not isinstance(world, Game):
        raise InputError(f"{world.name} is a task for one agent: try selfplay evaluate")
    return world


def read_records(game: str | World, file: PathLike) -> Iterator[Record]:
    """The games in a file, with every move checked. A faulty game has an `error`."""
    game, path, count = find_game(game), Path(file), 0
    # The moves are ASCII, so a name or comment in an older encoding need not stop the file.
    text = read_text(path, MAX_CHARACTERS, errors="surrogateescape")
    # Joined files keep their byte order marks, and text from a web page its no-break spaces.
    text = text.replace("\ufeff", "").replace("\u00a0", " ")
    try:
        for count, record in enumerate(game.record_format.read(game, text), 1):
            if count > MAX_GAMES:
                raise InputError(f"it holds more than the limit of {MAX_GAMES:,} games: split it")
            _spell_out_bytes(record)
            yield record
        if not count:
            suffix = game.record_format.suffix
            raise InputError(f"it holds no {game.name} games in the {suffix} format")
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _spell_out_bytes(record: Record) -> None:
    """Which letter such a byte stands for is unknown. Its number keeps the players apart."""
    for seat, name in enumerate(record.players):
        spelled = UNDECODED.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", name)
        if spelled != name:
            record.name_player(seat, spelled)
            record.remark = "some names are not UTF-8 text: save the file as UTF-8 to see them"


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
    first, *others = itertools.islice(read_records(game, path), 2)
    ours = "\n".join(game.record_format.write([first]))
    return not others and read_text(path, MAX_CHARACTERS, errors="surrogateescape") == ours
