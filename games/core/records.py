"""Game records, what their file formats share, and the plain format of games that have no other."""

import functools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise

from games.core.position import Move, Position
from games.core.transcript import Line, Transcript
from games.errors import InputError, quote

MAX_GAME_CHARACTERS = 5_000_000
TAKEOVER = " then from turn {} "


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
    """What was not taken as it stood, though the game is whole."""
    set_ups: dict[int, Position] = field(default_factory=dict)
    """Positions that no move led to, as after an illegal play, by the count of earlier moves."""

    @property
    def final(self) -> Position:
        return self.position_after(len(self.moves))

    @property
    def seat_to_move(self) -> int:
        """`final.seat`, without making the position."""
        is_after_a_move = self.moves and len(self.moves) not in self.set_ups
        alternates = is_after_a_move and not self.start.game.has_extra_turns
        return 1 - self.moves[-1].before.seat if alternates else self.final.seat

    def position_after(self, count: int) -> Position:
        """The position after the first `count` moves."""
        if count in self.set_ups:
            return self.set_ups[count]
        return self.moves[count - 1].position if count else self.start

    def transcript(self) -> Transcript:
        edges = [0, *sorted(self.set_ups), len(self.moves)]
        starts = [self.start, *(self.set_ups[at] for at in edges[1:-1])]
        spans = zip(starts, pairwise(edges), strict=True)
        lines = [Line.of(start, self.moves[first:end]) for start, (first, end) in spans]
        return Transcript(lines, self.players, self.result, self.seed)

    def past(self, count: int | None = None) -> list[Move]:
        """Of the first `count` moves, those since the last set-up: what an agent needs to know."""
        count = len(self.moves) if count is None else count
        return self.moves[max((at for at in self.set_ups if at <= count), default=0) : count]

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

    def go_on_from(self, position: Position) -> None:
        self.set_ups.pop(len(self.moves), None)
        if (position, position.seat) != (self.final, self.final.seat):
            self.set_ups[len(self.moves)] = position
            self.remark = "it goes on from a position that the file gives, and no move led to"

    def take_back_to(self, count: int) -> None:
        del self.moves[count:]
        self.set_ups = {at: position for at, position in self.set_ups.items() if at <= count}

    def player_at(self, seat: int, turn: int) -> str:
        """Who had a seat at a turn, counted from 1. Its name lists them all if it changed hands."""
        return [name for since, name in self.holders(seat) if since <= turn][-1]

    def holders(self, seat: int) -> list[tuple[int, str]]:
        """Each one who has had a seat, with the turn at which they took it."""
        first, *rest = re.split(TAKEOVER.format("([0-9]{1,9})"), self.players[seat])
        return [(0, first), *zip(map(int, rest[::2]), rest[1::2], strict=True)]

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
    write: Callable[[Iterable[Transcript]], Iterator[str]]
    """Yields the text of each game. In the file, an empty line parts them."""
    read: Callable[[Position, str], Iterator[Record]]
    """From the game's start. A faulty game gets an `error`, and the games after it still load."""
    suffix: str
    opening: str = ""
    """A regular expression for how such a file begins."""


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


# The plain format: tags, and then a move on each line.

MAX_KNOWN_MOVES = 100_000
SEAT_TAGS = ("First", "Second")

HEADING = re.compile(r"(?m)^[ \t]*\[Game\s")
TAG = re.compile(r'\[(\w+)\s+(".*")\]')
TURN = re.compile(
    r"""
    (?: [0-9]{1,9} \. \s+ )?
    (?: \( (?P<dice> -?[0-9]{1,3} (?:,-?[0-9]{1,3}){0,99} ) \) \s* )?
    (?P<move> .* )
    """,
    re.VERBOSE,
)


def _read_plain(start: Position, text: str) -> Iterator[Record]:
    known: dict[tuple[bytes, int, str], Move] = {}  # reading one means naming all the legal ones
    for section in islice(sections(text, HEADING), 1, None):
        record = Record(start)
        if len(known) > MAX_KNOWN_MOVES:
            known.clear()
        for line in map(str.strip, section.split("\n")):
            if tag := TAG.fullmatch(line):
                _apply_tag(record, tag[1], tag[2])
            elif line and not line.startswith("#") and not record.error:
                _add_turn(record, line, known)
        yield record.settled()


def _add_turn(record: Record, line: str, known: dict[tuple[bytes, int, str], Move]) -> None:
    position, count = record.final, len(record.moves)
    key = bytes(position), position.seat, line
    if key in known and count < position.game.max_plies:
        record.moves.append(known[key])
    elif turn := TURN.fullmatch(line):
        dice = tuple(map(int, turn["dice"].split(","))) if turn["dice"] else ()
        record.add(turn["move"], dice, count + 1)
        if not record.error:
            known[key] = record.moves[-1]


def _apply_tag(record: Record, name: str, quoted: str) -> None:
    game = record.start.game
    try:
        value = json.loads(quoted)
        if name == "Result":
            record.result = _read_result(game.results, value)
    except ValueError:
        record.fail(f"its {name} tag is damaged")
        return
    if name == "Game" and value != game.name:
        raise InputError(f"it holds games of {quote(value)}, not of {game.name}")
    if name in SEAT_TAGS:
        record.name_player(SEAT_TAGS.index(name), value)
    elif name == "Position" and record.moves:
        record.fail("its Position tag comes after a move")
    elif name == "Position":
        record.start_from(value)
    elif name == "Seed":
        record.seed = read_seed(value)


def _read_result(results: Sequence[int], text: str) -> int:
    if int(text) not in (0, *results):
        raise ValueError(text)
    return int(text)


def _write_plain(games: Iterable[Transcript]) -> Iterator[str]:
    known: dict[tuple[int, int, bytes], str] = {}  # naming a move may take a user's game a while
    for game in games:
        line = game.lines[0]
        tags = [_tag("Game", game.start.game.name), *map(_tag, SEAT_TAGS, game.players)]
        for name, value in (
            ("Position", game.set_up),
            ("Seed", game.seed),
            ("Result", game.result),
        ):
            if value is not None:
                tags.append(_tag(name, str(value)))
        if len(known) > MAX_KNOWN_MOVES:
            known.clear()
        cells, size, moves = line.boards.tobytes(), line.boards.shape[1], []
        for ply, (roll, number) in enumerate(line.played.tolist()):
            key = 2 * roll + line.seat_at(ply), number, cells[ply * size : (ply + 1) * size]
            if key not in known:
                move = line.move(ply)
                dice = f"({','.join(map(str, move.dice))}) " if move.dice else ""
                known[key] = f"{dice}{move}"
            moves.append(f"{ply + 1}. {known[key]}")
        yield "\n".join([*tags, *moves, ""])


@functools.lru_cache(64)
def _tag(name: str, value: str) -> str:
    return f"[{name} {json.dumps(value)}]"


PLAIN = RecordFormat(_write_plain, _read_plain, ".txt")
