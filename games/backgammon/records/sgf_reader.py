"""Reading the SGF files of GNU Backgammon. Analysis, comments and variations are passed over."""

import re
from collections.abc import Iterator

import numpy as np

from games.backgammon.board import BAR, HALF, OFF, checkers_in, from_other_side
from games.backgammon.cube.doubles import PASS, TAKE, CubeRecord
from games.backgammon.cube.stakes import Stakes
from games.backgammon.notation import board_from_halves
from games.backgammon.records.builder import RecordBuilder
from games.backgammon.records.columns import LEFT, RIGHT
from games.backgammon.records.sgf_writer import COLOURS, LETTERS, LIMIT, SEED, variation
from games.compiled.arrays import Board
from games.core.position import Position
from games.core.records import MAX_GAME_CHARACTERS, Record, read_seed
from games.errors import InputError, quote

Node = dict[str, list[str]]

BACKGAMMON_TYPE = "6"
TEXT = r"(?:[^\]\\]++|\\.?)*+"
VALUE = re.compile(rf"(?s)\[({TEXT})")
TOKEN = re.compile(rf"(?s)[();]|([A-Za-z]++)((?:\s*+\[{TEXT}\]?)*+)")
PLAY = re.compile("([1-6])([1-6])((?:[a-y][a-z]){0,4})")
RESULT = re.compile(r"(?i)([WB])\+([0-9]{0,9}).*")
ANSWERS = {"take": TAKE, "drop": PASS}


def read(start: Position, text: str) -> Iterator[Record]:
    for nodes, is_whole in _main_lines(text):
        root = {name: values[0] for name, values in nodes[0].items()}
        rules = root.get("RU", "").split(":")
        _check_game(start, root.get("GM", "").strip(), rules)
        try:
            stakes, fault = _stakes(nodes[0].get("MI", []), rules), None
        except InputError as error:
            stakes, fault = Stakes(), str(error)
        builder = RecordBuilder(start, stakes, read_seed(root.get(SEED, "")))
        builder.record.error = fault
        for node in nodes:
            try:
                if not builder.record.error:
                    _apply(builder, node)
            except InputError as error:
                builder.record.fail(f"move {len(builder.record.moves) + 1}: {error}")
        if not is_whole:
            builder.record.fail("the file ends in the middle of it")
        won = RESULT.fullmatch(root.get("RE", "").strip())
        winner, points = (COLOURS.index(won[1].upper()), int(won[2] or 1)) if won else (None, 0)
        yield builder.finished((root.get("PW", "?"), root.get("PB", "?")), winner, points)


def _main_lines(text: str) -> Iterator[tuple[list[Node], bool]]:
    """The nodes of each tree as far as its first variation ends, and whether the tree is closed."""
    depth, began, is_main, nodes = 0, 0, True, list[Node]()
    for token in TOKEN.finditer(text):
        if depth and token.end() - began > MAX_GAME_CHARACTERS:
            raise InputError(f"a game is longer than {MAX_GAME_CHARACTERS:,} characters")
        if token[0] == "(":
            began, is_main = (began, is_main) if depth else (token.start(), True)
            depth += 1
        elif token[0] == ")" and depth:
            depth, is_main = depth - 1, False
            if nodes and not depth:
                yield nodes, True
                nodes = []
        elif depth and is_main and token[0] == ";":
            nodes.append({})
        elif nodes and is_main and token[2]:
            values = (re.sub(r"(?s)\\\n|\\(.)", r"\1", one) for one in VALUE.findall(token[2]))
            nodes[-1].setdefault(token[1], []).extend(values)
    if nodes:
        yield nodes, False


def _check_game(start: Position, kind: str, rules: list[str]) -> None:
    if kind != BACKGAMMON_TYPE:
        raise InputError(f"it holds another game than backgammon, which is GM[{BACKGAMMON_TYPE}]")
    named = next((rule for rule in rules if "gammon" in rule.lower()), "")
    if named != variation(start.game):
        raise InputError(
            f"it holds games of {quote(named or 'Backgammon')}, not of {start.game.name}"
        )


def _stakes(match_info: list[str], rules: list[str]) -> Stakes | None:
    pairs = (re.fullmatch(r"\s*(\w+):\s*([0-9]{1,9})\s*", item) for item in match_info)
    numbers = {pair[1]: int(pair[2]) for pair in pairs if pair}
    length, has_cube = numbers.get("length", 0), "NoCube" not in rules
    if not (length or has_cube):
        return None
    limit = re.search(f"{LIMIT}([0-9]{{1,9}})", ":".join(rules))
    return Stakes(
        length=length,
        score=(numbers.get("ws", 0), numbers.get("bs", 0)),
        crawford="CrawfordGame" in rules,
        jacoby="Jacoby" in rules and not length,
        beavers="Beavers" in rules and not length,
        limit=int(limit[1]) if limit else Stakes.limit if has_cube else 1,
    )


def _apply(builder: RecordBuilder, node: Node) -> None:
    first = {name: values[0].strip() for name, values in node.items()}
    if first.get("PL") in tuple(COLOURS):
        builder.named_mover = COLOURS.index(first["PL"])
    if node.keys() & {"AE", "AW", "AB"}:
        builder.set_up = _set_up(builder, node)
    if "CV" in first:
        if not re.fullmatch("[0-9]{1,9}", first["CV"]):
            raise InputError(f"{quote(first['CV'])} is no value for the cube")
        builder.set_cube(int(first["CV"]))
    if first.get("CP") in ("w", "b"):
        builder.set_cube(owner=COLOURS.lower().index(first["CP"]))
    record, roll = builder.record, PLAY.fullmatch(first.get("DI", ""))
    if roll and isinstance(record, CubeRecord) and not (record.moves or record.doubles):
        record.first_roll = record.start.game.as_listed((int(roll[1]), int(roll[2])))
    for column in (LEFT, RIGHT):
        if COLOURS[column] in first:
            _act(builder, column, first[COLOURS[column]])


def _act(builder: RecordBuilder, column: int, action: str) -> None:
    if action == "double":
        builder.double(column)
    elif action in ANSWERS:
        builder.answer(ANSWERS[action])
    elif play := PLAY.fullmatch(action):
        builder.before_roll(column)
        places = [LETTERS[column].index(letter) for letter in play[3]]
        text = " ".join(map("{}/{}".format, places[::2], places[1::2]))
        builder.record.add(text, (int(play[1]), int(play[2])), len(builder.record.moves) + 1)
    else:
        raise InputError(f"{quote(action)} is neither a play nor a cube action")
    builder.named_mover = None


def _set_up(builder: RecordBuilder, node: Node) -> Board:
    """As White sees it."""
    board, final = builder.set_up, builder.record.final
    if board is None:
        board = final.board if builder.seat_of(LEFT) == final.seat else from_other_side(final.board)
    halves = board.reshape(2, HALF).astype(np.int64)
    for column in (LEFT, RIGHT):
        halves[column, _places(node.get("AE", []), column)] = 0
        np.add.at(halves[column], _places(node.get(f"A{COLOURS[column]}", []), column), 1)
    return board_from_halves(halves[:, OFF + 1 : BAR + 1].tolist(), checkers_in(board))


def _places(values: list[str], column: int) -> list[int]:
    places: list[int] = []
    for value in values:
        if not re.fullmatch("[a-y](:[a-y])?", value):
            raise InputError(f"{quote(value)} is no point of the board")
        letters = map(chr, range(ord(value[0]), ord(value[-1]) + 1))
        places += map(LETTERS[column].index, letters)
    return places
