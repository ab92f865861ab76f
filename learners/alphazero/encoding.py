"""How a torch module sees a board, and how its policy scores moves that have no numbers.

A board becomes planes of numbers, and the policy has planes of the same kind. A move's logit is the
dot product of the policy with the change that the move makes to the board's planes. So where a move
places one piece, its logit is the policy's number for that piece on that cell.
"""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Boards, Ints, IntTable, Matrix, Vector
from games.compiled.bits import copy_board
from games.core.game import FeatureSet, Game
from games.core.grids import Turning, find_turning
from games.core.rules import Rules, sign_for_mover
from learners.patterns.layout import VALUES, states_of_cells

Shape = tuple[int, int, int]  # planes, rows and columns
MOST_KINDS = 16  # a cell with more values is a count, and gets one plane for them all
LOWEST_VALUE = int(VALUES[0])
AS_IT_IS = 0  # the number of the symmetry that changes nothing


class Encoding(Compiled):
    """The inputs are the board's planes, and then one for each roll.

    A game with extra turns has a second set of the policy's planes, for the moves that earn one.
    """

    rules: Rules
    size: int  # of the board's planes together
    area: int  # of one plane
    symmetries: IntTable
    changed: Ints  # the places in the planes that the last move changed,
    changes: Vector  # and by how much

    def __init__(self, game: Game, shape: Shape, symmetries: IntTable) -> None:
        planes, rows, columns = shape
        self.rules, self.symmetries = game.rules, symmetries
        self.size, self.area = planes * rows * columns, rows * columns
        self.input_shape = planes + game.has_dice * len(game.rolls), rows, columns
        self.policy_shape = planes * (1 + game.has_extra_turns), rows, columns
        self.changed = np.empty(2 * self.size, np.int64)
        self.changes = np.empty(2 * self.size, np.float32)

    @kernel
    def write_planes(self, board: Board, symmetry: int, planes: Vector) -> None:
        raise NotImplementedError

    @kernel
    def set_board(self, board: Board, symmetry: int) -> None:
        """The one that the next moves are from."""
        raise NotImplementedError

    @kernel
    def find_changes(self, after: Board, is_extra_turn: bool) -> int:
        """Fill `changed` and `changes` for a move. Returns how many there are."""
        raise NotImplementedError

    @kernel
    def write_inputs(self, board: Board, roll: int, symmetry: int, inputs: Vector) -> None:
        self.write_planes(board, symmetry, inputs[: self.size])
        for place in range(len(inputs) - self.size):
            inputs[self.size + place] = place // self.area == roll

    @kernel
    def write_logits(
        self, board: Board, moves: Boards, symmetry: int, policy: Vector, logits: Vector
    ) -> None:
        self.set_board(board, symmetry)
        for move in range(len(moves)):
            is_extra_turn = sign_for_mover(self.rules, moves[move]) > 0
            planes, logit = policy[self.size * is_extra_turn :], 0.0
            for change in range(self.find_changes(moves[move], is_extra_turn)):
                logit += self.changes[change] * planes[self.changed[change]]
            logits[move] = logit

    @kernel
    def add_gradient(
        self, board: Board, moves: Boards, symmetry: int, of_logits: Vector, of_policy: Vector
    ) -> None:
        """The chain rule for `write_logits`."""
        self.set_board(board, symmetry)
        for move in range(len(moves)):
            is_extra_turn = sign_for_mover(self.rules, moves[move]) > 0
            planes = of_policy[self.size * is_extra_turn :]
            for change in range(self.find_changes(moves[move], is_extra_turn)):
                planes[self.changed[change]] += self.changes[change] * of_logits[move]


