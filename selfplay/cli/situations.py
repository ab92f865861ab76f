"""A position with its dice and stakes, from an ID or from separate options."""

from dataclasses import dataclass
from typing import Any

from games.backgammon.cube.ids import MatchState, match_state_in
from games.backgammon.cube.stakes import Stakes
from games.core.game import Dice, Game
from games.core.position import Position
from games.errors import InputError
from selfplay.cli.boards import read_dice
from selfplay.cube.options import read_stakes


@dataclass(frozen=True)
class Situation:
    position: Position
    stakes: Stakes | None
    dice: Dice
    doubled: bool = False

    def with_cube(self) -> MatchState:
        """For money, if no stakes were given."""
        return MatchState(self.position, self.stakes or Stakes(), self.dice, self.doubled)


def read_situation(game: Game, text: str | None, roll: str | None, **cube: Any) -> Situation:
    """A `roll` takes the place of an ID's own."""
    stakes, dice = read_stakes(game, **cube), () if roll is None else read_dice(roll, game)
    state = None if text is None else match_state_in(game, text)
    if state is None:
        return Situation(game.start if text is None else game.position(text), stakes, dice)
    if stakes not in (None, Stakes()):
        raise InputError("that ID has its own cube and score: leave out the options for them")
    if dice and state.doubled:
        raise InputError("that ID has a double that waits for its answer: leave out --dice")
    return Situation(state.position, state.stakes, dice or state.dice, state.doubled)
