"""The `.mat` match files of JellyFish and GNU Backgammon: a column of moves for each player."""

import itertools
import re
import urllib.parse
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from games.backgammon.board import CHECKERS, HALF
from games.backgammon.notation import steps_of
from games.errors import InputError, quote
from games.game import Game
from games.position import Move, Position
from games.records import Record, RecordFormat, read_seed, sections

LEFT, RIGHT = 0, 1
LEFT_WIDTH, MARGIN = 28, 5
RIGHT_COLUMN_FROM = 15
NAME_BYTES, NAME_TAG_CHARACTERS = 28, 900  # GNU Backgammon keeps 31 bytes of a name
NAME_TAGS = ("Left", "Right")  # the whole names, if those above the columns are shortened

GAME_HEADING = re.compile(r"(?im)^[ \t]*game[ \t]+[0-9]+[ \t]*$")
MATCH_HEADING = re.compile(r"(?im)^[ \t]*[0-9]+[ \t]+point[ \t]+match[^:\n]*$")
TAG = re.compile(r'(?m)^[ \t]*;[ \t]*\[(\w+) "(.*)"\]')
SCORES = re.compile(r"(.{0,200}?):\s*-?[0-9]+\s(.{0,200}?):\s*-?[0-9]+")
NUMBER = re.compile(r"\s*([0-9]{1,9})\)")
ENTRY = re.compile(
    r"""
      (?P<dice>[0-9]{2}) :
    | wins \s+ (?P<points>[0-9]{1,9})
    | (?P<cube>doubles|beavers|raccoons) \s* => \s* [0-9]+
    | takes | drops | passes | accepts | rejects | resigns | losses
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class _Entry:
    """What one player did on one line: a roll and its move, a cube action, or a win."""

    number: int
    column: int
    dice: tuple[int, ...]
    move: str
    points: int | None
    is_double: bool
    is_indented: bool
    is_near_the_end: bool


def read(game: Game, text: str) -> Iterator[Record]:
    """Cube actions are passed over, but a result is as the file gives it, with the cube's value."""
    tags: dict[str, str] = {}
    for before, section in itertools.pairwise(sections(text, GAME_HEADING)):
        if not tags or MATCH_HEADING.search(before):  # files may have been joined
            tags = dict(TAG.findall(before))
        record = _new_record(game, tags)
        _heading, *lines = (line.expandtabs() for line in section.split("\n") if line.strip())
        if lines and (names := SCORES.fullmatch(lines[0].strip())):
            left, right = (_whole_name(name.strip(), tags) for name in names.groups())
            first_column = _play_entries(record, _entries(lines[1:]))
            record.players = (left, right) if first_column == LEFT else (right, left)
        else:
            record.fail("its first line should name the players, as in: one : 0    two : 0")
        yield record


def _new_record(game: Game, tags: dict[str, str]) -> Record:
    variation = tags.get("Variation", "Backgammon")
    if variation.lower() != _variation(game).lower():
        raise InputError(f"it holds games of {quote(variation)}, not of {game.name}")
    record = Record(game.start, seed=read_seed(tags.get("Seed", "")))
    if "Position" in tags:
        record.start_from(tags["Position"])
    return record


def _whole_name(name: str, tags: dict[str, str]) -> str:
    if not all(tag in tags for tag in NAME_TAGS):
        return name
    left, right = (urllib.parse.unquote(tags[tag][-NAME_TAG_CHARACTERS:]) for tag in NAME_TAGS)
    return dict(zip(_names((left, right)), (left, right), strict=True)).get(name, name)


def _entries(lines: list[str]) -> Iterator[_Entry]:
    number = 0
    for row, line in enumerate(lines):
        if line.lstrip().startswith((";", "#")):
            continue
        if numbered := NUMBER.match(line):
            number = int(numbered[1])
        found = list(ENTRY.finditer(line))
        ends = [*(entry.start() for entry in found[1:]), len(line)]
        for place, (entry, end) in enumerate(zip(found, ends, strict=False)):
            is_right = place > 0 if len(found) > 1 else entry.start() >= RIGHT_COLUMN_FROM
            yield _Entry(
                number=number,
                column=RIGHT if is_right else LEFT,
                dice=tuple(map(int, entry["dice"] or "")),
                move=line[entry.end() : end].strip(),
                points=int(entry["points"]) if entry["points"] else None,
                is_double=bool(entry["cube"]),
                is_indented=entry.start() > 0,
                is_near_the_end=row >= len(lines) - 2,
            )


def _play_entries(record: Record, entries: Iterable[_Entry]) -> int:
    """Fill in the moves and the result, and return the column of the player who began."""
    first_column, has_cube = LEFT, False
    for entry in entries:
        has_cube |= entry.is_double
        if entry.points is not None and entry.is_indented:
            record.result = entry.points if entry.column == first_column else -entry.points
        elif entry.points is not None and (has_cube or record.final.result is None):
            record.fail("its Wins line has lost the indentation that says who won")
        elif entry.dice and not record.error:
            if not record.moves:
                first_column = entry.column
            if entry.column != (first_column + len(record.moves)) % 2:
                record.fail(f"move {entry.number}: one player moves twice in a row")
            elif not _is_only_a_roll(entry, record.final):
                record.add(entry.move, entry.dice, entry.number)
    if not has_cube:
        record.settled()
    return first_column


def _is_only_a_roll(entry: _Entry, position: Position) -> bool:
    """A player who resigns, or whose game is saved, after rolling has dice but no move."""
    is_roll = all(1 <= die <= 6 for die in entry.dice)
    if entry.move.strip("?") or not entry.is_near_the_end or not is_roll:
        return False
    moves = position.moves(entry.dice)
    return not moves or bool(steps_of(moves[0]))  # otherwise the empty move is a pass


def write(records: Iterable[Record]) -> Iterator[str]:
    """All the records must be between the same two players, and from the same position."""
    columns, scores = ("", ""), [0, 0]
    for number, record in enumerate(records, 1):
        if number == 1:
            columns = record.players
            yield from _header(record)
        first_column = LEFT if record.players == columns else RIGHT
        left, right = _names(columns)
        left_score = f"{left} : {scores[LEFT]}".ljust(LEFT_WIDTH + MARGIN - 3)
        yield f" Game {number}"
        yield f" {left_score} {right} : {scores[RIGHT]}"
        yield from _rows([""] * first_column + [_write_move(move) for move in record.moves])
        if record.result:
            winner = first_column if record.result > 0 else 1 - first_column
            points, indent = abs(record.result), MARGIN + 1 + LEFT_WIDTH * winner
            scores[winner] += points
            yield " " * indent + f"Wins {points} point{'s' * (points > 1)}"
        yield ""


def _rows(entries: list[str]) -> Iterator[str]:
    pairs = itertools.zip_longest(entries[::2], entries[1::2], fillvalue="")
    for number, (left, right) in enumerate(pairs, 1):
        yield f"{number:3}) {left:<{LEFT_WIDTH - 1}} {right}".rstrip()


def _header(record: Record) -> Iterator[str]:
    tags = {
        "Variation": _variation(record.start.game),
        "Jacoby": "Off",
        "Position": record.set_up,
        "Seed": record.seed,
    }
    if _names(record.players) != record.players:
        for tag, name in zip(NAME_TAGS, record.players, strict=True):
            tags[tag] = urllib.parse.quote(name, "/@=,", errors="replace")[-NAME_TAG_CHARACTERS:]
    for tag, value in tags.items():
        if value is not None:
            yield f'; [{tag} "{value}"]'
    yield from ("", " 0 point match", "")


def _variation(game: Game) -> str:
    checkers = game.start.board[:HALF].sum()
    return "Backgammon" if checkers == CHECKERS else f"HyperGammon ({checkers})"


def _names(players: tuple[str, str]) -> tuple[str, str]:
    """The names above the columns, which must differ."""
    left, right = map(_short_name, players)
    return left, f"{right}_2" if left == right else right


def _short_name(name: str) -> str:
    """A colon would end a name, and a comma begin a rating. Of a long path, the end says most."""
    plain = "".join(c if c.isprintable() and c not in ":," else "_" for c in name)
    return plain.encode()[-NAME_BYTES:].decode(errors="ignore").strip() or "_"


def _write_move(move: Move) -> str:
    steps = (f"{source}/{target}{'*' * hit}" for source, target, hit in steps_of(move))
    return " ".join([f"{move.dice[0]}{move.dice[1]}:", *steps])


MAT = RecordFormat(write, read, ".mat")
