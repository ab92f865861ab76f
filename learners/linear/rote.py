"""Samuel's rote learning: remember what a search found, and use it as a leaf of later searches."""

from games.compiled import kernel
from games.compiled.arrays import Board, Ints, Reals
from games.randomness import hash_board
from learners.evaluator import Evaluator

ROTE_BOARDS = 1 << 16  # Samuel's tape held about 53,000
FADE = 0.99  # a remembered value shrinks a little, so that a win soon is worth more than one later


class Rote(Evaluator):
    """A board's remembered value, or else another evaluator's. New boards push out old ones."""

    judge: Evaluator
    keys: Ints
    values: Reals

    def __init__(self, judge: Evaluator, keys: Ints, values: Reals) -> None:
        self.judge, self.keys, self.values = judge, keys, values

    @kernel
    def value(self, board: Board) -> float:
        if len(self.keys):
            key = hash_board(board)
            slot = key % len(self.keys)
            if self.keys[slot] == key:
                return float(self.values[slot])
        return self.judge.value(board)

    @kernel
    def remember(self, board: Board, value: float) -> None:
        if len(self.keys):
            key = hash_board(board)
            slot = key % len(self.keys)
            self.keys[slot], self.values[slot] = key, FADE * value
