"""An evaluation function: the value of an afterstate. Any search can play any evaluator."""

from collections.abc import Callable

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board


class Evaluator(Compiled):
    seat: int  # whose turn it is at the next board. Only an evaluator that makes positions needs it

    @kernel
    def value(self, board: Board) -> float:
        """The points that the side to move can expect, before it rolls. The game is not over."""
        raise NotImplementedError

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
