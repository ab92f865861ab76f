"""The formulas of Gumbel search (Danihelka and others, 2022).

Each takes one node's moves: their logits, their visits, and their values Q from -1 to 1.
"""

import math

from games.compiled import helper
from games.compiled.arrays import Reals

MOST_CONSIDERED = 16
VISITS_AT_FIRST, VALUE_SCALE = 50, 0.1  # the paper's c_visit and c_scale
TINY = 1e-30
NARROWEST_RANGE = 1e-8


@helper
def softmax(logits: Reals, chances: Reals) -> None:
    highest, total = logits[logits.argmax()], 0.0
    for move in range(len(logits)):
        chances[move] = math.exp(logits[move] - highest)
        total += chances[move]
    for move in range(len(logits)):
        chances[move] /= total


@helper
def mixed_value(value: float, priors: Reals, visits: Reals, q: Reals) -> float:
    """What completes Q for unvisited moves: a mix of the network's `value` and the others' Q."""
    total_visits = weight = weighted_q = 0.0
    for move in range(len(q)):
        prior = max(priors[move], TINY) if visits[move] else 0.0
        total_visits += visits[move]
        weight, weighted_q = weight + prior, weighted_q + prior * q[move]
    return (value + total_visits * weighted_q / max(weight, TINY)) / (1 + total_visits)


@helper
def improve_logits(logits: Reals, visits: Reals, q: Reals, improved: Reals) -> None:
    """logits + sigma(completed Q). Their softmax is the improved policy, which is the target."""
    lowest, highest, most_visits = math.inf, -math.inf, 0.0
    for move in range(len(q)):
        lowest, highest = min(lowest, q[move]), max(highest, q[move])
        most_visits = max(most_visits, visits[move])
    scale = VALUE_SCALE * (VISITS_AT_FIRST + most_visits) / max(highest - lowest, NARROWEST_RANGE)
    for move in range(len(q)):
        improved[move] = logits[move] + scale * (q[move] - lowest)


@helper
def most_neglected(policy: Reals, visits: Reals) -> int:
    """Below the root: the move whose share of the visits lags furthest behind the policy."""
    total = 1 + visits.sum()
    best, best_lag = 0, -math.inf
    for move in range(len(policy)):
        if policy[move] - visits[move] / total > best_lag:
            best, best_lag = move, policy[move] - visits[move] / total
    return best


@helper
def visits_due(simulation: int, simulations: int, considered: int) -> int:
    """Sequential halving: this simulation goes to the best of the moves with so many visits.

    Each phase shares its part of the simulations evenly, and then half the moves drop out.
    """
    if considered <= 1:
        return simulation
    phases, visits = math.ceil(math.log2(considered)), 0
    while True:
        each = max(simulations // (phases * considered), 1)
        if simulation < each * considered:
            return visits + simulation // considered
        simulation, visits = simulation - each * considered, visits + each
        considered = max(considered // 2, 2)
