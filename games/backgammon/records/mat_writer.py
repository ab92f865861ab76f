"""Writing `.mat` match files, which have a column of moves for each player."""

import functools
import itertools
import urllib.parse
from collections.abc import Iterable, Iterator

import numpy as np

from games.backgammon.board import CHECKERS, SIZE, checkers_in, from_other_side
from games.backgammon.cube.doubles import PASS, TAKE, CubeTranscript, Double
from games.backgammon.cube.ids import MatchState
from games.backgammon.cube.stakes import Stakes
from games.backgammon.notation import STEP_BITS, first_step, packed_steps, write_xg_board
from games.backgammon.records.columns import LEFT, RIGHT, ListedGame, in_columns
from games.compiled import helper, kernel, unchecked
from games.compiled.arrays import Board, Boards, IntTable, Rolls
from games.core.game import Game
from games.core.transcript import Line, Transcript

LEFT_WIDTH, MARGIN, LONGEST_ENTRY = 28, 5, 32
COLON, SPACE, SLASH, STAR, ZERO, NEW_LINE = b": /*0\n"
NAME_BYTES, NAME_TAG_CHARACTERS = 28, 900  # GNU Backgammon keeps 31 bytes of a name
REDOUBLES = ("Doubles", "Beavers", "Raccoons")


def write(games: Iterable[Transcript]) -> Iterator[str]:
    """The games of one match or session. Without the cube, all must be from the same position."""
    listing = in_columns(games)
    for first in listing:
        # In the terminal a seat can change hands, so the header has the names of every game.
        known = [first, *listing] if first.game.seed is not None else [first]
        rows = [*_header(first, known)]
        for listed in itertools.chain(known, listing):
            yield "\n".join([*rows, *_heading(listed), *_rows(listed), *_ending(listed), ""])
            rows = []


def _heading(listed: ListedGame) -> tuple[str, str]:
    (left, right), score = column_names(listed.players), listed.score
    left_score = f"{left} : {score[LEFT]}".ljust(LEFT_WIDTH + MARGIN - 3)
    return f" Game {listed.number}", f" {left_score} {right} : {score[RIGHT]}"


def _ending(listed: ListedGame) -> list[str]:
    if not (result := listed.game.result):
        return []
    indent = " " * (MARGIN + 1 + LEFT_WIDTH * listed.winner)
    match = " and the match" if listed.stakes and not listed.stakes.next_game(result) else ""
    return [f"{indent}Wins {abs(result)} point{'s' if abs(result) > 1 else ''}{match}"]


def _rows(listed: ListedGame) -> list[str]:
    rows, labels = [], iter(_row_labels(listed.game.start.game.max_plies))
    for line, stakes, doubles in listed.lines():
        column = listed.column_of(line.start.seat)
        if line is not listed.game.lines[0]:
            board = from_other_side(line.start.board) if column == RIGHT else line.start.board
            power = stakes.cube.bit_length() - 1 if stakes else 0
            rows.append(f"; Set Pos={write_xg_board(board)}/{power}")
        if entries := _with_doubles(_entries(line), stakes, doubles) if stakes else _entries(line):
            entries = [""] * column + entries + [""]
            lefts = map(str.ljust, entries[:-1:2], itertools.repeat(LEFT_WIDTH - 1))
            cells = zip(lefts, entries[1::2], labels, strict=False)
            rows += [f"{label}{left} {right}" for left, right, label in cells]
            if not stakes:  # GNU Backgammon reads past a short line's end, and may find a double
                rows[-1] = rows[-1].rstrip()
    return rows


def _with_doubles(plays: list[str], stakes: Stakes, doubles: dict[int, Double]) -> list[str]:
    entries, done, cube = list[str](), 0, stakes.cube
    for ply, double in doubles.items():
        entries, done = entries + plays[done:ply], ply
        for redoubles in range(double.beavers + 1):
            cube *= 2
            entries.append(f" {REDOUBLES[min(redoubles, len(REDOUBLES) - 1)]} => {cube}")
        # The doubler's take of a beaver is left out, since the same column goes on with the roll.
        if double.answer == PASS or (double.answer == TAKE and double.answerer != double.seat):
            entries.append(" Takes" if double.answer == TAKE else " Drops")
    return entries + plays[done:]


