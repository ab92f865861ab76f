"""Prioritized sweeping: plan where the model and Q disagree most, and work backwards from there.

    Q(s, a) += rate * (mean reward + gamma * mean of max Q(s', a') - Q(s, a))

The pairs wait their turn by the size of that error.
"""

from dataclasses import dataclass

import numpy as np

from games.compiled import kernel
from games.errors import InputError
from games.randomness import Random
from games.world import World
from learners.episodes import Clock
from learners.parts.counted_model import NONE, BestActionValues, CountedModel, look_ahead
from learners.parts.dial import Dial, read
from learners.parts.exploration import tries_of
from learners.parts.queue import EMPTY, Queue
from learners.parts.store import Arrays
from learners.settings import setting
from learners.tabular.modelling import ModelSettings, add_model, observe_step
from learners.tabular.q_learning import RateSettings
from learners.value_learner import Rule, ValueLearner, record


class SweepingRule(Rule):
    model: CountedModel
    best: BestActionValues
    queue: Queue
    rate: Dial
    planning: int
    threshold: float

    def __init__(self, learner: "PrioritizedSweeping", clock: Clock) -> None:
        super().__init__(learner, clock)
        settings = learner.settings
        self.model = CountedModel(learner.memory, settings.memory)
        self.best = BestActionValues(self.weights, self.model)
        self.queue, self.rate = Queue(learner.memory["queue"]), Dial(settings.rate, clock)
        self.planning, self.threshold = settings.planning, settings.threshold

    @kernel
    def learn(self, action: int, reward: float, continuation: float, random: Random) -> None:
        self.consider(observe_step(self.model, self.here, action, reward, self.there, continuation))
        for _ in range(self.planning):
            pair = self.queue.pop()
            if pair == EMPTY:
                break
            self.back_up(pair)

    @kernel
    def consider(self, pair: int) -> None:
        """A pair's priority is how far its value lies from what the model says."""
        reward, future = look_ahead(self.model, pair, self.best)
        error = abs(reward + self.gamma * future - self.weights[divmod(pair, self.model.width)])
        self.queue.place(pair, error if error > self.threshold else 0.0)

    @kernel
    def back_up(self, pair: int) -> None:
        """Update a pair, and then consider every pair that is known to lead to its state."""
        state, action = divmod(pair, self.model.width)
        reward, future = look_ahead(self.model, pair, self.best)
        old = self.weights[state, action]
        rate = read(self.rate, tries_of(self.tally, state, action))
        self.weights[state, action] += rate * (reward + self.gamma * future - old)
        record(self, state, action, (old, rate, reward, self.gamma, future), 0)
        outcome = self.model.first_into_state[state]
        while outcome != NONE:
            self.consider(self.model.pair[outcome])
            outcome = self.model.next_into_state[outcome]


@dataclass(frozen=True)
class SweepingSettings(ModelSettings, RateSettings):
    defaults = {"rate": 1}  # noqa: RUF012

    planning: int = setting(5, "the most updates after each real step", 1, 100_000)
    threshold: float = setting(1e-4, "a smaller error is not worth an update", 0)


class PrioritizedSweeping(ValueLearner[SweepingSettings]):
    name = "prioritized-sweeping"
    summary = "plans with a learned model, the largest errors first"
    settings_class = SweepingSettings
    default_steps = 200_000

    def __init__(self, world: World, settings: SweepingSettings, seed: int) -> None:
        super().__init__(world, settings, seed)
        add_model(self, self.memory)
        self.memory["queue"] = np.zeros(2 * self.task.states * self.task.actions)

    def restore(self, arrays: Arrays, episodes: int) -> None:
        super().restore(arrays, episodes)
        nodes = self.memory["queue"]
        is_tournament = (nodes[1 : len(nodes) // 2] == nodes[2:].reshape(-1, 2).max(axis=1)).all()
        untried = nodes[len(nodes) // 2 :][self.memory["model.tries"] == 0]
        if not is_tournament or untried.any():
            raise InputError("its queue holds priorities that its world does not allow")

    def learning_policy(self, clock: Clock) -> SweepingRule:
        return SweepingRule(self, clock)
