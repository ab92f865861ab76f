"""The `network` learner: compiled actors play rounds of games, and torch learns from them.

The actors play round n + 1 while the learner trains on round n, so every core is busy. They always
use the weights from before round n, so the result does not depend on who finishes first.
"""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.compiled import kernel
from games.compiled.arrays import Boards, Ints, Matrix
from games.errors import InputError
from games.randomness import derive_seed
from games.world import World
from learners.learner import Arrays, Stint
from learners.network.actor import Actor, Experience
from learners.network.inference import Network
from learners.network.weights import Weights
from learners.running_mean import add_sample, mean_of, new_running_mean
from learners.schedule import Schedule
from learners.self_play import SelfPlay, SelfPlayLearner, SelfPlaySettings
from learners.settings import setting
from learners.workers import Workers

MAX_LAYERS, MAX_UNITS = 8, 2048
# Early on the network changes fast, and games go stale quickly. So rounds start small and grow
# with the games played.
SMALLEST_ROUND, GAMES_PER_GROWTH = 16, 250
SMALLEST_JOB = 3


@dataclass(frozen=True)
class NetworkSettings(SelfPlaySettings):
    hidden: tuple[int, ...] = setting("128,64", "the units in each hidden layer", 1, MAX_UNITS)
    rate: Schedule = setting("0.003:0^2", "Adam's learning rate", 0)
    lambda_: Schedule = setting("0.7:0.3", "how far targets look: 0 one turn, 1 the result", 0, 1)
    gamma: float = setting(1, "the discount on each turn; below 1, it hurries to win", 0, 1)
    round: int = setting(128, "the games played between updates of the actors' weights", 1, 4096)
    batch: int = setting(512, "the positions in each Adam step", 1, 65536)
    device: str = setting("cpu", "where torch learns, such as cuda; actors stay on the CPU")
    threads: int = setting(1, "torch's own threads; changing this changes the weights", 1, 256)

    def __post_init__(self) -> None:
        if not 1 <= len(self.hidden) <= MAX_LAYERS:
            raise InputError(f"hidden must list from 1 to {MAX_LAYERS} layers, such as 128,64")


@kernel
def write_batch(network: Network, boards: Boards, rows: Ints, features: Matrix) -> None:
    for index, row in enumerate(rows):
        network.write_features(boards[row], features[index])


class NetworkLearner(SelfPlayLearner[NetworkSettings]):
    name = "network"
    summary = "a deep network, trained by Adam on lambda-returns from parallel self-play"
    settings_class = NetworkSettings
    default_episodes = 150_000

    def __init__(self, world: World, settings: NetworkSettings, seed: int) -> None:
        super().__init__(world, settings, seed)
        sizes = [len(self.features.names), *settings.hidden, len(self.game.results) - 1]
        self.weights, self.actors_weights = Weights(sizes), Weights(sizes)
        self.weights.randomise(derive_seed(seed, "weights"))
        self._update_actors()
        arrays = self.weights.arrays()
        self.moments: Arrays = {"adam.steps": np.zeros(len(arrays), np.float32)}
        for kind, (name, array) in itertools.product(("mean", "square"), arrays.items()):
            self.moments[f"adam.{kind}.{name}"] = np.zeros(array.shape, np.float32)
        self.losses = new_running_mean()
        self.next_round: Experience | None = None  # not saved: a resumed run plays it again

    def check_machine(self) -> None:
        from learners.network.adam import check_device

        check_device(self.settings.device)

    def prepare(self) -> None:
        from learners.network.adam import Adam  # torch takes seconds to import, and play needs none

        settings = self.settings
        self.adam = Adam(self.weights.arrays(), self.moments, settings.device, settings.threads)
        self.network = self._actor().network
        self._features(self.game.rules.new_boards(0), np.zeros(0, np.int64))

    def train(self, stint: Stint, workers: Workers) -> None:
        games = self._round(self.episodes, stint)
        experience = self.next_round or Experience.join(
            workers.run(self._jobs(games, stint, workers))
        )
        self._update_actors()
        self.episodes, self.next_round = games.stop, None
        learn: Callable[[], Any] = functools.partial(self._learn, experience, games, stint)
        play = self._jobs(self._round(games.stop, stint), stint, workers)
        _, *parts = workers.run([learn, *play])
        self.next_round = Experience.join(parts) if parts else None

    def _round(self, first: int, stint: Stint) -> range:
        size = min(max(first // GAMES_PER_GROWTH, SMALLEST_ROUND), self.settings.round)
        return stint.budget.cut(range(first, first + size))

    def _update_actors(self) -> None:
        self.actors_weights.assign(list(self.weights.arrays().values()))

    def _jobs(self, games: range, stint: Stint, workers: Workers) -> list[Callable[[], Any]]:
        pieces = workers.share_out(games, SMALLEST_JOB)
        return [functools.partial(self._play, piece, stint) for piece in pieces]

    def _play(self, games: range, stint: Stint) -> Experience:
        progress = stint.progress(games)
        return self._actor().gather(games, progress, self.settings.lambda_.at(progress))

    def _actor(self) -> Actor:
        network = Network(self.game, self.features, self.actors_weights, rectified=True)
        self_play = SelfPlay(self.game, self.settings, self.seed, network)
        return Actor(self_play, network, self.settings.gamma)

    def _learn(self, experience: Experience, games: range, stint: Stint) -> None:
        """One pass over a round's positions, in random order."""
        count = len(experience.boards)
        order = np.random.default_rng([self.seed, games.start]).permutation(count)
        rate = float(self.settings.rate.at(stint.progress(games))[0])
        with self.adam:
            for rows in (
                np.array_split(order, math.ceil(count / self.settings.batch)) if count else ()
            ):
                features = self._features(experience.boards, rows)
                loss = self.adam.step(features, experience.targets[rows], rate)
                add_sample(self.losses, loss, len(rows))
        self.weights.assign(self.adam.weights())
        self.adam.save_moments(self.moments)

    def _features(self, boards: Boards, rows: Ints) -> Matrix:
        features = np.empty((len(rows), len(self.features.names)), np.float32)
        write_batch(self.network, boards, rows, features)
        return features

    def metrics(self) -> dict[str, float]:
        return {"loss": mean_of(self.losses)}

    def state(self) -> Arrays:
        actors = self.actors_weights.arrays("actors.")
        return {**self.weights.arrays(), **actors, **self.moments, "loss": self.losses}

    def evaluator(self) -> Network:
        return Network(self.game, self.features, self.weights, rectified=True)

    def describe(self) -> dict[str, Any]:
        return self.weights.describe()
