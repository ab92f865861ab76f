"""Players written in Python: users' own, and the outside engines.

One is a function `choose(position, dice)` that returns a `Move` or its text, or an object with such
a method. If it has the parameters, it is also given the game's `past` moves, a seeded `rng`,
and the `stakes` of a game with the doubling cube.
"""

import inspect
import math
import random
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from games.core.position import Move, Position
from games.core.referee import Referee
from games.core.transcript import Line
from games.errors import InputError, SelfplayError, quote
from games.loading.user_code import explain, where_defined

OFFERED = ("past", "rng", "stakes")
_locks = weakref.WeakValueDictionary[int, Any]()
_making_a_lock = threading.Lock()


class EngineFault(SelfplayError):
    """An outside program crashed or hung. That pair of games is void, and the match goes on."""


class AgentError(SelfplayError):
    """A user's agent raised an exception, or chose an illegal move."""


def lock_for(thing: Any) -> Any:
    """A function or an object may keep state, so threads take turns with it."""
    owner = getattr(thing, "__self__", thing)
    with _making_a_lock:
        return _locks.setdefault(id(owner), threading.RLock())


class PythonPlayer:
    """Stands where a compiled `Player` would. It is kept between jobs, as it may start slowly."""

    def __init__(self, name: str, game: Any, chooser: Any, options: Mapping[str, object]) -> None:
        """A class is made once for each thread, and then `options` go to its constructor."""
        self.name, self.game, self.is_shared = name, game, not isinstance(chooser, type)
        self._options = options if self.is_shared else {}
        self._object = chooser if self.is_shared else self._guarded(lambda: chooser(**options))
        self._choose = getattr(self._object, "choose", self._object)
        self.lock, self._is_ready = lock_for(self._object), False
        self._wanted = [name for name in OFFERED if name in parameters_of(self._choose)]
        self._rng, self._past = random.Random(), list[Move]()

    def ready(self, stakes: object = None) -> None:
        """Before each pair of games, off the clock, and anyway before its first move."""
        self._is_ready = True
        if hasattr(self._object, "ready"):
            extras = {"stakes": stakes} if "stakes" in parameters_of(self._object.ready) else {}
            self._guarded(lambda: self._object.ready(**extras))

    def close(self) -> None:
        if not self.is_shared and hasattr(self._object, "close"):
            self._object.close()

    def last_value(self) -> float:
        return math.nan

    def has(self, method: str) -> bool:
        return callable(getattr(self._object, method, None))

    def ask(self, method: str, referee: Referee, stakes: object, default: object) -> object:
        """Call `method(position, stakes)`, if the object has it."""
        if not self.has(method):
            return default
        position = self._position(referee)
        return self._guarded(lambda: getattr(self._object, method)(position, stakes), position)

    def _position(self, referee: Referee) -> Position:
        history = referee.history
        return Position(self.game, history.boards[history.ply], history.seat)

    def choose(self, referee: Referee, stakes: object = None) -> int:
        if not self._is_ready:
            self.ready(stakes)
        position = self._position(referee)
        dice, extras = self.game.roll_list[referee.roll], dict(self._options)
        if "stakes" in self._wanted:
            extras["stakes"] = stakes
        if "past" in self._wanted:
            extras["past"] = self._moves_so_far(referee)
        if "rng" in self._wanted:
            self._rng.seed(referee.policy_rng.uniform())
            extras["rng"] = self._rng
        place = position, dice
        return self._number_of(
            self._guarded(lambda: self._choose(*place, **extras), *place), *place
        )

    def _moves_so_far(self, referee: Referee) -> tuple[Move, ...]:
        """Within a game, only the new ones have to be made."""
        history = referee.history
        start = Position(self.game, history.boards[0], history.first_seat)
        line = Line(start, history.boards, referee.played)
        log = start, referee.played[: history.ply].tobytes()
        if not (self._past and self._log[0] == start and log[1].startswith(self._log[1])):
            self._past = []
        self._log: tuple[Position, bytes] = log
        self._past += map(line.move, range(len(self._past), history.ply))
        return tuple(self._past)

    def _guarded(self, action: Callable[[], Any], *place: Any) -> Any:
        try:
            return action()
        except EngineFault as fault:
            raise EngineFault(f"{self.name} {fault}") from None
        except (Exception, SystemExit) as error:
            at = f" at {describe(*place)}" if place else ""
            raise AgentError(f"{self.name} failed{at}: {explain(error)}") from error

    def _number_of(self, answer: object, position: Position, dice: tuple[int, ...]) -> int:
        try:
            if isinstance(answer, str):
                return position.move(answer, dice).number
            if not isinstance(answer, Move):
                raise InputError("return one of position.moves(dice), or its text")
            if (answer.before, answer.dice) != (position, dice):
                raise InputError(f"it belongs to {describe(answer.before, answer.dice)}")
            return answer.number
        except InputError as error:
            raise AgentError(
                f"{self.name} chose the illegal move {quote(answer)} at {describe(position, dice)}:"
                f" {error} ({where_defined(self._choose)})"
            ) from None


def describe(position: Position, dice: tuple[int, ...] = ()) -> str:
    return f"{position} with the roll {'-'.join(map(str, dice))}" if dice else str(position)


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):  # some compiled functions do not say
        return {}
