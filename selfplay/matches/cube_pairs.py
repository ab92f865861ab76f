"""Pairs with the doubling cube: two money games, or two whole matches, on the same dice.

The agents keep their seats, and what is swapped is who has each opening roll.
"""

import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np

from games.backgammon.cube.doubles import (
    BEAVER,
    PASS,
    TAKE,
    CubeTranscript,
    Double,
    opening_seat,
    stakes_after,
)
from games.backgammon.cube.stakes import Stakes
from games.compiled import kernel
from games.compiled.arrays import Ints, Reals
from games.compiled.clock import nanoseconds
from games.core.game import Game
from games.core.history import seat_to_move
from games.core.position import Position
from games.core.referee import Referee
from games.core.transcript import Line
from games.errors import InputError
from learners.search.luck import POINTS, WIN_MARGIN, Luck
from learners.workers import StopFlag, current_stop_flag
from selfplay.agents.agent import Agent
from selfplay.cube.players import CubePlayer, PythonCubePlayer, uses_cube, with_cube
from selfplay.cube.search import CubefulSearch
from selfplay.matches.openings import Opening
from selfplay.matches.pairs import Log, Matchup, PairResults

GAME_BITS = 20  # a game's dice go by its match's number, and its own in these low bits


class CubeLog(NamedTuple):
    log: Log
    starter: int
    stakes: Stakes
    doubles: list[Double]
    points: int


def new_matchup(
    game: Game,
    agents: tuple[Agent, Agent],
    seed: int,
    judge: Agent | None,
    stakes: Stakes | None,
    logged: bool = False,
) -> Matchup:
    if stakes is None:
        return Matchup(game, agents, seed, logged, judge)
    return CubeMatchup(game, agents, seed, logged, judge, stakes)


def check_judge(judge: Agent | None, stakes: Stakes | None) -> None:
    if stakes and judge and not uses_cube(judge):
        raise InputError(
            f"with the cube, a judge must give chances, as a network does: {judge.name} does not"
        )


@dataclass(frozen=True)
class CubeMatchup(Matchup):
    stakes: Stakes = field(default_factory=Stakes)

    def extremes(self, pair_points: Reals) -> tuple[float, float]:
        most, blunder = super().extremes(pair_points)
        if self.stakes.length:
            return 1, blunder
        # The cube's tail is heavy: a pair that was not seen may be as far out as any that was.
        best = max(np.abs(pair_points).max(), 2 * most)
        return best, blunder * best / most

    @property
    def pairs_in_step(self) -> int:
        return 1

    @contextlib.contextmanager
    def _seated(self) -> Iterator[tuple[Sequence[Any], Luck | None]]:
        with super()._seated() as (players, luck):
            if luck:
                luck.judge = CubefulSearch(luck.judge, self.stakes)
            yield [with_cube(player, self.stakes) for player in players], luck

    def _play_pair(
        self,
        referee: Referee,
        players: Sequence[Any],
        luck: Luck | None,
        number: int,
        opening: Opening,
    ) -> tuple[dict[str, Any], list[Any]]:
        table = _Table(referee, players, luck, self.logged)
        logs = [table.play_match(self.stakes, self.seed, number, swap) for swap in range(2)]
        points = [games[-1].points for games in logs]
        return {
            "points": np.sign(points) if self.stakes.length else points,
            "fingerprints": table.fingerprints,
            "nanoseconds": table.thinking,
            "moves": table.moves,
            "left_to_chance": True,
            "luck": table.total_luck / 2,
            "for_money": not self.stakes.length,
        }, logs

    def transcripts(self, played: PairResults) -> Iterator[CubeTranscript]:
        for games in itertools.chain.from_iterable(played.logs):
            for log, starter, stakes, doubles, points in games:
                lines = [Line(Position(self.game, bytes(self.game.start), starter), *log)]
                yield CubeTranscript(lines, self.names, points, None, stakes, doubles)