class GridEncoding(Encoding):
    """A plane for each kind of content. A cell beyond the grid fills whole planes of its own."""

    firsts: Ints  # for each cell, its place in the first of its planes
    offsets: IntTable  # for each cell and each of its values, the way from there to the plane,
    amounts: Matrix  # and what to write
    destinations: IntTable  # for each symmetry, where it takes each cell
    turned_cells: Ints  # with their signs, these show an afterstate as the mover saw the board
    turned_signs: Ints
    board: Board
    symmetry: int

    def __init__(self, game: Game, grid: tuple[int, int]) -> None:
        area, states = grid[0] * grid[1], states_of_cells(game)
        kinds = states.max(axis=1, keepdims=True) + 1
        is_count, cells = kinds > MOST_KINDS, np.arange(len(states))
        ends = np.cumsum(np.where(is_count, 1, kinds)[area - 1 :])  # the grid's cells share planes
        super().__init__(game, (int(ends[-1]), *grid), game.all_symmetries)
        self.firsts = np.concatenate([cells[:area], ends[:-1] * area])
        self.offsets = np.where(is_count, 0, states) * area
        self.amounts = np.where(is_count, (states + 1) / kinds, 1).astype(np.float32)
        self.destinations, self.board = self.symmetries.argsort(), game.start.board.copy()
        self.turned_cells, self.turned_signs = cells, np.ones_like(cells)
        turning = _turning(game, grid)
        self.turned_cells[:area], self.turned_signs[:area] = turning.cells, turning.sign

    @kernel
    def write_planes(self, board: Board, symmetry: int, planes: Vector) -> None:
        for place in range(len(planes)):
            planes[place] = 0
        for cell in range(len(board)):
            value = board[self.symmetries[symmetry, cell]] - LOWEST_VALUE
            for place in _places(self, cell, value):
                planes[place] = self.amounts[cell, value]

    @kernel
    def set_board(self, board: Board, symmetry: int) -> None:
        copy_board(board, self.board)
        self.symmetry = symmetry

    @kernel
    def find_changes(self, after: Board, is_extra_turn: bool) -> int:
        board, cells, signs, count = self.board, self.turned_cells, self.turned_signs, 0
        for cell in range(len(board)):
            new = after[cell] if is_extra_turn else signs[cell] * after[cells[cell]]
            if new != board[cell]:
                count = self.note(cell, board[cell], -1, self.note(cell, new, 1, count))
        return count

    @kernel
    def note(self, cell: int, value: int, sign: int, count: int) -> int:
        """Add a value's coming or going to the changes. A whole plane counts as one cell does."""
        cell, value = self.destinations[self.symmetry, cell], (value - LOWEST_VALUE) % len(VALUES)
        amount = sign * self.amounts[cell, value] / (1 if cell < self.area else self.area)
        for place in _places(self, cell, value):
            self.changed[count], self.changes[count], count = place, amount, count + 1
        return count


@helper
def _places(encoding: GridEncoding, cell: int, value: int) -> range:
    first = encoding.firsts[cell] + encoding.offsets[cell, value]
    return range(first, first + (1 if cell < encoding.area else encoding.area))


class FeatureEncoding(Encoding):
    """Without a grid, each of the game's features is a plane of one cell."""

    write: Callable[[Board, Vector], None]
    before: Vector
    after: Vector

    def __init__(self, game: Game, features: FeatureSet) -> None:
        identity = np.arange(len(game.start.board))[None]
        super().__init__(game, (len(features.names), 1, 1), identity)
        self.write, (self.before, self.after) = features.write, np.empty((2, self.size), np.float32)

    @kernel
    def write_planes(self, board: Board, symmetry: int, planes: Vector) -> None:
        self.write(board, planes)

    @kernel
    def set_board(self, board: Board, symmetry: int) -> None:
        self.write(board, self.before)

    @kernel
    def find_changes(self, after: Board, is_extra_turn: bool) -> int:
        self.write(after, self.after)
        old, new, changed, changes, count = self.before, self.after, self.changed, self.changes, 0
        for place in range(len(new)):
            change = new[place] - old[place]
            changed[count], changes[count] = place, change
            count += change != 0
        return count


def grid_of(game: Game) -> tuple[int, int] | None:
    return game.shape if game.has_own_features else game.likely_shape


def features_of(game: Game) -> FeatureSet:
    """For a game without a grid: its first set that is not of patterns."""
    plain = (features for features in game.features.values() if not features.states)
    return next(plain, None) or dataclasses.replace(game, features={}).features["raw"]


def new_encoding(game: Game) -> Encoding:
    """It holds buffers, so each thread needs its own."""
    grid = grid_of(game)
    return GridEncoding(game, grid) if grid else FeatureEncoding(game, features_of(game))


@functools.cache
def _turning(game: Game, grid: tuple[int, int]) -> Turning:
    return find_turning(game.survey, grid)
