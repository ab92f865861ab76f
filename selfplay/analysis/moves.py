"""What an agent thinks of the moves in a position, and of those played in a game."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.compiled.arrays import Vector
from games.core.endgames import UNKNOWN
from games.core.position import Move, Position
from games.core.records import Record
from games.core.referee import Referee
from games.errors import InputError, check_type
from learners.network.inference import Network
from learners.network.outcomes import change_sides, write_certainty
from learners.search.alpha_beta import AlphaBeta
from learners.search.base import MATE_SCORE, Search, in_points, is_mate
from learners.search.best_first import BestFirst
from learners.search.expectimax import Expectimax
from learners.workers import Workers
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.agents.deciding import referee_at, referees_along
from selfplay.support.notebooks import Displayed

WORST_MOVES = 5
LOSE = "lose "
DECIMALS = 12  # beyond these, an average over the rolls can pass the best result
NEGLIGIBLE = 5e-5  # a loss that would be shown as zero


@dataclass(frozen=True)
class RatedMove(Displayed):
    move: Move
    value: float
    """The points that the mover can expect."""
    loss: float
    """How many fewer than after the best move."""
    line: list[Move]
    """Without dice: the play that is expected to follow."""
    is_forced_result: bool
    """Whether that line is a win or a loss whatever the loser does."""
    chances: dict[str, float]
    """From a network, where a game has kinds of win: the chance of each, or a better one."""
    plies_to_end: int | None
    """If the result is forced, this move included."""
    is_from_tables: bool
    """Whether the value is exact, from the game's endgame tables."""
    depth: int
    nodes: int
    """Those of the whole search."""


def rate_moves(
    agent: AgentLike,
    position: Position,
    dice: Sequence[int] | None = None,
    past: Sequence[Move] = (),
    detailed: bool = True,
) -> list[RatedMove]:
    """Every legal move, the best first. Lines and chances are left out unless `detailed`."""
    check_type(position, Position, "the position")
    judge = find_agent(agent, position.game)
    return judge.think(position, dice, past, functools.partial(_rate, judge.name, detailed))


def _rate(
    name: str, detailed: bool, player: Any, referee: Referee, moves: list[Move]
) -> list[RatedMove]:
    search = _search_of(player, name)
    search.choose(referee)
    worths, depth, nodes = search.values[: len(moves)].tolist(), search.depth_reached, search.nodes
    values = [_points(worth, referee) for worth in worths]
    rated = []
    for move in sorted(moves, key=lambda move: -worths[move.number]):
        value, line, chances = values[move.number], [], {}
        if detailed and isinstance(search, AlphaBeta | BestFirst):
            line = _follow(move.position, search.line_after(move.number))
        elif detailed and isinstance(search.evaluator, Network) and not search.stop_flag.is_set:
            chances = _named(move, _chances_after(move, search, search.evaluator, depth))
        is_forced = is_mate(worths[move.number])
        ends_at = MATE_SCORE - abs(worths[move.number])
        plies = round(ends_at) - referee.history.ply if is_forced else None
        is_known = search.endgames.distance(move.position.board) != UNKNOWN
        verdict = is_forced, chances, plies, is_known, depth, nodes
        rated.append(RatedMove(move, value, max(values) - value, line, *verdict))
    return rated


def _points(worth: float, referee: Referee) -> float:
    return round(float(in_points(worth, referee.rules)), DECIMALS) + 0.0


def _search_of(player: Any, name: str) -> Search:
    if not isinstance(player, Search):
        raise InputError(f"{name} puts no value on moves: name a trained agent, as in --agent RUN")
    player.multi_pv = True
    return player


def _follow(position: Position, numbers: list[int]) -> list[Move]:
    line: list[Move] = []
    for number in numbers:
        line.append((line[-1].position if line else position).moves()[number])
    return line


