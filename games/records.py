"""Game records, and the plain file format for games that have none of their own."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from games.errors import InputError, quote
from games.position import Move, Position

if TYPE_CHECKING:
    from games.game import Game


@dataclass
class Record:
    """One game, finished or not."""

    start: Position
    players: tuple[str, str] = ("?", "?")
    """By seat."""
    moves: list[Move] = field(default_factory=list)
    result: int | None = None
    """The first seat's points, or None if the game is unfinished."""
    seed: int | None = None
    """What the dice of a game in the terminal come from, so that it goes on with the same ones."""
    error: str | None = None
    """Why reading stopped early. `moves` then holds those before the fault."""

    @property
    def final(self) -> Position:
        return self.moves[-1].position if self.moves else self.start

    def add(self, text: str, dice: tuple[int, ...], number: int) -> None:
        """Check and play a move from a file, in which it is move `number`."""
        if self.error is None:
            try:
                self.moves.append(self.final.move(text, dice))
            except InputError as error:
                self.error = f"move {number}, {quote(text)}: {error}"

    def start_from(self, text: str) -> None:
        try:
            self.start = self.start.game.position(text)
        except InputError as error:
            self.error = str(error)

    def settled(self) -> "Record":
        """If the board shows the result, it overrules what the file said."""
        if (points := self.final.result) is not None:
            self.result = -points if self.final.seat else points
        return self


@dataclass(frozen=True)
class RecordFormat:
    write: Callable[[Iterable[Record]], Iterator[str]]
    """Yields the file's lines."""
    read: Callable[["Game", str], Iterator[Record]]
    """A faulty game gets an `error`, and the games after it still load."""
    suffix: str


def read_seed(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,19}", text) else None


TAG = re.compile(r'\[(\w+)\s+(".*")\]')
TURN = re.compile(r"(?:([0-9]{1,9})\.\s+)?(?:\((-?[0-9]{1,3}(?:,-?[0-9]{1,3})*)\)\s*)?(.*)")


def _write_plain(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        tags = {
            "Game": record.start.game.name,
            "First": record.players[0],
            "Second": record.players[1],
            "Position": None if record.start == record.start.game.start else record.start,
            "Seed": record.seed,
            "Result": record.result,
        }
        yield from (
            f"[{name} {json.dumps(str(tags[name]))}]" for name in tags if tags[name] is not None
        )
        for number, move in enumerate(record.moves, 1):
            dice = f"({','.join(map(str, move.dice))}) " if move.dice else ""
            yield f"{number}. {dice}{move}"
        yield ""


def _read_plain(game: "Game", text: str) -> Iterator[Record]:
    for block in re.split(r"(?m)^[ \t]*(?=\[Game\s)", text)[1:]:
        record = Record(game.start)
        for line in filter(None, map(str.strip, block.split("\n"))):
            if tag := TAG.fullmatch(line):
                _apply_tag(record, tag[1], tag[2])
            elif not line.startswith("#") and (turn := TURN.fullmatch(line)):
                dice = tuple(map(int, turn[2].split(","))) if turn[2] else ()
                record.add(turn[3], dice, len(record.moves) + 1)
        yield record.settled()


def _apply_tag(record: Record, name: str, quoted: str) -> None:
    try:
        value = json.loads(quoted)
        if name == "Result" and int(value) not in (0, *record.start.game.results):
            raise ValueError(value)
        record.result = int(value) if name == "Result" else record.result
    except ValueError:
        record.error = f"its {name} tag is damaged"
        return
    if name == "Game" and value != record.start.game.name:
        raise InputError(f"it holds games of {quote(value)}, not of {record.start.game.name}")
    if name in ("First", "Second"):
        record.players = (
            (value, record.players[1]) if name == "First" else (record.players[0], value)
        )
    elif name == "Position" and not record.moves:
        record.start_from(value)
    elif name == "Seed":
        record.seed = read_seed(value)


PLAIN = RecordFormat(_write_plain, _read_plain, ".txt")
