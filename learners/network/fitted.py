"""A network of dense layers that torch fits in rounds, and that actors run in compiled code."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from games.compiled.arrays import Boards
from games.errors import InputError
from games.randomness import derive_seed
from games.world import World
from learners.features import feature_rows
from learners.learner import FeatureLearner, Learner
from learners.network.fitting.model import TrainingState
from learners.network.inference import ACTIVATIONS, Network
from learners.network.pattern_network import PatternWeights, new_network
from learners.network.settings import DenseSettings
from learners.network.warm_start import weights_of
from learners.network.weights import Weights
from learners.rounds.experience import Experience
from learners.rounds.learner import RoundLearner
from learners.state import Arrays, add_sample, check_limits
from learners.workers import Workers

if TYPE_CHECKING:
    from learners.network.fitting.trainer import Loss

MAX_STEPS = 10**15
MAX_BATCH_NUMBERS = 50_000_000
# Early on the network changes fast, and games go stale quickly. So rounds start small and grow
# with the games played.
SMALLEST_ROUND, GAMES_PER_GROWTH = 16, 400
SMALLEST_JOB = 2


S = TypeVar("S", bound=DenseSettings)


class FittedNetwork(FeatureLearner[S], RoundLearner[S]):
    model_settings = ("features", "hidden", "activation")

    def __init__(self, world: World, settings: S, seed: int) -> None:
        super().__init__(world, settings, seed)
        self.models: dict[str, TrainingState] = {}
        """By the prefix of their arrays. Any after the first are helpers."""
        self.model_features: list[str] = []
        self.add_model("", settings.hidden, settings.features, "weights")
        self.weights = self.models[""].weights

    def add_model(self, prefix: str, hidden: tuple[int, ...], features: str, name: str) -> None:
        layers = [*hidden, len(self.game.results) - 1]
        inputs = len(self.patterns.firsts if self.patterns else self.game.features[features].names)
        if self.settings.batch * (inputs + sum(layers)) > MAX_BATCH_NUMBERS:
            limit = f"more than {MAX_BATCH_NUMBERS:,} features and units"
            raise InputError(f"a batch would have {limit}: lower batch or hidden")
        weights = (
            PatternWeights.for_patterns(self.patterns, layers)
            if self.patterns
            else Weights([inputs, *layers])
        )
        self.models[prefix] = TrainingState(weights, derive_seed(self.seed, name))
        self.model_features.append(features)

    @abstractmethod
    def loss(self) -> "Loss": ...

    def warm_start(self, parent: Learner[Any]) -> None:
        self.weights.grow_from(
            weights_of(parent, self.evaluator().activation, self.settings.features)
        )
        self.models[""].update_actors()

    def prepare(self) -> None:
        from learners.network.fitting.trainer import PatternTrainer, Trainer

        self.trainers = [
            PatternTrainer(model, self.settings, self.patterns)
            if self.patterns
            else Trainer(model, self.settings)
            for model in self.models.values()
        ]
        for features in self.model_features:
            self._inputs(features, self.game.rules.new_boards(0))

    def round_size(self, first: int) -> int:
        return min(max(first // GAMES_PER_GROWTH, SMALLEST_ROUND), self.settings.round)

    def share_out(self, games: range, workers: Workers) -> list[range]:
        return workers.share_out(games, SMALLEST_JOB)

    def update_actors(self) -> None:
        for model in self.models.values():
            model.update_actors()

    def fit(self, batches: list[Experience], rate: float, generator: np.random.Generator) -> None:
        for batch, loss in zip(batches, self.fit_model(0, self.loss(), batches, rate), strict=True):
            add_sample(self.losses, loss, len(batch))

    def fit_model(
        self, number: int, loss: "Loss", batches: list[Experience], rate: float
    ) -> list[float]:
        """Returns the loss before each step."""
        trainer, features = self.trainers[number], self.model_features[number]
        with trainer.round():
            return [
                trainer.step(loss, self._inputs(features, batch.boards), batch.targets, rate)
                for batch in batches
            ]

    def _inputs(self, features: str, boards: Boards) -> np.ndarray:
        boards = boards.reshape(-1, len(self.game.rules.start))
        return boards if self.patterns else feature_rows(self.game.features[features], boards)

    def state(self) -> Arrays:
        arrays = super().state()
        for prefix, model in self.models.items():
            arrays |= model.state(prefix)
        return arrays

    def playing_state(self) -> Arrays:
        return self.weights.playing_state()

    @property
    def has_slim_snapshots(self) -> bool:
        return self.patterns is not None

    def restore(self, arrays: Arrays, episodes: int) -> None:
        super().restore(arrays, episodes)
        rows = -math.inf, self.weights.sizes[0] - 1
        check_limits(arrays, {"rows": rows, "scout.rows": rows})
        if not all(0 <= model.steps[0] <= MAX_STEPS for model in self.models.values()):
            raise InputError("its count of steps is negative or too large")

    def evaluator(self) -> Network:
        activation = ACTIVATIONS[self.settings.activation]
        return new_network(self.game, self.settings.features, self.weights, activation)

    def describe(self) -> dict[str, Any]:
        return self.weights.describe()
