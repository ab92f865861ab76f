"""Agents that teach themselves board games. docs/python.md describes these calls."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from games.catalog import find_world as world
    from games.errors import InputError, SelfplayError
    from games.game import Game
    from games.position import Move, Position
    from games.tasks.task import Task
    from selfplay.agents import Agent
    from selfplay.agents import find_agent as agent
    from selfplay.episode_viewer import watch
    from selfplay.evaluation import evaluate
    from selfplay.experiments.running import reproduce
    from selfplay.in_memory import Practice
    from selfplay.inspection import inspect
    from selfplay.matches import MatchResult, match
    from selfplay.run_loop import Watcher
    from selfplay.solving import solve
    from selfplay.training import Run, train

__version__ = "0.1.0"

__all__ = [
    "Agent",
    "Game",
    "InputError",
    "MatchResult",
    "Move",
    "Position",
    "Practice",
    "Run",
    "SelfplayError",
    "Task",
    "Watcher",
    "agent",
    "evaluate",
    "inspect",
    "match",
    "reproduce",
    "solve",
    "train",
    "watch",
    "world",
]

# Each name is imported when it is first used, so that `selfplay --help` does not wait for numba.
_HOMES = {
    "Agent": "selfplay.agents.Agent",
    "Game": "games.game.Game",
    "InputError": "games.errors.InputError",
    "MatchResult": "selfplay.matches.MatchResult",
    "Move": "games.position.Move",
    "Position": "games.position.Position",
    "Practice": "selfplay.in_memory.Practice",
    "Run": "selfplay.training.Run",
    "SelfplayError": "games.errors.SelfplayError",
    "Task": "games.tasks.task.Task",
    "Watcher": "selfplay.run_loop.Watcher",
    "agent": "selfplay.agents.find_agent",
    "evaluate": "selfplay.evaluation.evaluate",
    "inspect": "selfplay.inspection.inspect",
    "match": "selfplay.matches.match",
    "reproduce": "selfplay.experiments.running.reproduce",
    "solve": "selfplay.solving.solve",
    "train": "selfplay.training.train",
    "watch": "selfplay.episode_viewer.watch",
    "world": "games.catalog.find_world",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'selfplay' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(importlib.import_module(module), attribute)


def __dir__() -> list[str]:
    return __all__
