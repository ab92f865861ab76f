"""Agents that teach themselves board games. docs/python.md describes these calls."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from games.catalog import find_world as world
    from games.compiled import kernel
    from games.errors import InputError, SelfplayError
    from games.game import FeatureSet, Game
    from games.position import Move, Position
    from games.randomness import Random
    from games.records import Record
    from games.tasks.task import Environment, Task
    from games.world import Recipe
    from learners.learner import Learner
    from learners.linear.model import Linear
    from learners.settings import Settings, setting
    from selfplay.adapters import gymnasium_env, pettingzoo_env
    from selfplay.adapters.networks import features, torch_module
    from selfplay.agents import find_agent as agent
    from selfplay.analysis import judge_games, rate_moves
    from selfplay.checks import check
    from selfplay.episode_viewer import watch
    from selfplay.evaluation import evaluate
    from selfplay.experiments.running import reproduce
    from selfplay.in_memory import Practice
    from selfplay.inspection import inspect
    from selfplay.matches import MatchResult, match
    from selfplay.playing import Agent
    from selfplay.record_files import read_records
    from selfplay.reports.writing import Report, report
    from selfplay.run_loop import Watcher
    from selfplay.solving import solve
    from selfplay.sweeps.crew import SweepWatcher
    from selfplay.sweeps.running import Sweep, sweep
    from selfplay.tournaments.director import TournamentWatcher
    from selfplay.tournaments.running import tournament
    from selfplay.training import Run, train

__version__ = "0.1.0"

__all__ = [
    "Agent",
    "Environment",
    "FeatureSet",
    "Game",
    "InputError",
    "Learner",
    "Linear",
    "MatchResult",
    "Move",
    "Position",
    "Practice",
    "Random",
    "Recipe",
    "Record",
    "Report",
    "Run",
    "SelfplayError",
    "Settings",
    "Sweep",
    "SweepWatcher",
    "Task",
    "TournamentWatcher",
    "Watcher",
    "agent",
    "check",
    "evaluate",
    "features",
    "gymnasium_env",
    "inspect",
    "judge_games",
    "kernel",
    "match",
    "pettingzoo_env",
    "rate_moves",
    "read_records",
    "report",
    "reproduce",
    "setting",
    "solve",
    "sweep",
    "torch_module",
    "tournament",
    "train",
    "watch",
    "world",
]

# Each name is imported when it is first used, so that `selfplay --help` does not wait for numba.
_HOMES = {
    "Agent": "selfplay.playing.Agent",
    "Environment": "games.tasks.task.Environment",
    "FeatureSet": "games.game.FeatureSet",
    "Game": "games.game.Game",
    "InputError": "games.errors.InputError",
    "Learner": "learners.learner.Learner",
    "Linear": "learners.linear.model.Linear",
    "MatchResult": "selfplay.matches.MatchResult",
    "Move": "games.position.Move",
    "Position": "games.position.Position",
    "Practice": "selfplay.in_memory.Practice",
    "Random": "games.randomness.Random",
    "Recipe": "games.world.Recipe",
    "Record": "games.records.Record",
    "Report": "selfplay.reports.writing.Report",
    "Run": "selfplay.training.Run",
    "SelfplayError": "games.errors.SelfplayError",
    "Settings": "learners.settings.Settings",
    "Sweep": "selfplay.sweeps.running.Sweep",
    "SweepWatcher": "selfplay.sweeps.crew.SweepWatcher",
    "Task": "games.tasks.task.Task",
    "TournamentWatcher": "selfplay.tournaments.director.TournamentWatcher",
    "Watcher": "selfplay.run_loop.Watcher",
    "agent": "selfplay.agents.find_agent",
    "check": "selfplay.checks.check",
    "evaluate": "selfplay.evaluation.evaluate",
    "features": "selfplay.adapters.networks.features",
    "gymnasium_env": "selfplay.adapters.gymnasium_env",
    "inspect": "selfplay.inspection.inspect",
    "judge_games": "selfplay.analysis.judge_games",
    "kernel": "games.compiled.kernel",
    "match": "selfplay.matches.match",
    "pettingzoo_env": "selfplay.adapters.pettingzoo_env",
    "rate_moves": "selfplay.analysis.rate_moves",
    "read_records": "selfplay.record_files.read_records",
    "report": "selfplay.reports.writing.report",
    "reproduce": "selfplay.experiments.running.reproduce",
    "setting": "learners.settings.setting",
    "solve": "selfplay.solving.solve",
    "sweep": "selfplay.sweeps.running.sweep",
    "torch_module": "selfplay.adapters.networks.torch_module",
    "tournament": "selfplay.tournaments.running.tournament",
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
