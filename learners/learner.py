"""What every learner does. One run loop drives them all through this interface."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from games.compiled.arrays import Reals, RealTable
from games.core.game import FeatureSet, Game
from games.errors import InputError, find_name, fold_name, quote
from games.world import Recipe, World
from learners.evaluator import Evaluator
from learners.patterns.layout import PATTERNS, Patterns, patterns_named
from learners.policy import Policy
from learners.schedule import Budget, Schedule
from learners.settings import Settings, setting
from learners.state import Arrays
from learners.workers import StopFlag, Workers

NO_ACTION = -1
# The setting that takes a user's torch module. What is stored says only that it is their own.
MODEL, BUILT_IN_MODEL, OWN_MODEL = "model", "resnet", "own"
Versioned = World | FeatureSet | Patterns


@dataclass(frozen=True)
class Update:
    """new = old + rate * (reward + discount * future - old)"""

    state: int
    action: int
    """NO_ACTION if the value is the state's own."""
    old: float
    rate: float
    reward: float
    discount: float
    next_value: float
    new: float
    options: tuple[float, ...]
    """The values that `next_value` is the largest of, if it is a maximum."""


S = TypeVar("S", bound=Settings)
GENTLE_RATE = 0.1  # the share of the usual step size that a warm start begins with
GAMES_AT_ONCE = 200  # between two chances to hear Ctrl-C


@dataclass(frozen=True)
class TrainingSlice:
    """A short stretch of training: these episodes, `seconds` into a run with this budget."""

    episodes: range
    budget: Budget
    seconds: float
    pause_at: int | None = None
    """With a budget of steps: stop after the episode in which the run reaches so many."""
    steps: int = 0
    """Those that `progress` goes by, with such a budget."""

    def progress(self, episodes: range | None = None) -> Reals:
        """For schedules: the share of the run that has passed as each episode begins."""
        episodes = self.episodes if episodes is None else episodes
        return self.budget.progress(episodes, self.seconds, self.steps)


class Abandoned(KeyboardInterrupt):
    """Ctrl-C could not wait for the end of a long episode. The learner must not be saved."""


