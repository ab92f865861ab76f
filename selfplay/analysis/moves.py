"""What an agent thinks of the moves in a position."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.backgammon.cube.stakes import Stakes, check_has_cube
from games.compiled.arrays import Vector
from games.core.endgames import UNKNOWN
from games.core.game import Game
from games.core.position import Move, Position
from games.core.referee import Referee
from games.errors import InputError, check_type
from learners.alphazero.search import GumbelSearch
from learners.network.outcomes import Outcomes, change_sides, write_certainty
from learners.search.alpha_beta import AlphaBeta
from learners.search.base import MATE_SCORE, Search, in_points, is_mate
from learners.search.best_first import BestFirst
from learners.search.expectimax import Expectimax, has_chances
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.agents.deciding import referee_at
from selfplay.cube.search import CubefulSearch
from selfplay.support.notebooks import Displayed

LOSE = "lose "
DECIMALS = 12  # beyond these, an average over the rolls can pass the best result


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
    stakes: Stakes | None = None,
) -> list[RatedMove]:
    """Every legal move, the best first. Lines and chances are left out unless `detailed`.

    With `stakes`, the values are cubeful equities at that score, in units of the cube.
    """
    check_type(position, Position, "the position")
    if stakes is not None:
        check_type(stakes, Stakes, "the stakes")
        check_has_cube(position.game)
    judge = find_agent(agent, position.game)
    return judge.think(position, dice, past, functools.partial(_rate, judge.name, detailed, stakes))


def _rate(
    name: str,
    detailed: bool,
    stakes: Stakes | None,
    player: Any,
    referee: Referee,
    moves: list[Move],
) -> list[RatedMove]:
    search = search_of(player, name) if stakes is None else cubeful_search(player, name, stakes)
    gives_chances = has_chances(search)
    search.choose(referee)
    worths, depth, nodes = search.values[: len(moves)].tolist(), search.depth_reached, search.nodes
    values = [as_points(worth, referee) for worth in worths]
    rated = []
    for move in sorted(moves, key=lambda move: -worths[move.number]):
        value, line, chances = values[move.number], [], {}
        if detailed and isinstance(search, AlphaBeta | BestFirst | GumbelSearch):
            line = _follow(move.position, search.line_after(move.number))
        elif detailed and gives_chances and not search.stop_flag.is_set:
            chances = name_chances(move.before.game, _chances_after(move, search, depth))
        is_forced = is_mate(worths[move.number])
        ends_at = MATE_SCORE - abs(worths[move.number])
        plies = round(ends_at) - referee.history.ply if is_forced else None
        is_known = search.endgames.distance(move.position.board) != UNKNOWN
        verdict = is_forced, chances, plies, is_known, depth, nodes
        rated.append(RatedMove(move, value, max(values) - value, line, *verdict))
    return rated


def as_points(worth: float, referee: Referee) -> float:
    return round(float(in_points(worth, referee.rules)), DECIMALS) + 0.0


def search_of(player: Any, name: str) -> Search:
    if not isinstance(player, Search):
        raise InputError(f"{name} puts no value on moves: name a trained agent, as in --agent RUN")
    player.multi_pv = True
    return player


def cubeful_search(player: Any, name: str, stakes: Stakes) -> CubefulSearch:
    if not has_chances(search_of(player, name)):
        raise InputError(f"{name} gives no chances, which the cube needs: name a network")
    return CubefulSearch(player, stakes)


def _follow(position: Position, numbers: list[int]) -> list[Move]:
    line: list[Move] = []
    for number in numbers:
        line.append((line[-1].position if line else position).moves()[number])
    return line


def chances_at(position: Position, search: Search, depth: int) -> Vector:
    """Those of the side to move, averaged over the same rolls and replies as the search's value."""
    game = position.game
    chances = np.zeros(len(game.results) - 1, np.float32)
    if position.result is not None:
        write_certainty(Outcomes(game.results), position.result, chances)
    elif depth <= 1 or search.stop_flag.is_set:
        search.evaluator.seat = position.seat
        search.evaluator.write_chances(position.board, chances)
    else:
        assert isinstance(search, Expectimax)
        by_roll = []
        for roll in game.rolls:
            reply = search.expected_reply(referee_at(position, roll), depth - 1)
            by_roll.append(_chances_after(position.moves(roll)[reply], search, depth - 1))
        # In double precision, so that what is certain after every roll stays exactly so.
        chances += np.average(by_roll, axis=0, weights=list(game.rolls.values()))
    return chances


def _chances_after(move: Move, search: Search, depth: int) -> Vector:
    chances = chances_at(move.position, search, depth)
    if move.position.seat != move.before.seat:
        change_sides(chances)
    return chances


def name_chances(game: Game, chances: Vector) -> dict[str, float]:
    at_least = dict(zip(game.results[1:], chances.tolist(), strict=True))
    at_most = dict(zip(game.results[:-1], (1 - chances).tolist(), strict=True))
    _, *larger = names = sorted(game.result_names.items()) or [(0, "")]
    wins = {name: at_least[points] for points, name in names if name}
    return wins | {LOSE + name: at_most[-points] for points, name in larger}
