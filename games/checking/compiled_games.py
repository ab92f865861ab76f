"""Checks of a game once it is compiled: the same moves, sound notation, and many random games."""

import contextlib
import functools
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
ENOUGH_GAMES = 200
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
    for opening in game.openings:
        with blaming(game, lambda opening=opening: f"(in the opening {opening})"):  # type: ignore[misc]
            functools.reduce(
                lambda position, name: position.move(name).position, opening, game.start
            )
    _check_many_games(game, turns, has_choices=any(len(visit.after) > 1 for visit in visits))


def _check_many_games(game: Game, turns: int, has_choices: bool) -> None:
    referee, number = Referee(game.rules, seed=1), 0
    winners, boards = set(), set[int]()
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
        if referee.points:
            winners.add((history.ply + (referee.points < 0)) % 2)
        if game.positions:
            boards.update(history.keys[: history.ply + 1].tolist())
        turns, number = turns - history.ply - SETTING_UP, number + 1
    if len(boards) > (game.positions or 0):
        raise fault_in(game, None, f"it has {len(boards):,} boards or more: raise positions")
    if len(winners) < 2 and has_choices and number >= ENOUGH_GAMES and not game.lopsided:
        who = f"only {game.sides[winners.pop()]}" if winners else "nobody"
        raise fault_in(
            game,
            game.result,
            f"{who} won in {number:,} games of random moves {where(position)}. Does moves write"
            " each board as the next player sees it, and does result look for a win by the side"
            " that has just moved? If all is as it should be, set lopsided=True",
        )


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