class Learner(ABC, Generic[S]):
    """Learns one world. What it learns depends only on the settings, the seed and the budget."""

    name: ClassVar[str]
    summary: ClassVar[str]
    settings_class: ClassVar[type[Settings]]
    default_episodes: ClassVar[int]
    counts_steps: ClassVar[bool] = False
    """Whether it has `steps`, so that its budget may be given in them."""
    takes_model: ClassVar[bool] = False
    """Whether its setting `model` may be a user's code, which it then gets through `use_model`."""
    linear_weights: ClassVar[str | None] = None
    """If it plays by a weight for each feature, their name in `state`. Reports draw them."""

    model_settings: ClassVar[tuple[str, ...] | None] = None
    """Those that a warm start takes over, as the learned arrays depend on them. None is all."""

    def __init__(self, world: World, settings: S, seed: int) -> None:
        """Cheap, as it also serves to open a checkpoint. Compiling belongs in `prepare`."""
        self.world, self.settings, self.seed = world, settings, seed
        self.episodes = 0
        self.own_model: Callable[..., Any] | None = None

    @property
    def steps(self) -> int:
        """The steps trained so far. In a game, a step is a position that was learned from."""
        return 0

    @property
    def episode_cost(self) -> int:
        """About how many greedy episodes take as long as one of training."""
        return 1

    @classmethod
    def misfit(cls, world: World) -> str | None:
        """Why this learner does not support a world, or None if it does."""
        return None if isinstance(world, Game) else "it learns two-player games"

    @classmethod
    def resolve(cls, world: World, given: Mapping[str, object]) -> Settings:
        """The settings for a world: the defaults, then the world's recipe, then those given."""
        recipe = world.recipes.get(cls.name)
        return cls.settings_class.resolve(
            cls.suited(world), recipe.settings if recipe else {}, given
        )

    @classmethod
    def suited(cls, world: World) -> Mapping[str, object]:
        """Default hyperparameters that follow from the kind of world."""
        return {}

    @classmethod
    def default_budget(cls, world: World, settings: Any) -> Budget:
        recipe = world.recipes.get(cls.name, Recipe())
        if recipe.steps:
            return Budget(steps=recipe.steps)
        return Budget(recipe.episodes or cls.default_episodes)

    @classmethod
    def warm_settings(cls, parent: "Learner[Any]") -> Mapping[str, object]:
        """The defaults for a warm start: a gentle rate, and the other schedules at their ends."""
        names = cls.settings_class.specs().keys() & (cls.model_settings or parent.settings.plain())
        inherited = {
            name: value for name, value in parent.settings.plain().items() if name in names
        }
        gentle: dict[str, object] = {}
        for field, value in vars(cls.resolve(parent.world, inherited)).items():
            if field == "rate" and isinstance(value, Schedule):
                start = float(f"{value.start * GENTLE_RATE:.6g}")
                gentle[field] = str(Schedule(start, min(value.end, start), value.power))
            elif field == "rate" and isinstance(value, float):
                gentle[field] = float(f"{value * GENTLE_RATE:.6g}")
            elif isinstance(value, Schedule):
                gentle[field.rstrip("_")] = value.end
        return inherited | gentle

    def warm_start(self, parent: "Learner[Any]") -> None:
        """Begin with what another has learned. Raise `InputError` if that cannot be done."""
        if parent.name != self.name:
            raise InputError(f"it was trained by {parent.name}: leave out --learner")
        self.restore(self.state() | parent.playing_state(), episodes=0)

    @classmethod
    def for_this_machine(cls, settings: S) -> S:
        """The settings that a new run really uses here, and records."""
        return settings

    def check_machine(self) -> None:
        """Raise `InputError` if the settings cannot be trained on this machine."""

    def find_agents(self, find: Callable[[str], Any]) -> None:
        """Look up any agents that the settings name, such as a teacher, before training."""

    def use_model(self, factory: Callable[..., Any]) -> None:
        """Take the function that makes a user's torch module, and keep it as `own_model`."""
        raise InputError(f"{self.name} has no torch module of yours: leave out model")

    def trace(self, count: int) -> None:
        """Keep the first so many updates for `new_updates`. This comes before `prepare`."""
        raise InputError(
            "--trace shows the single updates of a table: use it with q-learning, sarsa,"
            " td-value, dyna-q or prioritized-sweeping"
        )

    def new_updates(self) -> list[Update]:
        """The traced updates since the last call."""
        return []

    def versioned(self) -> dict[str, Versioned]:
        """What a checkpoint is good for only while its `version` stays the same."""
        return {"rules": self.world}

    @abstractmethod
    def prepare(self) -> None:
        """Compile and import what `train` needs, before the run's clock starts."""

    @abstractmethod
    def train(self, training_slice: TrainingSlice, workers: Workers) -> None:
        """Train on, and add to `episodes`.

        A learner that works in rounds plays one round, whatever the slice's length. If `workers`
        raises KeyboardInterrupt, `state` must still be fit to resume from. If it is not, raise
        `Abandoned`.
        """

    def practise(self, training_slice: TrainingSlice, stop_flag: StopFlag) -> RealTable | None:
        """Train for some or all of a slice, on one core. A task's episodes give their results."""
        with Workers(1) as workers:
            self.train(
                dataclasses.replace(
                    training_slice, episodes=training_slice.episodes[:GAMES_AT_ONCE]
                ),
                workers,
            )
        return None

    @abstractmethod
    def metrics(self) -> dict[str, float]:
        """Figures about the recent episodes, such as the loss."""

    @abstractmethod
    def state(self) -> Arrays:
        """All that is needed to go on training, as the learner's own arrays, not copies."""

    def playing_state(self) -> Arrays:
        """The part of `state` that an agent needs."""
        return self.state()

    @property
    def has_slim_snapshots(self) -> bool:
        """Whether its state is so large that a run's snapshots keep only the `playing_state`."""
        return False

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles hold the `state`. Call `prepare` on one before it trains."""
        blank = self.world, self.settings, self.seed
        return type(self), blank, (self.state(), self.episodes, self.own_model)

    def __setstate__(self, sent: tuple[Arrays, int, Any]) -> None:
        self.restore(*sent[:2])
        if sent[2]:
            self.use_model(sent[2])

    def restore(self, arrays: Arrays, episodes: int) -> None:
        """Take over a `state`. Kernels trust these arrays, so they are checked first."""
        own = self.state()
        for name in own | arrays:
            if name not in own or name not in arrays:
                raise InputError(
                    f"the array {quote(name)} is {'missing' if name in own else 'unknown'}"
                )
            if (arrays[name].shape, arrays[name].dtype) != (own[name].shape, own[name].dtype):
                raise InputError(f"the array {name!r} does not fit its settings")
        for name, array in own.items():
            np.copyto(array, arrays[name])
        self.episodes = episodes

    def evaluator(self) -> Evaluator:
        """For a game: a new evaluator with what has been learned. Each thread needs its own."""
        raise NotImplementedError

    def policy(self) -> Policy:
        """For a task: a new policy that does the best it knows, and no longer learns."""
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        """What `inspect` shows about the learned model."""
        return {}


@dataclass(frozen=True)
class FeatureSettings(Settings):
    features: str = setting("", "which of the game's feature sets to learn from")


F = TypeVar("F", bound=FeatureSettings)


class FeatureLearner(Learner[F]):
    """The base of the learners that see a game through one of its feature sets, or patterns."""

    takes_patterns: ClassVar[bool] = False

    def __init__(self, world: World, settings: F, seed: int) -> None:
        super().__init__(world, settings, seed)
        assert isinstance(world, Game)
        self.game = world
        self.patterns = patterns_named(world, settings.features)

    @property
    def features(self) -> FeatureSet:
        """Only where there are no `patterns`."""
        return self.game.features[self.settings.features]

    def versioned(self) -> dict[str, Versioned]:
        features = self.game.features.get(self.settings.features) or self.patterns
        assert features
        return super().versioned() | {"features": features}

    @classmethod
    def feature_sets(cls, game: Game) -> list[str]:
        """The names that the setting `features` takes, the default first."""
        own = [name for name, one in game.features.items() if cls.takes_patterns or not one.states]
        patterns = [PATTERNS] if cls.takes_patterns else []
        return list(dict.fromkeys(own + patterns if game.has_own_features else patterns + own))

    @classmethod
    def suited_to_patterns(cls, game: Game) -> Mapping[str, object]:
        """Default hyperparameters that go with patterns."""
        return {}

    @classmethod
    def resolve(cls, world: World, given: Mapping[str, object]) -> Settings:
        assert isinstance(world, Game)
        recipe = world.recipes.get(cls.name)
        stated = {**(recipe.settings if recipe else {}), **given}
        typed = next(
            (str(value) for key, value in stated.items() if fold_name(key) == "features"), ""
        )
        names = cls.feature_sets(world)
        name = find_name(typed or names[0], names, f"{world.name} feature set")
        if name in world.features:
            layers = (
                recipe.settings if recipe else {},
                world.features[name].settings.get(cls.name, {}),
            )
        else:
            layers = cls.suited_to_patterns(world), recipe.settings if recipe else {}
        return cls.settings_class.resolve(cls.suited(world), *layers, given, {"features": name})
