"""What brings in the cube: an option, or an ID."""

from games.backgammon.cube.ids import MatchState, match_state_in
from games.backgammon.cube.stakes import MAX_LENGTH, Stakes, check_has_cube
from games.catalog import find_game
from games.core.game import Game
from games.world import World
from selfplay.support.quantities import read_count


def read_stakes(
    game: Game,
    cube: bool = False,
    match_to: int | str | None = None,
    jacoby: bool = False,
    beavers: bool = False,
) -> Stakes | None:
    """Those of the first game, or None for cubeless play. Each of the options implies `cube`."""
    if not (cube or jacoby or beavers or match_to is not None):
        return None
    check_has_cube(game)
    length = 0 if match_to is None else read_count(match_to, "the match length", high=MAX_LENGTH)
    return Stakes(length=length, jacoby=bool(jacoby), beavers=bool(beavers))


def read_match_state(game: str | World, text: str) -> MatchState:
    """From an XGID or a GNU ID. A bare position ID stands for money play, before the roll."""
    check_has_cube(game := find_game(game))
    return match_state_in(game, text) or MatchState(game.position(text))
