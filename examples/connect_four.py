"""Connect Four. Try: selfplay train connect_four.py"""

import numpy as np

from selfplay import Game

# The board is 42 cells, row by row from the top. It is always seen by the side to move:
# 1 is a piece of its own, -1 one of the opponent's, and 0 an empty cell.
ROWS, COLUMNS, CELLS = 6, 7, 42
LINES = np.array(
    [
        [(row + step * down) * COLUMNS + column + step * right for step in range(4)]
        for row, column in np.ndindex(ROWS, COLUMNS)
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        if row + 3 * down < ROWS and 0 <= column + 3 * right < COLUMNS
    ]
)


def moves(board, roll, after):
    """Write the board after each legal move into a row of `after`, and return how many."""
    count = 0
    for column in range(COLUMNS):
        for cell in range(CELLS - COLUMNS + column, -1, -COLUMNS):
            if board[cell] == 0:
                for other in range(CELLS):
                    after[count, other] = -board[other]  # as the next player will see it
                after[count, cell] = -1
                count += 1
                break
    return count


def result(board):
    """The points of the side to move if the game is over, and otherwise None."""
    for a, b, c, d in LINES:
        if board[a] < 0 and board[b] < 0 and board[c] < 0 and board[d] < 0:
            return -1
    return 0 if board[:COLUMNS].all() else None


def name_move(move):
    return str(np.flatnonzero(move.before.board[:COLUMNS] == 0)[move.number] + 1)


def draw(view):
    seat = view.position.seat
    marks = {0: ".", 1: view.piece(seat, "XO"[seat]), -1: view.piece(1 - seat, "OX"[seat])}
    rows = view.position.board.reshape(ROWS, COLUMNS)
    return "\n".join([*(" ".join(marks[cell] for cell in row) for row in rows), "1 2 3 4 5 6 7"])


GAME = Game(
    name="connect-four",
    board=[0] * CELLS,
    moves=moves,
    result=result,
    max_moves=COLUMNS,
    # The rest is optional.
    shape=(ROWS, COLUMNS),
    name_move=name_move,
    draw=draw,
    sides=("X", "O"),
)
