"""A policy and value network as kernels see it: positions queue up, and torch takes a batch."""

from collections.abc import Callable

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board, Boards, IntTable, Matrix, Vector
from games.compiled.callbacks import Callback, CallbackError, succeeds
from games.core.game import Game
from games.errors import SelfplayError
from learners.alphazero.encoding import AS_IT_IS, Encoding, new_encoding
from learners.evaluator import Evaluator

Forward = Callable[[Matrix], tuple[Matrix, Vector]]
"""From a row of inputs for each position, to a row of policy and a value."""
CACHED_POSITIONS, CACHED_NUMBERS = 2**17, 2**21
KEY, PLACE, NOT_FOUND = 0, 1, -1
# torch compiles code for each size of batch, so larger ones are rounded up to a multiple of this.
BATCH_STEP = 8


class EvaluationCache(Compiled):
    """What the network said of recent positions.

    A search meets many again: from the last move's tree, by transposition, and from other games.
    """

    entries: IntTable  # a position's key, and the place where its numbers begin
    numbers: Vector  # its value, and then its moves' logits
    used: int

    def __init__(self, max_moves: int) -> None:
        self.entries = np.zeros((CACHED_POSITIONS, 2), np.int64)
        self.numbers = np.zeros(CACHED_NUMBERS + max_moves + 1, np.float32)
        self.clear()

    @kernel
    def clear(self) -> None:
        self.used = 0
        for entry in range(CACHED_POSITIONS):
            self.entries[entry, PLACE] = NOT_FOUND

    @kernel
    def find(self, key: int) -> int:
        entry = self.entries[key % CACHED_POSITIONS]
        return int(entry[PLACE]) if entry[KEY] == key else NOT_FOUND

    @kernel
    def make_room(self, key: int, moves: int) -> int:
        if self.used > CACHED_NUMBERS:
            self.clear()
        first, entry = self.used, self.entries[key % CACHED_POSITIONS]
        entry[KEY], entry[PLACE], self.used = key, first, first + 1 + moves
        return first


class PolicyValueNetwork(Evaluator):
    """Its `values` are shares of the best result, from -1 to 1."""

    encoding: Encoding
    cache: EvaluationCache
    callback: Callback
    batches: int  # those that have been run
    queued: int
    inputs: Matrix
    policies: Matrix
    values: Vector

    def __init__(self, game: Game, forward: Forward) -> None:
        self.game, self.forward, self.callback = game, forward, Callback(self._run_torch)
        self.encoding, self.cache = new_encoding(game), EvaluationCache(game.max_moves)
        self.reserve(1)

    def reserve(self, positions: int) -> None:
        """Make room for a batch of so many, and always for each roll of one board."""
        rows = max(positions, len(self.game.rolls)) + BATCH_STEP
        self.inputs = np.zeros((rows, np.prod(self.encoding.input_shape)), np.float32)
        self.policies = np.zeros((rows, np.prod(self.encoding.policy_shape)), np.float32)
        self.values = np.zeros(rows, np.float32)

    def _run_torch(self) -> str | None:
        rows = self.queued + (-self.queued % BATCH_STEP if self.queued > BATCH_STEP else 0)
        # The padding is the same whatever came before, in case a module mixes its rows.
        self.inputs[self.queued : rows] = self.inputs[0]
        try:
            self.policies[:rows], self.values[:rows] = self.forward(self.inputs[:rows])
        except SelfplayError as error:
            return str(error)
        return None

    @kernel
    def enqueue(self, board: Board, roll: int) -> int:
        """Returns the position's row in the batch."""
        self.encoding.write_inputs(board, roll, AS_IT_IS, self.inputs[self.queued])
        self.queued += 1
        return self.queued - 1

    @kernel
    def run_batch(self) -> None:
        is_done = self.queued == 0 or succeeds(self.callback)
        self.queued, self.batches = 0, self.batches + 1
        if not is_done:
            raise CallbackError

    @kernel
    def collect(self, row: int, key: int, board: Board, moves: Boards) -> int:
        """Take a position's answer from the batch into the cache. Returns its place there."""
        first = self.cache.make_room(key, len(moves))
        numbers = self.cache.numbers[first:]
        numbers[0] = self.values[row]
        self.encoding.write_logits(board, moves, AS_IT_IS, self.policies[row], numbers[1:])
        return first

    @kernel
    def reset(self) -> None:
        self.queued = 0

    @kernel
    def value(self, board: Board) -> float:
        """For the searches that use no policy. The network sees the roll, so each is tried."""
        rules, total = self.encoding.rules, 0.0
        self.queued = 0
        for roll in range(len(rules.rolls)):
            self.enqueue(board, roll)
        self.run_batch()
        for roll in range(len(rules.rolls)):
            total += rules.roll_probabilities[roll] * self.values[roll]
        return total * rules.best_result
