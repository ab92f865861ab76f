"""What a game gets for each optional part that it leaves out."""

import numpy as np

from games.compiled import kernel
from games.compiled.arrays import Board, Boards, Vector
from games.errors import InputError

SEATS = ("first", "second")


@kernel
def never_irreversible(before: Board, after: Board) -> bool:
    return False


@kernel
def never_forcing(board: Board) -> bool:
    return False


def raw_feature_names(cells: int) -> list[str]:
    return [f"cell {cell} {sign}" for cell in range(cells) for sign in "+-"]


@kernel
def raw_features(board: Board, out: Vector) -> None:
    """Two features a cell: how far its number lies above zero, and how far below."""
    for cell in range(len(board)):
        out[2 * cell] = max(board[cell], 0)
        out[2 * cell + 1] = max(-board[cell], 0)


def write_position(board: Board, seat: int) -> str:
    """The seat to move and the board's numbers, as in `second:0,-1,0`."""
    return f"{SEATS[seat]}:{','.join(map(str, board))}"


def read_position(text: str) -> tuple[Board, int]:
    seat, _, cells = text.partition(":")
    try:
        return np.array([int(cell) for cell in cells.split(",")], np.int8), SEATS.index(seat)
    except (ValueError, OverflowError):
        raise InputError("write the seat and the board's numbers, as in second:0,-1,0") from None


def name_moves(board: Board, seat: int, dice: tuple[int, ...], after: Boards) -> list[str]:
    """Moves are numbered from 1."""
    return [str(number + 1) for number in range(len(after))]
