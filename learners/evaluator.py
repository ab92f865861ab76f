"""An evaluation function: the value of an afterstate. Any search can play any evaluator."""

from collections.abc import Callable
from typing import cast

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board, Vector


class Evaluator(Compiled):
    seat: int  # whose turn it is at the next board. Only an evaluator that makes positions needs it
    # With dice: a quicker evaluator that a search may use to pass over bad moves.
    pruning_net = cast("Evaluator | None", None)

    @kernel
    def value(self, board: Board) -> float:
        """The points that the side to move can expect, before it rolls. The game is not over."""
        raise NotImplementedError

    @kernel
    def result_value(self, points: int) -> float:
        """What a finished game is worth to the side to move, on the same scale."""
        return points

    @kernel
    def write_chances(self, board: Board, chances: Vector) -> bool:
        """For each gap between results, the chance to end above it, as far as there is room.

        False if it has no such opinion.
        """
        return False

    @kernel
    def win_margin(self, board: Board) -> float:
        """Its chance to win, less its chance to lose. From the points alone this is a guess."""
        return min(max(self.value(board), -1.0), 1.0)

    @kernel
    def reset(self) -> None:
        """Forget earlier boards, so that what follows does not depend on them even by rounding."""


@kernel
def zero_value(board: Board) -> float:
    return 0


class FunctionEvaluator(Evaluator):
    """A fixed function of the board, such as a game's `material`."""

    function: Callable[[Board], float]

    def __init__(self, function: Callable[[Board], float]) -> None:
        self.function = function

    @kernel
    def value(self, board: Board) -> float:
        return self.function(board)
