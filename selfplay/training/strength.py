"""The measurements along a run: how well the learner plays by now."""

import functools
import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.core.game import Game
from games.errors import InputError
from games.randomness import derive_seed
from games.tasks.task import Task
from learners.learner import Learner
from learners.workers import Workers
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import find_agent, find_stated_agent, learned_agent
from selfplay.analysis.evaluate import sample_episodes
from selfplay.matches.match import play_match
from selfplay.storage.checkpoint import Checkpoint
from selfplay.storage.config import RunConfig
from selfplay.storage.pretrained_files import shipped_checkpoints
from selfplay.storage.run_folder import LADDER, LOSS_PER_MOVE, MEAN_RETURN, Row, RunFolder
from selfplay.support.statistics import Interval, elo, expected_score
from selfplay.training.examination import Examination

# A measurement plays one game for so many of training, within these limits. The last is larger.
TRAINED_PER_MEASURED, MEASURED, MEASURED_AT_END = 30, (40, 1000), (200, 4000)
# The shares of the time for an opponent that may be slow: along the run, and at its end.
MEASURING_SHARE, LAST_SHARE = 0.05, 0.04
HIGHEST_RUNG = 500  # in Elo. A wider gap cannot be told from a few hundred games


@dataclass(frozen=True)
class Strength:
    strength: float
    strength_interval: Interval
    measure: str
    measured_over: int
    """The number of games or episodes."""


def opponent_of(plan: RunConfig) -> Agent | None:
    """The agent that a run is measured against, unless it climbs a ladder or learns a task."""
    if not isinstance(plan.world, Game):
        if plan.against:
            raise InputError(f"{plan.world.name} has no opponent: leave out --against")
        return None
    if plan.against:
        return find_stated_agent(plan.against, plan.world, plan.agents)
    usual = usual_opponent(plan)
    return None if usual is None else find_agent(usual, plan.world)


def usual_opponent(plan: RunConfig) -> str | None:
    if not isinstance(plan.world, Game):
        return None
    features = plan.world.features.get(getattr(plan.settings, "features", ""))
    return (features and features.against) or next(iter(plan.world.baselines), None)


def examination_for(plan: RunConfig) -> Examination | None:
    """Dice drown a match in luck. A shipped agent can judge a learner that began from nothing."""
    game = plan.world
    if not (isinstance(game, Game) and game.has_dice) or plan.parent:
        return None
    if "pretrained" not in shipped_checkpoints(game):
        return None
    return Examination(game, find_agent("pretrained", game))


def compile_measuring(plan: RunConfig, learner: Learner[Any], workers: Workers) -> None:
    agent = learned_agent("learner", learner)
    if isinstance(plan.world, Task):
        sample_episodes(plan.world, agent, 2, plan.seed, workers, is_last=False)
    elif isinstance(plan.world, Game):
        play_match(plan.world, (agent, opponent_of(plan) or agent), 2, plan.seed, workers)


class Yardstick:
    """Measures a learner as it trains. `rows` is the run's own list, which grows."""

    def __init__(self, run: Checkpoint, folder: RunFolder, rows: list[Row]) -> None:
        self.plan, self.learner, self.folder, self.rows = run.plan, run.learner, folder, rows
        self.opponent = opponent_of(run.plan)
        if rows and rows[0].get("measure") == "points a game against random":
            self.opponent = self.opponent or find_agent("random", run.plan.world)  # as it began
        self.seconds_a_game = math.inf

    @functools.cached_property
    def examination(self) -> Examination | None:
        return examination_for(self.plan)

    def examine(self) -> dict[str, float]:
        agent = learned_agent("learner", self.learner)
        if agent.traits.is_slow or self.examination is None:
            return {}
        return {LOSS_PER_MOVE: self.examination.loss_per_move(agent)}

    def measure(self, seconds: float, is_last: bool, workers: Workers) -> Strength:
        learner, world = self.learner, self.plan.world
        last = self.rows[-1] if self.rows else {"episodes": 0, "seconds": 0}
        trained = learner.episodes - (0 if is_last else last["episodes"])
        affordable = trained * learner.episode_cost // TRAINED_PER_MEASURED
        count = int(np.clip(affordable, *(MEASURED_AT_END if is_last else MEASURED)))
        seed = derive_seed(self.plan.seed, f"measurement after {learner.episodes}")
        agent = learned_agent("learner", learner)
        if isinstance(world, Task):
            found = sample_episodes(world, agent, count, seed, workers, is_last)
            return Strength(found.mean_return, found.return_interval, MEAN_RETURN, found.episodes)
        assert isinstance(world, Game)
        if self.opponent is None:
            rung, below = self._rung(world)
            played = play_match(world, (agent, rung), count, seed, workers)
            return climbed(below, played.score, played.score_interval, played.games)
        traits = self.opponent.traits
        if self.plan.against or (world.file and (traits.search or traits.is_python)):
            allowed = MEASURING_SHARE * (seconds - last["seconds"]) + is_last * LAST_SHARE * seconds
            count = int(np.clip(allowed / self.seconds_a_game, 2, count)) // 2 * 2
        started = time.perf_counter()
        played = play_match(world, (agent, self.opponent), count, seed, workers)
        self.seconds_a_game = (time.perf_counter() - started) / played.games
        measure = f"points a game against {self.opponent.name}"
        if played.adjusted_points_per_game is None or played.adjusted_interval is None:
            return Strength(played.points_per_game, played.points_interval, measure, played.games)
        return Strength(
            played.adjusted_points_per_game, played.adjusted_interval, measure, played.games
        )

    def _rung(self, game: Game) -> tuple[Agent, Strength]:
        """The top of the ladder so far, and its rating.

        The first rung is `random`, at 0. Each later one is the first snapshot with twice the
        training of the last. So all the rows share their rungs, and can be compared.
        """
        snapshots, episodes, rating = self.folder.snapshots(), 0, Strength(0, (0, 0), LADDER, 0)
        for row in self.rows:
            if row["episodes"] >= max(2 * episodes, 1) and row["episodes"] in snapshots:
                episodes = row["episodes"]
                rating = Strength(row["strength"], row["strength_interval"], LADDER, 0)
        if not episodes:
            return find_agent("random", game), rating
        learner = Checkpoint.load(snapshots[episodes], game).learner
        return learned_agent("rung", learner, model=self.learner.own_model), rating


def climbed(below: Strength, score: float, interval: Interval, games: int) -> Strength:
    """A rung's rating plus the lead over it. The errors are independent, so their squares add."""
    highest = expected_score(HIGHEST_RUNG)
    scores = np.clip([score, *interval], 1 - highest, highest)
    lead, *ends = (elo(each) or 0 for each in scores.tolist())
    rating = below.strength + lead
    down, up = (
        math.hypot(end - lead, earlier - below.strength)
        for end, earlier in zip(ends, below.strength_interval, strict=True)
    )
    return Strength(rating, (rating - down, rating + up), LADDER, games)
