"""The doubles of a game, and records that hold them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

from games.backgammon.cube.stakes import Stakes
from games.core.game import Dice
from games.core.position import Move, Position
from games.core.records import Record
from games.core.transcript import Transcript
from games.errors import InputError
from games.randomness import derive_seed

DOUBLE, NO_DOUBLE = "double", "no double"
ANSWERS = TAKE, PASS, BEAVER = "take", "pass", "beaver"


@dataclass(frozen=True)
class Double:
    turn: int
    """The count of moves before it."""
    seat: int
    beavers: int = 0
    """How often it was doubled again at once: by a beaver, and then by a raccoon."""
    answer: str | None = None
    """The last one, `take` or `pass`. None while it is awaited."""

    @property
    def answerer(self) -> int:
        return (self.seat + 1 + self.beavers) % 2

    def deeds(self) -> list[tuple[int, str]]:
        """Each word that was said, with the seat that said it."""
        words = [DOUBLE, *[BEAVER] * self.beavers, *filter(None, [self.answer])]
        return [((self.seat + place) % 2, word) for place, word in enumerate(words)]

    def forfeit(self, stakes: Stakes) -> int:
        """The first seat's points if it is passed. The stakes are those before it."""
        return (stakes.cube << self.beavers) * (1 if self.answerer else -1)


def stakes_after(stakes: Stakes, doubles: Sequence[Double]) -> Stakes:
    for double in doubles:
        if double.answer == TAKE:
            stakes = stakes.doubled_by(double.seat, double.beavers)
    return stakes


def opening_seat(seed: int, number: int) -> int:
    """Who wins the opening roll of a game. Its dice say only what that roll is."""
    return derive_seed(seed, f"opening {number}") % 2


@dataclass(slots=True)
class CubeTranscript(Transcript):
    """Its seats are the file's columns, so either may begin."""

    stakes: Stakes = field(default_factory=Stakes)
    doubles: Sequence[Double] = ()
    first_roll: Dice = ()


@dataclass
class CubeRecord(Record):
    """Its `result` includes the cube."""

    stakes: Stakes = field(default_factory=Stakes)
    """At the start."""
    doubles: list[Double] = field(default_factory=list)
    first_roll: Dice = ()
    """If the start was given with its dice."""
    is_swapped: bool = False
    """Whether the first seat is the player whom its file lists second."""

    @property
    def final_stakes(self) -> Stakes:
        return stakes_after(self.stakes, self.doubles)

    def next_stakes(self) -> Stakes | None:
        """Those of the next game, if this one is over and its match goes on."""
        is_pending = self.stakes.length and self.result is not None
        return self.stakes.next_game(self.result or 0) if is_pending else None

    @property
    def open_double(self) -> Double | None:
        return next((one for one in self.doubles[-1:] if one.answer is None), None)

    def begins_with_a_roll(self) -> bool:
        return bool(self.first_roll) or self.start == self.start.game.start

    def why_not_double(self, seat: int) -> str | None:
        if self.result is not None or self.final.result is not None:
            return "the game is over"
        if self.open_double or seat != self.seat_to_move:
            return "a player may double only in their own turn, before rolling"
        if reason := self.final_stakes.why_not_double(seat):
            return reason
        if not self.moves and self.begins_with_a_roll():
            return "nobody may double before the first move"
        return None

    def double(self, seat: int) -> None:
        if reason := self.why_not_double(seat):
            raise InputError(reason)
        self.doubles.append(Double(len(self.moves), seat))

    def answer(self, answer: str) -> None:
        """A beaver needs an answer in its turn."""
        double, stakes = self.open_double, self.final_stakes
        if double is None:
            raise InputError(f"there is no double to {answer}")
        if answer != BEAVER:
            self.doubles[-1] = dataclasses.replace(double, answer=answer)
            self.result = double.forfeit(stakes) if answer == PASS else None
        elif not dataclasses.replace(stakes, cube=stakes.cube << double.beavers).allows_beaver():
            raise InputError("a beaver is not allowed here")
        else:
            self.doubles[-1] = dataclasses.replace(double, beavers=double.beavers + 1)

    def take_back_to(self, count: int) -> None:
        super().take_back_to(count)
        self.doubles = [double for double in self.doubles if double.turn <= count]

    def settled(self) -> "CubeRecord":
        if self.final.result is not None:
            self.result = self.final_stakes.points(super().settled().result or 0)
        return self

    def as_listed(self) -> "CubeRecord":
        """With the seats in the order of its file, which holds through a match."""
        if not self.is_swapped:
            return self
        return dataclasses.replace(
            self,
            start=_other_seat(self.start),
            players=self.players[::-1],
            moves=[
                Move.known(_other_seat(move.before), move.dice, move.number, bytes(move.position))
                for move in self.moves
            ],
            result=self.result and -self.result,
            set_ups={turn: _other_seat(position) for turn, position in self.set_ups.items()},
            stakes=self.stakes.swapped(),
            doubles=[dataclasses.replace(one, seat=1 - one.seat) for one in self.doubles],
            is_swapped=False,
        )

    def transcript(self) -> CubeTranscript:
        listed = self.as_listed()
        plain = Record.transcript(listed)
        game = plain.lines, plain.players, plain.result, plain.seed
        return CubeTranscript(*game, listed.stakes, tuple(listed.doubles), listed.first_roll)


def _other_seat(position: Position) -> Position:
    return Position(position.game, bytes(position), 1 - position.seat)
