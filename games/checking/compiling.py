"""Checks of a game once it is compiled: the same moves, sound notation, and many random games."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from games.checking.fault import blaming, fault_in
from games.checking.game_checks import Visit, check_position, endless, where
from games.compiled import kernel
from games.drawing import View
from games.errors import InputError
from games.game import Game
from games.position import Position
from games.referee import Referee

T = TypeVar("T")
MAX_NAMED = 30  # of the moves in one position
SETTING_UP = 20  # a game costs as much as so many turns, however short it is


@kernel
def play_at_random(referee: Referee, number: int) -> None:
    referee.begin(referee.rules.start, number)
    while not referee.over:
        referee.play(referee.luck.below(referee.count))


def check_compiled(game: Game, visits: list[Visit], turns: int) -> None:
    with blaming(game):
        game.compile_all()
    for visit in visits:
        with blaming(game, lambda visit=visit: where(visit.position, visit.dice)):  # type: ignore[misc]
            _check_visit(game, visit)
    referee, number = Referee(game.rules, seed=1), 0
    while turns > 0:
        try:
            play_at_random(referee, number)
        except Exception as error:
            position, dice = _present(game, referee), tuple(game.rules.rolls[referee.roll].tolist())
            check_position(position, dice)  # as Python, which says more
            raise fault_in(
                game, None, f"the compiled rules failed {where(position, dice)}: {error}"
            ) from None
        position, history = _present(game, referee), referee.history
        if (
            history.ply == game.max_plies
            and position.result is None
            and not (game.repetitions or game.quiet_plies)
        ):
            raise endless(game, position)
        if position.result not in (None, *game.results):
            check_position(position, ())
        turns, number = turns - history.ply - SETTING_UP, number + 1


def _present(game: Game, referee: Referee) -> Position:
    return Position(game, referee.history.boards[referee.history.ply], referee.history.ply % 2)


def _check_visit(game: Game, visit: Visit) -> None:
    position, place = visit.position, where(visit.position, visit.dice)
    moves = position.moves(visit.dice)
    if not np.array_equal([move.position.board for move in moves], visit.after):
        text = (
            f"moves gives other boards once compiled {place}: look for numbers beyond -128 to 127"
        )
        raise fault_in(game, game.moves, text)
    names = [str(move) for move in moves[:MAX_NAMED]]
    for name in names:
        if names.count(name) > 1 or not name.strip() or not name.isprintable():
            text = f"{names.count(name)} moves are called {name!r} {place}: name each apart"
            raise fault_in(game, game.name_move, text)
    move = moves[len(visit.after) * visit.position.seat // 2]
    if _or_none(position.move, str(move), visit.dice) != move:
        raise fault_in(
            game, game.read_move, f"the move {str(move)!r} does not read back as itself {place}"
        )
    read = _or_none(game.position, str(position))
    if read is None or (read.board != position.board).any():
        raise fault_in(
            game, game.read_position, f"the position does not read back as itself {place}"
        )
    if not isinstance(game.draw(View(move.position, position.seat, last_move=move)), str):
        raise fault_in(game, game.draw, "draw must return the drawing as a string")


def _or_none(read: Callable[..., T], *arguments: Any) -> T | None:
    with contextlib.suppress(InputError):
        return read(*arguments)
    return None
