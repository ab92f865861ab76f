"""Players that look ahead."""

from games.core.game import Game
from games.errors import InputError
from learners.evaluator import Evaluator
from learners.search.alpha_beta import AlphaBeta
from learners.search.base import MAX_DEPTH, Search
from learners.search.expectimax import CANDIDATES, MARGIN, MAX_DICE_DEPTH, SHORTLIST, Expectimax


def max_depth(game: Game) -> int:
    return MAX_DICE_DEPTH if game.has_dice else MAX_DEPTH


def check_depth(game: Game, depth: float) -> None:
    if not 1 <= depth <= max_depth(game):
        raise InputError(f"depth must be from 1 to {max_depth(game)} in {game.name}, not {depth:g}")


def new_search(
    game: Game,
    evaluator: Evaluator,
    depth: int,
    seconds: float = 0,
    candidates: int = CANDIDATES,
    margin: float = MARGIN,
    shortlist: int = SHORTLIST,
) -> Search:
    """The search that suits a game. With `seconds` it goes as deep as it can, up to `depth`."""
    if game.has_dice:
        return Expectimax(game.rules, evaluator, depth, seconds, candidates, margin, shortlist)
    return AlphaBeta(game.rules, evaluator, depth, seconds)
