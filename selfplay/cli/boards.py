"""Boards, dice, moves and their values."""

import contextlib
import os
import re
import sys
from collections.abc import Sequence

import click

from games.backgammon.cube.ids import MatchState
from games.core.drawing import View
from games.core.game import Game
from games.core.position import Move, Position
from games.errors import InputError, quote
from selfplay.analysis.cube import CubeDecision
from selfplay.analysis.moves import LOSE, RatedMove
from selfplay.cli.output import printable, say, say_table

OFFERS = {"no_double": "No double", "too_good": "Too good to double"}
HEADING = 6
LINE_PLIES = 7  # of an expected line, so that it fits the screen


def show_board(
    position: Position,
    seat: int,
    dice: tuple[int, ...] = (),
    last_move: Move | None = None,
    plain: bool = False,
) -> None:
    """click drops the colours itself when the output is not a terminal."""
    unicode = not plain and printable("●░▲") == "●░▲"
    drawing = position.game.draw(View(position, seat, dice, last_move, unicode))
    if plain or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        drawing = click.unstyle(drawing)
    encoding = sys.stdout.encoding or "ascii"
    click.echo(f"\n{drawing}\n".encode(encoding, "replace").decode(encoding))


def read_dice(text: str | None, game: Game) -> tuple[int, ...]:
    numbers = re.findall("-?[0-9]{1,3}", re.sub(r"(?<=[0-9])-", " ", text or ""))
    for reading in (numbers, "".join(numbers).replace("-", "")):  # `3,1`, or else `31`
        dice = tuple(map(int, reading))
        if re.fullmatch(r"[-0-9,\s]*", text or ""):
            with contextlib.suppress(InputError):
                game.roll_number(dice)
                return dice
    if not game.has_dice:
        raise InputError(f"{game.name} has no dice: leave out --dice")
    example = ",".join(map(str, next(iter(game.first_rolls or game.rolls))))
    raise InputError(
        f"give a roll, such as --dice {example}" + (f", not {quote(text)}" if text else "")
    )


def write_dice(dice: Sequence[int]) -> str:
    return "-".join(map(str, dice))


def write_value(rated: RatedMove) -> str:
    if rated.plies_to_end is not None:
        return f"{'wins' if rated.value > 0 else 'loses'} in {(rated.plies_to_end + 1) // 2}"
    if rated.is_from_tables:
        return "draws"
    return f"{round(rated.value, 3) + 0.0:+.3f}"


def show_rated(moves: Sequence[RatedMove]) -> None:
    has_lines = any(rated.line for rated in moves)
    rows = [
        [
            "move",
            "value",
            "loss",
            *map(_heading, moves[0].chances),
            *(["expected line"] if has_lines else []),
        ]
    ]
    for rated in moves:
        line = " ".join(map(str, rated.line[:LINE_PLIES])) + (
            " ..." if len(rated.line) > LINE_PLIES else ""
        )
        chances = (f"{chance:5.1%}" for chance in rated.chances.values())
        loss = f"{rated.loss:.3f}" if round(rated.loss, 3) else ""
        rows.append([str(rated.move), write_value(rated), loss, *chances, *[line] * has_lines])
    say_table(rows, indent=2)
    if all(rated.is_from_tables for rated in moves):
        say("  (exact, from the endgame tables)")
    elif has_lines:
        say(f"  (depth {moves[0].depth}, {moves[0].nodes:,} nodes)")
    if any(name.startswith(LOSE) for name in moves[0].chances):
        say("  (- marks the chance to lose that way)")


def show_cube_decision(decision: CubeDecision, state: MatchState) -> None:
    side, other = (state.position.game.sides[state.position.seat ^ flip] for flip in range(2))
    say(f"  The chances of {side}{', who has doubled' * state.doubled}:")
    say_table([[*decision.chances], [f"{one:.1%}" for one in decision.chances.values()]], indent=4)
    if decision.double_take is None:
        say(f"  {side} has no double to make. Its equity is {decision.no_double:+.3f}.")
        return
    answers = decision.answers()
    answer = max(answers, key=lambda word: answers[word])
    if state.doubled:
        whose, values, verdict = other, answers, answer.capitalize()
    else:
        doubles = {f"double, {word}": -value for word, value in answers.items()}
        whose, values = side, {"no double": decision.no_double, **doubles}
        verdict = f"{OFFERS.get(decision.action, 'Double')}, {answer}"
    say(f"  The equity of {whose}, in units of the cube:")
    say_table([(name, f"{value:+.3f}") for name, value in values.items()], indent=4)
    say(f"  {verdict}.")


def _heading(chance: str) -> str:
    """Short, so that five chances fit beside a long move."""
    name = chance.removeprefix(LOSE)
    return ("-" if name != chance else "") + (
        name if len(name) <= HEADING else name[: HEADING - 1] + "."
    )
