"""A table of action values, and the ways to play from one."""

import math

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Ints, RealTable
from games.randomness import Random
from games.rules import Rules
from games.tasks.from_game import state_of
from games.tasks.task import Environment
from learners.episodes import Policy
from learners.evaluator import Evaluator
from learners.players import contend

UNUSED = -1


class Table(Compiled):
    """Q(state, action). Numbered states lie in order; a game's hashed states lie where they fit."""

    states: Ints  # the state in each row
    actions: Ints  # how many actions that state has
    q: RealTable

    def __init__(self, states: Ints, actions: Ints, q: RealTable) -> None:
        self.states, self.actions, self.q = states, actions, q

    @kernel
    def find(self, state: int) -> int:
        """The state's row or, for a new state, the unused row that it would get."""
        rows = len(self.states)
        for offset in range(rows):
            row = (state % rows + offset) % rows
            if self.states[row] == state or self.states[row] == UNUSED:
                return row
        raise OverflowError("the world has more states than it declares")

    @kernel
    def visit(self, environment: Environment) -> int:
        """The row of the environment's state, which is added if it is new."""
        row = self.find(environment.state)
        self.states[row], self.actions[row] = environment.state, environment.actions
        return row


def empty_table(states: int, actions: int) -> dict[str, np.ndarray]:
    return {
        "states": np.full(states, UNUSED, np.int64),
        "actions": np.zeros(states, np.int64),
        "q": np.zeros((states, actions)),
    }


@helper
def best_value(table: Table, row: int) -> float:
    """max Q(state, action) over the legal actions, and 0 for a state never visited."""
    best: float = table.q[row, 0]
    for action in range(1, table.actions[row]):
        best = max(best, table.q[row, action])
    return best


@helper
def best_action(table: Table, row: int, actions: int, random: Random) -> int:
    choice, best, ties = 0, -math.inf, 0
    for action in range(actions):
        take, best, ties = contend(table.q[row, action], best, ties, random)
        if take:
            choice = action
    return choice


class GreedyPolicy(Policy):
    table: Table

    def __init__(self, table: Table) -> None:
        self.table = table

    @kernel
    def act(self, environment: Environment, random: Random) -> int:
        row = self.table.find(environment.state)
        return best_action(self.table, row, environment.actions, random)


class TableEvaluator(Evaluator):
    """A board is worth its best move, averaged over the rolls."""

    table: Table
    rules: Rules

    def __init__(self, table: Table, rules: Rules) -> None:
        self.table, self.rules = table, rules

    @kernel
    def value(self, board: Board) -> float:
        total = 0.0
        for roll, chance in enumerate(self.rules.roll_chances):
            total += chance * best_value(self.table, self.table.find(state_of(board, roll)))
        return total
