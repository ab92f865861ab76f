"""Positions and moves as values, for people and Python programs. Kernels use bare boards.

Programs make millions of these, so they are built from slots and bytes, and a move works out its
position only when asked.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from games.compiled.arrays import Board
from games.core.rules import NOT_OVER
from games.errors import InputError, check_type, quote

if TYPE_CHECKING:
    from games.core.game import Game

MAX_MOVE_TEXT = 200


class Position:
    """A board and whose turn it is. Two positions are equal if they are written the same."""

    __slots__ = ("_cells", "_game", "_seat")

    def __init__(self, game: "Game", board: Board | bytes, seat: int) -> None:
        self._game, self._seat = game, seat
        self._cells = board if isinstance(board, bytes) else board.tobytes()

    @property
    def game(self) -> "Game":
        return self._game

    @property
    def board(self) -> Board:
        """A copy of the board, as the side to move sees it."""
        return np.frombuffer(bytearray(self._cells), np.int8)

    def __bytes__(self) -> bytes:
        return self._cells

    @property
    def seat(self) -> int:
        """0 if the first player is to move, 1 if the second."""
        return self._seat

    @property
    def result(self) -> int | None:
        """The points of the side to move if the game is over, and otherwise None."""
        points = self._game.move_lister.result(self._cells)
        return None if points == NOT_OVER else points

    def moves(self, dice: Sequence[int] | None = None) -> list["Move"]:
        """Every legal move, and none once the game is over."""
        known = self._game.known_moves
        if known is None or (dice is not None and len(dice)):
            return self._new_moves(dice)
        key = self._cells, self._seat
        if key not in known:
            known[key] = self._new_moves(None)
        return known[key].copy()

    def _new_moves(self, dice: Sequence[int] | None) -> list["Move"]:
        rolled, boards, count = self._afterstates(dice)
        turn, moves = (self, rolled, boards, 0), []
        for number in range(count):
            move = Move()
            move._turn = turn
            move._number = number
            moves.append(move)
        return moves

    def move_to(self, board: bytes, dice: Sequence[int] | None = None) -> "Move | None":
        """The first legal move that leaves this board to the opponent, if there is one."""
        rolled, boards, _ = self._afterstates(dice)
        found = boards.find(board)
        while found > 0 and found % len(board):
            found = boards.find(board, found + 1)
        return None if found < 0 else Move.known(self, rolled, found // len(board), board)

    def _afterstates(self, dice: Sequence[int] | None) -> tuple[tuple[int, ...], bytes, int]:
        """The roll as the game lists it, the boards after the moves end to end, and how many."""
        game = self._game
        try:
            roll, rolled = game.roll_table[dice]  # type: ignore[index]
        except (KeyError, TypeError):
            if self.result is not None:
                return (), b"", 0
            roll = game.roll_number(dice)
            rolled = list(game.rolls)[roll]
        boards = game.move_lister.afterstates(self._cells, roll)
        return rolled, boards, len(boards) // len(self._cells)

    def move(self, text: str, dice: Sequence[int] | None = None) -> "Move":
        """The legal move that `text` names. If there is none, an `InputError` gives the reason."""
        check_type(text, str, "a move")
        if self.result is not None:
            raise InputError("the game is over")
        if len(text) > MAX_MOVE_TEXT:
            raise InputError(f"{quote(text)} is too long to be a move")
        return self._game.read_move(text.strip(), self, self._game.as_listed(dice))

    def draw(self, dice: Sequence[int] = (), seat: int = 0) -> str:
        """The board as plain text, seen from one side of the table."""
        return self._game.picture(self, dice, seat).plain  # type: ignore[no-any-return]

    def _repr_html_(self) -> str:
        return self._game.picture_as_html(self)

    def __str__(self) -> str:
        return self._game.write_position(self.board, self._seat)

    def __repr__(self) -> str:
        return f"<{self._game.name} position {self}>"

    def __eq__(self, other: object) -> bool:
        if not (isinstance(other, Position) and self._game is other._game):
            return False
        is_same_board = self._cells == other._cells
        return (is_same_board and self._seat == other._seat) or str(self) == str(other)

    def __hash__(self) -> int:
        return hash(self._cells)


class Move:
    """One whole turn. `str(move)` is its name in the game's notation."""

    __slots__ = ("_number", "_turn")
    _number: int
    # Shared by the moves of one turn: the position, the roll, their boards end to end, and the
    # number of the first of those.
    _turn: tuple[Position, tuple[int, ...], bytes, int]

    @classmethod
    def known(cls, before: Position, dice: tuple[int, ...], number: int, board: bytes) -> "Move":
        """A move that is already known to be legal."""
        move = cls()
        move._turn, move._number = (before, dice, board, number), number
        return move

    @property
    def before(self) -> Position:
        return self._turn[0]

    @property
    def dice(self) -> tuple[int, ...]:
        return self._turn[1]

    @property
    def number(self) -> int:
        """Its place among the legal moves."""
        return self._number

    @property
    def position(self) -> Position:
        """Where it leads: the opponent is to move, unless this earns an extra turn."""
        before, _, boards, first = self._turn
        size = len(before._cells)
        start = (self._number - first) * size
        game, cells, seat = before._game, boards[start : start + size], before._seat
        return Position(
            game, cells, game.seat_after(seat, cells) if game.has_extra_turns else 1 - seat
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Move):
            return False
        return (self._number, self._turn[:2]) == (other._number, other._turn[:2])

    def __hash__(self) -> int:
        return hash((self._number, self._turn[:2]))

    def __str__(self) -> str:
        return self.before.game.name_move(self)

    def with_dice(self) -> str:
        """As in `3-1: 8/5 6/5`."""
        return f"{'-'.join(map(str, self.dice))}: {self}" if self.dice else str(self)

    def __repr__(self) -> str:
        return f"<move {self}>"
