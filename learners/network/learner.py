"""The `network` learner: self-play in rounds, with lambda-returns as its targets."""

import functools
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from games.compiled.arrays import Reals
from games.core.game import Game
from games.errors import InputError
from games.world import Recipe, World
from learners.learner import Learner, TrainingSlice
from learners.network.actor import Actor
from learners.network.fitted import FittedNetwork
from learners.network.fitting.distillation import Distiller
from learners.network.inference import ACTIVATIONS, Network
from learners.network.pattern_network import new_network
from learners.network.settings import DenseSettings
from learners.network.tree_actor import TreeActor
from learners.network.weights import Weights
from learners.rounds.experience import MAX_REPLAY, Experience, ReplayMemory, usual_replay
from learners.rounds.work import steps_with_patterns
from learners.schedule import Budget, Schedule
from learners.search import new_search
from learners.search.expectimax import Expectimax
from learners.self_play import SelfPlay, SelfPlayLearner, SelfPlaySettings, longest_opening
from learners.settings import setting
from learners.state import Arrays

if TYPE_CHECKING:
    from learners.network.fitting.trainer import Loss


MAX_PATIENCE = 100_000
GAMES_PER_DESCENT = 6  # a game with one descent a turn takes as long as so many greedy ones


@dataclass(frozen=True)
class NetworkSettings(SelfPlaySettings, DenseSettings):
    lambda_: Schedule = setting("0.7:0", "how far targets look: 0 one search, 1 the result", 0, 1)
    gamma: float = setting(1, "the discount on each turn; below 1, it hurries to win", 0, 1)
    resign: float = setting(0, "if not 0, most games stop soon after a lead of so many points", 0)
    patience: int = setting(0, "the same, after so many plies of reversible moves", 0, MAX_PATIENCE)
    rivals: float = setting(0, "the share of turns whose next best move is learned from too", 0, 1)
    rolls: Schedule = setting(1, "with dice, the rolls that each target is averaged over", 1, 1000)
    shortlist: int = setting(0, "with dice, a small network picks so many moves to judge", 0, 1000)
    pruning_features: str = setting("", "that network's feature set, if it is another")
    descents: int = setting(
        0, "without dice, learn from a tree that grows so often a turn", 0, 1000
    )
    replay: int = setting(0, "the latest positions that batches are drawn from", 0, MAX_REPLAY)
    reuse: float = setting(1, "the positions drawn from the replay for each new one", 0.01, 100)
    symmetries: bool = setting(False, "turn each position by one of the game's symmetries")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rivals and (self.replay or self.descents):
            raise InputError("rivals cannot be used with replay or descents: set those to 0")


PRUNING_NET, PRUNING_NET_LAYERS = "scout.", (64,)  # the first begins the names of its arrays
# It learns from one position in so many, in batches of so many, at a rate that peaks at this.
POSITIONS_PER_DISTILLED, DISTILLED_BATCH, PRUNING_RATE = 8, 256, 0.004
# A choice of move turns only on the gaps between boards. The first makes an error there count about
# three times as much as the same error in a board's own value. Gaps with less noise count more.
GAP_WEIGHT, DISTILLED_GAP_WEIGHT = 0.075, 1
_thread = threading.local()


def _with_pruning_net(game: Game, settings: NetworkSettings, weights: Sequence[Weights]) -> Network:
    activation = ACTIVATIONS[settings.activation]
    network = new_network(game, settings.features, weights[0], activation)
    for helper in weights[1:]:
        features = settings.pruning_features or settings.features
        network.pruning_net = new_network(game, features, helper, activation)
    return network


