"""Choosing the best action, and the frozen policy that always does."""

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Reals, RealTable
from games.randomness import Random
from games.tasks.task import Environment
from learners.episodes import Policy
from learners.parts.features import Features, Representation, value_of, write_values


@helper
def highest(values: Reals, count: int) -> float:
    """The largest of the first `count` values, or the very first if there are none."""
    best: float = values[0]
    for index in range(1, count):
        best = values[index] if values[index] > best else best  # one instruction, unlike max
    return best


@helper
def best_value(weights: RealTable, features: Features) -> float:
    """max Q(s, a)"""
    if features.count == 1:
        return highest(weights[features.main], features.actions)
    best = value_of(weights, features, 0)
    for action in range(1, features.actions):
        best = max(best, value_of(weights, features, action))
    return best


@helper
def best_action(values: Reals, actions: int, random: Random) -> int:
    """Ties are broken at random.

    `players.best_of` does that with other draws. Seeded runs depend on the draws of each.
    """
    best, choice, ties = highest(values, actions), 0, 0
    for action in range(actions):
        if values[action] == best:
            ties += 1
            if ties == 1 or random.below(ties) == 0:  # which leaves each of them equally likely
                choice = action
    return choice


class ActionValues(Compiled):
    """Says what each action is worth."""

    @kernel
    def appraise(self, environment: Environment, values: Reals) -> None:
        raise NotImplementedError


class LinearValues(ActionValues):
    representation: Representation
    weights: RealTable
    features: Features

    def __init__(self, representation: Representation, weights: RealTable) -> None:
        self.representation, self.weights = representation, weights
        self.features = Features(representation.most_active)

    @kernel
    def appraise(self, environment: Environment, values: Reals) -> None:
        self.representation.encode(environment, self.features, False)
        write_values(self.weights, self.features, values)


class GreedyPolicy(Policy):
    q: ActionValues
    values: Reals

    def __init__(self, q: ActionValues, actions: int) -> None:
        self.q, self.values = q, np.zeros(actions)

    @kernel
    def act(self, environment: Environment, random: Random) -> int:
        self.q.appraise(environment, self.values)
        return best_action(self.values, environment.actions, random)
