"""A run's configuration: all that decides what it learns, from a user's options or from a file."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from games.catalog import find_world, runs_code
from games.compiled.fingerprints import code_mark
from games.core.game import Game
from games.errors import InputError, check_type, find_name, quote
from games.loading.user_code import is_code, is_python_file, name_of
from games.tasks.maps import map_task
from games.world import World
from learners.catalog import LearnerClass, find_learner, is_named, own_learner
from learners.learner import BUILT_IN_MODEL, MODEL, OWN_MODEL, Learner
from learners.schedule import Budget
from learners.settings import Settings, as_text
from selfplay.support.quantities import read_count, read_duration, read_seed, write_duration
from selfplay.support.toml_files import read_toml

OBJECT = "<python> "  # begins the setting for an agent that has no name to be found by
GIVEN_MODEL = OBJECT + MODEL  # among the `agents` of a config
BUDGET_KEYS = ("games", "episodes", "time", "steps")
RUN_KEYS = ("world", "learner", "seed", "against", *BUDGET_KEYS)


@dataclass(frozen=True)
class Stage:
    """An earlier budget of a run, whose schedules it followed until it was extended."""

    budget: Budget
    until: int
    """The episodes trained by then."""


@dataclass(frozen=True)
class Parent:
    """The agent that a run began from."""

    agent: str
    digest: str
    learner: Learner[Any] | None = field(default=None, compare=False, repr=False)
    """None until it has been opened."""


@dataclass(frozen=True)
class RunConfig:
    """Runs and checkpoints hold theirs under the name `plan`."""

    world: World
    learner: LearnerClass
    settings: Settings
    seed: int
    budget: Budget
    extended_from: tuple[Stage, ...] = ()
    parent: Parent | None = None
    agents: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The code and agents that the user has just given, by the names that settings hold."""
    against: str | None = None
    """The agent that the run is measured against, if the user chose one."""

    @property
    def model(self) -> Any:
        """The file or the function of the user's own torch module, if they have just given one."""
        return self.agents.get(GIVEN_MODEL)

    def stages_ahead(self, episodes: int, steps: int) -> tuple[Stage, ...]:
        """Of a run that repeats an extended one, the earlier budgets that it has yet to leave."""
        return tuple(
            stage
            for stage in self.extended_from
            if episodes < stage.until and stage.budget.share(episodes, 0, steps) < 1
        )

    def extended(self, budget: Budget, episodes: int, steps: int) -> "RunConfig":
        """The config of a run that goes on with another budget after so much training."""
        ahead = self.stages_ahead(episodes, steps)
        stages = [stage for stage in self.extended_from if stage not in ahead]
        if episodes > (stages[-1].until if stages else 0):
            stages.append(Stage(ahead[0].budget if ahead else self.budget, episodes))
        return dataclasses.replace(self, budget=budget, extended_from=tuple(stages))

    def for_this_machine(self) -> "RunConfig":
        return dataclasses.replace(self, settings=self.learner.for_this_machine(self.settings))

    def new_learner(self) -> Learner[Any]:
        return self.learner(self.world, self.settings, self.seed)

    @property
    def unit(self) -> str:
        """What the world's episodes are called."""
        return "games" if isinstance(self.world, Game) else "episodes"

    def describe_budget(self) -> str:
        if self.budget.seconds is not None:
            return write_duration(self.budget.seconds)
        if self.budget.steps is not None:
            return f"{self.budget.steps:,} steps"
        return f"{self.budget.episodes:,} {self.unit}"

    def as_table(self) -> dict[str, Any]:
        """The config as plain data, which `RunOptions.from_table` reads."""
        parent, stages = (
            self.parent,
            [
                self._budget_table(stage.budget) | {"until": stage.until}
                for stage in self.extended_from
            ],
        )
        return {
            "world": self.world.name,
            "learner": self.learner.name,
            "seed": self.seed,
            **self._budget_table(self.budget),
            **({"against": self.against} if self.against else {}),
            **({"extended_from": stages} if stages else {}),
            **({"from": {"agent": parent.agent, "digest": parent.digest}} if parent else {}),
            **({"map": self.world.source} if self.world.source else {}),
            "settings": self.settings.plain(),
        }

    def _budget_table(self, budget: Budget) -> dict[str, float]:
        amounts = {self.unit: budget.episodes, "time": budget.seconds, "steps": budget.steps}
        return {key: amount for key, amount in amounts.items() if amount is not None}

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_table())


