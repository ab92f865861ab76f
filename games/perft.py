"""Count the ways that a game can go. Other programs' counts make this a test of the rules."""

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board, Boards, Ints
from games.position import Position
from games.rules import Rules


class Counter(Compiled):
    rules: Rules
    stack: Boards
    counts: Ints

    def __init__(self, rules: Rules, depth: int) -> None:
        self.rules = rules
        self.stack = rules.new_boards(depth * rules.max_moves)
        self.counts = np.zeros(depth, np.int64)

    @kernel
    def count(self, board: Board, ply: int) -> None:
        rules = self.rules
        if rules.result(board) is not None:
            return
        after = self.stack[ply * rules.max_moves : (ply + 1) * rules.max_moves]
        for roll in range(len(rules.rolls)):
            if ply or rules.first_roll_chances[roll]:
                count = rules.moves(board, rules.rolls[roll], after)
                self.counts[ply] += count
                for move in range(count if ply + 1 < len(self.counts) else 0):
                    self.count(after[move], ply + 1)


def perft(position: Position, depth: int) -> list[int]:
    """The number of sequences of 1, 2, ..., `depth` turns, with each roll counted once.

    The draw rules play no part.
    """
    counter = Counter(position.game.rules, depth)
    counter.count(position.board, 0)
    return list(map(int, counter.counts))
