"""One decision at a time, for callers in Python: quick to make, and open to Ctrl-C."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from games.compiled import Compiled, kernel, unchecked
from games.compiled.arrays import Board, IntTable
from games.compiled.bits import copy_board
from games.compiled.callbacks import CallbackInterruptedError
from games.compiled.clock import nanoseconds
from games.core.game import Game
from games.core.position import Move, Position
from games.core.records import Record
from games.core.referee import Referee
from games.errors import InputError, check_type
from learners.players import Player
from learners.workers import POLL_SECONDS, StopFlag, current_stop_flag, stop_flag_is

T = TypeVar("T")
# Compiled code cannot hear Ctrl-C. A choice that takes longer than this many nanoseconds starts
# again on another thread, and this one waits.
PATIENCE = 20_000_000
GAME_OVER, STOPPED = -1, -2
NO_PAST = np.zeros((0, 2), np.int64)


def referee_at(
    position: Position, dice: Sequence[int] | None, past: Sequence[Move] = ()
) -> Referee:
    """A referee with `position` to be played, which knows the moves that led there."""
    game = position.game
    referee = Referee(game.rules, seed=0)
    start, played = _replay_of(position, past)
    _set_up(referee, start.board, position.board, position.seat, played, game.roll_number(dice))
    return referee


def referees_along(record: Record) -> Iterator[Referee]:
    """One referee, which stands before each move of a record in turn."""
    game = record.start.game
    referee = Referee(game.rules, seed=0)
    history = referee.history
    for ply, move in enumerate(record.moves):
        is_fresh = ply == 0 or ply in record.set_ups
        if not is_fresh:
            history.push(move.before.board)
        if is_fresh or history.result() is not None:  # as in `_set_up`
            history.restart(move.before.board)
            history.first_seat = move.before.seat
        referee.begin_turn(game.roll_number(move.dice))
        yield referee


def _replay_of(position: Position, past: Sequence[Move]) -> tuple[Position, IntTable]:
    if not past:
        return position, NO_PAST
    for move in past:
        check_type(move, Move, "each of the past moves")
    table = position.game.roll_table
    if bytes(past[-1].position) != bytes(position) or past[0].before.game is not position.game:
        raise InputError("the past moves do not lead to the position")
    return past[0].before, np.array([(table[move.dice][0], move.number) for move in past])


@kernel
def _set_up(
    referee: Referee, start: Board, board: Board, seat: int, played: IntTable, roll: int
) -> None:
    history = referee.history
    referee.games_begun += 1
    history.restart(start)
    for ply in range(len(played)):
        referee.begin_turn(played[ply, 0])
        # People play on where the rules would let them claim a draw. Then the past is dropped.
        if referee.over or played[ply, 1] >= referee.count:
            break
        referee.play(played[ply, 1])
    differences = history.ply != len(played) or history.result() is not None
    for cell in range(len(board)):
        differences |= history.boards[history.ply, cell] != board[cell]
    if differences:
        history.restart(board)
    history.first_seat = (seat - history.seats[history.ply]) % 2
    referee.begin_turn(roll)


class Decider(Compiled):
    """A compiled player with a referee of its own. One thread uses it at a time."""

    player: Player
    referee: Referee
    stop_flag: StopFlag
    start: Board
    board: Board  # the position's, and then the one after the move
    played: IntTable

    def __init__(self, game: Game, make: Callable[[], Any]) -> None:
        self.stop_flag, self.referee = StopFlag(), Referee(game.rules, seed=0)
        with stop_flag_is(self.stop_flag):
            self.player = make()
        self.start, self.board, self.played = game.start.board, game.start.board, NO_PAST
        self._cells, self._is_slow = self.board.data.cast("B"), False
        self._decide = unchecked(_decide)

    def choose(
        self, position: Position, dice: Sequence[int] | None, past: Sequence[Move], seed: int
    ) -> Move:
        game = position.game
        roll = game.roll_number(dice)
        if past:
            start, self.played = _replay_of(position, past)
            self.start = start.board
        self._cells[:] = bytes(position)
        arguments = self, len(past), position.seat, roll, seed
        try:
            number = STOPPED if self._is_slow else self._decide(*arguments, PATIENCE)
        except CallbackInterruptedError:
            raise KeyboardInterrupt from None
        if number == STOPPED:
            started = time.perf_counter_ns()
            number = interruptibly(lambda: self._decide(*arguments, 0), self.stop_flag)
            self._is_slow = time.perf_counter_ns() - started > PATIENCE // 2
        if number == GAME_OVER:
            raise game_is_over(position)
        return Move.known(position, game.roll_list[roll], number, self._cells.tobytes())


@kernel
def _decide(decider: Decider, past: int, seat: int, roll: int, seed: int, patience: int) -> int:
    referee, flag, board = decider.referee, decider.stop_flag, decider.board
    _set_up(referee, decider.start if past else board, board, seat, decider.played[:past], roll)
    if referee.over:
        return GAME_OVER
    referee.policy_rng.restart(seed)
    flag.deadline = nanoseconds() + patience if patience else 0
    number = decider.player.choose(referee)
    if flag.is_set:
        flag.is_set = False
        return STOPPED
    copy_board(referee.moves[number], board)
    return number


def game_is_over(position: Position) -> InputError:
    return InputError(f"the game is over at {position}, so there is no move to choose")


def interruptibly(job: Callable[[], T], stop_flag: StopFlag) -> T:
    """Do a job on another thread. Ctrl-C sets the flag, which the job must heed."""
    outcome: list[Any] = []

    def work() -> None:
        try:
            with stop_flag_is(stop_flag):
                outcome.append(job())
        except BaseException as error:
            outcome.append(error)

    thread, callers_flag = threading.Thread(target=work, daemon=True), current_stop_flag()
    thread.start()
    try:
        while thread.is_alive():
            thread.join(POLL_SECONDS)
            if callers_flag.is_set:
                raise KeyboardInterrupt
    except BaseException:
        stop_flag.is_set = True
        raise
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]  # type: ignore[no-any-return]
