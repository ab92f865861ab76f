"""A money game or a match in the terminal, with the doubling cube: its state."""

from collections.abc import Callable
from typing import TypeVar

from games.backgammon.cube.doubles import BEAVER, PASS, TAKE, CubeRecord, Double, opening_seat
from games.backgammon.cube.ids import MatchState
from games.backgammon.cube.stakes import Stakes
from games.core.game import Dice
from games.core.position import Move, Position
from games.core.records import Record
from games.core.referee import Referee
from games.errors import InputError
from selfplay.cli.playing.session import GameSession, Players, is_pass
from selfplay.cube.players import AnyCubePlayer, decide

T = TypeVar("T")


def record_from(state: MatchState, seed: int | None) -> CubeRecord:
    record = CubeRecord(state.position, seed=seed, stakes=state.stakes, first_roll=state.dice)
    if state.doubled:
        record.double(state.position.seat)
    return record


def follows(record: Record, last: Record) -> bool:
    """Whether one game is the next in another's match."""
    after = isinstance(last, CubeRecord) and last.next_stakes()
    if not (after and isinstance(record, CubeRecord)):
        return False
    return (after.length, after.score) == (record.stakes.length, record.stakes.score)


def next_record(last: Record, number: int) -> CubeRecord | None:
    """The game of that number, counted from 0, if `last` is over and its match is not."""
    if not (stakes := isinstance(last, CubeRecord) and last.next_stakes()):
        return None
    game = last.start.game
    start = Position(game, bytes(game.start), opening_seat(last.seed or 0, number))
    first, second = (last.holders(seat)[-1][1] for seat in range(2))
    return CubeRecord(start, (first, second), seed=last.seed, stakes=stakes)


class CubeSession(GameSession):
    record: CubeRecord

    def __init__(self, record: Record, players: Players) -> None:
        self.has_rolled = False
        super().__init__(record, players)

    @property
    def stakes(self) -> Stakes:
        return self.record.final_stakes

    @property
    def multiplier(self) -> int:
        is_passed = any(double.answer == PASS for double in self.record.doubles)
        return abs(self.record.result or 1) if is_passed else self.stakes.cube

    @property
    def actor(self) -> int:
        double = self.record.open_double
        return double.answerer if double else self.position.seat

    @property
    def dice(self) -> Dice:
        return (not self.record.moves and self.record.first_roll) or super().dice

    @property
    def is_before_roll(self) -> bool:
        """Where there is no double to think of, the dice roll by themselves."""
        return bool(self.record.open_double) or self.why_not_double() is None

    @property
    def state(self) -> MatchState:
        dice = () if self.is_before_roll else self.dice
        return MatchState(self.position, self.stakes, dice, bool(self.record.open_double))

    def why_not_double(self) -> str | None:
        if reason := self.record.why_not_double(self.actor):
            return reason
        if self.stakes.is_dead(self.actor):
            return "the cube is dead: a win would already take the match"
        return "a double must come before the roll" if self.has_rolled else None

    def double(self) -> None:
        if reason := self.why_not_double():
            raise InputError(reason)
        self.record.double(self.actor)

    def answer(self, answer: str) -> None:
        """A beaver is always taken."""
        passer = self.game.sides[self.actor]
        self.record.answer(answer)
        if answer == BEAVER:
            self.record.answer(TAKE)
        elif answer == PASS:
            self.ending = f"{passer} passed the double"

    def play(self, move: Move) -> None:
        self.has_rolled = False
        super().play(move)

    def reply(self) -> Move:
        return self.moves()[self.ask_agent(lambda player, referee: player.choose(referee))]

    def ask_agent(self, question: Callable[[AnyCubePlayer, Referee], T]) -> T:
        agent, past = self.players[self.actor], self.record.past()
        assert agent
        return decide(agent, self.position, self.dice, past, self.stakes, self.turn_seed, question)

    def undo(self) -> str:
        """The person's last deed, which may be a cube action, and all that followed it."""
        record = self.record
        double = record.doubles[-1] if record.doubles else None
        later = record.moves[double.turn :] if double else []
        has_moved = any(
            self.players[move.before.seat] is None and not is_pass(move) for move in later
        )
        if not (double and double.answer) or has_moved:
            undone, self.has_rolled = super().undo(), True
            return undone
        record.take_back_to(double.turn)
        self.has_rolled = False
        if self.players[1 - double.seat] is None:
            record.doubles[-1] = Double(double.turn, double.seat)
            return "your answer"
        record.doubles.pop()
        return "your double"

    def resign(self) -> None:
        if self.record.open_double:
            self.answer(PASS)
        else:
            super().resign()
            self.record.result = self.stakes.points(self.record.result or 0)

    def begin(self, record: CubeRecord) -> None:
        """The next game of the match."""
        self.earlier.append(self.record)
        self.record, self.ending, self.has_rolled = record, None, False
