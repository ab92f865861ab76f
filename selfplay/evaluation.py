"""How good is an agent? In a game it meets the baselines; in a task it collects its returns."""

import functools
from dataclasses import dataclass

import numpy as np

from games.catalog import find_world
from games.game import Game
from games.randomness import derive_seed
from games.tasks.task import Task
from games.world import World
from learners.episodes import Episodes
from learners.workers import Workers, current_halt
from selfplay.agents import Agent, AgentLike, find_agent
from selfplay.matches import MAX_GAMES, MatchResult, Progress, match, play_match
from selfplay.quantities import read_count, read_seed
from selfplay.statistics import Interval, mean_interval

DEFAULT_EPISODES = 100
EPISODES_BETWEEN_HALTS = 16


@dataclass(frozen=True)
class GameEvaluation:
    matches: list[MatchResult]
    """One against each of the game's baselines."""
    loss_per_move: float | None = None
    """Against perfect play, where that is known."""


@dataclass(frozen=True)
class TaskEvaluation:
    episodes: int
    mean_return: float
    """Not discounted."""
    return_interval: Interval
    discounted_return: float
    mean_steps: float


def evaluate(
    world: str | World,
    agent: AgentLike,
    games: int | str | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> GameEvaluation | TaskEvaluation:
    """Play `games` games against each baseline of a game, or run so many episodes of a task."""
    world = find_world(world)
    agent = find_agent(agent, world)
    if isinstance(world, Game):
        play = functools.partial(match, games=games, seed=seed, workers=workers, progress=progress)
        return GameEvaluation([play(world, agent, baseline) for baseline in world.baselines])
    assert isinstance(world, Task)
    count = DEFAULT_EPISODES if games is None else read_count(games, "episodes", high=MAX_GAMES)
    with Workers(workers) as pool:
        return run_episodes(world, agent, count, derive_seed(read_seed(seed), "evaluation"), pool)


def run_episodes(
    task: Task, agent: Agent, count: int, seed: int, workers: Workers
) -> TaskEvaluation:
    returns, discounted, steps = np.zeros(count), np.zeros(count), np.zeros(count, np.int64)

    def run(numbers: range) -> None:
        episodes, halt = Episodes(task, agent.policy(), seed), current_halt()
        for first in numbers[::EPISODES_BETWEEN_HALTS]:
            if not halt.raised:
                batch = slice(first, min(first + EPISODES_BETWEEN_HALTS, numbers.stop))
                episodes.run(first, returns[batch], discounted[batch], steps[batch])

    run(range(0))  # compiles in this thread, which Ctrl-C can interrupt
    workers.run([functools.partial(run, piece) for piece in workers.share_out(range(count))])
    return TaskEvaluation(
        episodes=count,
        mean_return=float(returns.mean()),
        return_interval=mean_interval(returns),
        discounted_return=float(discounted.mean()),
        mean_steps=float(steps.mean()),
    )


@dataclass(frozen=True)
class Strength:
    """One number for how well a learner plays by now."""

    strength: float
    strength_interval: Interval
    measure: str
    measured_over: int
    """The number of games or episodes."""


def measure_strength(agent: Agent, count: int, seed: int, workers: Workers) -> Strength:
    world = agent.world
    if isinstance(world, Task):
        result = run_episodes(world, agent, count, seed, workers)
        return Strength(result.mean_return, result.return_interval, "mean return", count)
    assert isinstance(world, Game)
    baseline = find_agent(world.baselines[0], world)
    played = play_match(world, (agent, baseline), count, seed, workers)
    measure = f"points a game against {baseline.name}"
    return Strength(played.points_per_game, played.points_interval, measure, played.games)
