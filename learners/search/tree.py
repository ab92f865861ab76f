"""A search tree that is kept in memory, with minimax values and proven results."""

import math

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Boards, Ints, Reals
from games.compiled.bits import copy_board
from games.core.history import History, result_after, seat_after
from games.core.rules import Rules, legal_moves, sign_for_mover
from learners.evaluator import Evaluator
from learners.search.base import MATE_SCORE, is_mate, terminal_value

NODE_BYTES = 56  # beside its board


def nodes_in(megabytes: int, rules: Rules) -> int:
    return max(megabytes * 2**20 // (len(rules.start) + NODE_BYTES), 4 * rules.max_moves)


class Tree(Compiled):
    """A node is a move, and its value is for the side that made it. Its children lie together."""

    evaluator: Evaluator
    size: int
    evaluations: int
    most_evaluations: int  # if not 0, a node whose moves would pass this is not expanded
    boards: Boards
    values: Reals
    first_children: Ints
    counts: Ints  # of the children, and 0 until the node is expanded
    proven: Ints  # 1 if the value is the game's true result

    def __init__(self, rules: Rules, evaluator: Evaluator, nodes: int) -> None:
        """Memory is taken from the system only as the tree grows into it."""
        self.evaluator, self.boards, self.values = (
            evaluator,
            rules.new_boards(nodes),
            np.empty(nodes),
        )
        self.first_children, self.counts, self.proven = np.empty((3, nodes), np.int64)

    @kernel
    def plant(self, board: Board) -> int:
        """Begin again, with one node. Returns it."""
        self.size, self.evaluations = 0, 0
        return self.add(board)

    @kernel
    def add(self, board: Board) -> int:
        """A new node, which is no other's child."""
        node, self.size = self.size, self.size + 1
        copy_board(board, self.boards[node])
        self.counts[node], self.proven[node], self.values[node] = 0, 0, 0
        return node

    @kernel
    def add_moves(self, node: int, history: History, roll: int) -> bool:
        """Add the moves from the history's present board, which is the node's.

        Those that end the game are proven, and the others are worth 0. True if one wins outright.
        """
        rules, first = history.rules, self.size
        count = legal_moves(
            rules, self.boards[node], roll, self.boards[first : first + rules.max_moves]
        )
        if node and 0 < self.most_evaluations < self.evaluations + count:
            return False
        self.first_children[node], self.counts[node], self.size = first, count, first + count
        has_won = False
        for child in range(first, first + count):
            points = result_after(history, self.boards[child])
            self.counts[child], self.proven[child], self.values[child] = 0, points is not None, 0
            if points is not None:
                points *= sign_for_mover(rules, self.boards[child])
                self.values[child] = terminal_value(points, history.ply + 1, rules)
                has_won |= points == rules.best_result
        return has_won

    @kernel
    def expand(self, node: int, history: History, values_all: bool) -> None:
        """Add its moves and value them.

        If one wins outright the others do not matter, and are left out unless `values_all`.
        """
        is_needed = not self.add_moves(node, history, 0) or values_all
        for child in children(self, node):
            if self.proven[child]:
                continue
            self.values[child] = -MATE_SCORE
            if is_needed:
                sign = sign_for_mover(history.rules, self.boards[child])
                self.evaluator.seat = seat_after(history, self.boards[child])
                self.values[child] = sign * self.evaluator.value(self.boards[child])
                self.evaluations += 1

    @kernel
    def back_up(self, node: int, rules: Rules) -> None:
        """A result is proven once one move is sure of the best, or all the moves are proven."""
        best, all_proven = -math.inf, True
        for child in children(self, node):
            best, all_proven = max(best, self.values[child]), all_proven and self.proven[child] > 0
        self.values[node] = sign_for_mover(rules, self.boards[node]) * best
        self.proven[node] = all_proven or (best > 0 and is_mate(best))


@helper
def children(tree: Tree, node: int) -> range:
    return range(tree.first_children[node], tree.first_children[node] + tree.counts[node])


@helper
def best_child(tree: Tree, node: int, is_open: bool) -> int:
    """With `is_open`, the best that is not proven."""
    best, best_value = tree.first_children[node], -math.inf
    for child in children(tree, node):
        if tree.values[child] > best_value and not (is_open and tree.proven[child]):
            best, best_value = child, tree.values[child]
    return int(best)


@helper
def has_room(tree: Tree, rules: Rules) -> bool:
    return tree.size + rules.max_moves <= len(tree.values)
