"""Gumbel search. It pauses at each new leaf, so that many searches can share one batch.

Proven results take the place of the network's values, as in the best-first search.
With dice, a move leads to a chance node: each visit draws a roll, and each roll has its own node.
"""

import math
from collections.abc import Sequence

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Ints, Reals
from games.compiled.clock import nanoseconds
from games.core.referee import Referee
from games.core.rules import Rules, sign_for_mover
from games.randomness import mix, random_argmax, weighted_draw
from learners.alphazero.gumbel import (
    MOST_CONSIDERED,
    TINY,
    improve_logits,
    mixed_value,
    most_neglected,
    softmax,
    visits_due,
)
from learners.alphazero.network import NOT_FOUND, PolicyValueNetwork
from learners.search.base import Search, in_points, is_mate, is_out_of_time
from learners.search.tree import Tree, children, nodes_in

MEGABYTES = 256
ROOT, NO_NODE = 0, -1
SPARE_WIDTH = 4  # the tree has room for so many times the moves that random games have
# Added to a move's score. One that is sure to lose comes after even those that have dropped out.
DROPPED_OUT, SURE_TO_LOSE = -1e4, -1e8


class GumbelSearch(Search):
    """The arrays are by node. The values in them are shares of the best result."""

    network: PolicyValueNetwork
    tree: Tree
    simulations: int  # with a time limit, the most
    explores: bool  # whether the root has Gumbel noise, as in training
    logits: Reals
    priors: Reals
    visits: Reals
    means: Reals  # of the values backed up, for the side that made the move
    estimates: Reals  # the network's value, for the side to move
    rolls: Ints  # with dice, the roll that the node's moves are for,
    other_rolls: Ints  # and the next node with the same board

    simulation: int  # those begun
    path: Ints  # the moves of the present simulation,
    choosers: Ints  # and the nodes where they were chosen, and then the leaf
    length: int
    row: int  # of the leaf in the network's batch, or NOT_FOUND if none waits
    batch: int  # the number of that batch
    key: int  # of the leaf and its roll, in the cache
    noise: Reals
    q: Reals  # of the moves in hand,
    scores: Reals
    policy: Reals  # and their improved policy

    def __init__(
        self, network: PolicyValueNetwork, simulations: int, seconds: float = 0, alone: bool = True
    ) -> None:
        """One that is `alone`, and not among many, has room to analyse every move."""
        game = network.game
        rules, width = game.rules, min(game.max_moves, SPARE_WIDTH * game.survey.moves_a_turn) + 1
        super().__init__(rules, network, rules.max_plies, seconds)
        nodes = min(
            int(max(simulations, alone * game.max_moves) * width) + 4 * game.max_moves,
            nodes_in(MEGABYTES, rules),
        )
        self.network, self.simulations = network, simulations
        self.tree = Tree(rules, network, nodes)
        self.logits, self.priors, self.visits, self.means, self.estimates = np.empty((5, nodes))
        self.rolls, self.other_rolls = np.zeros((2, nodes), np.int64)
        self.path, self.choosers = np.empty((2, rules.max_plies + 1), np.int64)
        self.noise, self.q, self.scores, self.policy = np.zeros((4, rules.max_moves))
        self.twins = list[GumbelSearch]()

    def choose_all(self, referees: Sequence[Referee]) -> list[int]:
        if len(referees) > len(self.twins):
            missing = range(len(referees) - len(self.twins))
            self.twins += [
                GumbelSearch(self.network, self.simulations, alone=False) for _ in missing
            ]
            self.network.reserve(len(self.twins))
        forest = Forest(self.twins[: len(referees)], referees)
        forest.search()
        return [search.finish(one) for search, one in zip(self.twins, referees, strict=False)]

    def line_after(self, move: int) -> list[int]:
        tree, line = self.tree, list[int]()
        node = tree.first_children[ROOT] + move
        while tree.counts[node]:
            if tree.proven[node]:
                child = max(children(tree, node), key=lambda child: tree.values[child])
            elif self.visits[node] > 1:
                child = max(children(tree, node), key=lambda child: self.visits[child])
            else:
                break
            line.append(int(child - tree.first_children[node]))
            node = child
        return line

    @kernel
    def choose(self, referee: Referee) -> int:
        self.network.reset()
        self.begin(referee)
        while self.advance(referee):
            self.network.run_batch()
        return self.finish(referee)

    @kernel
    def begin(self, referee: Referee) -> None:
        history = referee.history
        self.nodes, self.depth_reached, self.simulation, self.length = 0, 0, 0, 0
        self.started, self.row = nanoseconds() if self.time_limit else 0, NOT_FOUND
        self.choosers[0] = self.tree.plant(history.boards[history.ply])
        self.rolls[ROOT] = referee.roll
        for move in range(referee.count if self.explores else 0):
            self.noise[move] = -math.log(-math.log(max(referee.policy_rng.uniform(), TINY)))
        self.open_leaf(referee)

    @kernel
    def advance(self, referee: Referee) -> bool:
        """Search on. True if a leaf now waits for the network's batch, and False at the end."""
        if self.row != NOT_FOUND:
            if self.batch == self.network.batches:
                return True
            leaf, tree = self.choosers[self.length], self.tree
            moves = tree.boards[tree.first_children[leaf] :][: tree.counts[leaf]]
            first = self.network.collect(self.row, self.key, tree.boards[leaf], moves)
            self.row = NOT_FOUND
            self.take_answer(first, referee.rules)
        while self.row == NOT_FOUND and not self.is_over(referee):
            self.simulate(referee)
        return self.row != NOT_FOUND

    @kernel
    def is_over(self, referee: Referee) -> bool:
        tree, most = self.tree, self.simulations
        if self.multi_pv:  # every move gets a value
            most = max(most, referee.count)
        elif referee.count == 1:
            most = min(most, 1)
        is_full = tree.size + referee.rules.max_moves >= len(tree.values)
        is_solved = tree.proven[ROOT] > 0 and not self.multi_pv
        return self.simulation >= most or is_full or is_solved or is_out_of_time(self)

    @kernel
    def simulate(self, referee: Referee) -> None:
        """Walk down to a node that is new or proven."""
        tree, history, node = self.tree, referee.history, ROOT
        self.length = 0
        while self.length == 0 or (tree.counts[node] > 0 and not tree.proven[node]):
            child = tree.first_children[node] + self.select(node, referee.rules)
            history.push(tree.boards[child])
            self.path[self.length], self.length = child, self.length + 1
            node = self.choosers[self.length] = self.after_roll(child, referee)
        self.simulation += 1
        self.open_leaf(referee)
        history.ply -= self.length

    @kernel
    def after_roll(self, child: int, referee: Referee) -> int:
        """The node whose moves follow this one: itself, unless there are dice to roll."""
        if not referee.rules.has_dice or self.tree.proven[child]:
            return child
        roll = weighted_draw(referee.rules.roll_probabilities, referee.policy_rng)
        node = self.other_rolls[child]
        while node != NO_NODE and self.rolls[node] != roll:
            node = self.other_rolls[node]
        if node == NO_NODE:
            node = self.tree.add(self.tree.boards[child])
            self.rolls[node], self.other_rolls[node] = roll, self.other_rolls[child]
            self.other_rolls[child] = node
        return int(node)

    @kernel
    def open_leaf(self, referee: Referee) -> None:
        """Give it its moves. Then back up its value if that is known, or else queue it."""
        tree, rules, leaf = self.tree, referee.rules, self.choosers[self.length]
        if not tree.proven[leaf]:
            tree.add_moves(leaf, referee.history, self.rolls[leaf])
            self.estimates[leaf] = 0
            for child in children(tree, leaf):
                self.visits[child] = self.means[child] = self.logits[child] = 0
                if rules.has_dice:
                    self.other_rolls[child] = NO_NODE
            for step in range(self.length, -1, -1):
                tree.back_up(self.choosers[step], rules)
                if not tree.proven[self.choosers[step]]:
                    break
        self.depth_reached = max(self.depth_reached, self.length)
        if tree.proven[leaf] and (leaf != ROOT or not self.multi_pv):
            self.back_up(
                sign_for_mover(rules, tree.boards[leaf]) * _as_share(tree.values[leaf], rules),
                rules,
            )
            return
        self.nodes += 1
        self.key = mix(referee.history.keys[referee.history.ply], self.rolls[leaf])
        first = self.network.cache.find(self.key)
        if first == NOT_FOUND:
            self.row = self.network.enqueue(tree.boards[leaf], self.rolls[leaf])
            self.batch = self.network.batches
        else:
            self.take_answer(first, rules)

    @kernel
    def take_answer(self, first: int, rules: Rules) -> None:
        leaf, answer = self.choosers[self.length], self.network.cache.numbers[first:]
        start, count = self.tree.first_children[leaf], self.tree.counts[leaf]
        for move in range(count):
            self.logits[start + move] = answer[1 + move]
        softmax(self.logits[start : start + count], self.priors[start : start + count])
        self.estimates[leaf] = answer[0]
        self.back_up(answer[0], rules)

    @kernel
    def back_up(self, value: float, rules: Rules) -> None:
        """`value` is for the side to move at the leaf."""
        for step in range(self.length - 1, -1, -1):
            child = self.path[step]
            value *= sign_for_mover(rules, self.tree.boards[child])
            self.visits[child] += 1
            self.means[child] += (value - self.means[child]) / self.visits[child]

    @kernel
    def improve(self, node: int, rules: Rules) -> None:
        """Write the completed `q` of its moves, and their improved logits as `scores`."""
        start = self.tree.first_children[node]
        moves = slice(start, start + self.tree.counts[node])
        visits, proven, proofs = (
            self.visits[moves],
            self.tree.proven[moves],
            self.tree.values[moves],
        )
        q, scores, means = self.q[: len(visits)], self.scores, self.means[moves]
        for move in range(len(q)):
            q[move] = _as_share(proofs[move], rules) if proven[move] else means[move]
        mixed = mixed_value(self.estimates[node], self.priors[moves], visits, q)
        for move in range(len(q)):
            q[move] = q[move] if visits[move] + proven[move] else mixed
        improve_logits(self.logits[moves], visits, q, scores)
        for move in range(len(q)):
            scores[move] += SURE_TO_LOSE if is_mate(min(proofs[move], 0)) else 0

    @kernel
    def select(self, node: int, rules: Rules) -> int:
        start, count = self.tree.first_children[node], self.tree.counts[node]
        if node == ROOT and self.multi_pv:
            return int(self.simulation % count)
        self.improve(node, rules)
        # Sequential halving must know the simulations beforehand, so it cannot go by the clock.
        if node != ROOT or self.time_limit:
            softmax(self.scores[:count], self.policy[:count])
            return most_neglected(self.policy[:count], self.visits[start : start + count])
        self.keep_to(visits_due(self.simulation, self.simulations, min(count, MOST_CONSIDERED)))
        return int(self.scores[:count].argmax())

    @kernel
    def keep_to(self, visits: float) -> None:
        """Add the root's noise to the `scores`, and drop the moves with other counts of visits."""
        first = self.tree.first_children[ROOT]
        for move in range(self.tree.counts[ROOT]):
            self.scores[move] += self.noise[move]
            self.scores[move] += DROPPED_OUT * abs(self.visits[first + move] - visits)

    @kernel
    def finish(self, referee: Referee) -> int:
        """The move. This leaves the improved `policy`, and its `value` in points."""
        tree, rules, count = self.tree, referee.rules, referee.count
        first, scores, policy = tree.first_children[ROOT], self.scores[:count], self.policy[:count]
        self.improve(ROOT, rules)
        for move in range(count):
            is_proven = tree.proven[first + move]
            self.values[move] = (
                tree.values[first + move] if is_proven else self.q[move] * rules.best_result
            )
        if tree.proven[ROOT]:  # the quickest win, or the slowest loss
            best = self.values[self.values[:count].argmax()]
            for move in range(count):
                scores[move] = 0 if self.values[move] == best else SURE_TO_LOSE
        softmax(scores, policy)
        self.value = 0
        for move in range(count):
            self.value += policy[move] * in_points(self.values[move], rules)
        if not (tree.proven[ROOT] or self.time_limit):
            visits = self.visits[first : first + count]
            self.keep_to(visits[visits.argmax()])
        return random_argmax(scores, referee.policy_rng)


@helper
def _as_share(proof: float, rules: Rules) -> float:
    return in_points(proof, rules) / rules.best_result


class Forest(Compiled):
    """A search in each of many games. They have one network, which takes their leaves together."""

    searches: tuple[GumbelSearch, ...]
    referees: tuple[Referee, ...]
    network: PolicyValueNetwork

    def __init__(self, searches: Sequence[GumbelSearch], referees: Sequence[Referee]) -> None:
        self.searches, self.referees = tuple(searches), tuple(referees)
        self.network = searches[0].network

    @kernel
    def search(self) -> None:
        """Take each search to its end."""
        self.network.reset()
        for game in range(len(self.searches)):
            self.searches[game].begin(self.referees[game])
        is_waiting = True
        while is_waiting:
            self.network.run_batch()
            is_waiting = False
            for game in range(len(self.searches)):
                is_waiting |= self.searches[game].advance(self.referees[game])
