"""Writing SGF as GNU Backgammon does: a tree for each game, in which White is the left player."""

import re
import string
from collections.abc import Iterable, Iterator

from games.backgammon.board import BAR, CHECKERS, HALF, OFF, POINTS, checkers_in, from_other_side
from games.backgammon.cube.doubles import TAKE, CubeTranscript, Double
from games.backgammon.cube.stakes import Stakes
from games.backgammon.notation import steps_of
from games.backgammon.records.columns import LEFT, RIGHT, ListedGame, in_columns
from games.core.game import Game
from games.core.position import Position
from games.core.transcript import Transcript

COLOURS = "WB"
# For each colour, the letter of each of its places, from off to the bar.
LETTERS = tuple(f"z{string.ascii_lowercase[:POINTS][::step]}y" for step in (1, -1))
SEED, LIMIT = "SD", "CubeLimit"  # a property and a rule of our own, which other programs pass over


def write(games: Iterable[Transcript]) -> Iterator[str]:
    for listed in in_columns(games):
        nodes = "".join(f"\n;{node}" for node in _nodes(listed))
        yield f"(;{''.join(_root(listed))}{nodes})\n"


def _root(listed: ListedGame) -> Iterator[str]:
    game, stakes, (white, black) = listed.game, listed.stakes, listed.score
    length = stakes.length if stakes else 0
    yield "FF[4]GM[6]CA[UTF-8]"
    yield f"MI[length:{length}][game:{listed.number - 1}][ws:{white}][bs:{black}]"
    for colour, name in zip(COLOURS, listed.players, strict=True):
        yield f"P{colour}[" + re.sub(r"([\]\\])", r"\\\1", name) + "]"
    rules = {
        "NoCube": not stakes,
        "Crawford": length,
        "CrawfordGame": stakes and stakes.crawford,
        "Jacoby": stakes and stakes.jacoby,
        "Beavers": stakes and stakes.beavers,
        f"{LIMIT}{stakes and stakes.limit}": stakes and stakes.limit != Stakes.limit,
        variation(game.start.game): True,
    }
    if named := [rule for rule in rules if rule and rules[rule]]:
        yield f"RU[{':'.join(named)}]"
    if game.result:
        last = game.lines[-1]
        is_passed = isinstance(game, CubeTranscript) and any(d.answer != TAKE for d in game.doubles)
        is_resigned = Position(game.start.game, last.boards[-1], 0).result is None and not is_passed
        yield f"RE[{COLOURS[listed.winner]}+{abs(game.result)}{'R' * is_resigned}]"
    if game.seed is not None:
        yield f"{SEED}[{game.seed}]"


def variation(game: Game) -> str:
    checkers = checkers_in(game.start.board)
    return "" if checkers == CHECKERS else f"Hypergammon{checkers}"


def _nodes(listed: ListedGame) -> Iterator[str]:
    game = listed.game
    for line, stakes, doubles in listed.lines():
        is_first, mover = line is game.lines[0], listed.column_of(line.start.seat)
        if game.set_up or not is_first:
            yield _set_up(line.start, mover)
        if is_first and stakes and (stakes.cube, stakes.owner) != (1, None):
            yield f"CV[{stakes.cube}]"
            yield f"CP[{'c' if stakes.owner is None else COLOURS[stakes.owner].lower()}]"
        if is_first and isinstance(game, CubeTranscript) and game.first_roll:
            yield "PL[{}]DI[{}{}]".format(COLOURS[mover], *game.first_roll)
        for ply in range(len(line.played) + 1):
            yield from _cube_actions(doubles[ply]) if ply in doubles else ()
            if ply < len(line.played):
                move, column = line.move(ply), (mover + ply) % 2
                places = (LETTERS[column][place] for step in steps_of(move) for place in step[:2])
                yield "{}[{}{}{}]".format(COLOURS[column], *move.dice, "".join(places))


def _set_up(position: Position, mover: int) -> str:
    board = from_other_side(position.board) if mover == RIGHT else position.board
    node = f"PL[{COLOURS[mover]}]AE[a:y]"
    for column in (LEFT, RIGHT):
        counts = board[column * HALF :].tolist()
        places = (f"[{LETTERS[column][at]}]" * counts[at] for at in range(OFF + 1, BAR + 1))
        if checkers := "".join(places):
            node += f"A{COLOURS[column]}{checkers}"
    return node


def _cube_actions(double: Double) -> Iterator[str]:
    for redoubles in range(double.beavers + 1):
        yield f"{COLOURS[(double.seat + redoubles) % 2]}[double]"
    if double.answer:
        yield f"{COLOURS[double.answerer]}[{'take' if double.answer == TAKE else 'drop'}]"
