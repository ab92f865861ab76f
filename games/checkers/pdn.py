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

# Whatever matches none of these is passed over: marks such as ! and ?, and loose prose.
TOKEN = re.compile(
    r"""
      \[ [ \t]* (?P<tag>[A-Za-z]\w{0,99}) [ \t]*  # a quote ends the value only before a bracket
      " (?P<value>(?:\\.|[^"\\\n]|"(?![ \t]*\])){0,999}?) " [ \t]* \]
    | \{ (?:[^}\n]|\n(?![ \t]*\[Event\s))* (?P<closed>\})?  # the next game ends an unclosed comment
    | [%;] .* | \$ [0-9]+
    | (?P<bracket>[()])
    | (?P<result>1/2(?:-1/2)?|\u00bd-\u00bd|(?:[12]-0|0-[012]|1-1)(?![0-9])|(?<![0-9])\*)
    | (?P<number>[0-9]{1,9}) [ \t]* \.
    | (?P<move>[0-9]+ (?:[ \t]*[-\u2013xX\u00d7:][ \t]*[0-9]+)* )
    """,
    re.VERBOSE,
)


def read(game: Game, text: str) -> Iterator[Record]:
    """A game ends at its result, or where the tags of the next begin."""
    tags: set[str] = set()
    record, depth, number, has_moves = None, 0, 1, False
    for token in TOKEN.finditer(text):
        restarts = token["number"] == "1" and number > 1 and not depth
        if record and (restarts or (token["tag"] and (has_moves or token["tag"] in tags))):
            yield _finished(record, depth)
            record = None
        if record is None:
            if not (token["tag"] or token["number"] or _is_move(token)):
                continue
            record, tags, depth, number, has_moves = Record(game.start), set(), 0, 1, False
        if token["tag"]:
            tags.add(token["tag"])
            _apply_tag(record, token["tag"].lower(), re.sub(r'\\(["\\])', r"\1", token["value"]))
        elif token[0].startswith("{") and not token["closed"]:
            record.error = record.error or f"a comment after move {number} is never closed"
        elif token["bracket"]:  # variations are not part of the game
            depth = max(depth + (1 if token["bracket"] == "(" else -1), 0)
        elif depth:
            continue
        elif token["number"]:
            number = int(token["number"])
        elif token["move"] and (tags or _is_move(token)):
            has_moves = True
            record.add(token["move"], (), number)
        elif token["result"]:
            record.result = RESULTS.get(token["result"], record.result)
            if tags or has_moves:
                yield record.settled()
            record = None
    if record and (tags or has_moves):
        yield _finished(record, depth)


def _is_move(token: re.Match[str]) -> bool:
    """Before any tag, numbers in a file's title must not be taken for a game."""
    return bool(re.fullmatch("[0-9]{1,2}(?:[-x][0-9]{1,2})+", token["move"] or ""))


def _finished(record: Record, depth: int) -> Record:
    if depth and not record.error:
        record.error = "a variation is never closed"
    return record.settled()


def _apply_tag(record: Record, name: str, value: str) -> None:
    if name in ("black", "red"):
        record.players = value, record.players[1]
    elif name == "white":
        record.players = record.players[0], value
    elif name == "result":
        record.result = RESULTS.get(value.strip())
    elif name == "fen" and value.strip():
        record.start_from(value)
    elif name == "first":
        raise InputError("it is a plain record of another game, not a PDN file")
    elif name == "seed":
        record.seed = read_seed(value)
    elif name == "gametype" and value.split(",")[0].strip() not in (AMERICAN, ""):
        record.error = f"its GameType is not {AMERICAN}, American checkers"


def write(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        result, is_set_up = WRITTEN_RESULTS[record.result], record.start != record.start.game.start
        tags = {
            "Event": "selfplay",
            "Black": record.players[0],
            "White": record.players[1],
            "Result": result,
            "GameType": AMERICAN,
            "FEN": record.start if is_set_up else None,
            "Seed": record.seed,
        }
        yield from (f'[{name} "{_escaped(tags[name])}"]' for name in tags if tags[name] is not None)
        words = ["1..."] * (record.start.seat and bool(record.moves))
        for ply, move in enumerate(record.moves, record.start.seat):
            words += [str(move)] if ply % 2 else [f"{ply // 2 + 1}.", str(move)]
        yield from textwrap.wrap(" ".join([*words, result]), LINE_WIDTH, break_on_hyphens=False)
        yield ""


def _escaped(value: object) -> str:
    text = "".join(c if c.isprintable() else " " for c in str(value)[-400:])
    return text.replace("\\", "\\\\").replace('"', '\\"')


PDN = RecordFormat(write, read, ".pdn")
