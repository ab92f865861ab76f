"""What a pruning network learns from: the main network's chances after two moves of one turn.

It must rank the bad moves too, which the boards of self-play would never show it.
"""

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Boards, Matrix
from games.compiled.bits import copy_board
from games.core.rules import Rules, legal_moves, sign_for_mover
from games.randomness import Random, weighted_draw
from learners.evaluator import Evaluator
from learners.rounds.experience import Experience


class Distiller(Compiled):
    rules: Rules
    teacher: Evaluator
    pupil: Evaluator
    random: Random
    moves: Boards

    def __init__(self, rules: Rules, teacher: Evaluator, pupil: Evaluator, seed: int) -> None:
        self.rules, self.teacher, self.pupil, self.random = rules, teacher, pupil, Random(seed)
        self.moves = rules.new_boards(rules.max_moves)

    def pairs(self, positions: Experience) -> Experience:
        """For each position, the move that the pupil likes best and then a rival, at random."""
        boards = self.rules.new_boards(2 * len(positions))
        targets = np.zeros((len(boards), positions.targets.shape[1]), np.float32)
        targets[1::2, -1] = 1
        count = self.write_pairs(positions.boards, boards, targets)
        return Experience(boards[:count], targets[:count])

    @kernel
    def write_pairs(self, positions: Boards, boards: Boards, targets: Matrix) -> int:
        rules, rows = self.rules, 0
        for position in range(len(positions)):
            roll = weighted_draw(rules.roll_probabilities, self.random)
            moves = self.moves[: legal_moves(rules, positions[position], roll, self.moves)]
            best = self.favourite(moves)
            rival = (best + 1 + self.random.below(len(moves) - 1)) % len(moves)
            goes_on = rules.result(moves[best]) is None and rules.result(moves[rival]) is None
            if goes_on and rival != best:
                self.teacher.reset()
                for move in (best, rival):
                    copy_board(moves[move], boards[rows])
                    self.teacher.write_chances(moves[move], targets[rows, :-1])
                    rows += 1
        return rows

    @kernel
    def favourite(self, moves: Boards) -> int:
        self.pupil.reset()
        best, best_value = 0, -np.inf
        for move in range(len(moves)):
            if self.rules.result(moves[move]) is not None:
                return move
            value = sign_for_mover(self.rules, moves[move]) * self.pupil.value(moves[move])
            if value > best_value:
                best, best_value = move, value
        return best
