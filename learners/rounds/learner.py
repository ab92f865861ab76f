"""Training in rounds: actors play, and torch learns from what they bring back.

The actors play round n + 1 while the learner trains on round n, so every core is busy. They always
use the weights from before round n, so the result does not depend on who finishes first.
"""

import dataclasses
import functools
import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from games.world import World
from learners.learner import Learner, TrainingSlice
from learners.rounds.experience import Experience
from learners.schedule import Budget, Schedule
from learners.settings import Settings, setting
from learners.state import NOT_NEGATIVE, Arrays, check_limits, mean_of, new_running_mean
from learners.workers import Workers


@dataclass(frozen=True)
class RoundSettings(Settings):
    rate: Schedule = setting("0.003:0", "the learning rate", 0)
    decay: float = setting(0, "each step shrinks the weights by this times the rate", 0, 1)
    round: int = setting(128, "the games played between updates of the actors' weights", 1, 4096)
    batch: int = setting(256, "the positions in each gradient step", 1, 65536)
    device: str = setting("cpu", "where torch runs, such as cuda or mps")
    bfloat16: bool = setting(False, "torch computes in 16 bits, if this machine is fast at that")
    threads: int = setting(1, "torch's own threads; changing this changes the weights", 1, 256)


S = TypeVar("S", bound=RoundSettings)


class RoundLearner(Learner[S]):
    def __init__(self, world: World, settings: S, seed: int) -> None:
        super().__init__(world, settings, seed)
        self.losses, self.positions = new_running_mean(), np.zeros(1, np.int64)
        # By the budget that it was played under. Not saved: a resumed run plays it again.
        self.next_round: dict[Budget, Experience] = {}

    @property
    def steps(self) -> int:
        return int(self.positions[0])

    @abstractmethod
    def round_size(self, first: int) -> int:
        """The games of the round that begins with this one."""

    @abstractmethod
    def share_out(self, games: range, workers: Workers) -> list[range]:
        """The games of each job."""

    @abstractmethod
    def job(self, games: range, training_slice: TrainingSlice) -> Callable[[], Experience]:
        """The work of playing these games, in a form that can be sent to another machine."""

    @abstractmethod
    def update_actors(self) -> None:
        """Let the jobs that follow play with the latest weights."""

    def lessons(self, experience: Experience, generator: np.random.Generator) -> Experience:
        """What to learn from after a round, in order."""
        return experience[generator.permutation(len(experience))]

    @abstractmethod
    def fit(self, batches: list[Experience], rate: float, generator: np.random.Generator) -> None:
        """Take a gradient step on each, and add its loss to `losses`."""

    @classmethod
    def for_this_machine(cls, settings: S) -> S:
        if not settings.bfloat16:
            return settings
        from learners.torch_setup import has_fast_bfloat16

        return dataclasses.replace(settings, bfloat16=has_fast_bfloat16(settings.device))

    def check_machine(self) -> None:
        # torch takes a second to import, and most agents play without it.
        from learners.torch_setup import check_device

        check_device(self.settings.device)

    def train(self, training_slice: TrainingSlice, workers: Workers) -> None:
        def jobs(games: range) -> list[Callable[[], Experience]]:
            now = dataclasses.replace(training_slice, steps=self.steps)
            return [self.job(piece, now) for piece in self.share_out(games, workers)]

        training_slice = dataclasses.replace(training_slice, steps=self.steps)
        games = self._round(self.episodes, training_slice)
        experience = self.next_round.get(training_slice.budget) or Experience.join(
            workers.run(jobs(games))
        )
        self.update_actors()
        self.episodes, self.next_round = games.stop, {}
        self.positions += max(len(experience), 1)  # so that a budget of steps always ends
        learn = functools.partial(self._learn, experience, games, training_slice)
        parts = workers.run(jobs(self._round(games.stop, training_slice)), here=learn)
        self.next_round = {training_slice.budget: Experience.join(parts)} if parts else {}

    def _round(self, first: int, training_slice: TrainingSlice) -> range:
        return training_slice.budget.cut(range(first, first + self.round_size(first)))

    def _learn(self, experience: Experience, games: range, training_slice: TrainingSlice) -> None:
        if not len(experience):
            return
        generator = np.random.default_rng([self.seed, games.start])
        lessons = self.lessons(experience, generator)
        parts = np.array_split(
            np.arange(len(lessons)), math.ceil(len(lessons) / self.settings.batch)
        )
        rate = float(self.settings.rate.at(training_slice.progress(games))[0])
        self.fit([lessons[rows[0] : rows[-1] + 1] for rows in parts], rate, generator)

    def metrics(self) -> dict[str, float]:
        return {"loss": mean_of(self.losses), "steps": self.steps}

    def state(self) -> Arrays:
        return {"loss": self.losses, "positions": self.positions}

    def restore(self, arrays: Arrays, episodes: int) -> None:
        uncounted = {"positions": np.zeros(1, np.int64)}  # as in the checkpoints of 0.1.0
        super().restore(uncounted | arrays, episodes)
        check_limits(arrays, dict.fromkeys(["positions", "replay.added"], NOT_NEGATIVE))
