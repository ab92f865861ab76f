"""The `.mat` match files of JellyFish and GNU Backgammon: a column of moves for each player."""

import itertools
import re
import urllib.parse
from collections.abc import Iterable, Iterator

from games.backgammon.board import CHECKERS, HALF
from games.backgammon.notation import steps_of
from games.errors import InputError, quote
from games.game import Game
from games.position import Move
from games.records import Record, RecordFormat, read_seed

LEFT_WIDTH, MARGIN = 28, 5
RIGHT_COLUMN_FROM = 15
NAME_BYTES = 28  # GNU Backgammon keeps 31

GAME_HEADING = re.compile(r"(?im)^[ \t]*game[ \t]+[0-9]+[ \t]*$")
MATCH_HEADING = re.compile(r"(?im)^[ \t]*[0-9]+[ \t]+point[ \t]+match")
TAG = re.compile(r'(?m)^[ \t]*;[ \t]*\[(\w+) "(.*)"\]')
SCORES = re.compile(r"\s*(.{0,200}?)\s*:\s*-?[0-9]+\s+(.{0,200}?)\s*:\s*-?[0-9]+\s*")
NUMBER = re.compile(r"\s*([0-9]{1,9})\)")
ENTRY = re.compile(
    r"(?P<dice>[0-9]{2}):|wins\s+(?P<points>[0-9]{1,9})|(?P<cube>doubles|beavers|raccoons)\s*=>\s*[0-9]+"
    r"|takes|drops|passes|accepts|rejects|resigns|losses",
    re.IGNORECASE,
)


def _variation(game: Game) -> str:
    checkers = game.start.board[:HALF].sum()
    return "Backgammon" if checkers == CHECKERS else f"HyperGammon ({checkers})"


def read(game: Game, text: str) -> Iterator[Record]:
    """Cube actions are passed over, but a result is as the file gives it, with the cube's value."""
    tags: dict[str, str] = {}
    for before, body in itertools.pairwise(GAME_HEADING.split(text)):
        if not tags or MATCH_HEADING.search(before):  # files may have been joined
            tags = dict(TAG.findall(before))
        variation = tags.get("Variation", "Backgammon")
        if variation.lower() != _variation(game).lower():
            raise InputError(f"it holds games of {quote(variation)}, not of {game.name}")
        record = Record(game.start, seed=read_seed(tags.get("Seed", "")))
        if "Position" in tags:
            record.start_from(tags["Position"])
        _read_game(record, [line.expandtabs() for line in body.split("\n") if line.strip()])
        # The columns hold names that may have been shortened.
        whole = tuple(urllib.parse.unquote(tags.get(side, "")) for side in ("Left", "Right"))
        names = dict(zip(_names((whole[0], whole[1])), whole, strict=True)) if all(whole) else {}
        first, second = (names.get(name, name) for name in record.players)
        record.players = first, second
        yield record


def _read_game(record: Record, lines: list[str]) -> None:
    if not lines or not (names := SCORES.fullmatch(lines[0])):
        record.error = "its first line should name the players, as in: one : 0    two : 0"
        return
    first_column, has_cube = None, False
    for number, column, entry, text in _entries(lines[1:]):
        has_cube |= bool(entry["cube"])
        if entry["points"]:
            record.result = int(entry["points"]) * (1 if column == (first_column or 0) else -1)
        elif entry["dice"] and not record.error:
            first_column = column if first_column is None else first_column
            if column != (first_column + len(record.moves)) % 2:
                record.error = f"move {number}: one player moves twice in a row"
            elif not _is_only_a_roll(
                record, entry["dice"], text, is_last=entry.string in lines[-2:]
            ):
                record.add(text, tuple(map(int, entry["dice"])), number)
    record.players = (names[2], names[1]) if first_column else (names[1], names[2])
    if not has_cube:
        record.settled()


def _is_only_a_roll(record: Record, dice: str, text: str, is_last: bool) -> bool:
    """A player who resigns, or whose game is saved, after rolling has dice but no move."""
    if text.strip("?") or not is_last or not set(dice) <= set("123456"):
        return False
    return list(map(str, record.final.moves(tuple(map(int, dice)))[:1])) != ["pass"]


def _entries(lines: list[str]) -> Iterator[tuple[int, int, re.Match[str], str]]:
    """For each entry: the move number, the column, its beginning and the text after that."""
    number = 0
    for line in lines:
        if line.lstrip().startswith((";", "#")):
            continue
        if numbered := NUMBER.match(line):
            number = int(numbered[1])
        found = list(ENTRY.finditer(line))
        for place, entry in enumerate(found):
            end = found[place + 1].start() if place + 1 < len(found) else len(line)
            column = min(place, 1) if len(found) > 1 else int(entry.start() >= RIGHT_COLUMN_FROM)
            yield number, column, entry, line[entry.end() : end].strip()


def write(records: Iterable[Record]) -> Iterator[str]:
    """All the records must be between the same two players, and from the same position."""
    columns, scores = ("", ""), [0, 0]
    for number, record in enumerate(records, 1):
        if number == 1:
            columns = record.players
            yield from _header(record)
        first_column = int(record.players != columns)
        left, right = _names(columns)
        yield f" Game {number}"
        yield f" {f'{left} : {scores[0]}':<{LEFT_WIDTH + MARGIN - 3}} {right} : {scores[1]}"
        entries = [""] * first_column + [_write_move(move) for move in record.moves]
        for row, pair in enumerate(
            itertools.zip_longest(entries[::2], entries[1::2], fillvalue=""), 1
        ):
            yield f"{row:3}) {pair[0]:<{LEFT_WIDTH - 1}} {pair[1]}".rstrip()
        if record.result:
            winner, points = first_column ^ (record.result < 0), abs(record.result)
            scores[winner] += points
            yield (
                " " * (MARGIN + 1 + LEFT_WIDTH * winner)
                + f"Wins {points} point{'s' * (points > 1)}"
            )
        yield ""


def _header(record: Record) -> Iterator[str]:
    game = record.start.game
    tags = {
        "Variation": _variation(game),
        "Jacoby": "Off",
        "Position": None if record.start == game.start else record.start,
        "Seed": record.seed,
    }
    if _names(record.players) != record.players:
        whole = (
            urllib.parse.quote(name, "/@=,", errors="replace")[-900:] for name in record.players
        )
        tags |= dict(zip(("Left", "Right"), whole, strict=True))
    yield from (f'; [{name} "{tags[name]}"]' for name in tags if tags[name] is not None)
    yield from ("", " 0 point match", "")


def _names(players: tuple[str, str]) -> tuple[str, str]:
    """A colon would end a name, and a comma begin a rating. Of a long path, the end says most."""
    plain = (
        "".join(c if c.isprintable() and c not in ":," else "_" for c in name) for name in players
    )
    left, right = (
        name.encode()[-NAME_BYTES:].decode(errors="ignore").strip() or "_" for name in plain
    )
    return left, right + "_2" * (left == right)


def _write_move(move: Move) -> str:
    steps = (f"{source}/{target}{'*' * hit}" for source, target, hit in steps_of(move))
    return " ".join([f"{move.dice[0]}{move.dice[1]}:", *steps])


MAT = RecordFormat(write, read, ".mat")