@functools.cache
def _row_labels(count: int) -> list[str]:
    return [f"{number:3}) " for number in range(1, count + 1)]


def _entries(line: Line) -> list[str]:
    """Each move's roll and steps, as in `62: 24/18* 13/11`."""
    text, rolls = np.empty(LONGEST_ENTRY * len(line.played), np.int8), line.start.game.rules.rolls
    length = unchecked(_write_entries)(
        line.boards, line.played, rolls, np.empty(SIZE, np.int8), text
    )
    return text[:length].tobytes().decode().splitlines()


@kernel
def _write_entries(
    boards: Boards, played: IntTable, rolls: Rolls, scratch: Board, text: Board
) -> int:
    """In ASCII, one on each line. Returns the length."""
    end = 0
    for ply in range(len(played)):
        high, low = rolls[played[ply, 0], 0], rolls[played[ply, 0], 1]
        end = _put(text, _put_number(text, end, 10 * high + low), COLON)
        packed = packed_steps(boards[ply], boards[ply + 1], high, low, scratch)
        while packed:
            packed, (source, target, hit) = packed >> STEP_BITS, first_step(packed)
            end = _put_number(text, _put(text, end, SPACE), source)
            end = _put_number(text, _put(text, end, SLASH), target)
            end = _put(text, end, STAR) if hit else end
        end = _put(text, end, NEW_LINE)
    return end


@helper
def _put(text: Board, end: int, character: int) -> int:
    text[end] = character
    return end + 1


@helper
def _put_number(text: Board, end: int, number: int) -> int:
    """Of one or two digits."""
    end = _put(text, end, ZERO + number // 10) if number >= 10 else end
    return _put(text, end, ZERO + number % 10)


def _header(first: ListedGame, known: list[ListedGame]) -> Iterator[str]:
    game, stakes = first.game, first.stakes
    tags = {
        "Variation": variation(game.start.game),
        "Jacoby": "On" if stakes and stakes.jacoby else "Off",
        "Beaver": "On" if stakes and stakes.beavers else None,
        "CubeLimit": stakes.limit if stakes else 1,
        "Position": _start(game) if isinstance(game, CubeTranscript) else game.set_up,
        "Seed": game.seed,
    }
    for players, games in itertools.groupby(known, lambda listed: listed.players):
        if column_names(players) != players:
            for tag, name in zip(name_tags(next(games).number), players, strict=True):
                tags[tag] = urllib.parse.quote(name, "/@=,", errors="replace")[
                    -NAME_TAG_CHARACTERS:
                ]
    for tag, value in tags.items():
        if value is not None:
            yield f'; [{tag} "{value}"]'
    yield from ("", f" {stakes.length if stakes else 0} point match", "")


def name_tags(number: int) -> list[str]:
    """For the whole names from that game on, if those above the columns are shortened."""
    return [f"{column}{number if number > 1 else ''}" for column in ("Left", "Right")]


def _start(game: CubeTranscript) -> str | None:
    """The first game's XGID, if it begins in a way that the rest of the file does not show."""
    stakes = game.stakes
    is_usual = (stakes.cube, stakes.owner, stakes.score) == (1, None, (0, 0))
    if is_usual and not (game.set_up or game.first_roll):
        return None
    return MatchState(game.start, stakes, game.first_roll).xgid


def variation(game: Game) -> str:
    checkers = checkers_in(game.start.board)
    return "Backgammon" if checkers == CHECKERS else f"HyperGammon ({checkers})"


@functools.lru_cache(4)
def column_names(players: tuple[str, str]) -> tuple[str, str]:
    """The names above the columns, which must differ."""
    left, right = map(_short_name, players)
    return left, f"{right}_2" if left == right else right


def _short_name(name: str) -> str:
    """A colon would end a name, and a comma begin a rating. Of a long path, the end says most."""
    plain = "".join(c if c.isprintable() and c not in ":," else "_" for c in name)
    return plain.encode()[-NAME_BYTES:].decode(errors="ignore").strip() or "_"
