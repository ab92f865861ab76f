"""An agent: something with a name that can play one world."""

import contextlib
import copy
import itertools
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from games.core.position import Move, Position
from games.core.referee import Referee
from games.errors import InputError, check_type
from games.world import World
from learners.players import Player
from learners.policy import Policy
from learners.workers import StopFlag
from selfplay.agents.deciding import Decider, game_is_over, interruptibly, referee_at
from selfplay.agents.python_players import PythonPlayer
from selfplay.support.quantities import read_seed

T = TypeVar("T")


@dataclass(frozen=True)
class Traits:
    search: str = ""
    """How far it looks ahead, in words."""
    uses_clock: bool = False
    """Whether its moves depend on the time, so that a seed does not decide its games."""
    has_values: bool = False
    """Whether it can say what each move is worth."""
    is_python: bool = False
    """Whether its player is a `PythonPlayer`."""
    looks_ahead: bool = False
    """Whether it searches beyond the boards after its moves."""
    evaluates_in_python: bool = False
    batches: bool = False
    """Whether it is faster with many games in step."""
    keeps_tables: bool = False
    """Whether its search keeps what it found through a game, and so must play one at a time."""

    @property
    def is_slow(self) -> bool:
        """Whether a move takes many times as long as a greedy one in compiled code."""
        return self.looks_ahead or self.is_python or self.evaluates_in_python


class Agent:
    """It makes a player, or a policy for a task, for each thread that asks."""

    checkpoint: Path | None = None
    """The file that it was read from, if any."""
    model: object = None
    """In a tournament, what the user gave as its torch module."""

    def __init__(
        self, name: str, world: World, make: Callable[[], Any], traits: Traits | None = None
    ) -> None:
        self.name, self.world, self._make, self.traits = name, world, make, traits or Traits()
        self._choices = itertools.count()
        self._idle, self._deciders = _idle_players(uuid.uuid4()), list[Decider]()

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"_idle": self._idle, "checkpoint": self.checkpoint, "model": self.model}
        return Agent, (self.name, self.world, self._make, self.traits), state

    @contextlib.contextmanager
    def playing(self) -> Iterator[Player | PythonPlayer]:
        """A player for this thread alone."""
        with playing_together([self]) as (player,):
            yield player

    def named(self, name: str) -> "Agent":
        """The same agent under another name."""
        twin = copy.copy(self)
        twin.name = name
        return twin

    def policy(self) -> Policy:
        policy: Policy = self._make()
        return policy

    def choose(
        self,
        position: Position,
        dice: Sequence[int] | None = None,
        past: Sequence[Move] = (),
        seed: int | None = None,
    ) -> Move:
        """The agent's move. Equally good moves are chosen between at random.

        `past` holds the moves that led to the position, for games with a rule about repetition.
        The same `seed` gives the same random choices.
        """
        self._check(position, past)
        seed = next(self._choices) if seed is None else read_seed(seed)
        if self.traits.is_python:
            with self.playing() as player:
                referee, moves = self._set_up(position, dice, past, seed)
                return moves[player.choose(referee)]
        try:
            decider = self._deciders.pop()
        except IndexError:
            decider = Decider(position.game, self._make)
        move = decider.choose(position, dice, past, seed)
        self._deciders.append(decider)  # not after an error, as a thread may still be using it
        return move

    def think(
        self,
        position: Position,
        dice: Sequence[int] | None,
        past: Sequence[Move],
        thought: Callable[[Any, Referee, list[Move]], T],
    ) -> T:
        """Call `thought` with a player, a referee and the legal moves, where Ctrl-C can end it."""
        self._check(position, past)
        referee, moves = self._set_up(position, dice, past, next(self._choices))

        def job() -> T:
            with self.playing() as player:
                return thought(player, referee, moves)

        return interruptibly(job, StopFlag())

    def _check(self, position: Position, past: Sequence[Move]) -> None:
        check_type(past, (tuple, list), "the past moves")
        check_type(position, Position, "the position")
        if position.game is not self.world:
            raise InputError(f"{self.name} plays {self.world.name}, not {position.game.name}")

    def _set_up(
        self, position: Position, dice: Sequence[int] | None, past: Sequence[Move], seed: int
    ) -> tuple[Referee, list[Move]]:
        if not (moves := position.moves(dice)):
            raise game_is_over(position)
        referee = referee_at(position, dice, past)
        referee.policy_rng.restart(seed)
        return referee, moves

    def __repr__(self) -> str:
        return f"<{self.world.name} agent {self.name}>"


@contextlib.contextmanager
def playing_together(agents: Sequence[Agent]) -> Iterator[list[Player | PythonPlayer]]:
    """A player of each. Users' objects are locked in one order, so that threads cannot deadlock."""
    with contextlib.ExitStack() as stack:
        players = []
        for agent in agents:
            try:
                players.append(agent._idle.players.pop())
            except IndexError:
                players.append(agent._make())
            if isinstance(players[-1], PythonPlayer):
                stack.callback(agent._idle.players.append, players[-1])
        for lock in sorted((one.lock for one in players if isinstance(one, PythonPlayer)), key=id):
            stack.enter_context(lock)
        yield list(players)


class _IdlePlayers:
    """The players in Python that wait between jobs.

    In each process, all the copies of an agent share them, and they end with the last copy.
    """

    def __init__(self, key: uuid.UUID) -> None:
        self.key, self.players = key, list[PythonPlayer]()
        weakref.finalize(self, _close_all, self.players)

    def __reduce__(self) -> tuple[Any, ...]:
        return _idle_players, (self.key,)


_shared, _sharing = weakref.WeakValueDictionary[uuid.UUID, _IdlePlayers](), threading.Lock()


def _idle_players(key: uuid.UUID) -> _IdlePlayers:
    with _sharing:
        return _shared.setdefault(key, _IdlePlayers(key))


def _close_all(players: list[PythonPlayer]) -> None:
    for player in players:
        player.close()
