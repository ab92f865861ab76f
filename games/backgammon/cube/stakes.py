"""What a game is played for, and the rules of the doubling cube."""

import dataclasses
from dataclasses import dataclass
from numbers import Integral

from games.backgammon import board
from games.core.game import Game
from games.errors import InputError, check_type

MAX_LENGTH, MAX_CUBE = 64, 2**15
CUBE_LIMIT = 1024


@dataclass(frozen=True)
class Stakes:
    """Players are given by their seats."""

    cube: int = 1
    owner: int | None = None
    """None while the cube is in the centre."""
    length: int = 0
    """The points that win the match, or 0 in money play."""
    score: tuple[int, int] = (0, 0)
    crawford: bool = False
    """Whether this is the Crawford game: the first after a player came within a point."""
    jacoby: bool = False
    """For money: gammons count only once the cube has been turned."""
    beavers: bool = False
    """For money: one who is doubled may double again at once, and keep the cube."""
    limit: int = CUBE_LIMIT

    def __post_init__(self) -> None:
        check_type(self.score, tuple, "the score")
        for number in (self.cube, self.length, self.limit, *self.score):
            check_type(number, int, "each number of the stakes")
        for name, value in (("cube", self.cube), ("cube limit", self.limit)):
            if not 1 <= value <= MAX_CUBE or value.bit_count() != 1:
                raise InputError(f"the {name} must be 1, 2, 4 ... or {MAX_CUBE:,}, not {value}")
        if self.owner not in (None, 0, 1):
            raise InputError("the cube's owner must be the seat 0 or 1, or None")
        if not 0 <= self.length <= MAX_LENGTH:
            raise InputError(f"the match length must be {MAX_LENGTH} at most, not {self.length}")
        if len(self.score) != 2 or min(self.score) < 0 or 0 < self.length <= max(self.score):
            raise InputError(f"the score {self.score} cannot arise before the match is over")
        if self.length and (self.jacoby or self.beavers):
            raise InputError("the Jacoby rule and beavers are for money play, not for a match")
        if self.crawford and not (self.length and 1 in self.away):
            raise InputError("the Crawford game comes only when a player needs one point")

    @classmethod
    def at_score(cls, away: int, other_away: int, post_crawford: bool = False) -> "Stakes":
        """A game of a match in which the two seats need so many points."""
        for points in (away, other_away):
            check_type(points, Integral, "the points that a player needs")
            if not 1 <= points <= MAX_LENGTH:
                raise InputError(f"a player must need from 1 to {MAX_LENGTH} points, not {points}")
        away, other_away = int(away), int(other_away)
        length = max(away, other_away)
        is_crawford = min(away, other_away) == 1 < length and not post_crawford
        return cls(length=length, score=(length - away, length - other_away), crawford=is_crawford)

    @property
    def away(self) -> tuple[int, int]:
        """In a match, the points that each player still needs."""
        return self.length - self.score[0], self.length - self.score[1]

    def why_not_double(self, seat: int) -> str | None:
        if self.crawford:
            return "there is no doubling in the Crawford game"
        if self.owner == 1 - seat:
            return "the cube belongs to the opponent"
        if self.cube >= self.limit:
            return f"the cube may not go above {self.limit:,}"
        return None

    def is_dead(self, seat: int) -> bool:
        """Whether a win would already take the match, so that doubling could gain nothing."""
        return bool(self.length) and self.cube >= self.away[seat]

    def is_live(self, seat: int) -> bool:
        return not (self.why_not_double(seat) or self.is_dead(seat))

    def allows_beaver(self) -> bool:
        return self.beavers and 4 * self.cube <= self.limit

    def doubled_by(self, seat: int, beavers: int = 0) -> "Stakes":
        """After the take."""
        return dataclasses.replace(self, cube=2 * self.cube << beavers, owner=1 - seat)

    def points(self, result: int) -> int:
        """What a result on the board pays."""
        is_single = self.jacoby and self.owner is None
        return self.cube * (min(max(result, -1), 1) if is_single else result)

    def score_after(self, points: int) -> tuple[int, int]:
        """`points` are the first seat's."""
        return self.score[0] + max(points, 0), self.score[1] + max(-points, 0)

    def next_game(self, points: int) -> "Stakes | None":
        """After a game that gave the first seat these points. None if that ends the match."""
        score = self.score_after(points)
        if 0 < self.length <= max(score):
            return None
        is_crawford = max(self.score) < max(score) == self.length - 1
        return dataclasses.replace(self, cube=1, owner=None, score=score, crawford=is_crawford)

    def swapped(self) -> "Stakes":
        """With the seats exchanged."""
        owner = None if self.owner is None else 1 - self.owner
        return dataclasses.replace(self, owner=owner, score=self.score[::-1])

    def describe(self, names: tuple[str, str]) -> str:
        owner = "in the centre" if self.owner is None else f"with {names[self.owner]}"
        cube = "Crawford game" if self.crawford else f"Cube at {self.cube}, {owner}"
        if self.length:
            score = f"{names[0]} {self.score[0]}, {names[1]} {self.score[1]}"
            return f"Match to {self.length}: {score}. {cube}."
        rules = ", Jacoby rule" * self.jacoby + ", beavers" * self.beavers
        return f"Money play{rules}. {cube}."


def has_cube(game: Game) -> bool:
    return game.result is board.result


def check_has_cube(game: Game) -> None:
    if not has_cube(game):
        raise InputError(f"{game.name} has no doubling cube: that is for backgammon")