def _chances_after(move: Move, search: Search, network: Network, depth: int) -> Vector:
    """The mover's chances, averaged over the same rolls and replies as the search's value."""
    after, chances = move.position, np.zeros_like(network.chances)
    if after.result is not None:
        write_certainty(network.outcomes, after.result, chances)
    elif depth == 1 or search.stop_flag.is_set:
        network.value(after.board)
        chances += network.chances
    else:
        assert isinstance(search, Expectimax)
        by_roll = []
        for roll in after.game.rolls:
            reply = after.moves(roll)[search.expected_reply(referee_at(after, roll), depth - 1)]
            by_roll.append(_chances_after(reply, search, network, depth - 1))
        # In double precision, so that what is certain after every roll stays exactly so.
        chances += np.average(by_roll, axis=0, weights=list(after.game.rolls.values()))
    if after.seat != move.before.seat:
        change_sides(chances)
    return chances


def _named(move: Move, chances: Vector) -> dict[str, float]:
    game = move.before.game
    at_least = dict(zip(game.results[1:], chances.tolist(), strict=True))
    at_most = dict(zip(game.results[:-1], (1 - chances).tolist(), strict=True))
    _, *larger = names = sorted(game.result_names.items()) or [(0, "")]
    wins = {name: at_least[points] for points, name in names if name}
    return wins | {LOSE + name: at_most[-points] for points, name in larger}


@dataclass(frozen=True)
class Mistake:
    game: int
    """Counted from 1, as is `turn`."""
    turn: int
    played: Move
    best: Move
    loss: float


@dataclass(frozen=True)
class PlayerReport(Displayed):
    player: str
    decisions: int
    """The turns at which there was a choice."""
    loss_per_move: float | None
    """The points given up on average at each."""
    worst_moves: list[Mistake]


def judge_games(
    agent: AgentLike,
    records: Iterable[Record],
    judged: Callable[[Record], None] | None = None,
    workers: int | None = None,
) -> list[PlayerReport]:
    """Each player's error rate and worst moves, over all of its games."""
    check_type(records, Iterable, "the games")

    def jobs(judge: AgentLike) -> Iterator[Callable[[], tuple[Record, list[Mistake]]]]:
        for number, record in enumerate(records, 1):
            check_type(record, Record, "each game")
            judge = find_agent(judge, record.start.game)
            if number == 1:  # compiles in this thread, which Ctrl-C can interrupt
                _decisions(judge, Record(record.start), 0)
            yield functools.partial(_decisions, judge, record, number)

    tallies: dict[str, _Tally] = {}
    with Workers(workers) as pool:
        for record, decisions in pool.stream(jobs(agent)):
            if record.players[0] == record.players[1] or not all(record.players):
                record = dataclasses.replace(record, players=record.start.game.sides)
            for _, name in (*record.holders(0), *record.holders(1)):
                tallies.setdefault(name, _Tally())
            for decision in decisions:
                tallies[record.player_at(decision.played.before.seat, decision.turn)].add(decision)
            if judged:
                judged(record)
    return [tally.report(name) for name, tally in tallies.items()]


def _decisions(agent: Agent, record: Record, number: int) -> tuple[Record, list[Mistake]]:
    """What was given up at each turn with a choice, even if that is nothing."""
    decisions = []
    with agent.playing() as player:
        search = _search_of(player, agent.name)
        for ply, referee in enumerate(referees_along(record)):
            if referee.count > 1 and not search.stop_flag.is_set:
                search.choose(referee)
                move, worths = record.moves[ply], search.values[: referee.count]
                top = int(worths.argmax())
                best = Move.known(move.before, move.dice, top, referee.moves[top].tobytes())
                loss = _points(worths[top], referee) - _points(worths[move.number], referee)
                decisions.append(Mistake(number, ply + 1, move, best, loss))
    return record, decisions


class _Tally:
    """One player's decisions so far. Only the worst are kept, however long the file."""

    def __init__(self) -> None:
        self.decisions, self.loss, self.worst = 0, 0.0, list[Mistake]()

    def add(self, decision: Mistake) -> None:
        self.decisions, self.loss = self.decisions + 1, self.loss + decision.loss
        if decision.loss > NEGLIGIBLE:
            self.worst = sorted([*self.worst, decision], key=lambda one: -one.loss)[:WORST_MOVES]

    def report(self, player: str) -> PlayerReport:
        mean = self.loss / self.decisions if self.decisions else None
        return PlayerReport(player, self.decisions, mean, self.worst)
