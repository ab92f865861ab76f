"""Positions and moves as values, for people and Python programs. Kernels use bare boards."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from games.compiled.arrays import Board

if TYPE_CHECKING:
    from games.game import Game


class Position:
    """A board and whose turn it is. Two positions are equal if they are written the same."""

    __slots__ = ("_cells", "_game", "_seat")

    def __init__(self, game: "Game", board: Board, seat: int) -> None:
        self._game, self._cells, self._seat = game, board.tobytes(), seat

    @property
    def game(self) -> "Game":
        return self._game

    @property
    def board(self) -> Board:
        """A copy of the board, as the side to move sees it."""
        return np.frombuffer(self._cells, np.int8).copy()

    @property
    def seat(self) -> int:
        """0 if the first player is to move, 1 if the second."""
        return self._seat

    @property
    def result(self) -> int | None:
        """The points of the side to move if the game is over, and otherwise None."""
        return self.game.rules.result(self.board)

    def moves(self, dice: Sequence[int] | None = None) -> list["Move"]:
        """Every legal move, and none once the game is over."""
        if self.result is not None:
            return []
        game, rules, board = self.game, self.game.rules, self.board
        roll = rules.rolls[game.roll_number(dice)]
        rows = rules.new_boards(rules.max_moves)
        after = rows[: rules.moves(board, roll, rows)].copy()
        # Naming costs more than finding the moves, so it waits until a name is asked for.
        names = functools.cache(
            lambda: game.name_moves(board, self.seat, tuple(roll.tolist()), after)
        )
        return [
            Move(Position(game, row, 1 - self.seat), number, names)
            for number, row in enumerate(after)
        ]

    def __str__(self) -> str:
        return self.game.write_position(self.board, self.seat)

    def __repr__(self) -> str:
        return f"<{self.game.name} position {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self.game is other.game and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(self._cells)


@dataclass(frozen=True)
class Move:
    """One whole turn. `str(move)` is its name in the game's notation."""

    position: Position
    """Where it leads, with the opponent to move."""
    number: int
    """Its place among the legal moves."""
    _names: Callable[[], list[str]] = field(compare=False)

    def __str__(self) -> str:
        return self._names()[self.number]

    def __repr__(self) -> str:
        return f"<move {self}>"
