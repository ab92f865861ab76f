"""What a game is: a few functions over a small array, and optional extras with defaults."""

import functools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from games.compiled.arrays import Board, Boards, IntTable, Roll, Vector
from games.compiled.kernels import as_kernel, numba_type
from games.core import defaults
from games.core.drawing import View, as_html
from games.core.endgames import Endgames
from games.core.grids import Turning, find_turning
from games.core.position import Move, Position
from games.core.records import PLAIN, RecordFormat
from games.core.rules import MoveLister, Rules
from games.core.survey import Survey, take_survey
from games.core.symmetries import (
    MAX_SYMMETRIES,
    Shape,
    closure,
    grid_images,
    guess_shape,
    true_symmetries,
)
from games.errors import InputError, check_type, quote
from games.world import World

Dice = tuple[int, ...]
MAX_STATES = 1_000_000  # of all the patterns that a learner sees
TINY_GAME = 10_000  # positions
NO_DICE: Mapping[Dice, float] = {(): 1.0}


@dataclass(frozen=True)
class FeatureSet:
    """The numbers that describe a board to a learner. `write(board, out)` sets every one."""

    names: Sequence[str]
    write: Callable[[Board, Vector], None]
    version: int = 1
    settings: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """For a learner, by name, the defaults that go with these features."""
    earlier_versions: tuple[int, ...] = ()
    states: Sequence[int] = ()
    """If given, the features are patterns: each is a whole number below its count of states here,
    and learners keep separate weights for each state."""
    against: str | None = None
    """What runs with these are measured against, if they soon always beat the first baseline."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Game(World):
    """The rules of a game for two players, who take turns.

    A board is an array of small integers, always seen from the side to move. `moves` and `result`
    are compiled, and may be plain Python.
    """

    board: ArrayLike
    """The board at the start. A list of rows is made flat, and gives the `shape`."""
    moves: Callable[[Board, Roll, Boards], int]
    """`moves(board, roll, after)` writes the afterstates: the board after each legal whole turn,
    as the *next* player sees it, in a row of `after`. It returns how many. A blocked player's one
    move is to pass."""
    result: Callable[[Board], int | None]
    """The points of the side to move if the game is over, and otherwise None."""
    max_moves: int
    """The number of rows that `moves` may use."""

    shape: tuple[int, int] | None = None
    """The rows and columns of the grid that the board begins with. Counters may follow it."""
    extra_turn: Callable[[Board], bool] = defaults.never_again
    """Whether the side that has just moved is to move again.

    `moves` leaves such a board as that side sees it, and marks it in some cell.
    """
    results: Sequence[int] = (-1, 0, 1)
    """Every possible result, lowest first."""
    rolls: Mapping[Dice, float] = field(default_factory=lambda: NO_DICE)
    """The probability of each roll."""
    first_rolls: Mapping[Dice, float] | None = None
    """The same for the first turn, if it differs."""
    max_plies: int = 1000
    """A game that lasts this many turns is drawn."""
    repetitions: int = 0
    """A game is drawn when a position occurs this often. Zero means never."""
    quiet_plies: int = 0
    """A game is drawn after this many turns without an irreversible move (the half-move clock).

    Zero means never.
    """
    irreversible: Callable[[Board, Board], bool] = defaults.never_irreversible
    """Whether the move from one board to the next restarts those two counts."""
    forcing: Callable[[Board], bool] = defaults.never_forcing
    """Whether a board is too unsettled to be judged, so that search must look further.

    This quiescence search is costly, so use it where most moves are forced or lose at once.
    """
    result_range: Callable[[Board], tuple[int, int]] = defaults.any_result
    """The worst and the best result that the side to move can still get, before it rolls.

    A network gives no chance to the results outside that range, and resigning costs no less.
    """
    endgames: Callable[[int], Endgames] | None = None
    """Makes the endgame tables for so many pieces, for the selective search."""
    last_move_loses: bool = False
    """True if the side that ends the game always loses. It tells `check` that this is no slip."""
    lopsided: bool = False
    """True if some side never wins by random moves. It tells `check` that this is no slip."""
    positions: int | None = None
    """An upper bound on the number of boards, if they are few enough for a table."""

    features: Mapping[str, FeatureSet] = field(default_factory=dict)
    """Feature sets by name, the default first. Without any, learners get `patterns`, or `raw`."""
    patterns: Sequence[Sequence[int]] = ()
    """Groups of cells that matter together, in place of the usual lines and blocks."""
    symmetries: Sequence[Sequence[int]] | None = None
    """Orders of the cells that leave a board's value the same. None finds those of the grid."""
    largest: int = 1
    """How far from zero a cell's number usually gets. `raw` has a feature for each step of that."""
    heuristics: Mapping[str, Callable[[Board, Board], float]] = field(default_factory=dict)
    """Fixed players by name. Each scores a move, given the boards before and after it."""
    material: Callable[[Board], float] | None = None
    """A rough value of a board, from -1 to 1. The agent `material` searches with it."""
    baselines: Sequence[str] = ()
    """The agents that `evaluate` plays against, and training is measured against the first.

    Without any, `evaluate` plays `random`, and a run is rated against its own snapshots.
    """
    openings: Sequence[Sequence[str]] = ()
    """The names of the first moves of games that matches begin from."""

    read_position: Callable[[str], tuple[Board, int]] = defaults.read_position
    """Text to a board and the seat to move. It raises `InputError` for an impossible position."""
    write_position: Callable[[Board, int], str] = defaults.write_position
    name_move: Callable[[Move], str] = defaults.name_move
    read_move: Callable[[str, Position, Dice], Move] = defaults.read_move
    """The legal move that someone typed.

    It raises `InputError` with the reason if there is none.
    """
    record_format: RecordFormat = PLAIN
    other_record_formats: Sequence[RecordFormat] = ()
    """One is written to a file with its suffix, and read from a text that opens as it does."""

    draw: Callable[[View], str] = defaults.draw
    sides: tuple[str, str] = ("First", "Second")
    ending: str = ""
    """How a game is won, as in "three in a row"."""
    result_names: Mapping[int, str] = field(default_factory=dict)
    """Names for the kinds of win, by their points."""
    levels: Mapping[str, str] = field(default_factory=dict)
    """Agent options for `play --level`, where the usual ones do not suit."""

    def __post_init__(self) -> None:
        cells = np.asarray(self.board)
        if cells.ndim not in (1, 2) or (cells != cells.astype(np.int8)).any():
            raise InputError("board must be a list, or rows, of whole numbers from -128 to 127")
        if cells.ndim == 2 and self.shape is None:
            object.__setattr__(self, "shape", cells.shape)
        if self.shape is not None:
            object.__setattr__(self, "shape", _read_shape(self.shape, cells))
        for name in ("patterns", "symmetries"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _read_cell_lists(getattr(self, name), name))
        if not isinstance(self.features, Mapping) or len(self.sides) != 2:
            raise InputError("features must be a dictionary of FeatureSet, and sides two names")
        if not self.features:
            names = defaults.raw_feature_names(len(self.start.board), max(self.largest, 1))
            object.__setattr__(self, "features", {"raw": FeatureSet(names, defaults.raw_features)})

    @functools.cached_property
    def start(self) -> Position:
        return Position(self, np.array(self.board, np.int8), seat=0)

    @functools.cached_property
    def rules(self) -> Rules:
        """The part of the game that kernels use. Asking for it compiles it."""
        functions = "moves", "result", "irreversible", "forcing", "extra_turn", "result_range"
        limits = "max_moves", "max_plies", "repetitions", "quiet_plies", "has_dice"
        first_rolls = self.first_rolls or self.rolls
        return Rules(
            **{name: getattr(self, name) for name in (*functions, *limits)},
            has_extra_turns=self.has_extra_turns,
            start=self.start.board,
            rolls=np.array(list(self.rolls), np.int8),
            roll_probabilities=np.array(list(self.rolls.values()), float),
            first_roll_probabilities=np.array(
                [first_rolls.get(roll, 0) for roll in self.rolls], float
            ),
            best_result=self.results[-1],
        )

    @functools.cached_property
    def move_lister(self) -> MoveLister:
        return MoveLister(self.rules)

    @functools.cached_property
    def survey(self) -> Survey:
        return take_survey(self.rules)

    @functools.cached_property
    def turning(self) -> Turning:
        assert self.shape
        return find_turning(self.survey, self.shape)

    @functools.cached_property
    def all_symmetries(self) -> IntTable:
        """Those declared with all their combinations, or those found. The identity is first."""
        cells = len(self.start.board)
        if self.symmetries is not None:
            return closure(self.symmetries, cells, MAX_SYMMETRIES)
        shape = self.likely_shape or (1, cells)
        return true_symmetries(self.move_lister, self.survey, grid_images(shape, cells))

    @functools.cached_property
    def likely_shape(self) -> Shape | None:
        return self.shape or guess_shape(self.move_lister, self.survey)

    @functools.cached_property
    def has_extra_turns(self) -> bool:
        return self.extra_turn is not defaults.never_again

    @property
    def has_own_features(self) -> bool:
        return any(found.write is not defaults.raw_features for found in self.features.values())

    def seat_after(self, seat: int, after: bytes) -> int:
        """Who is to move at an afterstate of `seat`."""
        again = self.has_extra_turns and self.extra_turn(np.frombuffer(bytearray(after), np.int8))
        return seat if again else 1 - seat

    @functools.cached_property
    def known_moves(self) -> dict[tuple[bytes, int], list[Move]] | None:
        """In a tiny game, each position's moves are made only once."""
        return {} if (self.positions or math.inf) <= TINY_GAME and not self.has_dice else None

    def picture(self, position: Position, dice: Sequence[int] = (), seat: int = 0) -> Any:
        """The drawing of a position, as the `Text` of the library rich."""
        from rich.text import Text

        return Text.from_ansi(self.draw(View(position, seat, tuple(dice))))

    def picture_as_html(self, position: Position) -> str:
        return as_html(self.draw(View(position, unicode=True)))

    def compile_all(self) -> None:
        """Compile every function that kernels call, to find what cannot be."""
        wanted: list[tuple[Any, Any]] = [(self.material, Callable[[Board], float])]
        wanted += [
            (found.write, Callable[[Board, Vector], None]) for found in self.features.values()
        ]
        wanted += [(score, Callable[[Board, Board], float]) for score in self.heuristics.values()]
        for function, annotation in wanted:
            if function is not None:
                as_kernel(function, numba_type(annotation)).compile()
        _ = self.rules

    @property
    def has_dice(self) -> bool:
        return len(self.rolls) > 1

    def position(self, text: str) -> Position:
        """The position that `text` describes, in the game's own notation."""
        check_type(text, str, "a position")
        try:
            board, seat = self.read_position(text.strip())
            if board.shape != self.start.board.shape:
                raise InputError(f"it needs {len(self.start.board)} numbers")
            self._try_out(Position(self, board, seat))
        except InputError as error:
            raise InputError(f"{quote(text)} is not a {self.name} position: {error}") from None
        return Position(self, board, seat)

    def _try_out(self, position: Position) -> None:
        """The default notation can write any board, whether or not the rules can cope with it."""
        if self.read_position is defaults.read_position:
            try:
                for dice in self.rolls:
                    position.moves(dice)
            except (ArithmeticError, IndexError, ValueError):
                raise InputError("the rules cannot play from it") from None

    @functools.cached_property
    def roll_list(self) -> list[Dice]:
        return list(self.rolls)

    @functools.cached_property
    def roll_table(self) -> dict[Dice | None, tuple[int, Dice]]:
        """For the usual ways to give a roll: its place in `rolls`, and its form there."""
        table: dict[Dice | None, tuple[int, Dice]] = {}
        for number, roll in enumerate(self.rolls):
            table[roll] = number, roll
            if len(roll) in (0, 2):
                table.setdefault(roll[::-1] or None, (number, roll))
        return table

    def as_listed(self, dice: Sequence[int] | None) -> Dice:
        return self.roll_list[self.roll_number(dice)]

    def roll_number(self, dice: Sequence[int] | None) -> int:
        """The place in `rolls` of a roll. The order of its dice matters only if `rolls` says so."""
        try:
            given = () if dice is None else tuple(dice)
            if given in self.roll_table:
                return self.roll_table[given][0]
            alike = [n for n, roll in enumerate(self.rolls) if sorted(roll) == sorted(given)]
            if len(alike) == 1:
                return alike[0]
        except TypeError:
            pass
        if not self.has_dice:
            raise InputError(f"{self.name} has no dice")
        example = next(iter(self.first_rolls or self.rolls))
        raise InputError(f"{self.name} needs a roll such as dice={example}, not {dice}")


def _read_cell_lists(lists: Any, name: str) -> tuple[tuple[int, ...], ...]:
    try:
        return tuple(tuple(map(operator.index, cells)) for cells in lists)
    except TypeError:
        raise InputError(
            f"{name} must be lists of cells' numbers, as in [[0, 1], [1, 0]]"
        ) from None


def _read_shape(shape: Any, board: np.ndarray) -> Shape:
    sides = np.asarray(shape)
    if sides.shape != (2,) or sides.dtype.kind not in "iu" or sides.min() < 1:
        raise InputError(f"shape must be (ROWS, COLUMNS), such as (6, 7), not {quote(shape)}")
    rows, columns = sides.tolist()
    if rows * columns > board.size or board.shape not in ((board.size,), (rows, columns)):
        size = " by ".join(map(str, board.shape))
        raise InputError(f"a shape of {rows} by {columns} does not fit a board of {size} cells")
    return rows, columns
