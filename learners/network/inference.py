"""Inference on one board at a time, in the manner of NNUE, for thousands of games a second.

Two things make it fast. Boards that are judged in a row are alike, so the first layer's sums are an
accumulator: only the features that changed are added to it. And most rectified units are zero, so
later layers skip them.
"""

import math
from collections.abc import Callable

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Matrix, Vector
from games.compiled.bits import lowest_bit
from games.core.game import FeatureSet, Game
from learners.evaluator import Evaluator
from learners.network.outcomes import (
    Outcomes,
    change_sides,
    expected_points,
    expected_sign,
    put_in_order,
    rule_out,
    write_certainty,
)
from learners.network.simd import (
    SIMD_WIDTH,
    add_scaled,
    aligned_zeros,
    load,
    multiply,
    nonzero,
    padded,
    positive_part,
    store,
)
from learners.network.weights import Weights

# What a hidden unit does with its sum x: 1 / (1 + e**-x), max(x, 0), or max(x, 0)**2.
SIGMOID, RELU, SQUARED_RELU = range(3)
ACTIVATIONS = {"relu": RELU, "squared-relu": SQUARED_RELU}

ONE = np.float32(1)
LOG2_E = np.float32(np.log2(np.e))
MAX_EXPONENT = np.float32(60)
MANTISSA_BITS, EXPONENT_BIAS = 23, 127
# The Taylor series of 2**x, highest power first. For |x| <= 1/2 it is exact to single precision.
POWER_SERIES = tuple(
    np.float32(np.log(2) ** n / np.prod(range(1, n + 1))) for n in range(6, -1, -1)
)


class Layer(Compiled):
    """A hidden layer: one row of `weights` for each input, padded to whole SIMD vectors."""

    weights: Matrix
    biases: Vector
    sums: Vector
    units: Vector

    def __init__(self, weights: Matrix, biases: Vector) -> None:
        self.weights, self.biases = weights, biases
        self.sums, self.units = aligned_zeros(2, len(biases))


class Network(Evaluator):
    write_features: Callable[[Board, Vector], None]
    result_range: Callable[[Board], tuple[int, int]]
    outcomes: Outcomes
    activation: int
    features: Vector  # of the last board
    feature_count: int  # without the padding, since a feature set may go by its length
    accumulated_features: Vector  # those that the accumulator holds
    changes: Vector
    layers: tuple[Layer, ...]
    output_weights: Matrix  # one row for each chance
    output_biases: Vector
    outputs: Vector  # of the last board
    chances: Vector  # the same, made possible and put in order

    def __init__(self, game: Game, features: FeatureSet, weights: Weights, activation: int) -> None:
        """The network reads `weights` where they lie, so that threads can share them."""
        self.write_features, self.feature_count = features.write, len(features.names)
        self.features, self.accumulated_features, self.changes = aligned_zeros(
            3, padded(len(features.names))
        )
        self.set_up(game, weights, activation)

    def set_up(self, game: Game, weights: Weights, activation: int) -> None:
        """All but the inputs."""
        self.outcomes, self.result_range = Outcomes(game.results), game.result_range
        self.activation = activation
        self.weights = weights
        self.layers = tuple(Layer(*layer) for layer in weights.hidden)
        self.output_weights, self.output_biases = weights.output
        self.outputs, self.chances = np.zeros((2, len(self.output_biases)), np.float32)
        self.reset()

    @kernel
    def reset(self) -> None:
        first = self.layers[0]
        for index in range(len(self.accumulated_features)):
            self.accumulated_features[index] = 0
        for unit in range(len(first.sums)):
            first.sums[unit] = first.biases[unit]

    @kernel
    def accumulate(self, board: Board) -> None:
        """Bring the first layer's sums up to date."""
        self.write_features(board, self.features[: self.feature_count])
        changes, first = (
            _note_changes(self.features, self.accumulated_features, self.changes),
            self.layers[0],
        )
        _add_rows(first.sums, changes, first.weights, first.sums)

    @kernel
    def value(self, board: Board) -> float:
        self.accumulate(board)
        inputs = self.layers[0].units
        for depth, layer in enumerate(self.layers):
            if depth:
                _add_rows(layer.biases, inputs, layer.weights, layer.sums)
            _activate(layer.sums, layer.units, self.activation)
            inputs = layer.units
        chances = self.chances
        for output in range(len(chances)):
            total = self.output_biases[output] + dot(inputs, self.output_weights[output])
            chances[output] = self.outputs[output] = sigmoid(total)
        worst, best = self.result_range(board)
        rule_out(self.outcomes, worst, best, chances)
        put_in_order(self.outcomes, chances)
        return expected_points(self.outcomes, chances)

    @kernel
    def write_chances(self, board: Board, chances: Vector) -> bool:
        self.value(board)
        for output in range(len(chances)):
            chances[output] = self.chances[output]
        return True

    @kernel
    def win_margin(self, board: Board) -> float:
        self.value(board)
        return expected_sign(self.outcomes, self.chances)

    @kernel
    def back_up(
        self, leaf: Board, result: float, sign: int, source: Vector, chances: Vector
    ) -> None:
        """Write the chances at a search's leaf, for the side that searched.

        `result` is NaN unless the game is over there, and `sign` is -1 if the other side is to
        move. `source` is this network's `chances` or its `outputs`.
        """
        if math.isnan(result):
            self.value(leaf)
            for output in range(len(chances)):
                chances[output] = source[output]
        else:
            write_certainty(self.outcomes, result, chances)
        if sign < 0:
            change_sides(chances)


@helper
def _note_changes(features: Vector, accumulated_features: Vector, changes: Vector) -> Vector:
    for start in range(0, len(features), SIMD_WIDTH):
        now = load(features, start)
        store(changes, start, add_scaled(now, -1.0, load(accumulated_features, start)))
        store(accumulated_features, start, now)
    return changes


@helper
def _add_rows(base: Vector, inputs: Vector, weights: Matrix, sums: Vector) -> None:
    """sums = base + inputs @ weights, skipping the inputs that are zero."""
    for column in range(0, len(sums), SIMD_WIDTH):
        total = load(base, column)
        for start in range(0, len(inputs), SIMD_WIDTH):
            active = nonzero(load(inputs, start))
            while active:
                row = start + lowest_bit(active)
                active &= active - 1
                total = add_scaled(total, inputs[row], load(weights[row], column))
        store(sums, column, total)


@helper
def _activate(sums: Vector, units: Vector, activation: int) -> None:
    if activation == SIGMOID:
        for unit in range(len(sums)):
            units[unit] = sigmoid(sums[unit])
        return
    for start in range(0, len(sums), SIMD_WIDTH):
        positive = positive_part(load(sums, start))
        store(units, start, positive if activation == RELU else multiply(positive, positive))


@helper
def dot(first: Vector, second: Vector) -> np.float32:
    total = np.float32(0)
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@helper
def sigmoid(x: np.float32) -> np.float32:
    """1 / (1 + e**-x), by arithmetic alone: a loop that calls `exp` is not vectorised."""
    power = min(max(-x * LOG2_E, -MAX_EXPONENT), MAX_EXPONENT)
    whole = np.rint(power)
    two_to_the_rest = np.float32(0)
    for coefficient in POWER_SERIES:
        two_to_the_rest = two_to_the_rest * (power - whole) + coefficient
    two_to_the_whole = np.int32(np.int32(whole) + EXPONENT_BIAS << MANTISSA_BITS).view(np.float32)
    return np.float32(ONE / (ONE + two_to_the_whole * two_to_the_rest))