@dataclass(frozen=True)
class RunOptions:
    """What a user asked for. None is left to the defaults, or to the run that is being resumed."""

    world: World | None = None
    learner: str | LearnerClass | None = None
    seed: int | None = None
    budget: Budget | None = None
    settings: tuple[Mapping[str, object], ...] = field(default=())  # later ones override earlier
    extended_from: tuple[Stage, ...] = ()  # goes with the budget
    parent: Parent | None = None
    agents: Mapping[str, Any] = field(default_factory=dict)
    against: str | None = None

    @classmethod
    def from_user(cls, table: Mapping[str, Any]) -> "RunOptions":
        """The same as `from_table`, but the learner and any agents among the settings may be code.

        Only what the user has just typed may name code to run, and never what a file says.
        """
        learner, agents = table.get("learner"), {}
        if not (learner is None or is_named(learner)):
            table = {**table, "learner": own_learner(learner)}

        def named(value: Any) -> object:
            if is_code(value):
                agents[name := f"{OBJECT}{name_of(value)} {code_mark(value)}"] = value
                return name
            if isinstance(value, str | os.PathLike):
                agents[os.fspath(value).strip()] = value
                return os.fspath(value)
            return value

        options = cls.from_table({**table, "against": named(table.get("against"))})
        layers = tuple({key: named(layer[key]) for key in layer} for layer in options.settings)
        return dataclasses.replace(options, settings=layers, agents=agents)

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "RunOptions":
        """From the keys of `RUN_KEYS`, and those that `as_table` adds. Others are settings."""
        given = {key.lower(): value for key, value in table.items() if value is not None}
        world, learner, seed, against, *budget = (given.pop(key, None) for key in RUN_KEYS)
        drawn = given.pop("map", None)
        if drawn is not None and not isinstance(world, World):
            world = map_task(str(world or "map"), str(drawn))
        settings, stages = given.pop("settings", {}), given.pop("extended_from", [])
        parent = _read_parent(given.pop("from", None))
        if is_python_file(learner):
            raise InputError("its learner would run code: name that on the command line")
        if not isinstance(settings, Mapping):
            raise InputError("settings must be a table of names and values")
        if against is not None:
            check_type(against, str, "the agent to measure against")
        return cls(
            against=against,
            world=None if world is None else find_world(world),
            learner=learner,
            seed=None if seed is None else read_seed(seed),
            budget=_read_budget(*budget),
            settings=(given, settings),
            extended_from=_read_stages(stages),
            parent=parent,
        )

    @classmethod
    def from_file(cls, path: Path, world: World | None = None) -> "RunOptions":
        """From a TOML file. Its name for a world may stand for `world`, which is not built in."""
        table = {key.lower(): value for key, value in read_toml(path).items()}
        try:
            if world is not None and names_world(table, world):
                table["world"] = world
            elif runs_code(str(table.get("world"))):
                raise InputError("its world would run code: name that on the command line")
            return cls.from_table(table)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def over(self, other: "RunOptions") -> "RunOptions":
        """These options, and those of `other` where these are silent."""
        stated = {name: value for name, value in vars(self).items() if value is not None}
        stated["settings"] = other.settings + self.settings
        stated["extended_from"] = (self if self.budget else other).extended_from
        stated["agents"] = {**other.agents, **self.agents}
        return dataclasses.replace(other, **stated)

    def resolve(self) -> RunConfig:
        if self.world is None:
            raise InputError("name a world to train, as in: selfplay train backgammon")
        elder = self.parent.learner if self.parent else None
        learner = find_learner(self.learner or (elder and type(elder)), self.world)
        specs = learner.settings_class.specs()
        settings = {
            find_name(name, specs, f"{learner.name} setting"): value
            for layer in (learner.warm_settings(elder) if elder else {}, *self.settings)
            for name, value in layer.items()
        }
        agents = dict(self.agents)
        typed = str(settings.get(MODEL)).strip()
        if learner.takes_model and typed in agents and typed not in (BUILT_IN_MODEL, OWN_MODEL):
            agents[GIVEN_MODEL], settings[MODEL] = agents[typed], OWN_MODEL
        resolved = learner.resolve(self.world, settings)
        budget = self.budget or learner.default_budget(self.world, resolved)
        budgets = [budget, *(stage.budget for stage in self.extended_from)]
        if any(each.steps for each in budgets) and not learner.counts_steps:
            raise InputError(f"{learner.name} does not count steps: give a budget of games or time")
        return RunConfig(
            self.world,
            learner,
            resolved,
            self.seed or 0,
            budget,
            self.extended_from,
            self.parent,
            agents,
            self.against,
        )

    def resuming(self, old: RunConfig) -> RunConfig:
        """The config to go on with. Only the budget may differ from the old one."""
        kept = RunOptions(old.world, old.learner, old.seed, old.budget, (old.settings.plain(),))
        if self.world not in (None, old.world):
            raise _changed("world", old.world.name, self.world.name)
        if (
            self.learner is not None
            and find_learner(self.learner, old.world).name != old.learner.name
        ):
            raise _changed("learner", old.learner.name, getattr(self.learner, "name", self.learner))
        if self.parent and self.parent.digest != (old.parent and old.parent.digest):
            raise InputError("a resumed run goes on from its own checkpoint: leave out --from")
        if self.against not in (None, old.against):
            raise _changed("the opponent", old.against or "that its game gives it", self.against)
        new = dataclasses.replace(self, parent=None, against=old.against).over(kept).resolve()
        if new.settings != old.settings and new.for_this_machine().settings == old.settings:
            new = new.for_this_machine()  # the options that began the run
        before, after = ({"seed": plan.seed, **plan.settings.plain()} for plan in (old, new))
        for name in before:
            if before[name] != after[name]:
                raise _changed(name, before[name], after[name])
        return dataclasses.replace(new, extended_from=old.extended_from, parent=old.parent)