def new_actor(
    game: Game, settings: NetworkSettings, seed: int, weights: tuple[Weights, ...]
) -> Actor | TreeActor:
    """`weights` are the network's, and then the pruning network's if there is a shortlist."""
    network = _with_pruning_net(game, settings, weights)
    if settings.descents:
        return TreeActor(game.rules, network, seed, settings.descents)
    self_play = SelfPlay(game, settings, seed, network)
    search = self_play.searches[0]
    if settings.shortlist and settings.rolls != Schedule.fixed(1):  # then it is for the other rolls
        search = new_search(game, network, settings.deepest)
    if isinstance(search, Expectimax) and settings.shortlist:
        search.shortlist, search.prunes_root = settings.shortlist, True
    self_play.resign, self_play.patience = settings.resign, settings.patience
    return Actor(self_play, network, search, settings.gamma, settings.rivals)


def play(
    game: Game,
    settings: NetworkSettings,
    seed: int,
    weights: tuple[Weights, ...],
    games: range,
    progress: Reals,
) -> Experience:
    # Making an actor takes as long as a game, so a thread keeps its last. It reads the weights
    # where they lie, and remembers nothing of its games.
    wanted = game, settings, seed, weights
    if getattr(_thread, "made_for", None) != wanted:
        _thread.actor, _thread.made_for = new_actor(*wanted), wanted
    actor: Actor | TreeActor = _thread.actor
    if isinstance(actor, TreeActor):
        return actor.gather(games, settings.epsilon.at(progress), settings.random_plies)
    return actor.gather(games, progress, settings.lambda_.at(progress), settings.rolls.at(progress))


