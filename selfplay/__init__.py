"""Agents that teach themselves board games. docs/python.md describes these calls."""

import ast
import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

# The public names. Each is imported when first used, so that `--help` does not wait for numba.
if TYPE_CHECKING:
    from games.backgammon.cube.ids import MatchState
    from games.backgammon.cube.match_equity import match_equity
    from games.backgammon.cube.stakes import Stakes
    from games.catalog import find_world as world
    from games.compiled import Compiled, helper, kernel
    from games.compiled.arrays import Board
    from games.core.drawing import View
    from games.core.game import FeatureSet, Game
    from games.core.position import Move, Position
    from games.core.records import Record
    from games.errors import InputError, SelfplayError
    from games.loading.parameters import parameter
    from games.randomness import Random
    from games.tasks.environment import Environment
    from games.tasks.task import Task
    from games.world import Recipe
    from learners.evaluator import Evaluator
    from learners.learner import Learner, TrainingSlice
    from learners.linear.model import Linear
    from learners.policy import Policy
    from learners.schedule import Budget, Schedule
    from learners.settings import Settings, setting
    from learners.workers import Workers
    from selfplay.adapters import gymnasium_env, pettingzoo_env
    from selfplay.adapters.networks import features, torch_module
    from selfplay.agents.agent import Agent
    from selfplay.agents.catalog import find_agent as agent
    from selfplay.agents.python_players import AgentError, EngineFault
    from selfplay.analysis.check import check
    from selfplay.analysis.cube import cube_decision
    from selfplay.analysis.error_rates import judge_games
    from selfplay.analysis.evaluate import evaluate
    from selfplay.analysis.inspect import inspect
    from selfplay.analysis.moves import rate_moves
    from selfplay.analysis.rollout import rollout
    from selfplay.analysis.solve import solve
    from selfplay.analysis.watch import watch
    from selfplay.cube.options import read_match_state
    from selfplay.experiments.runner import reproduce
    from selfplay.matches.generate import generate
    from selfplay.matches.match import MatchResult, match
    from selfplay.reports.games_page import report_games
    from selfplay.reports.report import Report, report
    from selfplay.storage.records import read_records
    from selfplay.sweeps.runner import SweepWatcher
    from selfplay.sweeps.sweep import Sweep, sweep
    from selfplay.tournaments.runner import TournamentWatcher
    from selfplay.tournaments.tournament import tournament
    from selfplay.training.loop import Watcher
    from selfplay.training.practice import Practice
    from selfplay.training.train import Run, train
    from selfplay.version import __version__


@functools.cache
def _homes() -> dict[str, tuple[str, str]]:
    """Each public name's module, and its name there, as the imports above give them."""
    source = ast.parse(Path(__file__).read_bytes())
    imports = next(node for node in source.body if isinstance(node, ast.If)).body
    return {
        name.asname or name.name: (str(node.module), name.name)
        for node in imports
        if isinstance(node, ast.ImportFrom)
        for name in node.names
    }


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return [public for public in sorted(_homes()) if not public.startswith("_")]
    if name not in _homes():
        raise AttributeError(f"module 'selfplay' has no attribute {name!r}")
    module, attribute = _homes()[name]
    return getattr(importlib.import_module(module), attribute)


def __dir__() -> list[str]:
    return sorted(_homes())
