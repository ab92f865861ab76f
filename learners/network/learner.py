"""The `network` learner: self-play in rounds, with lambda-returns as its targets."""

import functools
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from games.compiled.arrays import Reals
from games.game import Game
from games.world import World
from learners.learner import Stint
from learners.network.actor import Actor
from learners.network.inference import Network
from learners.network.rounds import Experience, RoundLearner, RoundSettings
from learners.network.weights import Weights
from learners.schedule import Schedule
from learners.self_play import SelfPlay, SelfPlayLearner, SelfPlaySettings
from learners.settings import setting

if TYPE_CHECKING:
    from learners.network.trainer import Loss


@dataclass(frozen=True)
class NetworkSettings(SelfPlaySettings, RoundSettings):
    lambda_: Schedule = setting("0.7:0", "how far targets look: 0 one search, 1 the result", 0, 1)
    gamma: float = setting(1, "the discount on each turn; below 1, it hurries to win", 0, 1)


_thread = threading.local()


def new_actor(game: Game, settings: NetworkSettings, seed: int, weights: Weights) -> Actor:
    network = Network(game, game.features[settings.features], weights, rectified=True)
    return Actor(SelfPlay(game, settings, seed, network), network, settings.gamma)


def play(
    game: Game,
    settings: NetworkSettings,
    seed: int,
    weights: Weights,
    games: range,
    progress: Reals,
) -> Experience:
    # Making an actor takes as long as a game, so a thread keeps its last. It reads the weights
    # where they lie, and remembers nothing of its games.
    wanted = game, settings, seed, weights
    if getattr(_thread, "made_for", None) != wanted:
        _thread.actor, _thread.made_for = new_actor(*wanted), wanted
    actor: Actor = _thread.actor
    return actor.gather(games, progress, settings.lambda_.at(progress))


class NetworkLearner(SelfPlayLearner[NetworkSettings], RoundLearner[NetworkSettings]):
    name = "network"
    summary = "a deep network, trained on lambda-returns from parallel self-play"
    settings_class = NetworkSettings
    default_episodes = 150_000

    @classmethod
    def suited(cls, world: World) -> Mapping[str, object]:
        """Without dice, a game turns on tactics, which are learned far sooner with a search."""
        if isinstance(world, Game) and world.has_dice:
            return {}
        return {**super().suited(world), "depth": 2, "lambda": "0.5:0.3", "batch": 512}

    def prepare(self) -> None:
        super().prepare()
        new_actor(self.game, self.settings, self.seed, self.weights)

    def job(self, games: range, stint: Stint) -> Callable[[], Experience]:
        fixed = self.game, self.settings, self.seed, self.actors_weights
        return functools.partial(play, *fixed, games, stint.progress(games))

    def loss(self) -> "Loss":
        from learners.network.trainer import cross_entropy

        return cross_entropy