class _Table:
    """Plays games between two seats, and keeps their totals."""

    def __init__(
        self, referee: Referee, players: Sequence[Any], luck: Luck | None, logged: bool
    ) -> None:
        self.referee, self.players, self.luck, self.logged = referee, players, luck, logged
        self.thinking, self.moves = np.zeros((2, 2), np.int64)
        self.total_luck, self.fingerprints = np.zeros(2), list[int]()
        self.stop_flag = current_stop_flag()
        in_python = any(isinstance(player, PythonCubePlayer) for player in players)
        self.loop: Any = cast(Any, _play_to_a_double).py_func if in_python else _play_to_a_double

    def play_match(self, first: Stakes, seed: int, number: int, swap: int) -> list[CubeLog]:
        """For money, one game."""
        games, stakes = list[CubeLog](), cast(Stakes | None, first)
        self.fingerprints.append(0)
        while stakes and not (games and (self.stop_flag.is_set or not stakes.length)):
            stream = number << GAME_BITS | len(games)
            self.referee.begin(self.referee.rules.start, stream)
            self.referee.policy_rng.restart(2 * stream + swap)
            self.referee.history.first_seat = opening_seat(seed, stream) ^ swap
            games.append(self._play_game(stakes))
            stakes = stakes.next_game(games[-1].points)
        return games

    def _play_game(self, first: Stakes) -> CubeLog:
        referee, history = self.referee, self.referee.history
        doubles, points = self._play_out(first)
        ply, starter = history.ply, history.first_seat
        self.moves += (ply + 1 - starter) // 2, (ply + starter) // 2
        self.fingerprints[-1] = hash((self.fingerprints[-1], *history.keys[: ply + 1].tolist()))
        kept = ply + 1 if self.logged else 0
        log = history.boards[:kept].copy(), referee.played[:kept][:ply].copy()
        if self.luck and not self.stop_flag.is_set:
            self.total_luck += self._luck_of(self.luck, first, doubles) * (-1 if starter else 1)
        return CubeLog(log, starter, first, doubles, points)

    def _play_out(self, stakes: Stakes) -> tuple[list[Double], int]:
        referee, doubles = self.referee, list[Double]()
        while True:
            for player in self.players:
                player.play_for(stakes)
            live = stakes.is_live(0) | stakes.is_live(1) << 1
            self.loop(referee, *self.players, live, self.thinking, self.stop_flag)
            seat = referee.history.seat
            if referee.over or self.stop_flag.is_set:
                return doubles, stakes.points(-referee.points if seat else referee.points)
            started = time.perf_counter_ns()
            answer = self.players[1 - seat].answer(referee)
            self.thinking[1 - seat] += time.perf_counter_ns() - started
            last_word = PASS if answer == PASS else TAKE
            doubles.append(Double(referee.history.ply, seat, int(answer == BEAVER), last_word))
            if answer == PASS:
                return doubles, doubles[-1].forfeit(stakes)
            stakes = stakes_after(stakes, doubles[-1:])

    def _luck_of(self, luck: Luck, first: Stakes, doubles: list[Double]) -> Reals:
        """The starter's. Each roll is judged at the stakes that it was rolled for."""
        search, total = cast(CubefulSearch, luck.judge), np.zeros(2)
        for count in range(len(doubles), -1, -1):
            search.play_for(stakes_after(first, doubles[:count]))
            since = doubles[count - 1].turn if count else 0
            luck.add_up(self.referee, self.referee.rules.first_roll_probabilities, since)
            total[POINTS] += luck.total[POINTS] * search.cubeful.payoffs.unit
        total[WIN_MARGIN] = total[POINTS]  # a match has one result, and money is scored by points
        return total


@kernel
def _play_to_a_double(
    referee: Referee,
    first: CubePlayer,
    second: CubePlayer,
    live: int,
    thinking: Ints,
    stop_flag: StopFlag,
) -> None:
    """Or to the end. `live` has a bit for each seat that may double."""
    while not (referee.over or stop_flag.is_set):
        seat, started = seat_to_move(referee.history), nanoseconds()
        player = second if seat else first
        doubles = live >> seat & 1 and referee.history.ply > 0 and player.doubles(referee)
        move = 0 if doubles else player.choose(referee)
        thinking[seat] += nanoseconds() - started
        if doubles:
            return
        referee.play(move)
