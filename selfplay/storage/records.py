"""Game records on disk."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from games.backgammon.cube.doubles import CubeTranscript
from games.catalog import find_game
from games.core.game import Game
from games.core.records import Record, RecordFormat
from games.core.transcript import Transcript
from games.errors import InputError, one_of
from games.loading.text_files import read_text
from games.world import World
from selfplay.support.files import PathLike, append_whole, as_path, write_atomically

MAX_BYTES, MAX_GAMES = 100_000_000, 250_000


def read_records(game: str | World, file: PathLike) -> Iterator[Record]:
    """The games in a file, with every move checked. A faulty game has an `error`."""
    game, path, count = find_game(game), as_path(file, "the file"), 0
    text = read_text(path, MAX_BYTES)
    # Joined files keep their byte order marks, and text from a web page its no-break spaces.
    text = text.replace("\ufeff", "").replace("\u00a0", " ")
    opened = (one for one in game.other_record_formats if re.match(rf"\s*{one.opening}", text))
    found = next(opened, game.record_format)
    try:
        for count, record in enumerate(found.read(game.start, text), 1):
            if count > MAX_GAMES:
                raise InputError(f"it holds more than the limit of {MAX_GAMES:,} games: split it")
            yield record
        if not count:
            suffix = one_of(one.suffix for one in (game.record_format, *game.other_record_formats))
            raise InputError(f"it holds no {game.name} games in the {suffix} format")
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def format_of(game: Game, path: Path) -> RecordFormat:
    """The format that a file of this name is written in."""
    named = (one for one in game.other_record_formats if one.suffix == path.suffix.lower())
    return next(named, game.record_format)


def write_records(game: Game, games: Sequence[Transcript], path: Path) -> None:
    write_batches(game, [games], path)


def write_batches(game: Game, batches: Iterable[Sequence[Transcript]], path: Path) -> None:
    """Each batch is written before the next is asked for, and the file holds only whole games."""
    to_write, to_count = itertools.tee(batches)
    games = format_of(game, path).write(itertools.chain.from_iterable(to_write))
    texts = ("\n".join(itertools.islice(games, len(batch))) for batch in to_count if batch)
    for first in itertools.islice(texts, 1):
        write_atomically(path, first.encode())
        with path.open("ab", buffering=0) as file:
            for text in texts:
                append_whole(file, b"\n" + text.encode())


def match_files(first: Path, count: int) -> list[Path]:
    """Other programs read one match from a file, so the next is in NAME-2, and so on."""
    if not first.name:
        raise InputError(f"{first} is a folder: name a file")
    return [first, *(first.with_stem(f"{first.stem}-{number}") for number in range(2, count + 1))]


def write_matches(
    game: Game, batches: Iterable[Sequence[Transcript]], files: Sequence[Path]
) -> None:
    """Each batch holds whole matches."""
    unused, games = iter(files), []
    for played in itertools.chain.from_iterable(batches):
        games.append(played)
        assert isinstance(played, CubeTranscript)
        if played.stakes.next_game(played.result or 0) is None:
            write_records(game, games, next(unused))
            games = []


def can_be_rewritten(game: Game, path: Path, records: Sequence[Record]) -> bool:
    """Whether these games, written to the file, would keep every line that it has."""
    ours = "\n".join(format_of(game, path).write(record.transcript() for record in records))
    lines = iter(ours.split("\n"))
    return all(line in lines for line in read_text(path, MAX_BYTES).split("\n"))
