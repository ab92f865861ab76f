"""The `alphazero` learner: a network learns the policy and the value that its search finds."""

import functools
import math
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from games.compiled.arrays import Reals
from games.compiled.callbacks import CallbackInterruptedError
from games.core.game import Game
from games.errors import InputError
from games.randomness import derive_seed
from games.world import Recipe, World
from learners.alphazero.actor import ROLL, TARGETS, Actor
from learners.alphazero.encoding import Shape, features_of, grid_of
from learners.alphazero.network import PolicyValueNetwork
from learners.learner import BUILT_IN_MODEL, OWN_MODEL, TrainingSlice, Versioned
from learners.patterns.layout import cell_by_cell
from learners.rounds.experience import MAX_REPLAY, Experience, ReplayMemory, usual_replay
from learners.rounds.learner import RoundLearner, RoundSettings
from learners.rounds.work import affordable_steps
from learners.schedule import Budget, Schedule
from learners.self_play import MAX_RANDOM_PLIES, longest_opening
from learners.settings import setting
from learners.state import Arrays, add_sample, check_limits, check_size
from learners.workers import Workers

if TYPE_CHECKING:
    from learners.alphazero.model import Factory, Model

MAX_SIMULATIONS, MAX_NODES_AT_ONCE = 10_000, 20_000_000
GROUPS = "model.", "actors.", "optimiser."  # the arrays whose names and shapes the module decides
# The work of one evaluation: a fixed part, and parts for each legal move and for each
# multiplication in the residual blocks. The cache answers about half.
EVALUATING = 2, 0.1, 5e-6
# A small game needs less: so many steps for each position that it declares, within these limits,
# or for each board that the survey of a tiny game meets.
STEPS_PER_POSITION, STEP_LIMITS, STEPS_PER_BOARD = 10, (150_000, 2_000_000), 300
LONG_GAME = 50  # turns
# Early on the network changes fast, so rounds grow to their size with the games played.
FIRST_ROUND, GAMES_PER_GROWTH = 32, 8
_thread = threading.local()


@dataclass(frozen=True)
class AlphaZeroSettings(RoundSettings):
    defaults: ClassVar = {"bfloat16": True, "decay": 0.01}

    model: str = setting(BUILT_IN_MODEL, "your own torch module, as a FILE.py")
    blocks: int = setting(2, "the residual blocks of the built-in network", 0, 100)
    channels: int = setting(32, "its planes in each layer", 1, 2048)
    simulations: int = setting(32, "of the search for each move", 1, MAX_SIMULATIONS)
    games_at_once: int = setting(64, "the games whose leaves make up one batch", 1, 4096)
    lambda_: Schedule = setting(0.9, "how far targets look: 0 one search, 1 the result", 0, 1)
    random_plies: int = setting(0, "the most random turns that begin a game", 0, MAX_RANDOM_PLIES)
    replay: int = setting(
        100_000, "the latest positions that batches are drawn from", 1, MAX_REPLAY
    )
    reuse: float = setting(3, "the positions drawn from the replay for each new one", 0.01, 100)

    def __post_init__(self) -> None:
        if self.model not in (BUILT_IN_MODEL, OWN_MODEL):
            raise InputError(
                f"model must be {BUILT_IN_MODEL} or your own code, which a file of settings may"
                " not name: give that as --set model=FILE.py"
            )


def _built_in(blocks: int, channels: int, inputs: Shape, policy: Shape) -> Any:
    from learners.alphazero.resnet import resnet

    return resnet(inputs, policy, blocks, channels)


def play(
    game: Game,
    settings: AlphaZeroSettings,
    seed: int,
    model: "Model",
    weights: Arrays,
    games: range,
    progress: Reals,
) -> Experience:
    from learners import torch_setup

    # The trees of so many games take long to make, so a thread keeps its last actor.
    if getattr(_thread, "made_for", None) != (game, settings, seed):
        network = PolicyValueNetwork(game, model)
        _thread.actor = Actor(network, settings.simulations, settings.games_at_once, seed)
        _thread.made_for = game, settings, seed
    actor: Actor = _thread.actor
    actor.network.forward = model.copy_with(weights, settings.device, settings.bfloat16)
    with torch_setup.training(settings.threads):
        return actor.gather(games, settings.random_plies, settings.lambda_.at(progress))


