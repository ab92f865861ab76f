"""How good is an agent? In a game it meets the baselines; in a task it collects its returns."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.catalog import find_world
from games.compiled.arrays import RealTable
from games.core.game import Game
from games.core.referee import Referee
from games.errors import InputError
from games.randomness import derive_seed
from games.tasks.task import Task
from games.world import World
from learners.search.base import Search, in_points
from learners.solvers.game import DECIMALS
from learners.tasks.episodes import (
    CUT_OFF,
    DISCOUNTED,
    RANDOM_DRAWS,
    RETURN,
    STEPS,
    Episodes,
    in_background,
)
from learners.workers import Workers, current_stop_flag
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.matches.judges import NO_JUDGE
from selfplay.matches.match import MAX_GAMES, MatchResult, Progress, match
from selfplay.matches.openings import Openings
from selfplay.matches.pairs import Matchup
from selfplay.support.cluster import open_workers
from selfplay.support.notebooks import Displayed
from selfplay.support.quantities import read_count, read_seed
from selfplay.support.statistics import Interval, Sample

FEWEST_EPISODES, MOST_EPISODES, CHEAP_STEPS = 100, 10_000, 500_000  # by default
MAX_JUDGED_GAMES = 20_000
# A measurement in training stops after so many steps, and the last one after some times as many.
MEASURED_STEPS, MEASURED_PYTHON_STEPS, LAST_MEASUREMENT = 20_000, 1000, 20
FEWEST_MEASURED = 3


@dataclass(frozen=True)
class GameEvaluation(Displayed):
    matches: list[MatchResult]
    """One against each of the game's baselines."""
    loss_per_move: float | None = None
    """Against perfect play, where that is known."""


@dataclass(frozen=True)
class TaskEvaluation(Displayed):
    episodes: int
    mean_return: float
    """Not discounted."""
    return_interval: Interval
    discounted_return: float
    mean_steps: float
    cut_off: float
    """The share of the episodes that reached the step limit."""


def evaluate(
    world: str | World,
    agent: AgentLike,
    games: int | str | None = None,
    *,
    judge: AgentLike = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> GameEvaluation | TaskEvaluation:
    """Play `games` games against each baseline of a game, or run so many episodes of a task."""
    world = find_world(world)
    agent = find_agent(agent, world)
    if isinstance(world, Game):
        options: dict[str, Any] = {"seed": seed, "workers": workers, "scheduler": scheduler}
        options["progress"] = progress
        judges = {"random": judge or NO_JUDGE}  # against it, the dice have little say
        matches = [
            match(world, agent, other, games, judge=judges.get(other, judge), **options)
            for other in world.baselines or ["random"]
        ]
        judged = min(matches[0].games, MAX_JUDGED_GAMES)
        with open_workers(workers, scheduler) as pool:
            return GameEvaluation(
                matches, loss_per_move(agent, judged, derive_seed(seed, "judged"), pool)
            )
    assert isinstance(world, Task)
    if judge is not None:
        raise InputError(f"{world.name} has no dice to judge: leave out --judge")
    count = FEWEST_EPISODES if games is None else read_count(games, "episodes", high=MAX_GAMES)
    seed = derive_seed(read_seed(seed), "evaluation")
    with Workers(workers) as pool:
        result = run_episodes(world, agent, count, seed, pool)
        affordable = min(int(CHEAP_STEPS / max(result.mean_steps, 1)), MOST_EPISODES)
        if games is None and world.compiled and affordable >= 2 * count:  # to meet rare outcomes
            return run_episodes(world, agent, affordable // count * count, seed, pool)
        return result


def run_episodes(
    task: Task, agent: Agent, count: int, seed: int, workers: Workers
) -> TaskEvaluation:
    def run(numbers: range) -> RealTable:
        return Episodes(task, agent.policy(), seed, current_stop_flag()).run(
            numbers.start, len(numbers)
        )

    run(range(0))  # compiles in this thread, which Ctrl-C can interrupt
    # A Python environment holds Python's lock, so more threads would only slow it down.
    pieces = workers.share_out(range(count)) if task.compiled else [range(count)]
    return _summarise(
        task, np.concatenate(workers.run([functools.partial(run, p) for p in pieces]))
    )


def _summarise(task: Task, results: RealTable) -> TaskEvaluation:
    means = results.mean(axis=0).tolist()
    return TaskEvaluation(
        episodes=len(results),
        mean_return=means[RETURN],
        return_interval=_return_interval(task, results),
        discounted_return=means[DISCOUNTED],
        mean_steps=means[STEPS],
        cut_off=means[CUT_OFF],
    )


def _return_interval(task: Task, results: RealTable) -> Interval:
    """Returns have no known range, so the size of those seen stands in for it.

    An agent that nearly always reaches its goal may not fall into the pit in any episode here. The
    interval allows for an unseen return of either sign, as large as the largest seen or, if the
    task's model is known, as its largest reward.
    """
    returns = Sample(results[:, RETURN])
    if not (results[:, RANDOM_DRAWS].any() or np.ptp(returns.values)):
        return float(returns.values[0]), float(returns.values[0])
    sizes = np.abs(np.r_[1, returns.values, task.model.reward if task.model else ()])
    reach = float(sizes.max())
    (low, high), ends = returns.interval(-reach, reach), returns.t_interval()
    return min(low, float(ends[0])), max(high, float(ends[1]))


def sample_episodes(
    task: Task, agent: Agent, count: int, seed: int, workers: Workers, is_last: bool
) -> TaskEvaluation:
    """Up to `count` episodes, but fewer if they are long."""
    loop = Episodes(task, agent.policy(), seed, workers.stop_flag)
    results = in_background(lambda: loop.run(0, FEWEST_MEASURED))
    allowance = MEASURED_STEPS if task.compiled else MEASURED_PYTHON_STEPS
    loop.pause_at_step = allowance * (LAST_MEASUREMENT if is_last else 1)
    if loop.counters.steps < loop.pause_at_step:
        more = in_background(lambda: loop.run(FEWEST_MEASURED, max(count - FEWEST_MEASURED, 0)))
        results = np.concatenate([results, more])
    if loop.gave_up:
        raise KeyboardInterrupt
    return _summarise(task, results)


def loss_per_move(agent: Agent, games: int, seed: int, workers: Workers) -> float | None:
    """The points that an agent gives up, on average, when it has a choice against perfect play.

    None if the game is too large to solve.
    """
    game = agent.world
    assert isinstance(game, Game)
    try:
        perfect = find_agent("perfect", game)
    except InputError:
        return None
    matchup, openings = Matchup(game, (agent, perfect), seed, logged=True), Openings(game, seed)
    referee, number, lost, decisions = Referee(game.rules, seed), 0, 0.0, 0
    with perfect.playing() as judge:
        assert isinstance(judge, Search)
        judge.multi_pv = True
        for played in matchup.stream(workers, range((games + 1) // 2), openings):
            for logs in played.logs:
                for seat, (_, log) in enumerate(logs):
                    referee.begin(game.rules.start, number)  # the same dice again
                    for ply, move in enumerate(log[:, 1].tolist()):
                        if (
                            referee.history.seat == seat
                            and ply >= len(openings[number])
                            and referee.count > 1
                        ):
                            judge.choose(referee)
                            lost += judge.value - in_points(judge.values[move], game.rules)
                            decisions += 1
                        referee.play(move)
                number += 1
    return round(float(lost) / max(decisions, 1), DECIMALS)
