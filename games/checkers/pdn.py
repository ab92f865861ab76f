"""Portable Draughts Notation. Black moves first, and `1-0` means that Black won."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from games.errors import InputError
from games.game import Game
from games.records import Record, RecordFormat, read_seed

AMERICAN = "21"  # the standard's number for this kind of draughts
RESULTS = {
    "1-0": 1,
    "2-0": 1,
    "1/2-1/2": 0,
    "1/2": 0,
    "\u00bd-\u00bd": 0,
    "1-1": 0,
    "0-1": -1,
    "0-2": -1,
}
WRITTEN_RESULTS = {1: "1-0", 0: "1/2-1/2", -1: "0-1", None: "*"}
LINE_WIDTH = 79
MAX_TAG, WRITTEN_TAG = 1000, 400  # characters of a value
SEATS = {"black": 0, "red": 0, "white": 1}
NEEDED_TAGS = (*SEATS, "result", "fen", "gametype")

# Whatever matches none of these is passed over: marks such as ! and ?, and loose prose.
TOKEN = re.compile(
    rf"""
      (?P<tag> \[ [ \t]* (?P<name>[A-Za-z]\w{{0,99}}) [ \t]* (?:
          # A quote ends the value only before a bracket.
          " (?P<value> (?:\\.|[^\\\n]){{0,{MAX_TAG}}}? ) " [ \t]* \]
        | ["'\u201c\u201d\u201e] [^\]\n]*  # or else the tag is damaged
      ) )
    | (?P<comment> \{{ (?s:.*?) (?: (?P<closed>\}}) | (?=\n[ \t]*\[Event\s) | \Z ) )
    | (?P<aside> [%;] .* | \$ [0-9]+ )
    | (?P<bracket> [()] )
    | (?P<result> 1/2(?:-1/2)? | \u00bd-\u00bd | (?:[12]-0|0-[012]|1-1)(?![0-9]) | (?<![0-9])\* )
    | (?P<number> [0-9]{{1,9}} ) [ \t]* \.
    | (?P<move> [0-9]+ (?:[ \t]*[-\u2013xX\u00d7:][ \t]*[0-9]+){{0,99}} )
    """,
    re.VERBOSE,
)
# Before any tag, only this is a move: the numbers in a file's title must not be taken for a game.
STRICT_MOVE = re.compile(r"[0-9]{1,2}(?:[ \t]*[-\u2013xX\u00d7][ \t]*[0-9]{1,2})+")


def read(game: Game, text: str) -> Iterator[Record]:
    """A game ends at its result, or where the next begins."""
    reader = _GameReader(game)
    for token in TOKEN.finditer(text):
        if reader.ends_before(token):
            yield from reader.finish()
            reader = _GameReader(game)
        reader.take(token)
    yield from reader.finish()


class _GameReader:
    """Takes the tokens of one game."""

    def __init__(self, game: Game) -> None:
        self.record = Record(game.start)
        self.tags: set[str] = set()
        self.number = 1  # of the move, as the file counts
        self.depth = 0  # of variations, which are not part of the game
        self.has_moves = self.has_ended = False

    @property
    def has_begun(self) -> bool:
        return bool(self.tags or self.has_moves)

    def ends_before(self, token: re.Match[str]) -> bool:
        if self.has_ended:
            return True
        if token.lastgroup == "tag":
            return self.has_moves or token["name"] in self.tags
        return token["number"] == "1" and self.number > 1 and self.has_moves and not self.depth

    def take(self, token: re.Match[str]) -> None:
        match token.lastgroup:
            case "tag":
                self.tags.add(token["name"])
                _apply_tag(self.record, token["name"], token["value"])
            case "comment" if not token["closed"]:
                self.record.fail(f"a comment after move {self.number} is never closed")
                self.has_ended = True  # it has run on to the next game
            case "bracket" if self.has_begun:
                self.depth = max(self.depth + (1 if token[0] == "(" else -1), 0)
            case _ if self.depth:
                pass
            case "number":
                self.number = int(token["number"])
            case "move" if self.tags or STRICT_MOVE.fullmatch(token[0]):
                self.has_moves = True
                self.record.add(token[0], (), self.number)
            case "result" if self.has_begun:
                self.has_ended = True
                self.record.result = RESULTS.get(token[0], self.record.result)

    def finish(self) -> Iterator[Record]:
        """The game, if the tokens made one."""
        if self.depth:
            self.record.fail("a variation is never closed")
        if self.has_begun or self.record.error:
            yield self.record.settled()


def _apply_tag(record: Record, name: str, escaped: str | None) -> None:
    key = name.lower()
    if escaped is None:
        if key in NEEDED_TAGS:
            record.fail(
                f'its {name} tag is damaged: write it as [{name} "..."], on one line, with'
                f" straight quotes and at most {MAX_TAG:,} characters"
            )
        return
    value = re.sub(r'\\(["\\])', r"\1", escaped)
    if key in SEATS:
        record.name_player(SEATS[key], value)
    elif key == "result":
        record.result = RESULTS.get(value.strip())
    elif key == "fen" and value.strip():
        record.start_from(value)
    elif key == "first":
        raise InputError("it is a plain record of another game, not a PDN file")
    elif key == "seed":
        record.seed = read_seed(value)
    elif key == "gametype" and value.split(",")[0].strip() not in (AMERICAN, ""):
        record.fail(f"its GameType is not {AMERICAN}, American checkers")


def write(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        result = WRITTEN_RESULTS[record.result]
        tags = {
            "Event": "selfplay",
            "Black": record.players[0],
            "White": record.players[1],
            "Result": result,
            "GameType": AMERICAN,
            "FEN": record.set_up,
            "Seed": record.seed,
        }
        for name, value in tags.items():
            if value is not None:
                yield f'[{name} "{_escaped(value)}"]'
        text = " ".join([*_numbered_moves(record), result])
        yield from textwrap.wrap(text, LINE_WIDTH, break_on_hyphens=False)
        yield ""


def _numbered_moves(record: Record) -> Iterator[str]:
    if record.start.seat and record.moves:
        yield "1..."
    for ply, move in enumerate(record.moves, record.start.seat):
        if ply % 2 == 0:
            yield f"{ply // 2 + 1}."
        yield str(move)


def _escaped(value: object) -> str:
    text = "".join(c if c.isprintable() else " " for c in str(value)[-WRITTEN_TAG:])
    return text.replace("\\", "\\\\").replace('"', '\\"')


PDN = RecordFormat(write, read, ".pdn")
