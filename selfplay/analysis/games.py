"""What an agent thinks of the decisions in a game, and of its dice."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from games.backgammon.cube.doubles import (
    BEAVER,
    DOUBLE,
    NO_DOUBLE,
    CubeRecord,
    Double,
    stakes_after,
)
from games.backgammon.cube.ids import MatchState
from games.backgammon.cube.stakes import Stakes
from games.core.history import History
from games.core.position import Move, Position
from games.core.records import Record
from games.core.referee import Referee
from games.errors import check_type
from learners.search.expectimax import Expectimax, has_chances
from learners.search.luck import POINTS, Luck
from learners.workers import Workers
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.agents.deciding import referee_at, referees_along
from selfplay.analysis.cube import last_decision
from selfplay.analysis.moves import as_points, search_of
from selfplay.cube.search import CubefulSearch

NEGLIGIBLE = 5e-5  # a loss that would be shown as zero
OBVIOUS = 0.2  # not to double is no decision if doubling would lose more than this
OPTIONS_KEPT = 4


@dataclass(frozen=True)
class Decision:
    game: int
    """Counted from 1, as is `turn`."""
    turn: int
    seat: int
    played: Move | str
    """A cube action is `double`, `no double`, `take`, `pass` or `beaver`."""
    best: Move | str
    loss: float
    position: Position
    dice: tuple[int, ...]
    stakes: Stakes | None
    options: list[tuple[Move | str, float]]
    """After an error: the best few and the one played, with their values."""

    @property
    def is_error(self) -> bool:
        return self.loss > NEGLIGIBLE

    @property
    def deed(self) -> str:
        return self.played.with_dice() if isinstance(self.played, Move) else self.played

    @property
    def verdict(self) -> str:
        return f"{self.deed} lost {self.loss:.3f}. Better was {self.best}."

    @property
    def ids(self) -> list[str]:
        """Text that `--position` takes: with the cube, an XGID and a GNU ID."""
        if self.stakes is None:
            return [str(self.position)]
        state = MatchState(self.position, self.stakes, self.dice, self.seat != self.position.seat)
        return [state.xgid, state.gnu_id]


@dataclass
class JudgedGame:
    number: int
    record: Record
    """With the cube, its seats are in the file's order. Players with one name go by their sides."""
    stakes: Stakes | None
    """Those at the start, unless it was judged without the cube."""
    decisions: list[Decision] = field(default_factory=list)
    luck: list[tuple[float, float]] = field(default_factory=list)
    """Of each roll, for its mover: in units of the cube, and in points or matches won."""


def judged_games(
    agent: AgentLike, records: Iterable[Record], workers: int | None = None
) -> Iterator[JudgedGame]:
    check_type(records, Iterable, "the games")

    def jobs(judge: AgentLike) -> Iterator[Callable[[], JudgedGame]]:
        for number, record in enumerate(records, 1):
            check_type(record, Record, "each game")
            judge = find_agent(judge, record.start.game)
            if number == 1:  # compiles in this thread, which Ctrl-C can interrupt
                _judge(judge, dataclasses.replace(record, moves=[], set_ups={}), 0)
            yield functools.partial(_judge, judge, record, number)

    with Workers(workers) as pool:
        yield from pool.stream(jobs(agent))


def _judge(agent: Agent, record: Record, number: int) -> JudgedGame:
    record = record.as_listed() if isinstance(record, CubeRecord) else record
    if record.players[0] == record.players[1] or not all(record.players):
        record = dataclasses.replace(record, players=record.start.game.sides)
    with agent.playing() as player:
        return _Judge(search_of(player, agent.name), record, number).go_through()


class _Judge:
    def __init__(self, search: Any, record: Record, number: int) -> None:
        self.record, self.game = record, record.start.game
        has_cube = isinstance(record, CubeRecord) and has_chances(search)
        self.stakes = record.stakes if isinstance(record, CubeRecord) and has_cube else None
        self.search = CubefulSearch(search, self.stakes) if self.stakes else search
        self.luck = None
        if isinstance(search, Expectimax):  # its move filter is enough, if it keeps the move played
            self.luck, self.search.multi_pv = Luck(self.game.rules, self.search), False
        self.judged = JudgedGame(number, record, self.stakes)

    def go_through(self) -> JudgedGame:
        record = self.record
        for turn, referee in enumerate(referees_along(record)):
            if self.search.stop_flag.is_set:
                return self.judged
            self._judge_cube(turn, referee.history)
            self._judge_roll(turn, referee)
            if referee.count > 1:
                self._judge_move(turn, referee)
        if self._doubles_at(len(record.moves)):
            referee = referee_at(record.final, self.game.roll_list[0])
            self._judge_cube(len(record.moves), referee.history)
        return self.judged

    def _doubles_at(self, turn: int) -> list[Double]:
        doubles = self.record.doubles if isinstance(self.record, CubeRecord) else []
        return [double for double in doubles if double.turn == turn]

    def _judge_cube(self, turn: int, history: History) -> None:
        record, stakes, doubles = self.record, self.stakes, self._doubles_at(turn)
        if stakes is None or not isinstance(record, CubeRecord):
            return
        seat, position = history.seat, record.position_after(turn)
        if stakes.is_live(seat) and (turn or not record.begins_with_a_roll()):
            self.search.judge_cube(history)
            cube = last_decision(self.search, {})
            offers, double = cube.offers(), next((d for d in doubles if d.seat == seat), None)
            if double or offers[NO_DOUBLE] - offers[DOUBLE] < OBVIOUS:
                self._add(turn, seat, DOUBLE if double else NO_DOUBLE, offers, position)
            answer = double and (BEAVER if double.beavers else double.answer)
            if answer in cube.answers():
                self._add(turn, 1 - seat, answer, cube.answers(), position)
        self.stakes = stakes_after(stakes, doubles)
        self.search.play_for(self.stakes)

    def _judge_roll(self, turn: int, referee: Referee) -> None:
        if self.luck is None:
            return
        rules, is_opening = referee.rules, turn == 0 and self.record.start == self.game.start
        chances = rules.first_roll_probabilities if is_opening else rules.roll_probabilities
        self.luck.total[:] = 0
        self.luck.add_turn(referee.history, referee.roll, chances, 1)
        luck, unit = float(self.luck.total[POINTS]), 1.0
        if self.stakes:  # a match's payoffs run from -1 to 1, and matches won from 0 to 1
            unit = self.search.cubeful.payoffs.unit / (2 if self.stakes.length else 1)
        self.judged.luck.append((luck, luck * unit))

    def _judge_move(self, turn: int, referee: Referee) -> None:
        search, move = self.search, self.record.moves[turn]
        if self.luck:
            search.kept_move = move.number
        search.choose(referee)
        worths, values = search.values[: referee.count], {}
        for number in (*np.argsort(-worths, kind="stable")[:OPTIONS_KEPT].tolist(), move.number):
            if worths[number] > -math.inf:
                option = Move.known(move.before, move.dice, number, referee.moves[number].tobytes())
                values[option] = as_points(worths[number], referee)
        self._add(turn, move.before.seat, move, values, move.before)

    def _add(
        self, turn: int, seat: int, played: Any, values: Mapping[Any, float], position: Position
    ) -> None:
        ranked = sorted(values.items(), key=lambda option: -option[1])
        (best, most), dice = ranked[0], played.dice if isinstance(played, Move) else ()
        loss, place = most - values[played], (position, dice, self.stakes)
        options = ranked if loss > NEGLIGIBLE else []
        decision = Decision(self.judged.number, turn + 1, seat, played, best, loss, *place, options)
        self.judged.decisions.append(decision)
