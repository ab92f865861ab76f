"""Best-first search over an evaluator, for games without dice.

It grows a tree one node at a time, as Monte Carlo tree search does, but values a new node's moves
with the evaluator in place of playouts. A move is judged by the mean of the values found below it,
in which the evaluator's errors cancel, as they do not in minimax. Results that are proven replace
that mean and are never searched again, as in MCTS-Solver (Winands and others, 2008).
"""

import math

import numpy as np

from games.compiled import helper, kernel
from games.compiled.arrays import Ints, Reals
from games.core.game import Game
from games.core.history import History, mover_sign
from games.core.referee import Referee
from games.core.rules import Rules
from games.randomness import random_argmax
from learners.evaluator import Evaluator
from learners.search.base import Search, begin_search, in_points, is_out_of_time
from learners.search.tree import Tree, best_child, children, has_room, nodes_in

MEGABYTES = 256
EXPLORATION = 0.3


class BestFirst(Search):
    tree: Tree
    exploration: float
    visits: Reals
    means: Reals
    path: Ints

    def __init__(
        self,
        game: Game,
        evaluator: Evaluator,
        seconds: float = 0,
        exploration: float = EXPLORATION,
    ) -> None:
        rules = game.rules
        super().__init__(rules, evaluator, rules.max_plies, seconds)
        self.tree = Tree(rules, evaluator, nodes_in(MEGABYTES, rules))
        self.exploration = exploration
        self.visits, self.means = np.empty((2, len(self.tree.values)))
        self.path = np.empty(rules.max_plies + 1, np.int64)

    def line_after(self, move: int) -> list[int]:
        tree, line = self.tree, []
        node = tree.first_children[0] + move
        while tree.counts[node]:
            child = max(children(tree, node), key=lambda child: _merit(self, child))
            line.append(int(child - tree.first_children[node]))
            node = child
        return line

    @kernel
    def choose(self, referee: Referee) -> int:
        begin_search(self)
        tree, history, rules = self.tree, referee.history, referee.rules
        root = tree.plant(history.boards[history.ply])
        self.visits[root], self.means[root], tree.most_evaluations = 0, 0, self.node_limit
        self.grow(root, history)
        while not (tree.proven[root] or is_out_of_time(self)) and has_room(tree, rules):
            if self.stopped or (referee.count == 1 and not self.multi_pv):
                break
            self.grow(root, history)
        self.nodes, first = tree.evaluations, tree.first_children[root]
        values = self.values[: referee.count]
        for move in range(len(values)):
            values[move] = _merit(self, first + move)
        choice = random_argmax(values, referee.policy_rng)
        self.value = in_points(values[choice], rules)
        return choice

    @kernel
    def grow(self, root: int, history: History) -> None:
        """Walk down to a node that has no children, expand it, and pass on what that shows."""
        tree, rules, node, depth = self.tree, history.rules, root, 0
        while tree.counts[node]:
            self.path[depth], node, depth = node, self.select(node, rules), depth + 1
            history.push(tree.boards[node])
        tree.expand(node, history, depth == 0)
        if not tree.counts[node]:
            history.ply, self.stopped = history.ply - depth, True
            return
        self.path[depth], self.depth_reached = node, max(self.depth_reached, depth + 1)
        for child in children(tree, node):
            self.visits[child], self.means[child] = 1, in_points(tree.values[child], rules)
        seen = in_points(tree.values[best_child(tree, node, False)], rules)
        for step in range(depth, -1, -1):
            node = self.path[step]
            tree.back_up(node, rules)
            if step:
                seen *= mover_sign(history)
                history.ply -= 1
            self.visits[node] += 1
            self.means[node] += (seen - self.means[node]) / self.visits[node]

    @kernel
    def select(self, node: int, rules: Rules) -> int:
        """The open move with the highest upper confidence bound."""
        best, best_bound = 0, -math.inf
        scale = self.exploration * rules.best_result * math.sqrt(math.log(self.visits[node] + 1))
        for child in children(self.tree, node):
            if not self.tree.proven[child]:
                bound = _merit(self, child) + scale / math.sqrt(self.visits[child])
                if bound > best_bound or not best:
                    best, best_bound = child, bound
        return best


@helper
def _merit(search: BestFirst, node: int) -> float:
    return float(search.tree.values[node] if search.tree.proven[node] else search.means[node])
