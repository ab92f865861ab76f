"""An agent: something with a name that can play one world."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from games.errors import InputError
from games.position import Move, Position
from games.referee import Referee
from games.world import World
from learners.episodes import Policy
from learners.players import Player
from learners.workers import Workers
from selfplay.engines.engine import Engine


class Agent:
    """It makes a new player, or a policy for a task, for each thread that asks."""

    def __init__(self, name: str, world: World, make: Callable[[], Any], uses_clock: bool = False):
        self.name, self.world, self._make = name, world, make
        self.uses_clock = uses_clock
        """Whether its moves depend on the time, so that a seed does not decide its games."""
        self._choices = itertools.count()

    @contextlib.contextmanager
    def playing(self) -> Iterator[Player | Engine]:
        """A player. An outside engine's process ends with the block."""
        player = self._make()
        with contextlib.closing(player) if isinstance(player, Engine) else contextlib.nullcontext():
            yield player

    def policy(self) -> Policy:
        policy: Policy = self._make()
        return policy

    def choose(self, position: Position, dice: Sequence[int] | None = None) -> Move:
        """The agent's move. Equally good moves are chosen between at random."""
        game = position.game
        if game is not self.world:
            raise InputError(f"{self.name} plays {self.world.name}, not {game.name}")
        moves = position.moves(dice)
        if not moves:
            raise InputError(f"the game is over at {position}, so there is no move to choose")
        referee = Referee(game.rules, seed=0)
        referee.begin(position.board, next(self._choices))
        referee.begin_turn(game.roll_number(dice))

        def think() -> int:
            with self.playing() as player:
                return player.choose(referee)

        with Workers(1) as worker:  # so that Ctrl-C can end a deep search
            return moves[worker.run([think])[0]]

    def __repr__(self) -> str:
        return f"<{self.world.name} agent {self.name}>"
