"""Playing pairs of games: the same opening and the same dice, with the seats swapped."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from games.backgammon.cube.stakes import Stakes
from games.compiled.arrays import Boards, Ints, IntTable, Reals
from games.core.game import Game
from games.core.referee import Referee
from games.core.transcript import Line, Transcript
from learners.players import Player, play_game, play_together
from learners.search.luck import POINTS, WIN_MARGIN, Luck
from learners.workers import Workers, current_stop_flag
from selfplay.agents.agent import Agent, playing_together
from selfplay.agents.python_players import EngineFault, PythonPlayer
from selfplay.matches.judges import judging
from selfplay.matches.openings import Opening, Openings
from selfplay.support.statistics import BLUNDER_IN_POINTS

Log = tuple[Boards, IntTable]
"""A game's boards, and the numbers of each ply's roll and move."""

PAIRS_IN_STEP = 32
PAIR = np.dtype(
    [
        ("points", np.int64, 2),  # the first agent's, in each game
        ("fingerprints", np.int64, 2),  # a hash of each game's positions
        ("opening", np.int64),  # a hash of the position that both began from
        ("nanoseconds", np.int64, 2),  # the thinking time of each agent
        ("moves", np.int64, 2),  # by each agent
        ("left_to_chance", np.bool_),  # whether dice or random choices had a say
        ("void", np.bool_),
        ("luck", np.float64, 2),  # the first agent's mean POINTS and WIN_MARGIN, or 0 if unjudged
        ("for_money", np.bool_),  # with the doubling cube
    ]
)


def pair_scores(pairs: np.ndarray) -> Reals:
    """The share of each pair's games that the first agent won, with a draw as half.

    For money with the cube, a good player gives up games to save points. So there the mean of
    these is its share of all the points won, and one may lie beyond 0 or 1.
    """
    if pairs["for_money"].any():
        return np.asarray((pairs["points"].mean(axis=1) / mean_stake(pairs) + 1) / 2)
    return np.asarray((np.sign(pairs["points"]).mean(axis=1) + 1) / 2)


def mean_stake(pairs: np.ndarray) -> float:
    """What a whole score stands for: for money, the points of the mean game, and otherwise 1."""
    return max(float(np.abs(pairs["points"]).mean()), 1) if pairs["for_money"].any() else 1


def adjusted_scores(pairs: np.ndarray) -> Reals:
    """The same with the luck taken out, so that one may lie beyond 0 or 1."""
    return np.asarray(pair_scores(pairs) - pairs["luck"][:, WIN_MARGIN] / mean_stake(pairs) / 2)


def adjusted_points(pairs: np.ndarray) -> Reals:
    return np.asarray(pairs["points"].mean(axis=1) - pairs["luck"][:, POINTS])


@dataclass(frozen=True)
class PairResults:
    pairs: np.ndarray
    """One `PAIR` for each pair, in order."""
    faults: list[str] = field(default_factory=list)
    """What went wrong in each void pair."""
    logs: list[list[Any]] = field(default_factory=list)
    """If asked for: one for each pair and game."""

    @classmethod
    def join(cls, parts: Sequence["PairResults"]) -> "PairResults":
        pairs = np.concatenate([np.zeros(0, PAIR), *(part.pairs for part in parts)])
        return cls(pairs, [fault for part in parts for fault in part.faults])

    def first(self, count: int) -> "PairResults":
        pairs = self.pairs[:count]
        return PairResults(pairs, self.faults[: pairs["void"].sum()], self.logs[:count])

    def valid(self) -> np.ndarray:
        return np.asarray(self.pairs[~self.pairs["void"]])

    def independent(self) -> tuple[np.ndarray, Ints]:
        """The pairs that are separate evidence, and how often each was played.

        A pair that repeats another, with no dice or random choice in it, is a copy of that one.
        """
        pairs = self.valid()
        own_number = np.where(pairs["left_to_chance"], np.arange(len(pairs)), -1)
        identities = np.column_stack([pairs["fingerprints"], own_number])
        _, first, copies = np.unique(identities, axis=0, return_index=True, return_counts=True)
        in_order = first.argsort()
        return pairs[first[in_order]], copies[in_order]


@dataclass(frozen=True)
class Matchup:
    """With an opening for each, this decides all the games between two agents, numbered by pair."""

    game: Game
    agents: tuple[Agent, Agent]
    seed: int
    logged: bool = False
    judge: Agent | None = None
    """Of the luck."""
    stakes: Stakes | None = None

    def extremes(self, pair_points: Reals) -> tuple[float, float]:
        """For intervals: the most points that a pair may give, and what a blunder may cost."""
        return self.game.results[-1], BLUNDER_IN_POINTS

    @property
    def names(self) -> tuple[str, str]:
        """In records, where they must differ."""
        first, second = (agent.name for agent in self.agents)
        return first, f"{second} (2)" if first == second else second

    @property
    def pairs_in_step(self) -> int:
        """Those that are played side by side, for an agent that evaluates in batches."""
        traits = [agent.traits for agent in self.agents]
        is_free = not any(one.is_python or one.uses_clock or one.keeps_tables for one in traits)
        return PAIRS_IN_STEP if is_free and any(one.batches for one in traits) else 1

    def stream(self, workers: Workers, numbers: range, openings: Openings) -> Iterator[PairResults]:
        self.play(range(0), [])  # compiles in this thread, which Ctrl-C can interrupt
        if (size := self.pairs_in_step) > 1:  # fixed, since rounding may depend on the batch
            firsts = range(0, len(numbers), size)
            yield from workers.stream(self.job(numbers[at : at + size], openings) for at in firsts)
            return
        for _, played in workers.stream_batches(numbers, lambda batch: self.job(batch, openings)):
            yield played

    def job(self, numbers: range, openings: Openings) -> Callable[[], PairResults]:
        return functools.partial(self.play, numbers, [openings[number] for number in numbers])

    def play(self, numbers: range, openings: Sequence[Opening]) -> PairResults:
        referee, stop_flag = Referee(self.game.rules, self.seed), current_stop_flag()
        pairs, faults, logs = np.zeros(len(numbers), PAIR), [], []
        with self._seated() as (players, luck):
            in_step = self._play_in_step(players, luck, numbers, openings)
            for index, (number, opening) in enumerate(zip(numbers, openings, strict=True)):
                if stop_flag.is_set:
                    break
                try:
                    fields, log = (
                        next(in_step)
                        if self.pairs_in_step > 1
                        else self._play_pair(referee, players, luck, number, opening)
                    )
                    pairs[index] = tuple(fields.get(name, 0) for name in PAIR.names or ())
                except EngineFault as fault:
                    pairs[index]["void"], log = True, []
                    faults.append(str(fault))
                logs += [log] if self.logged else []
        return PairResults(pairs, faults, logs)

    @contextlib.contextmanager
    def _seated(self) -> Iterator[tuple[Sequence[Any], Luck | None]]:
        with playing_together(self.agents) as players, judging(self.game, self.judge) as luck:
            yield players, luck

    def _play_pair(
        self,
        referee: Referee,
        players: Sequence[Player | PythonPlayer],
        luck: Luck | None,
        number: int,
        opening: Opening,
    ) -> tuple[dict[str, Any], list[Any]]:
        """The fields of a `PAIR`, and its games' logs."""
        in_python = [player for player in players if isinstance(player, PythonPlayer)]
        for player in in_python:
            player.ready()
        # With a player that is not compiled, the same loop runs as Python.
        loop: Any = cast(Any, play_game).py_func if in_python else play_game
        thinking = np.zeros(2, np.int64)

        def games() -> Iterator[Referee]:
            for seat in range(2):  # the first agent's
                self._begin(referee, number, opening, seat)
                mover = (seat + referee.history.seat) % 2
                loop(referee, *players, mover, thinking, current_stop_flag())
                yield referee

        return self._sum_up(games(), opening, luck, thinking)

    def _play_in_step(
        self, players: Sequence[Any], luck: Luck | None, numbers: range, openings: Sequence[Opening]
    ) -> Iterator[tuple[dict[str, Any], list[Any]]]:
        """As `_play_pair`, for each of these."""
        referees = [Referee(self.game.rules, self.seed) for _ in range(2 * len(numbers))]
        for index, referee in enumerate(referees):
            self._begin(referee, numbers[index // 2], openings[index // 2], index % 2)
        thinking = np.zeros(2, np.int64)
        play_together(referees, players, [0, 1] * len(numbers), thinking, current_stop_flag())
        for index, opening in enumerate(openings):
            games = referees[2 * index : 2 * index + 2]
            yield self._sum_up(games, opening, luck, thinking // len(numbers))

    def _begin(self, referee: Referee, number: int, opening: Opening, seat: int) -> None:
        referee.begin(self.game.rules.start, number)
        referee.policy_rng.restart(2 * number + seat)
        for move in opening:
            referee.play(move)

    def _sum_up(
        self, games: Iterable[Referee], opening: Opening, luck: Luck | None, thinking: Ints
    ) -> tuple[dict[str, Any], list[Any]]:
        points, fingerprints, moves, draws, log = [], [], [0, 0], 0, []
        mean_luck, stop_flag = np.zeros(2), current_stop_flag()
        for seat, referee in enumerate(games):
            history = referee.history
            points.append(referee.points if history.seat == seat else -referee.points)
            fingerprints.append(hash(tuple(history.keys[: history.ply + 1].tolist())))
            movers = history.seats[len(opening) : history.ply].tolist()
            moves[0], moves[1] = moves[0] + movers.count(seat), moves[1] + movers.count(1 - seat)
            draws += referee.dice.draws + referee.policy_rng.draws
            if self.logged:
                ply = history.ply
                log.append((history.boards[: ply + 1].copy(), referee.played[:ply].copy()))
            if luck and not stop_flag.is_set:
                luck.add_up(referee, self.game.rules.first_roll_probabilities, 0)
                mean_luck += luck.total / (-2 if seat else 2)
        return {
            "points": points,
            "fingerprints": fingerprints,
            "opening": history.keys[len(opening)],
            "nanoseconds": thinking,
            "moves": moves,
            "left_to_chance": draws > 0,
            "luck": mean_luck,
        }, log

    def transcripts(self, played: PairResults) -> Iterator[Transcript]:
        """The logged games, without those of void pairs."""
        names = self.names
        for points, logs in zip(played.pairs["points"].tolist(), played.logs, strict=True):
            for seat, log in enumerate(logs):
                players, result = (names[seat], names[1 - seat]), points[seat] * (-1 if seat else 1)
                yield Transcript([Line(self.game.start, *log)], players, result)