class AlphaZero(RoundLearner[AlphaZeroSettings]):
    name = "alphazero"
    summary = "a policy and value network in torch, which may be your own, with Gumbel search"
    settings_class = AlphaZeroSettings
    default_episodes = 20_000
    counts_steps = takes_model = True
    model_settings = ("model", "blocks", "channels")

    def __init__(self, world: World, settings: AlphaZeroSettings, seed: int) -> None:
        super().__init__(world, settings, seed)
        assert isinstance(world, Game)
        self.game = world
        nodes = settings.games_at_once * settings.simulations * world.survey.moves_a_turn
        if nodes > MAX_NODES_AT_ONCE:
            limit = f"over {MAX_NODES_AT_ONCE:,} nodes"
            raise InputError(f"the trees would have {limit}: lower games_at_once or simulations")
        self.replay = ReplayMemory(settings.replay, len(world.start.board), TARGETS)
        # Each is replaced and never changed, since jobs may be reading it.
        self.weights: Arrays = {}
        self.actors_weights: Arrays = {}
        self.optimiser: Arrays = {}
        self._model: Model | None = None
        if settings.model == BUILT_IN_MODEL:
            check_size(_multiplications(settings, cells=1), "the network", "lower channels")
            self._make(functools.partial(_built_in, settings.blocks, settings.channels))

    @classmethod
    def suited(cls, world: World) -> Mapping[str, object]:
        assert isinstance(world, Game)
        dense = {} if grid_of(world) else {"channels": 128, "blocks": 1, "bfloat16": False}
        is_long = world.survey.turns_a_game > LONG_GAME
        return dense | {
            "round": 128 if is_long else 256,
            "random_plies": 0 if world.has_dice else longest_opening(world),
            "replay": usual_replay(len(world.start.board), TARGETS),
        }

    @classmethod
    def default_budget(cls, world: World, settings: Any) -> Budget:
        assert isinstance(world, Game)
        recipe = world.recipes.get(cls.name, Recipe())
        if recipe.episodes or recipe.steps:
            return super().default_budget(world, settings)
        cells = math.prod(grid_of(world) or (1,))
        sizes = 1, world.survey.moves_a_turn, _multiplications(settings, cells, cells > 1)
        work = settings.simulations * np.dot(EVALUATING, sizes)
        most = np.clip(STEPS_PER_POSITION * float(world.positions or math.inf), *STEP_LIMITS)
        return Budget(steps=affordable_steps(world, work, most, STEPS_PER_BOARD))

    def versioned(self) -> dict[str, Versioned]:
        inputs = cell_by_cell(self.game) if grid_of(self.game) else features_of(self.game)
        return super().versioned() | {"features": inputs}

    def use_model(self, factory: "Factory") -> None:
        if self.settings.model != OWN_MODEL:
            raise InputError("it was trained with the built-in network: leave out model")
        self._make(factory)
        self.own_model = factory

    def _make(self, factory: "Factory") -> None:
        from learners.alphazero.model import Model

        model = Model(self.game, factory, derive_seed(self.seed, "weights"))
        if self.weights:
            model.load(self.weights)
        self._model, self.weights = model, model.arrays()
        self.actors_weights = self.actors_weights or self.weights

    @property
    def model(self) -> "Model":
        """The module to copy, whatever weights it has."""
        if self._model is None:
            raise InputError(
                "it has your own torch module, which a checkpoint does not hold: name its file, as"
                " in RUN@model=FILE.py, or to train, --set model=FILE.py"
            )
        return self._model

    def check_machine(self) -> None:
        super().check_machine()
        self._new_trainer()

    def _new_trainer(self) -> Any:
        from learners.alphazero.trainer import Trainer

        trainer = Trainer(self.game, self.model, self.weights, self.settings)
        trainer.load_optimiser(self.optimiser)
        return trainer

    def prepare(self) -> None:
        self.trainer = self._new_trainer()
        try:
            Actor(self.evaluator(), 1, 1, self.seed).gather(range(1), 0, np.zeros(1))
        except CallbackInterruptedError:
            raise KeyboardInterrupt from None

    def warm_start(self, parent: Any) -> None:
        self.weights = {}  # so that all of them must come from the parent
        super().warm_start(parent)
        self.update_actors()

    def round_size(self, first: int) -> int:
        return min(
            FIRST_ROUND * (1 + first // (FIRST_ROUND * GAMES_PER_GROWTH)), self.settings.round
        )

    def share_out(self, games: range, workers: Workers) -> list[range]:
        """The same for any workers, since torch's rounding may depend on what a batch holds."""
        size = self.settings.games_at_once
        return [games[first : first + size] for first in range(0, len(games), size)]

    def job(self, games: range, training_slice: TrainingSlice) -> Callable[[], Experience]:
        run = self.game, self.settings, self.seed, self.model, self.actors_weights
        return functools.partial(play, *run, games, training_slice.progress(games))

    def update_actors(self) -> None:
        self.actors_weights = self.weights

    def lessons(self, experience: Experience, generator: np.random.Generator) -> Experience:
        """Whole batches, since torch compiles code for each size."""
        batches = math.ceil(len(experience) * self.settings.reuse / self.settings.batch)
        return self.replay.exchange(experience, batches * self.settings.batch, generator)

    def fit(self, batches: list[Experience], rate: float, generator: np.random.Generator) -> None:
        for batch, loss in zip(batches, self.trainer.fit(batches, rate, generator), strict=True):
            add_sample(self.losses, loss, len(batch))
        self.weights, self.optimiser = self.trainer.model.arrays(), self.trainer.optimiser_arrays()

    def state(self) -> Arrays:
        groups = zip(GROUPS, (self.weights, self.actors_weights, self.optimiser), strict=True)
        arrays = {prefix + name: group[name] for prefix, group in groups for name in group}
        return super().state() | self.replay.state() | arrays

    def playing_state(self) -> Arrays:
        return {GROUPS[0] + name: array for name, array in self.weights.items()}

    @property
    def has_slim_snapshots(self) -> bool:
        return True

    def restore(self, arrays: Arrays, episodes: int) -> None:
        self.weights, self.actors_weights, self.optimiser = (
            {
                key.removeprefix(prefix): arrays[key].copy()
                for key in arrays
                if key.startswith(prefix)
            }
            for prefix in GROUPS
        )
        if self._model:
            self._model.copy_with(self.weights)  # refuses those that do not fit
        super().restore(arrays, episodes)
        rolls = {"replay.targets": self.replay.held.targets[:, ROLL]}
        check_limits(rolls, {"replay.targets": (0, len(self.game.rolls) - 1)})

    def evaluator(self, device: str = "cpu") -> PolicyValueNetwork:
        model = self.model.copy_with(self.weights, device)
        return PolicyValueNetwork(self.game, model.on_one_thread)

    def describe(self) -> dict[str, Any]:
        return {"parameters": sum(array.size for array in self.weights.values())}


def _multiplications(settings: AlphaZeroSettings, cells: int, is_grid: bool = True) -> int:
    """Those of the residual blocks, for one position."""
    return 2 * settings.blocks * settings.channels**2 * (9 if is_grid else 1) * cells
