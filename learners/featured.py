"""The base of the learners that see a game through one of its feature sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from games.errors import find_name
from games.game import Game
from games.world import World
from learners.learner import Learner
from learners.settings import Settings, setting


@dataclass(frozen=True)
class FeatureSettings(Settings):
    features: str = setting("", "which of the game's feature sets to learn from")


S = TypeVar("S", bound=FeatureSettings)


class FeatureLearner(Learner[S]):
    def __init__(self, world: World, settings: S, seed: int) -> None:
        super().__init__(world, settings, seed)
        assert isinstance(world, Game)
        self.game = world
        self.features = world.features[settings.features]

    @classmethod
    def resolve(cls, world: World, given: Mapping[str, object]) -> Settings:
        settings = super().resolve(world, given)
        assert isinstance(world, Game) and isinstance(settings, FeatureSettings)
        typed = settings.features or next(iter(world.features))
        name = find_name(typed, world.features, f"{world.name} feature set")
        suited = world.features[name].settings.get(cls.name, {})
        return super().resolve(world, {**suited, **given, "features": name})
