"""From what a file lists to a record. A file has a column for each player, and either may begin."""

import dataclasses

from games.backgammon.board import BACKGAMMON, from_other_side
from games.backgammon.cube.doubles import BEAVER, PASS, TAKE, CubeRecord
from games.backgammon.cube.stakes import Stakes
from games.backgammon.notation import check_unfinished
from games.backgammon.records.columns import LEFT, RIGHT
from games.compiled.arrays import Board
from games.core.position import Position
from games.core.records import Record
from games.errors import InputError


class RecordBuilder:
    def __init__(self, start: Position, stakes: Stakes | None, seed: int | None) -> None:
        """`stakes` have the columns for their seats, and are None if there is no cube."""
        self.record = CubeRecord(start, stakes=stakes) if stakes else Record(start)
        self.record.seed = seed
        self.first_column: int | None = None  # until somebody acts
        self.set_up: Board | None = None  # as the left player sees it, until it is clear who moves
        self.named_mover: int | None = None  # the column that is to move there, if the file says

    def begin_turn(self, column: int) -> None:
        """Before a player's roll or double."""
        record = self.record
        if self.first_column is None:
            self.first_column = column
            if column == RIGHT and isinstance(record, CubeRecord):
                record.stakes, record.is_swapped = record.stakes.swapped(), True
        if self.set_up is not None:
            position, self.set_up = self.position(self.set_up, LEFT, column), None
            if record.moves or record.set_ups:
                record.go_on_from(position)
            else:
                record.start = position

    def before_roll(self, column: int) -> None:
        if isinstance(self.record, CubeRecord) and self.record.doubles:
            if self.record.open_double:  # nobody writes the take of a beaver
                self.record.answer(TAKE)
            if self.record.doubles[-1].answer == PASS:
                raise InputError("the game goes on after a double was passed")
        self.begin_turn(column)
        if self.seat_of(column) != self.record.seat_to_move:
            raise InputError("one player moves twice in a row")

    def seat_of(self, column: int) -> int:
        return (column - (self.first_column or LEFT)) % 2

    def position(self, board: Board, seen_from: int, to_move: int) -> Position:
        board = board if seen_from == to_move else from_other_side(board)
        check_unfinished(board)
        return Position(self.record.start.game, board, self.seat_of(to_move))

    def set_cube(self, value: int | None = None, owner: int | None = None) -> None:
        """As in a position that is set up. `owner` is a column."""
        record = self.record
        if value in (None, 1) and not isinstance(record, CubeRecord):
            return
        record = self._with_cube()
        stakes = record.final_stakes
        if not record.doubles and (owner is None or not record.moves):
            seat = stakes.owner if owner is None else self.seat_of(owner)
            record.stakes = dataclasses.replace(stakes, cube=value or stakes.cube, owner=seat)
        elif value not in (None, stakes.cube):
            raise InputError(f"the cube is set to {value}, though it stands at {stakes.cube}")

    def double(self, column: int) -> None:
        """A double in answer to a double is a beaver."""
        record = self._with_cube()
        if (offer := record.open_double) and offer.answerer == self.seat_of(column):
            record.stakes = dataclasses.replace(record.stakes, beavers=not record.stakes.length)
            record.answer(BEAVER)
        else:
            self.begin_turn(column)
            record.double(self.seat_of(column))

    def answer(self, answer: str) -> None:
        self._with_cube().answer(answer)

    @property
    def awaits_answer(self) -> bool:
        return isinstance(self.record, CubeRecord) and self.record.open_double is not None

    def _with_cube(self) -> CubeRecord:
        if not isinstance(self.record, CubeRecord):
            raise InputError("the cube is used, though the file says that there is none")
        return self.record

    def finished(self, players: tuple[str, str], winner: int | None, points: int) -> Record:
        """`players` and `winner` go by the columns. A pass or the board overrules the file."""
        record = self.record
        try:
            if not record.error:
                mover = ((self.first_column or LEFT) + record.seat_to_move) % 2
                self.begin_turn(mover if self.named_mover is None else self.named_mover)
        except InputError as error:
            record.fail(str(error))
        record.players = players[::-1] if self.first_column == RIGHT else players
        cube = 1
        if isinstance(record, CubeRecord):
            _infer_what_is_unwritten(record, points)
            cube = record.stakes.limit if record.error else record.final_stakes.cube
        if points > (most := BACKGAMMON * cube):  # some servers' code for a resigned match
            record.remark = f"no game can win {points:,} points with that cube, so it counts {most}"
            points = most
        if record.result is None and (on_board := record.settled().result):
            if cube > 1 and points:  # a file may leave out the points beyond the match
                record.result = points if on_board > 0 else -points
        elif record.result is None and winner is not None:
            record.result = -points if self.seat_of(winner) else points
        return record


def _infer_what_is_unwritten(record: CubeRecord, points: int) -> None:
    if record.open_double and record.open_double.beavers:
        record.answer(TAKE)
    stakes, is_gammon = record.final_stakes, abs(record.final.result or 0) > 1
    if is_gammon and points == 1 and not (stakes.length or stakes.jacoby) and stakes.owner is None:
        record.stakes = dataclasses.replace(record.stakes, jacoby=True)
        record.remark = "a gammon won one point, so that game is taken to have the Jacoby rule"
