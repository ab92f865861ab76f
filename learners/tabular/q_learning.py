"""Watkins' Q-learning with a table. In a game, the one table plays both sides."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from games.compiled import kernel
from games.compiled.arrays import Reals
from games.errors import InputError
from games.game import Game
from games.randomness import Random, derive_seed
from games.tasks.from_game import as_task
from games.tasks.task import ENDED, Environment, Task
from games.world import World
from learners.episodes import Episodes, Policy
from learners.evaluator import Evaluator
from learners.learner import Arrays, Learner, Stint
from learners.running_mean import add_sample, mean_of, new_running_mean
from learners.schedule import Schedule
from learners.settings import Settings, setting
from learners.tabular.table import (
    UNUSED,
    GreedyPolicy,
    Table,
    TableEvaluator,
    best_action,
    best_value,
    empty_table,
)
from learners.workers import Workers

MAX_ENTRIES = 10_000_000


class QUpdates(Policy):
    """Acts epsilon-greedily, and moves Q(s, a) towards r + gamma max Q(s', a') after each step."""

    table: Table
    gamma: float
    rates: Reals  # for each episode of the batch
    epsilons: Reals
    squared_errors: Reals
    episode: int
    row: int  # of the state last acted in

    def __init__(self, table: Table, gamma: float, squared_errors: Reals) -> None:
        self.table, self.gamma, self.squared_errors = table, gamma, squared_errors

    @kernel
    def begin(self, episode: int) -> None:
        self.episode = episode

    @kernel
    def act(self, environment: Environment, random: Random) -> int:
        self.row = self.table.visit(environment)
        if random.uniform() < self.epsilons[self.episode]:
            return random.below(environment.actions)
        return best_action(self.table, self.row, environment.actions, random)

    @kernel
    def update(self, action: int, reward: float, environment: Environment) -> None:
        table, target = self.table, reward
        if environment.continuation != ENDED:
            next_value = best_value(table, table.visit(environment))
            target += self.gamma * environment.continuation * next_value
        error = target - table.q[self.row, action]
        table.q[self.row, action] += self.rates[self.episode] * error
        add_sample(self.squared_errors, error * error)


@dataclass(frozen=True)
class QSettings(Settings):
    rate: Schedule = setting("0.5:0.01^2", "the share of each error that is corrected", 0, 1)
    epsilon: Schedule = setting(0.1, "the chance of a random action", 0, 1)
    gamma: float = setting(1, "the discount on each later step", 0, 1)


class QLearning(Learner[QSettings]):
    name = "q-learning"
    summary = "a table of action values; the baseline for small worlds"
    settings_class = QSettings
    default_episodes = 1_000_000

    def __init__(self, world: World, settings: QSettings, seed: int) -> None:
        super().__init__(world, settings, seed)
        self.task = _task_of(world)
        self.table = empty_table(self.task.states, self.task.actions)
        self.squared_errors = new_running_mean()

    @classmethod
    def misfit(cls, world: World) -> str | None:
        task = _task_of(world)
        fits = 0 < task.states * task.actions <= MAX_ENTRIES
        return None if fits else "it has too many states for a table"

    def prepare(self) -> None:
        self.updates = QUpdates(Table(**self.table), self.settings.gamma, self.squared_errors)
        self.loop = Episodes(self.task, self.updates, derive_seed(self.seed, "training"))

    def train(self, stint: Stint, workers: Workers) -> None:
        count, progress = len(stint.episodes), stint.progress()
        self.updates.rates = self.settings.rate.at(progress)
        self.updates.epsilons = self.settings.epsilon.at(progress)
        self.loop.run(self.episodes, np.zeros(count), np.zeros(count), np.zeros(count, np.int64))
        self.episodes += count

    def metrics(self) -> dict[str, float]:
        return {"loss": mean_of(self.squared_errors)}

    def state(self) -> Arrays:
        return {**self.table, "loss": self.squared_errors}

    def restore(self, arrays: Arrays, episodes: int) -> None:
        super().restore(arrays, episodes)
        if self.table["actions"].max() > self.task.actions:
            raise InputError("its table has more actions than the world")

    def evaluator(self) -> Evaluator:
        assert isinstance(self.world, Game)
        return TableEvaluator(Table(**self.table), self.world.rules)

    def policy(self) -> Policy:
        return GreedyPolicy(Table(**self.table))

    def describe(self) -> dict[str, Any]:
        return {"states_visited": int(np.sum(self.table["states"] != UNUSED))}


def _task_of(world: World) -> Task:
    if isinstance(world, Game):
        return as_task(world)
    assert isinstance(world, Task)
    return world
