"""Game records, and what the file formats for them share."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from games.errors import InputError, quote
from games.position import Move, Position

if TYPE_CHECKING:
    from games.game import Game

MAX_GAME_CHARACTERS = 5_000_000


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
    remark: str | None = None
    """What could not be read as it was meant, though the game is whole."""

    @property
    def final(self) -> Position:
        return self.moves[-1].position if self.moves else self.start

    @property
    def set_up(self) -> Position | None:
        """The start, unless it is the usual one."""
        return None if self.start == self.start.game.start else self.start

    def fail(self, reason: str) -> None:
        """Only the first fault is kept, since it may be the cause of the others."""
        self.error = self.error or reason

    def add(self, text: str, dice: tuple[int, ...], number: int) -> None:
        """Check and play a move from a file, in which it is move `number`."""
        if len(self.moves) >= (limit := self.start.game.max_plies):
            self.fail(f"move {number}: the game is longer than the limit of {limit:,} turns")
        if self.error is None:
            try:
                self.moves.append(self.final.move(text, dice))
            except InputError as error:
                self.fail(f"move {number}, {quote(text)}: {error}")

    def name_player(self, seat: int, name: str) -> None:
        first, second = self.players
        self.players = (first, name) if seat else (name, second)

    def start_from(self, text: str) -> None:
        try:
            self.start = self.start.game.position(text)
        except InputError as error:
            self.fail(str(error))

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


def sections(text: str, heading: re.Pattern[str]) -> Iterator[str]:
    """What comes before the first heading, and then each game from its heading on."""
    starts = (found.start() for found in heading.finditer(text))
    for start, end in pairwise(chain([0], starts, [len(text)])):
        if end - start > MAX_GAME_CHARACTERS:
            line = text.count("\n", 0, start) + 1
            raise InputError(
                f"no new game begins within {MAX_GAME_CHARACTERS:,} characters of line {line:,}"
            )
        yield text[start:end]
