"""Sparse updates for a first layer of patterns. A step touches only the rows that its boards use.

A row follows the mean gradient of the boards that use it, scaled as in RMSProp, so that rare states
learn as fast as common. With the sum, the common rows would overshoot together, and kill units.
"""

import math

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Boards, Indices, Ints, IntTable, Matrix, Vector
from learners.network.inference import dot
from learners.network.pattern_network import NO_ROW, PatternWeights, add_rows
from learners.network.simd import SIMD_WIDTH, add_scaled, aligned_zeros, load, store
from learners.patterns.indexer import Indexer, new_indexer
from learners.patterns.layout import Patterns

MEETINGS_FOR_A_ROW = 8
SQUARE_MEMORY = 0.99
RATE_FACTOR = 2  # a mean of noisy gradients is short, beside the steps of the other layers
EPSILON = 1e-30


class PatternRows(Compiled):
    indexer: Indexer
    rows: Indices
    weights: Matrix
    biases: Vector
    squares: Matrix  # for each row, a running sum of its squared gradients, and of their weights
    free_row: int

    used: IntTable  # for each board of the batch, the row of each pattern
    sums: Matrix
    touched: Ints  # the rows that the batch uses, once each
    uses: Indices  # for each of those, by how many boards; otherwise 0
    steps: Vector  # for each of those, its squared gradients and then its step size; otherwise 0

    def __init__(
        self, patterns: Patterns, weights: PatternWeights, squares: Matrix, batch: int
    ) -> None:
        self.indexer, self.rows, self.squares = new_indexer(patterns), weights.rows, squares
        self.weights, self.biases = weights.hidden[0]
        self.free_row = max(int(self.rows.max()), NO_ROW) + 1
        self.used = np.empty((batch, len(patterns.firsts)), np.int64)
        self.sums = aligned_zeros(batch, len(self.biases))
        self.touched = np.empty(len(self.weights) + 1, np.int64)
        self.uses = np.zeros(len(self.weights), np.int32)
        self.steps = np.zeros(len(self.weights), np.float32)

    @kernel
    def forward(self, boards: Boards) -> None:
        """Write the first layer's `sums`, and give rows to the states that have earned them."""
        for sample in range(len(boards)):
            self.indexer.update(boards[sample])
            indices, used = self.indexer.indices, self.used[sample]
            for pattern in range(len(indices)):
                row = self.rows[np.uint64(indices[pattern])]
                used[pattern] = row if row > NO_ROW else _meet(self, indices[pattern])
        for sample in range(len(boards)):
            add_rows(self.biases, 1, self.weights, self.used[sample], self.sums[sample])

    @kernel
    def backward(self, gradients: Matrix, rate: float) -> None:
        """A step down the `gradients` of those sums."""
        steps, uses, touched, count = self.steps, self.uses, self.touched, 0
        for sample in range(len(gradients)):
            square = dot(gradients[sample], gradients[sample])
            for row in self.used[sample]:
                touched[count] = row
                count += uses[np.uint64(row)] == 0
                uses[np.uint64(row)] += 1
                steps[np.uint64(row)] += square
        for row in touched[:count]:
            square = steps[row] / (len(self.biases) * uses[row])
            steps[row] = _step_size(self.squares[row], square, RATE_FACTOR * rate) / (uses[row] + 1)
        steps[NO_ROW] = 0
        for sample in range(len(gradients)):
            _descend(self, self.used[sample], gradients[sample])
        for row in touched[:count]:
            steps[row] = uses[row] = 0


@helper
def _descend(layer: PatternRows, rows: Ints, gradient: Vector) -> None:
    for column in range(0, len(gradient), SIMD_WIDTH):
        lanes = load(gradient, column)
        for row in rows:
            weights, step = layer.weights[np.uint64(row)], layer.steps[np.uint64(row)]
            store(weights, column, add_scaled(load(weights, column), -step, lanes))


@helper
def _meet(layer: PatternRows, index: int) -> int:
    if layer.free_row < len(layer.weights):
        layer.rows[index] -= 1
        if layer.rows[index] <= -MEETINGS_FOR_A_ROW:
            layer.rows[index] = layer.free_row
            layer.free_row += 1
    return max(int(layer.rows[index]), NO_ROW)


@helper
def _step_size(squares: Vector, square: float, rate: float) -> float:
    squares[0] = SQUARE_MEMORY * squares[0] + square
    squares[1] = SQUARE_MEMORY * squares[1] + 1
    return rate / math.sqrt(squares[0] / squares[1] + EPSILON)
