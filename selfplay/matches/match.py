"""A match between two agents, and what can be concluded from it."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from games.catalog import find_game
from games.core.game import Game
from games.core.transcript import Transcript
from games.errors import InputError, SelfplayError, check_callback
from games.randomness import derive_seed
from games.world import World
from learners.workers import Workers
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.matches.judges import find_judge
from selfplay.matches.openings import Openings
from selfplay.matches.pairs import (
    Matchup,
    PairResults,
    adjusted_points,
    adjusted_scores,
    pair_scores,
)
from selfplay.matches.sprt import Sprt, SprtResult, read_hypotheses
from selfplay.storage.records import write_batches
from selfplay.support.cluster import open_workers
from selfplay.support.files import PathLike, as_path, claimed
from selfplay.support.notebooks import Displayed
from selfplay.support.quantities import read_count, read_seed
from selfplay.support.statistics import (
    BLUNDER_IN_POINTS,
    BLUNDER_IN_SCORE,
    Interval,
    Sample,
    elo,
    normalised_elo,
    superiority,
)

DEFAULT_GAMES, DEFAULT_SPRT_GAMES = 1000, 200_000
MAX_GAMES, MAX_RECORDED_GAMES = 10_000_000, 100_000

Progress = Callable[[int, int], None]
"""Is told of games just finished, and of how many there are to play in all."""


@dataclass(frozen=True)
class MatchResult(Displayed):
    """Every figure is the first agent's. Intervals are 95%, and an unbounded end is None."""

    agents: tuple[str, str]
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    """The share of the games won, with a draw as half."""
    score_interval: Interval
    points_per_game: float
    points_interval: Interval
    elo: float
    elo_interval: tuple[float | None, float | None]
    normalised_elo: float | None
    superiority: float
    """The likelihood that the first agent wins more games than it loses."""
    distinct_games: int
    independent_pairs: int
    """The pairs that are separate evidence. A replay that chance had no part in is not."""
    seconds_per_move: tuple[float, float]
    void_pairs: int
    """The pairs that are left out of every figure, because an outside engine failed in them."""
    faults: list[str]
    """How it failed in each."""
    repeatable: bool
    """False if an agent plays by the clock, so that the seed does not decide the result."""
    sprt: SprtResult | None = None
    judge: str | None = None
    """The agent whose values took the luck out of the adjusted figures, if there are any."""
    adjusted_points_per_game: float | None = None
    adjusted_interval: Interval | None = None
    adjusted_score: float | None = None
    adjusted_score_interval: Interval | None = None


def match(
    game: str | World,
    first: AgentLike,
    second: AgentLike,
    games: int | str | None = None,
    *,
    sprt: str | Sequence[float] | None = None,
    normalised: bool = False,
    judge: AgentLike = None,
    record: PathLike | None = None,
    force: bool = False,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> MatchResult:
    """Play `games` games, rounded up to whole pairs. With `sprt`, stop once the test is decided."""
    game, seed = find_game(game), derive_seed(read_seed(seed), "match")
    check_callback(progress or print, "progress")
    if normalised and sprt is None:
        raise InputError("--normalised describes the bounds of --sprt: give those too")
    hypotheses = None if sprt is None else read_hypotheses(sprt, normalised)
    limit = MAX_GAMES if record is None else MAX_RECORDED_GAMES
    default = min(DEFAULT_SPRT_GAMES, limit) if hypotheses else default_games(game)
    count = read_count(default if games is None else games, "games", high=limit)
    agents = find_agent(first, game), find_agent(second, game)
    judge = find_judge(game, judge, agents, count)
    matchup = Matchup(game, agents, seed, record is not None, judge)
    test = None if hypotheses is None else Sprt(hypotheses, is_adjusted=judge is not None)
    parts: list[PairResults] = []
    claim = (
        contextlib.nullcontext() if record is None else claimed(as_path(record, "record"), force)
    )
    with claim, open_workers(workers, scheduler) as pool:

        def records() -> Iterator[list[Transcript]]:
            for played in _play(matchup, count, pool, progress, test):
                yield list(matchup.transcripts(played))
                parts.append(dataclasses.replace(played, logs=[]))

        if record is None:
            parts += _play(matchup, count, pool, progress, test)
        else:
            write_batches(game, records(), Path(record))
    return dataclasses.replace(
        summarise(matchup, PairResults.join(parts)), sprt=test.result() if test else None
    )


def default_games(game: Game, without_a_deck: int = DEFAULT_GAMES) -> int:
    return 2 * len(game.openings) or without_a_deck


def play_match(
    game: Game, agents: tuple[Agent, Agent], games: int, seed: int, workers: Workers
) -> MatchResult:
    matchup = Matchup(game, agents, seed, judge=find_judge(game, None, agents))
    return summarise(matchup, PairResults.join(list(_play(matchup, games, workers))))


def _play(
    matchup: Matchup,
    games: int,
    workers: Workers,
    progress: Progress | None = None,
    test: Sprt | None = None,
) -> Iterator[PairResults]:
    pairs, openings = range((games + 1) // 2), Openings(matchup.game, matchup.seed)
    for played in matchup.stream(workers, pairs, openings):
        yield played.first(test.take(played)) if test else played
        if progress:
            progress(2 * len(played.pairs), 2 * len(pairs))
        if test and test.is_over:
            return


def summarise(matchup: Matchup, played: PairResults) -> MatchResult:
    pairs, results = played.valid(), matchup.game.results
    if not len(pairs):
        raise SelfplayError(f"every pair of games was void: {played.faults[0]}")
    points, (evidence, copies) = pairs["points"], played.independent()
    scores = Sample(pair_scores(evidence), copies)
    pair_points = Sample(evidence["points"].mean(axis=1), copies)
    score, (low, high) = float(scores.mean), scores.interval(0, 1)
    margin = 0.5 / points.size  # a clean sweep is rated as though one of its games had been drawn
    seconds = pairs["nanoseconds"].sum(axis=0) / 1e9 / np.maximum(pairs["moves"].sum(axis=0), 1)
    return MatchResult(
        agents=(matchup.agents[0].name, matchup.agents[1].name),
        games=points.size,
        wins=int(np.sum(points > 0)),
        draws=int(np.sum(points == 0)),
        losses=int(np.sum(points < 0)),
        score=score,
        score_interval=(low, high),
        points_per_game=float(pair_points.mean),
        points_interval=pair_points.interval(results[0], results[-1]),
        elo=elo(min(max(score, margin), 1 - margin)) or 0.0,
        elo_interval=(elo(low), elo(high)),
        normalised_elo=normalised_elo(scores),
        superiority=superiority(scores),
        distinct_games=len(np.unique(pairs["fingerprints"])),
        independent_pairs=len(evidence),
        seconds_per_move=(float(seconds[0]), float(seconds[1])),
        void_pairs=len(played.faults),
        faults=played.faults,
        repeatable=not any(agent.traits.uses_clock for agent in matchup.agents),
        **(_adjusted(matchup.judge, pairs, results) if matchup.judge else {}),
    )


def _adjusted(judge: Agent, pairs: np.ndarray, results: Sequence[int]) -> dict[str, Any]:
    points, scores = Sample(adjusted_points(pairs)), Sample(adjusted_scores(pairs))
    mean, interval = points.adjusted_estimate(results[0], results[-1], BLUNDER_IN_POINTS)
    score, score_interval = scores.adjusted_estimate(0, 1, BLUNDER_IN_SCORE)
    return {
        "judge": judge.name,
        "adjusted_points_per_game": mean,
        "adjusted_interval": interval,
        "adjusted_score": score,
        "adjusted_score_interval": score_interval,
    }
