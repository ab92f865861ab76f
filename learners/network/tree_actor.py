"""Self-play that learns from the whole search tree: descent (Cohen-Solal, 2020).

Before each move, it follows the best moves that are not yet proven to the end of the game, and
values every move on the way. The tree is kept through the game. Then each position that was
expanded, whether it was played or not, is trained towards its minimax value. As in
prioritised replay, most of those that the network already judges rightly are left out.
"""

import math

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Ints, Matrix, Reals, Vector
from games.core.referee import Referee
from games.core.rules import Rules, sign_for_mover
from games.randomness import derive_seed, random_argmax
from learners.network.inference import Network
from learners.network.outcomes import change_sides
from learners.rounds.experience import Experience
from learners.search.base import in_points
from learners.search.tree import Tree, best_child, has_room, nodes_in
from learners.self_play import open_at_random
from learners.workers import StopFlag, current_stop_flag

MEGABYTES = 32
LONGEST_DESCENT = 64  # in a long game, the time would otherwise grow as the square of its length
# The chance that a position is kept rises from this to 1, at an error of so many times a win.
LEAST_CHANCE, LARGE_ERROR = 0.1, 0.3


class TreeActor(Compiled):
    referee: Referee
    network: Network
    tree: Tree
    root: int
    descents: int
    stop_flag: StopFlag
    path: Ints
    estimates: Reals  # for each expanded node, the network's own value of it
    targets: Matrix  # for each expanded node, as those of an `Actor`
    kept: Ints  # the nodes to learn from

    def __init__(self, rules: Rules, network: Network, seed: int, descents: int) -> None:
        self.referee, self.network = Referee(rules, derive_seed(seed, "training")), network
        self.tree, self.descents = Tree(rules, network, nodes_in(MEGABYTES, rules)), descents
        self.stop_flag, nodes = current_stop_flag(), len(self.tree.values)
        self.path, self.kept = np.empty(rules.max_plies + 1, np.int64), np.empty(nodes, np.int64)
        self.estimates = np.zeros(nodes)
        self.targets = np.zeros((nodes, len(network.chances) + 1), np.float32)

    def gather(self, games: range, epsilons: Reals, random_plies: int) -> Experience:
        nodes = Experience(self.tree.boards, self.targets)
        parts = [nodes[:0]]
        for number, epsilon in zip(games, epsilons, strict=True):
            open_at_random(self.referee, number, random_plies)
            while not (self.referee.over or self.stop_flag.is_set):
                parts.append(nodes[self.kept[: self.play(epsilon)]])
        return Experience.join(parts)

    @kernel
    def play(self, epsilon: float) -> int:
        """Play on until the game is over or the tree is full. Returns the nodes kept."""
        referee, tree, history = self.referee, self.tree, self.referee.history
        self.network.reset()
        self.root = tree.plant(history.boards[history.ply])
        while has_room(tree, referee.rules) and not (referee.over or self.stop_flag.is_set):
            for _ in range(self.descents):
                self.descend()
            first, rng = tree.first_children[self.root], referee.policy_rng
            move = random_argmax(tree.values[first : first + referee.count], rng)
            move = rng.below(referee.count) if rng.uniform() < epsilon else move
            self.root = first + move
            referee.play(move)
        return self.harvest()

    @kernel
    def descend(self) -> None:
        tree, history, rules = self.tree, self.referee.history, self.referee.rules
        node, depth, root_ply = self.root, 0, history.ply
        while has_room(tree, rules) and depth < LONGEST_DESCENT:
            if not tree.counts[node]:
                self.estimates[node] = tree.values[node]
                tree.expand(node, history, False)
                tree.back_up(node, rules)
            if tree.proven[node]:
                break
            self.path[depth], node, depth = node, best_child(tree, node, True), depth + 1
            history.push(tree.boards[node])
        history.ply = root_ply
        for step in range(depth - 1, -1, -1):
            tree.back_up(self.path[step], rules)

    @kernel
    def harvest(self) -> int:
        """Children come after their parents, so one pass from the end backs up all the chances."""
        tree, rules, count = self.tree, self.referee.rules, 0
        for node in range(tree.size - 1, -1, -1):
            if tree.counts[node]:
                tree.back_up(node, rules)
                _write_target(self, best_child(tree, node, False), self.targets[node])
                error = abs(in_points(tree.values[node], rules) - self.estimates[node])
                chance = LEAST_CHANCE + error / (LARGE_ERROR * rules.best_result)
                self.kept[count] = node
                count += self.referee.policy_rng.uniform() < chance
        return count


@helper
def _write_target(actor: TreeActor, best: int, row: Vector) -> None:
    """The chances after the best move, for the side that makes it."""
    tree, rules, network, target = actor.tree, actor.referee.rules, actor.network, row[:-1]
    sign = sign_for_mover(rules, tree.boards[best])
    if tree.counts[best]:
        for output in range(len(target)):
            target[output] = actor.targets[best, output]
        if sign < 0:
            change_sides(target)
    else:
        result = sign * in_points(tree.values[best], rules) if tree.proven[best] else math.nan
        network.back_up(tree.boards[best], result, sign, network.chances, target)
