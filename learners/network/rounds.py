"""Training a network in rounds: compiled actors play, and torch learns from what they bring back.

The actors play round n + 1 while the learner trains on round n, so every core is busy. They always
use the weights from before round n, so the result does not depend on who finishes first.
"""

import contextlib
import dataclasses
import functools
import math
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from games.compiled.arrays import Boards
from games.errors import InputError
from games.randomness import derive_seed
from games.world import World
from learners.features import feature_rows
from learners.learner import FeatureLearner, Learner, TrainingSlice
from learners.network.fitting.experience import Experience
from learners.network.fitting.model import TrainingState
from learners.network.inference import ACTIVATIONS, Network
from learners.network.pattern_network import PatternWeights, new_network
from learners.network.settings import RoundSettings
from learners.network.warm_start import weights_of
from learners.network.weights import Weights
from learners.schedule import Budget
from learners.state import NOT_NEGATIVE, Arrays, add_sample, check_limits, mean_of, new_running_mean
from learners.workers import Workers

if TYPE_CHECKING:
    from learners.network.fitting.trainer import Loss

MAX_STEPS = 10**15
MAX_BATCH_NUMBERS = 50_000_000
# Early on the network changes fast, and games go stale quickly. So rounds start small and grow
# with the games played.
SMALLEST_ROUND, GAMES_PER_GROWTH = 16, 400
SMALLEST_JOB = 2
BATCHES_PER_HELPER_STEP = 3


S = TypeVar("S", bound=RoundSettings)


class RoundLearner(FeatureLearner[S]):
    model_settings = ("features", "hidden", "activation")

    def __init__(self, world: World, settings: S, seed: int) -> None:
        super().__init__(world, settings, seed)
        self.models: dict[str, TrainingState] = {}
        """By the prefix of their arrays.

        Any after the first are helpers, which learn less often.
        """
        self.model_features: list[str] = []
        self.add_model("", settings.hidden, settings.features, "weights")
        self.weights = self.models[""].weights
        self.losses, self.positions = new_running_mean(), np.zeros(1, np.int64)
        # By the budget that it was played under. Not saved: a resumed run plays it again.
        self.next_round: dict[Budget, Experience] = {}

    @property
    def steps(self) -> int:
        return int(self.positions[0])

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
    def job(self, games: range, training_slice: TrainingSlice) -> Callable[[], Experience]:
        """The work of playing these games, in a form that can be sent to another machine."""

    @abstractmethod
    def loss(self) -> "Loss": ...

    def lessons(self, experience: Experience, generator: np.random.Generator) -> Experience:
        """What to learn from after a round, in order."""
        return experience[generator.permutation(len(experience))]

    @classmethod
    def for_this_machine(cls, settings: S) -> S:
        if not settings.bfloat16:
            return settings
        from learners.torch_setup import has_fast_bfloat16

        return dataclasses.replace(settings, bfloat16=has_fast_bfloat16(settings.device))

    def warm_start(self, parent: Learner[Any]) -> None:
        self.weights.grow_from(
            weights_of(parent, self.evaluator().activation, self.settings.features)
        )
        self.models[""].update_actors()

    def check_machine(self) -> None:
        # torch takes a second to import, and playing needs none of it.
        from learners.torch_setup import check_device

        check_device(self.settings.device)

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

    def train(self, training_slice: TrainingSlice, workers: Workers) -> None:
        def jobs(games: range) -> list[Callable[[], Experience]]:
            now = dataclasses.replace(training_slice, steps=self.steps)
            return [self.job(piece, now) for piece in workers.share_out(games, SMALLEST_JOB)]

        training_slice = dataclasses.replace(training_slice, steps=self.steps)
        games = self._round(self.episodes, training_slice)
        experience = self.next_round.get(training_slice.budget) or Experience.join(
            workers.run(jobs(games))
        )
        for model in self.models.values():
            model.update_actors()
        self.episodes, self.next_round = games.stop, {}
        self.positions += max(len(experience), 1)  # so that a budget of steps always ends
        learn = functools.partial(self._learn, experience, games, training_slice)
        parts = workers.run(jobs(self._round(games.stop, training_slice)), here=learn)
        self.next_round = {training_slice.budget: Experience.join(parts)} if parts else {}

    def _round(self, first: int, training_slice: TrainingSlice) -> range:
        size = min(max(first // GAMES_PER_GROWTH, SMALLEST_ROUND), self.settings.round)
        return training_slice.budget.cut(range(first, first + size))

    def _learn(self, experience: Experience, games: range, training_slice: TrainingSlice) -> None:
        """One pass over a round's positions, in random order."""
        if not len(experience):
            return
        experience = self.lessons(experience, np.random.default_rng([self.seed, games.start]))
        count = len(experience)
        batches = np.array_split(np.arange(count), math.ceil(count / self.settings.batch))
        rate, loss = float(self.settings.rate.at(training_slice.progress(games))[0]), self.loss()
        (main, features), *helpers = zip(self.trainers, self.model_features, strict=True)
        with contextlib.ExitStack() as rounds:
            for trainer in self.trainers:
                rounds.enter_context(trainer.round())
            for number, rows in enumerate(batches):
                boards, targets = experience.boards[rows], experience.targets[rows]
                inputs = self._inputs(features, boards)
                add_sample(self.losses, main.step(loss, inputs, targets, rate), len(rows))
                for helper, its_own in helpers if number % BATCHES_PER_HELPER_STEP == 0 else ():
                    seen = inputs if its_own == features else self._inputs(its_own, boards)
                    helper.step(loss, seen, targets, rate)

    def _inputs(self, features: str, boards: Boards) -> np.ndarray:
        boards = boards.reshape(-1, len(self.game.rules.start))
        return boards if self.patterns else feature_rows(self.game.features[features], boards)

    def metrics(self) -> dict[str, float]:
        return {"loss": mean_of(self.losses), "steps": self.steps}

    def state(self) -> Arrays:
        arrays: Arrays = {"loss": self.losses, "positions": self.positions}
        for prefix, model in self.models.items():
            arrays |= model.state(prefix)
        return arrays

    def playing_state(self) -> Arrays:
        return self.weights.playing_state()

    @property
    def has_slim_snapshots(self) -> bool:
        return self.patterns is not None

    def restore(self, arrays: Arrays, episodes: int) -> None:
        uncounted = {"positions": np.zeros(1, np.int64)}  # as in the checkpoints of 0.1.0
        super().restore(uncounted | arrays, episodes)
        rows = -math.inf, self.weights.sizes[0] - 1
        counts = dict.fromkeys(["positions", "replay.added"], NOT_NEGATIVE)
        check_limits(arrays, {"rows": rows, "scout.rows": rows, **counts})
        if not all(0 <= model.steps[0] <= MAX_STEPS for model in self.models.values()):
            raise InputError("its count of steps is negative or too large")

    def evaluator(self) -> Network:
        activation = ACTIVATIONS[self.settings.activation]
        return new_network(self.game, self.settings.features, self.weights, activation)

    def describe(self) -> dict[str, Any]:
        return self.weights.describe()