class NetworkLearner(SelfPlayLearner[NetworkSettings], FittedNetwork[NetworkSettings]):
    name = "network"
    summary = "a deep network, trained on lambda-returns from parallel self-play"
    settings_class = NetworkSettings
    default_episodes = 150_000
    takes_patterns = counts_steps = True

    def __init__(self, world: World, settings: NetworkSettings, seed: int) -> None:
        super().__init__(world, settings, seed)
        if settings.shortlist and not self.game.has_dice:
            raise InputError(f"shortlist is for games with dice, and {self.game.name} has none")
        if settings.rolls != Schedule.fixed(1) and not self.game.has_dice:
            raise InputError(f"rolls is for games with dice, and {self.game.name} has none")
        if settings.descents and self.game.has_dice:
            raise InputError(f"descents is for games without dice, and {self.game.name} has them")
        if settings.patience and not self.game.quiet_plies:
            raise InputError(f"patience is for games with quiet_plies, and {world.name} has none")
        if settings.shortlist:
            features = self._pruning_features()
            self.add_model(PRUNING_NET, PRUNING_NET_LAYERS, features, "scout")
        cells, targets = len(self.game.start.board), len(self.game.results)
        self.replay = ReplayMemory(settings.replay, cells, targets) if settings.replay else None

    def _pruning_features(self) -> str:
        named = self.settings.pruning_features
        if named and (
            self.patterns or named not in self.game.features or self.game.features[named].states
        ):
            raise InputError(
                "pruning_features must name a feature set of the game, with no patterns in either"
            )
        return named or self.settings.features

    @classmethod
    def suited(cls, world: World) -> Mapping[str, object]:
        """Without dice, a game turns on tactics, which are learned far sooner with a search."""
        if isinstance(world, Game) and world.has_dice:
            return {}
        return {**super().suited(world), "depth": 2, "lambda": "0.5:0.3", "batch": 512}

    @classmethod
    def suited_to_patterns(cls, game: Game) -> Mapping[str, object]:
        settings = {"hidden": "64,64", "batch": 1024, "symmetries": True, "depth": 1}
        if game.has_dice:
            return settings | {"epsilon": 0.05}  # dice alone never make a timid player try a risk
        exploration = {"epsilon": 0.1, "random_plies": longest_opening(game)}
        replay = usual_replay(len(game.start.board), len(game.results))
        return settings | exploration | {"descents": 1, "replay": replay, "reuse": 1.5, "round": 64}

    @classmethod
    def default_budget(cls, world: World, settings: Any) -> Budget:
        assert isinstance(world, Game)
        recipe = world.recipes.get(cls.name, Recipe())
        if settings.features in world.features or recipe.episodes or recipe.steps:
            return super().default_budget(world, settings)
        return Budget(steps=steps_with_patterns(world))

    @property
    def episode_cost(self) -> int:
        rolls = min(self.settings.rolls.value_at(0.5), len(self.game.rolls))
        return GAMES_PER_DESCENT * self.settings.descents or round(rolls)

    def prepare(self) -> None:
        super().prepare()
        new_actor(self.game, self.settings, self.seed, self._actors_weights())

    def job(self, games: range, training_slice: TrainingSlice) -> Callable[[], Experience]:
        fixed = self.game, self.settings, self.seed, self._actors_weights()
        return functools.partial(play, *fixed, games, training_slice.progress(games))

    def loss(self) -> "Loss":
        from learners.network.fitting.trainer import return_loss

        rolls = min(self.settings.rolls.end, len(self.game.rolls))
        return return_loss(self.game.results, GAP_WEIGHT * math.sqrt(rolls))

    def fit(self, batches: list[Experience], rate: float, generator: np.random.Generator) -> None:
        super().fit(batches, rate, generator)
        if self.settings.shortlist:
            peak = self.settings.rate.peak or 1
            self._distil(Experience.join(batches), PRUNING_RATE * rate / peak, generator)

    def _distil(self, experience: Experience, rate: float, generator: np.random.Generator) -> None:
        from learners.network.fitting.trainer import return_loss

        weights = [model.weights for model in self.models.values()]
        network = _with_pruning_net(self.game, self.settings, weights)
        assert network.pruning_net
        seed = int(generator.integers(2**63))
        distiller = Distiller(self.game.rules, network, network.pruning_net, seed)
        chosen = experience[: len(experience) // POSITIONS_PER_DISTILLED]
        firsts = range(0, len(chosen), DISTILLED_BATCH)
        batches = [distiller.pairs(chosen[first : first + DISTILLED_BATCH]) for first in firsts]
        loss = return_loss(self.game.results, DISTILLED_GAP_WEIGHT)
        self.fit_model(1, loss, [batch for batch in batches if len(batch)], rate)

    def lessons(self, experience: Experience, generator: np.random.Generator) -> Experience:
        if self.replay:
            count = math.ceil(len(experience) * self.settings.reuse)
            lessons = self.replay.exchange(experience, count, generator)
        else:  # each rival stays right behind the board that it rivals
            is_rival = experience.targets[:, -1] > 0
            places = generator.permutation(np.count_nonzero(~is_rival))
            lessons = experience[np.argsort(places[np.cumsum(~is_rival) - 1], kind="stable")]
        if self.settings.symmetries:
            return lessons.turned(self.game.all_symmetries, generator)
        return lessons

    def state(self) -> Arrays:
        return super().state() | (self.replay.state() if self.replay else {})

    def playing_state(self) -> Arrays:
        return super().playing_state() | self._pruning_state()

    def _pruning_state(self) -> Arrays:
        if (model := self.models.get(PRUNING_NET)) is None:
            return {}
        arrays = model.weights.playing_state() | {"soap.steps": model.steps}
        return {PRUNING_NET + name: array for name, array in arrays.items()}

    def restore(self, arrays: Arrays, episodes: int) -> None:
        """The checkpoints of 0.1.0 that only play have no pruning network. It stays untrained."""
        super().restore(self._pruning_state() | arrays, episodes)

    def evaluator(self) -> Network:
        trained = (model for prefix, model in self.models.items() if model.steps[0] or not prefix)
        return _with_pruning_net(self.game, self.settings, [model.weights for model in trained])

    def warm_start(self, parent: Learner[Any]) -> None:
        super().warm_start(parent)
        if not (
            isinstance(parent, NetworkLearner) and PRUNING_NET in self.models.keys() & parent.models
        ):
            return
        if parent._pruning_features() == self._pruning_features():
            self.models[PRUNING_NET].weights.grow_from(parent.models[PRUNING_NET].weights)
            self.models[PRUNING_NET].update_actors()

    def _actors_weights(self) -> tuple[Weights, ...]:
        return tuple(model.actors_weights for model in self.models.values())
