"""The names that users give agents: `pubeval`, `mcts@simulations=500`, `RUN@depth=4`."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from games.catalog import find_world
from games.checkers import CHECKERS
from games.errors import InputError, find_name, quote
from games.game import Game
from games.world import World
from learners.episodes import RandomPolicy
from learners.evaluator import Evaluator, Formula
from learners.learner import Learner
from learners.players import HeuristicPlayer, RandomPlayer
from learners.search import max_depth, new_search
from learners.search.expectimax import CANDIDATES, MARGIN
from learners.search.mcts import Mcts
from selfplay.agent_options import Options, split_name
from selfplay.checkpoint import Checkpoint
from selfplay.engines.guicheckers import GuiCheckers
from selfplay.files import PathLike
from selfplay.playing import Agent
from selfplay.run_folder import checkpoint_at

__all__ = ["Agent", "AgentLike", "built_in_agents", "find_agent", "learned_agent"]

AgentLike = Agent | PathLike
Builder = Callable[[str, str], Agent]  # from the full name and the text of the options

SIMULATIONS, MAX_SIMULATIONS, EXPLORATION = 1000, 10_000_000, 1.4

SUMMARIES = {
    "random": "any legal move, each equally likely",
    "mcts": "tree search with random playouts: @simulations=1000 or @time=0.1",
    "material": "counts the pieces: @depth=4 or @time=0.1",
    "pubeval": "Tesauro's linear benchmark player",
    "guicheckers": "the outside engine GuiCheckers: @depth=6",
}


def find_agent(name: AgentLike, world: str | World) -> Agent:
    """The agent that a built-in name, a checkpoint or a run folder stands for."""
    world = find_world(world)
    if isinstance(name, Agent):
        if name.world is not world:
            raise InputError(f"{name.name} plays {name.world.name}, not {world.name}")
        return name
    text = os.fspath(name)
    source, options = split_name(text)
    built_in = _built_in_name(source, world) if isinstance(name, str) else None
    if built_in is None:
        learner = Checkpoint.load(checkpoint_at(Path(source)), world).learner
        return learned_agent(text, learner, options)
    return built_in_agents(world)[built_in](text.replace(source, built_in, 1), options)


def learned_agent(name: str, learner: Learner[Any], options: str = "") -> Agent:
    if isinstance(learner.world, Game):
        return _searching(learner.world, learner.evaluator, name, options)
    return _plain(learner.world, learner.policy, name, options)


def built_in_agents(world: World) -> dict[str, Builder]:
    partial = functools.partial
    if not isinstance(world, Game):
        return {"random": partial(_plain, world, RandomPolicy)}
    agents: dict[str, Builder] = {
        "random": partial(_plain, world, RandomPlayer),
        "mcts": partial(_mcts, world),
    }
    if world.material is not None:
        agents["material"] = partial(_searching, world, partial(Formula, world.material))
    for name, score in world.heuristics.items():
        agents[name] = partial(_plain, world, partial(HeuristicPlayer, score))
    if world is CHECKERS:
        agents["guicheckers"] = partial(GuiCheckers.agent, world)
    return agents


def _plain(world: World, make: Callable[[], Any], name: str, text: str) -> Agent:
    Options(text, known=())
    return Agent(name, world, make)


def _searching(game: Game, evaluator: Callable[[], Evaluator], name: str, text: str) -> Agent:
    options = Options(text, ["depth", "time", *(("candidates", "margin") if game.has_dice else ())])
    seconds = options.seconds("time")
    depth = options.count("depth", max_depth(game) if seconds else 1, high=max_depth(game))
    filters = options.count("candidates", CANDIDATES, high=10**6), options.number("margin", MARGIN)
    return Agent(
        name, game, lambda: new_search(game, evaluator(), depth, seconds, *filters), seconds > 0
    )


def _mcts(game: Game, name: str, text: str) -> Agent:
    options = Options(text, ["simulations", "time", "exploration"])
    seconds, exploration = options.seconds("time"), options.number("exploration", EXPLORATION)
    count = options.count(
        "simulations", MAX_SIMULATIONS if seconds else SIMULATIONS, MAX_SIMULATIONS
    )
    return Agent(name, game, lambda: Mcts(game.rules, count, exploration, seconds), seconds > 0)


def _built_in_name(text: str, world: World) -> str | None:
    """None if the text is meant as a path. A folder called `random` is written `./random`."""
    own = built_in_agents(world)
    try:
        name = find_name(text, [*own, *SUMMARIES], "agent")
    except InputError as error:
        if os.path.exists(text) or Path(text).suffix or Path(text).name != text:
            return None
        raise InputError(f"{error} (nor is it a file or a folder)") from None
    if name not in own:
        raise InputError(f"{quote(name)} does not play {world.name}: choose from {', '.join(own)}")
    return name
