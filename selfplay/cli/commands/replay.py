"""`selfplay replay`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from games.errors import InputError
from selfplay.cli import options
from selfplay.cli.output import FAILED, counted, say, say_json

if TYPE_CHECKING:
    from games.core.records import Record

KEYS = "Enter: on, b: back, a number: to that turn, n: next game, q: quit"


@click.command(epilog="Example: selfplay replay checkers games.pdn")
@options.world("game")
@click.argument("file", type=Path)
@click.option(
    "--game", "first", type=click.IntRange(1), default=1, metavar="N", help="Begin at this game."
)
@click.option(
    "--list", "only_list", is_flag=True, help="Check and list the games, even on a terminal."
)
@options.plain
@options.as_json
def replay(game: str, file: Path, first: int, only_list: bool, plain: bool, as_json: bool) -> None:
    """Check every move in a FILE of games. On a terminal, step through them.

    The exit status is 1 if a game has an error.
    """
    from games.backgammon.cube.doubles import CubeRecord
    from selfplay.cli.compiling import noticing_compilation
    from selfplay.cli.prompts import is_interactive
    from selfplay.cli.records import numbered_records

    games, number, has_failed = [], 0, False
    with noticing_compilation(), contextlib.suppress(EOFError):
        for number, record in numbered_records(game, file):
            if number < first:
                continue
            has_failed |= record.error is not None
            if as_json:
                games.append(_as_data(number, record))
                continue
            record = record.as_listed() if isinstance(record, CubeRecord) else record
            if is_interactive() and not only_list:
                _step_through(number, record, plain)
            else:
                say(f"{_title(number, record)}, to turn {len(record.moves)}: {_outcome(record)}")
    if number < first:
        raise InputError(f"{file} holds only {counted(number, 'game')}")
    if as_json:
        say_json({"games": games})
    if has_failed:
        raise click.exceptions.Exit(FAILED)


def _as_data(number: int, record: "Record") -> dict[str, object]:
    from games.backgammon.cube.doubles import CubeRecord

    cube: dict[str, object] = {}
    if isinstance(record, CubeRecord):
        cube = {"stakes": vars(record.stakes), "doubles": list(map(vars, record.doubles))}
    return {
        "players": record.players,
        "plies": len(record.moves),
        "final": str(record.final),
        "result": record.result,
        "error": record.error and f"game {number}, {record.error}",
        **cube,
    }


def _title(number: int, record: "Record") -> str:
    return f"Game {number}, " + " against ".join(name or "?" for name in record.players)


def _outcome(record: "Record") -> str:
    if record.error:
        return f"error at {record.error}"
    if not record.result:
        return "unfinished" if record.result is None else "drawn"
    points = f" {abs(record.result)} points" if abs(record.result) > 1 else ""
    return f"{record.start.game.sides[record.result < 0]} wins{points}"


def _step_through(number: int, record: "Record", plain: bool) -> None:
    from games.backgammon.cube.doubles import CubeRecord, stakes_after
    from selfplay.cli.boards import show_board
    from selfplay.cli.prompts import ask

    moves, turn = record.moves, 0
    while turn <= len(moves):
        last = moves[turn - 1] if turn else None
        show_board(record.position_after(turn), 0, last_move=last, plain=plain)
        say(_title(number, record))
        if isinstance(record, CubeRecord):
            doubles = [double for double in record.doubles if double.turn < turn]
            say(stakes_after(record.stakes, doubles).describe(record.start.game.sides))
        played = (
            f": {record.start.game.sides[last.before.seat]}, {last.with_dice()}" if last else ""
        )
        say(
            f"Turn {turn} of {len(moves)}{played}"
            + (f"; {_outcome(record)}" if turn == len(moves) else "")
        )
        for double in record.doubles if isinstance(record, CubeRecord) else ():
            if double.turn == turn:
                deeds = (
                    f"{record.start.game.sides[seat]}: {word}" for seat, word in double.deeds()
                )
                say(f"Then {'. '.join(deeds)}.")
        key = ask(f"{KEYS}> ").lower()
        if key in ("q", "quit"):
            raise EOFError
        jumps = {"": turn + 1, "b": max(turn - 1, 0), "n": len(moves) + 1}
        turn = min(int(key[:9]), len(moves)) if key.isdecimal() else jumps.get(key, turn)
