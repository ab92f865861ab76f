"""Checks of a game's declarations, and of its functions as plain Python over random games."""

import contextlib
import inspect
import itertools
import math
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from games.checking.fault import Fault, blaming, fault_in
from games.compiled.arrays import Board, Boards
from games.errors import InputError
from games.game import Dice, Game
from games.position import Position
from games.user_files import USER_FILES

MAX_MOVES, MAX_PLIES, MAX_CELLS, MAX_FEATURES = 50_000, 100_000, 4096, 20_000
MAX_LINES = 2_000_000
MIN_GAMES, MIN_DECISIVE = 20, 8
FILLERS = (101, -102)  # cells that still hold these were not written


@dataclass(frozen=True)
class Visit:
    position: Position
    dice: Dice
    after: Boards


def where(position: Position, dice: Dice = ()) -> str:
    try:
        text = str(position)
    except Exception:
        text = str(position.board.tolist())
    return f"(at {text}" + f" with the roll {dice}" * bool(dice) + ")"


def check_declarations(game: Game) -> None:
    def require(condition: object, text: str) -> None:
        if not condition:
            raise fault_in(game, None, text)

    with blaming(game):
        require(
            1 <= len(game.start.board) <= MAX_CELLS, f"board needs from 1 to {MAX_CELLS:,} cells"
        )
        require(1 <= game.max_moves <= MAX_MOVES, f"max_moves must be from 1 to {MAX_MOVES:,}")
        require(1 <= game.max_plies <= MAX_PLIES, f"max_plies must be from 1 to {MAX_PLIES:,}")
        require(
            game.repetitions != 1, "repetitions=1 would end every game at once: use 0, or 2 or more"
        )
        for function, wanted in ((game.moves, "board, roll, after"), (game.result, "board")):
            if len(inspect.signature(function).parameters) != len(wanted.split()):
                raise fault_in(game, function, f"this function must take ({wanted})")
        results = list(game.results)
        is_mirrored = results == sorted({-int(points) for points in results})
        require(
            is_mirrored and len(results) > 1,
            "results must list each win and the equal loss, lowest first",
        )
        for name, rolls in (("rolls", game.rolls), ("first_rolls", game.first_rolls or game.rolls)):
            total = sum(rolls.values())
            require(
                math.isclose(total, 1),
                f"the probabilities in {name} add up to {total:.6g}, not to 1",
            )
            require(min(rolls.values()) > 0, f"each probability in {name} must be above 0")
            require(rolls.keys() <= game.rolls.keys(), "first_rolls may only hold rolls from rolls")
        shapes = {len(roll) if isinstance(roll, tuple) else None for roll in game.rolls}
        require(
            len(shapes) == 1 and None not in shapes,
            "rolls must be tuples of one length, as in {(1,): 0.5, (2,): 0.5}",
        )
        for name, features in game.features.items():
            names = features.names
            require(
                1 <= len(names) == len(set(names)) <= MAX_FEATURES,
                f"the features of {name} need different names",
            )


def check_random_games(game: Game, positions: int) -> list[Visit]:
    """Play at least `MIN_GAMES` games, and return about `positions` of the turns in them."""
    luck, visits, endings = random.Random(1), list[Visit](), list[Position]()
    has_draw_rule = game.repetitions or game.quiet_plies
    for games in itertools.count():
        if games >= MIN_GAMES and len(visits) >= positions:
            break
        position = game.start
        for ply in range(game.max_plies + 1):
            rolls = game.rolls if ply else game.first_rolls or game.rolls
            (dice,) = luck.choices(list(rolls), list(rolls.values()))
            with blaming(game, lambda position=position, dice=dice: where(position, dice)):  # type: ignore[misc]
                if _checked_result(position) is not None:
                    endings.append(position)
                    break
                after = _checked_moves(position, dice)
                if len(visits) < positions:
                    _check_extras(position, after)
                    visits.append(Visit(position, dice, after))
            if has_draw_rule and ply > positions:
                break
            position = Position(game, after[luck.randrange(len(after))], 1 - position.seat)
        else:
            raise endless(game, position)
        if not visits:
            raise fault_in(
                game,
                game.result,
                "result says that the game is over at the start: return None there",
            )
    _check_signs(game, endings)
    return visits


def check_position(position: Position, dice: Dice) -> None:
    with blaming(position.game, lambda: where(position, dice)):
        if _checked_result(position) is None:
            _check_extras(position, _checked_moves(position, dice))


