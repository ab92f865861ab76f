"""The record format of games that have none of their own: tags, and then a move on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from games.errors import InputError, quote
from games.records import Record, RecordFormat, read_seed, sections

if TYPE_CHECKING:
    from games.game import Game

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


def read(game: "Game", text: str) -> Iterator[Record]:
    for section in islice(sections(text, HEADING), 1, None):
        record = Record(game.start)
        for line in map(str.strip, section.split("\n")):
            if tag := TAG.fullmatch(line):
                _apply_tag(record, tag[1], tag[2])
            elif line and not line.startswith("#") and (turn := TURN.fullmatch(line)):
                dice = tuple(map(int, turn["dice"].split(","))) if turn["dice"] else ()
                record.add(turn["move"], dice, len(record.moves) + 1)
        yield record.settled()


def _apply_tag(record: Record, name: str, quoted: str) -> None:
    game = record.start.game
    try:
        value = json.loads(quoted)
        if name == "Result":
            record.result = _read_result(game, value)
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


def _read_result(game: "Game", text: str) -> int:
    if int(text) not in (0, *game.results):
        raise ValueError(text)
    return int(text)


def write(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        tags = {
            "Game": record.start.game.name,
            **dict(zip(SEAT_TAGS, record.players, strict=True)),
            "Position": record.set_up,
            "Seed": record.seed,
            "Result": record.result,
        }
        for name, value in tags.items():
            if value is not None:
                yield f"[{name} {json.dumps(str(value))}]"
        for number, move in enumerate(record.moves, 1):
            dice = f"({','.join(map(str, move.dice))}) " if move.dice else ""
            yield f"{number}. {dice}{move}"
        yield ""


PLAIN = RecordFormat(write, read, ".txt")
