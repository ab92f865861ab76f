"""Agents, and the names that users give them: `pubeval`, `RUN`, `FILE.safetensors`."""

import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from games.catalog import WORLDS, find_world
from games.errors import InputError, find_name, quote
from games.game import Game
from games.position import Move, Position
from games.referee import Referee
from games.world import World
from learners.episodes import Policy, RandomPolicy
from learners.learner import Learner
from learners.players import HeuristicPlayer, Player, RandomPlayer
from learners.search.greedy import Greedy
from selfplay.checkpoint import Checkpoint
from selfplay.files import PathLike
from selfplay.run_folder import checkpoint_at


class Agent:
    """Plays one world. It makes a new player, or a policy for a task, for each thread that asks."""

    def __init__(self, name: str, world: World, make: Callable[[], Any]) -> None:
        self.name, self.world, self._make = name, world, make
        self._choices = itertools.count()

    def player(self) -> Player:
        player: Player = self._make()
        return player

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
        referee, player = Referee(game.rules, seed=0), self.player()
        referee.begin(position.board, next(self._choices))
        referee.begin_turn(game.roll_number(dice))
        player.new_game()
        return moves[player.choose(referee)]

    def __repr__(self) -> str:
        return f"<{self.world.name} agent {self.name}>"


AgentLike = Agent | PathLike


def learned_agent(name: str, learner: Learner[Any]) -> Agent:
    world = learner.world
    if isinstance(world, Game):
        return Agent(name, world, lambda: Greedy(world.rules, learner.evaluator()))
    return Agent(name, world, learner.policy)


def built_in_agents(world: World) -> dict[str, Callable[[], Any]]:
    if not isinstance(world, Game):
        return {"random": RandomPolicy}
    heuristics = {
        name: lambda score=score: HeuristicPlayer(score) for name, score in world.heuristics.items()
    }
    return {"random": RandomPlayer, **heuristics}


def find_agent(name: AgentLike, world: str | World) -> Agent:
    """The agent that a built-in name, a checkpoint or a run folder stands for."""
    world = find_world(world)
    if isinstance(name, Agent):
        if name.world is not world:
            raise InputError(f"{name.name} plays {name.world.name}, not {world.name}")
        return name
    text = os.fspath(name)
    built_in = _built_in_name(text, world) if isinstance(name, str) else None
    if built_in is None:
        return learned_agent(text, Checkpoint.load(checkpoint_at(Path(text)), world).learner)
    return Agent(built_in, world, built_in_agents(world)[built_in])


def _built_in_name(text: str, world: World) -> str | None:
    """None if the text is meant as a path. A folder called `random` is written `./random`."""
    own = built_in_agents(world)
    everyone = [*own, *(name for other in WORLDS.values() for name in built_in_agents(other))]
    try:
        name = find_name(text, everyone, "agent")
    except InputError as error:
        if os.path.exists(text) or Path(text).suffix or Path(text).name != text:
            return None
        raise InputError(f"{error} (nor is it a file or a folder)") from None
    if name not in own:
        raise InputError(f"{quote(name)} does not play {world.name}: choose from {', '.join(own)}")
    return name