def endless(game: Game, position: Position) -> Fault:
    return fault_in(
        game,
        game.result,
        f"a game of random moves was still going after {game.max_plies:,} turns {where(position)}:"
        " make result end it, set repetitions or quiet_plies, or raise max_plies",
    )


@contextlib.contextmanager
def _limiting_lines() -> Iterator[None]:
    """Stop a call that has run more lines of a user's file than any sound one would."""
    lines, previous = itertools.count(), sys.gettrace()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename not in USER_FILES:
            return None
        if next(lines) > MAX_LINES:
            raise InputError("this loop seems never to end")
        return trace

    sys.settrace(trace if USER_FILES else previous)
    try:
        yield
    finally:
        sys.settrace(previous)


def _call(position: Position, function: Callable[..., Any], *others: Any) -> Any:
    board = position.board
    with _limiting_lines():
        answer = function(board, *others)
    if (board != position.board).any():
        name = getattr(function, "__name__", "a function")
        text = (
            f"{name} changed the board that it was given {where(position)}: change only its output"
        )
        raise fault_in(position.game, function, text)
    return answer


def _checked_result(position: Position) -> int | None:
    game = position.game
    points: int | None = _call(position, game.result)
    if points is not None and (isinstance(points, bool | np.bool_) or points not in game.results):
        cure = f"return None or one of {tuple(game.results)}"
        text = f"result returned {points!r} {where(position)}: {cure}"
        raise fault_in(game, game.result, text)
    return points


def _checked_moves(position: Position, dice: Dice) -> Boards:
    game, tries = position.game, []

    def fault(text: str, cure: str) -> Fault:
        return fault_in(game, game.moves, f"moves {text} {where(position, dice)}: {cure}")

    for filler in FILLERS:
        # Spare rows lie beyond those that it gets, to tell too many moves from other slips.
        after = np.full((2 * game.max_moves + 64, len(position.board)), filler, np.int8)
        roll = np.array(dice, np.int8)
        try:
            count = _call(position, game.moves, roll, after[: game.max_moves])
        except IndexError:
            count = _call(position, game.moves, roll, after)
        if tuple(roll) != dice:
            raise fault("changed the roll that it was given", "change only its output")
        if not isinstance(count, int | np.integer):
            raise fault(f"returned {count!r}", "return the number of moves")
        if count < 1:
            raise fault(
                "found no move in an unfinished game", "make result end the game, or write a pass"
            )
        if count > game.max_moves or (after[game.max_moves :] != filler).any():
            raise fault(f"used more rows than max_moves={game.max_moves}", "raise max_moves")
        tries.append(after[:count].copy())
    if not np.array_equal(tries[0], tries[1]):
        raise fault(
            "left some cells of `after` unwritten, or used chance", "set every cell of each row"
        )
    return tries[0]


def _check_extras(position: Position, after: Boards) -> None:
    game = position.game
    _call(position, game.irreversible, after[0].copy())
    _call(position, game.forcing)
    for name, features in game.features.items():
        out = np.full(len(features.names), np.nan, np.float32)
        with np.errstate(all="ignore"):
            _call(position, features.write, out)
        for index in np.flatnonzero(~np.isfinite(out)).tolist():
            text = (
                f"{features.names[index]!r} of {name} is unset, NaN or infinite {where(position)}"
            )
            raise fault_in(game, features.write, f"the feature {text}: set each to a finite number")
    scores: list[tuple[Any, tuple[Board, ...]]] = [(game.material, ())] if game.material else []
    for score, others in [
        *scores,
        *((score, (after[0].copy(),)) for score in game.heuristics.values()),
    ]:
        if not math.isfinite(_call(position, score, *others)):
            raise fault_in(game, score, f"a score is NaN or infinite {where(position)}")


def _check_signs(game: Game, endings: list[Position]) -> None:
    """Nearly every game is won by a move of the winner's, and then the side to move has lost."""
    signs = Counter(np.sign(game.result(position.board) or 0) for position in endings)
    right, wrong = (1, -1) if game.last_move_loses else (-1, 1)
    if signs[wrong] >= min(MIN_DECISIVE, signs.total() or 1) and not signs[right]:
        example = next(end for end in endings if game.result(end.board))
        raise fault_in(
            game,
            game.result,
            f"result seems to have the wrong sign {where(example)}: it gives the points of the side"
            " to move, so it is negative after a winning move. If whoever moves last really does"
            f" {'win' if game.last_move_loses else 'lose'},"
            f" set last_move_loses={not game.last_move_loses}",
        )
