"""What an agent thinks of the cube, before a roll."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from games.backgammon.cube.doubles import BEAVER, DOUBLE, NO_DOUBLE, PASS, TAKE
from games.backgammon.cube.stakes import MAX_CUBE, MAX_LENGTH, Stakes, check_has_cube
from games.core.position import Move, Position
from games.core.referee import Referee
from games.errors import InputError, check_type, find_name
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.analysis.moves import chances_at, cubeful_search, name_chances
from selfplay.cube.search import PASSED, CubefulSearch
from selfplay.support.notebooks import Displayed
from selfplay.support.quantities import read_count

OWNERS = {"centre": None, "center": None, "mover": 0, "opponent": 1}


@dataclass(frozen=True)
class CubeDecision(Displayed):
    """The equities of the side to move, in units of the present cube."""

    no_double: float
    double_take: float | None
    """None, as is `double_pass`, if it cannot double or could gain nothing by that."""
    double_pass: float | None
    action: str
    """The name of one of those three, or `too_good`: a pass, but playing on gains more."""
    allows_beaver: bool
    """If so, a `double_take` below 0 is that of a beaver."""
    chances: dict[str, float]
    depth: int

    def offers(self) -> dict[str, float]:
        """What each choice is worth to the side to move."""
        doubled = {} if self.double_take is None else {DOUBLE: min(self.double_take, PASSED)}
        return {NO_DOUBLE: self.no_double, **doubled}

    def answers(self) -> dict[str, float]:
        """What each answer to a double is worth to the other side."""
        if self.double_take is None:
            return {}
        taken = -self.double_take / (2 if self.allows_beaver and self.double_take < 0 else 1)
        return {TAKE: taken, PASS: -PASSED, **({BEAVER: 2 * taken} if self.allows_beaver else {})}


def cube_decision(
    agent: AgentLike,
    position: Position,
    owner: str = "centre",
    cube: int = 1,
    away: Sequence[int] | None = None,
    post_crawford: bool = False,
    *,
    stakes: Stakes | None = None,
) -> CubeDecision:
    """`away` is the points that the mover and the opponent need, or None for money.

    `stakes` can say all that in their place, and the rules of money play too.
    """
    check_type(position, Position, "the position")
    check_has_cube(position.game)
    if stakes is not None and (owner, cube, away, post_crawford) != ("centre", 1, None, False):
        raise InputError("give stakes, or the owner, the cube and the score, but not both")
    if stakes is None:
        stakes = _movers_stakes(owner, cube, away, post_crawford)
        stakes = stakes.swapped() if position.seat else stakes
    check_type(stakes, Stakes, "the stakes")
    judge = find_agent(agent, position.game)
    thought = functools.partial(_think, judge.name, position, stakes)
    return judge.think(position, position.game.roll_list[0], (), thought)


def _movers_stakes(
    owner: str, cube: int, away: Sequence[int] | None, post_crawford: bool
) -> Stakes:
    value, seat = read_count(cube, "cube", high=MAX_CUBE), OWNERS[find_name(owner, OWNERS, "owner")]
    if away is None:
        return Stakes(value, seat)
    if not isinstance(away, tuple | list) or len(away) != 2:
        raise InputError("away must be the points that each side needs, as in (3, 5), or None")
    mover, opponent = (read_count(points, "away", high=MAX_LENGTH) for points in away)
    return dataclasses.replace(
        Stakes.at_score(mover, opponent, post_crawford), cube=value, owner=seat
    )


def _think(
    name: str, position: Position, stakes: Stakes, player: Any, referee: Referee, moves: list[Move]
) -> CubeDecision:
    search = cubeful_search(player, name, stakes)
    search.multi_pv = True
    search.judge_cube(referee.history)
    chances = chances_at(position, search, search.depth_reached)
    return last_decision(search, name_chances(position.game, chances))


def last_decision(search: CubefulSearch, chances: dict[str, float]) -> CubeDecision:
    kept, taken, depth = search.no_double, search.double_take, search.depth_reached
    if math.isnan(taken):
        return CubeDecision(kept, None, None, "no_double", False, chances, depth)
    if taken < PASSED:
        action = "double_take" if taken > kept else "no_double"
    else:
        action = "too_good" if kept > PASSED else "double_pass"
    return CubeDecision(kept, taken, PASSED, action, search.cubeful.payoffs.beavers, chances, depth)