def names_world(table: Mapping[str, Any], world: World) -> bool:
    """Whether a stored config is for this world. A map is known by its text, wherever it lies."""
    if world.source or "map" in table:
        return table.get("map") == world.source
    return table.get("world") == world.name


def _changed(name: str, old: object, new: object) -> InputError:
    return InputError(
        f"the run has {name} {as_text(old)}, and cannot go on with {as_text(new)}:"
        " leave that out, or start a new run"
    )


def _read_parent(table: Any) -> Parent | None:
    if table is None:
        return None
    if isinstance(table, str):
        return Parent(table, digest="")
    check_fields(
        table if isinstance(table, dict) else {}, {"agent": (str,), "digest": (str,)}, "from"
    )
    return Parent(**table)


def _read_stages(tables: Any) -> tuple[Stage, ...]:
    try:
        budgets = [_read_budget(*map(table.get, BUDGET_KEYS)) for table in tables]
        ends = [read_count(table["until"], "until") for table in tables]
        if None not in budgets and ends == sorted(set(ends)):
            return tuple(map(Stage, filter(None, budgets), ends))
    except (AttributeError, KeyError, TypeError):
        pass
    raise InputError("extended_from must list budgets in order, as in [{games = 9, until = 9}]")


def _read_budget(games: object, episodes: object, time: object, steps: object) -> Budget | None:
    if [games, episodes, time, steps].count(None) < 3:
        raise InputError("give one budget: games (or episodes), steps, or time")
    if steps is not None:
        return Budget(steps=read_count(steps, "the number of steps"))
    if time is not None:
        return Budget(seconds=read_duration(time))
    count = episodes if games is None else games
    return None if count is None else Budget(read_count(count, "the number of games or episodes"))


Kinds = Mapping[str, tuple[type, ...]]


def check_fields(table: Mapping[str, Any], fields: Kinds, what: str) -> None:
    """A table must have exactly these keys, each with a value of one of its types."""
    for key in {**fields, **table}:
        if key not in table:
            raise InputError(f"{what} is incomplete: it has no {quote(key)}")
        if key not in fields:
            raise InputError(f"{what} has the unknown key {quote(key)}")
        if type(table[key]) not in fields[key]:
            raise InputError(f"{what} has the wrong kind of value for {quote(key)}")
