"""The `linear` learner: TD(lambda) and TD-Leaf(lambda) in self-play.

With lambda 0 and depth 1 this is the rule in Mitchell's *Machine Learning*,

    w += rate * (V(s') - V(s)) * x(s),

with what he leaves out: V(s') is the result when the game is over, and it changes sign with the
side to move.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Matrix, Reals
from games.world import World
from learners.learner import TrainingSlice
from learners.linear.model import Linear, named_weights
from learners.linear.n_tuples import NTuples
from learners.schedule import Schedule
from learners.self_play import (
    SelfPlay,
    SelfPlayLearner,
    SelfPlaySettings,
    backed_up_value,
    lambda_returns,
)
from learners.settings import setting
from learners.state import Arrays, add_sample, mean_of, new_running_mean
from learners.workers import Workers


@dataclass(frozen=True)
class LinearSettings(SelfPlaySettings):
    rate: Schedule = setting("0.002:0^2", "the learning rate", 0)
    lambda_: Schedule = setting(0.7, "how far targets look: 0 one search, 1 the result", 0, 1)
    gamma: float = setting(1, "the discount on each turn; below 1, it hurries to win", 0, 1)
    leaf: bool = setting(False, "TD-Leaf: adjust the board that the search's value came from")


class TdUpdates(Compiled):
    self_play: SelfPlay
    linear: Linear
    gamma: float
    leaf: bool
    returns: Matrix  # one column
    all_free: Reals
    squared_errors: Reals

    def __init__(
        self, self_play: SelfPlay, linear: Linear, settings: LinearSettings, errors: Reals
    ):
        self.self_play, self.linear, self.squared_errors = self_play, linear, errors
        self.gamma, self.leaf = settings.gamma, settings.leaf
        self.returns = np.empty((len(self_play.results), 1), np.float32)
        self.all_free = _ones(len(linear.weights))

    @kernel
    def play_games(self, first: int, rates: Reals, lambdas: Reals) -> int:
        """Returns how many were played, which is fewer if it was stopped."""
        for game in range(len(rates)):
            if not self.self_play.play(first, game):
                return game
            self.learn_from_game(rates[game], lambdas[game])
        return len(rates)

    @kernel
    def learn_from_game(self, rate: float, lambda_: float) -> None:
        game = self.self_play
        returns = self.returns[: game.referee.history.ply]
        for ply in range(len(returns)):
            returns[ply, 0] = backed_up_value(game, self.linear, ply)
        if self.leaf:
            self.td_leaf(returns, rate, lambda_)
        else:
            self.td(returns, rate, lambda_)

    @kernel
    def td(self, returns: Matrix, rate: float, lambda_: float) -> None:
        """Move the value of each board that was played towards its lambda-return."""
        game = self.self_play
        lambda_returns(
            returns, returns, game.explored, game.referee.history.seats, lambda_, self.gamma
        )
        for ply in range(len(returns)):
            _correct(self, game.referee.history.boards[ply], returns[ply, 0], rate)

    @kernel
    def td_leaf(self, returns: Matrix, rate: float, lambda_: float) -> None:
        """The same for the leaf that each search took its value from, unless it ends the game."""
        game, seats = self.self_play, self.self_play.referee.history.seats
        # A leaf already has its search's value. What it can learn comes from the next search.
        for ply in range(len(returns) - 1):
            if not game.explored[ply]:
                returns[ply, 0] = returns[ply + 1, 0] * (1 if seats[ply + 1] == seats[ply] else -1)
        lambda_returns(
            returns, returns, game.explored, game.referee.history.seats, lambda_, self.gamma
        )
        for ply in range(len(returns)):
            if math.isnan(game.results[ply]):
                _correct(self, game.leaves[ply], game.signs[ply] * returns[ply, 0], rate)


@functools.lru_cache(4)
def _ones(count: int) -> Reals:
    return np.ones(count)


@helper
def _correct(updates: TdUpdates, board: Board, target: float, rate: float) -> None:
    error = updates.linear.learn(board, target, rate, updates.all_free)
    add_sample(updates.squared_errors, error**2)


class LinearLearner(SelfPlayLearner[LinearSettings]):
    name = "linear"
    summary = "a weighted sum of features, by TD(lambda) or TD-Leaf(lambda)"
    settings_class = LinearSettings
    default_episodes = 50_000
    linear_weights = "weights"
    takes_patterns = True

    def __init__(self, world: World, settings: LinearSettings, seed: int) -> None:
        super().__init__(world, settings, seed)
        self.weights = np.zeros(self.patterns.size if self.patterns else len(self.features.names))
        self.squared_errors = new_running_mean()

    def prepare(self) -> None:
        self._updates()

    def _updates(self) -> TdUpdates:
        linear = self.evaluator()
        self_play = SelfPlay(self.game, self.settings, self.seed, linear)
        return TdUpdates(self_play, linear, self.settings, self.squared_errors)

    def train(self, training_slice: TrainingSlice, workers: Workers) -> None:
        def play() -> None:
            updates, progress, settings = self._updates(), training_slice.progress(), self.settings
            updates.self_play.schedule(progress)
            rates, lambdas = settings.rate.at(progress), settings.lambda_.at(progress)
            self.episodes += updates.play_games(self.episodes, rates, lambdas)

        workers.run(here=play)

    def metrics(self) -> dict[str, float]:
        return {"loss": mean_of(self.squared_errors)}

    def state(self) -> Arrays:
        return {"weights": self.weights, "loss": self.squared_errors}

    def evaluator(self) -> Linear:
        if self.patterns:
            return NTuples(self.patterns, self.weights)
        return Linear(self.features, self.weights)

    def describe(self) -> dict[str, Any]:
        if self.patterns:
            return {"patterns": len(self.patterns.firsts), "parameters": len(self.weights)}
        return {"weights": named_weights(self.features, self.weights)}
