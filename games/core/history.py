"""The boards of a game so far, and the draw rules that depend on them."""

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Boards, Ints
from games.compiled.bits import copy_board
from games.core.rules import Rules, sign_for_mover
from games.randomness import hash_board


class History(Compiled):
    """A stack of boards. The referee pushes the moves played; search pushes and pops its own."""

    rules: Rules
    boards: Boards
    keys: Ints
    quiet: Ints  # for each ply, the number of plies since the last irreversible move
    seats: Ints  # for each ply, 0 if the side to move is that of boards[0], and otherwise 1
    ply: int  # the present board is boards[ply]
    first_seat: int  # who is to move at boards[0]

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        # The game is over at max_plies, so nothing is ever pushed beyond it.
        self.boards = rules.new_boards(rules.max_plies + 1)
        self.keys = np.empty(rules.max_plies + 1, np.int64)
        self.quiet = np.empty(rules.max_plies + 1, np.int64)
        self.seats = np.zeros(rules.max_plies + 1, np.int64)

    @property
    def seat(self) -> int:
        return int(seat_to_move(self))

    @kernel
    def restart(self, board: Board) -> None:
        self.ply = 0
        _write_top(self, board, 0)

    @kernel
    def push(self, board: Board) -> None:
        fresh_start = self.rules.irreversible(self.boards[self.ply], board)
        quiet = 0 if fresh_start else self.quiet[self.ply] + 1
        self.seats[self.ply + 1] = self.seats[self.ply] ^ (sign_for_mover(self.rules, board) < 0)
        self.ply += 1
        _write_top(self, board, quiet)

    @kernel
    def result(self) -> int | None:
        """The points of the side to move if the game is over, by the board or by a draw rule."""
        rules = self.rules
        points = rules.result(self.boards[self.ply])
        if points is not None:
            return points
        too_long = self.ply >= rules.max_plies or 0 < rules.quiet_plies <= self.quiet[self.ply]
        if too_long or (rules.repetitions and occurrences(self, 0) >= rules.repetitions):
            return 0
        return None


@helper
def seat_to_move(history: History) -> int:
    seat: int = (history.first_seat + history.seats[history.ply]) % 2
    return seat


@helper
def seat_after(history: History, board: Board) -> int:
    """Who would be to move if the next board were this one."""
    return (seat_to_move(history) + (sign_for_mover(history.rules, board) < 0)) % 2


@helper
def pop(history: History) -> None:
    history.ply -= 1


@helper
def mover_sign(history: History) -> int:
    """What turns the present board's value into that of the side who has just moved."""
    return sign_since(history, history.ply - 1)


@helper
def sign_since(history: History, ply: int) -> int:
    """1 if the side to move is the one that was to move at an earlier ply, and otherwise -1."""
    return 1 if history.seats[history.ply] == history.seats[ply] else -1


@helper
def occurrences(history: History, since: int) -> int:
    """How often the present position has occurred from ply `since` on, this time included."""
    ply, count = history.ply, 1
    # With the other seat to move, the same bytes are the colour-reversed twin.
    step = 1 if history.rules.has_extra_turns else 2
    for earlier in range(ply - step, max(ply - history.quiet[ply], since) - 1, -step):
        count += history.keys[earlier] == history.keys[ply] and sign_since(history, earlier) > 0
    return count


@helper
def _write_top(history: History, board: Board, quiet: int) -> None:
    copy_board(board, history.boards[history.ply])
    history.keys[history.ply] = hash_board(board)
    history.quiet[history.ply] = quiet


@helper
def result_after(history: History, board: Board) -> int | None:
    """What `result` would say if the next board were this one."""
    rules = history.rules
    if rules.repetitions == 0 and rules.quiet_plies == 0 and history.ply + 1 < rules.max_plies:
        return rules.result(board)  # no draw rule can apply, which saves the push
    history.push(board)
    points = history.result()
    pop(history)
    return points
