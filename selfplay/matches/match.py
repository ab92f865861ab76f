"""A match between two agents, and what can be concluded from it."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.backgammon.cube.stakes import Stakes
from games.catalog import find_game
from games.core.game import Game
from games.core.transcript import Transcript
from games.errors import InputError, SelfplayError, check_callback
from games.randomness import derive_seed
from games.world import World
from learners.workers import Workers
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.cube.options import read_stakes
from selfplay.cube.players import uses_cube
from selfplay.matches.cube_pairs import check_judge, new_matchup
from selfplay.matches.judges import find_judge
from selfplay.matches.openings import Openings
from selfplay.matches.pairs import (
    Matchup,
    PairResults,
    adjusted_points,
    adjusted_scores,
    mean_stake,
    pair_scores,
)
from selfplay.matches.sprt import Sprt, SprtResult, read_hypotheses
from selfplay.storage.records import match_files, write_batches, write_matches
from selfplay.support.cluster import open_workers
from selfplay.support.files import PathLike, as_path, check_writable, claimed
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
DEFAULT_MATCHES = 100
MAX_GAMES, MAX_RECORDED_GAMES, MAX_RECORDED_MATCHES = 10_000_000, 100_000, 1000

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
    stakes: Stakes | None = None
    """With the cube. If they are those of a match, each "game" above is a whole match."""
    without_cube_play: tuple[str, ...] = ()
    """The agents that never doubled and always took, having no chances to go by."""


def match(
    game: str | World,
    first: AgentLike,
    second: AgentLike,
    games: int | str | None = None,
    *,
    sprt: str | Sequence[float] | None = None,
    normalised: bool = False,
    judge: AgentLike = None,
    cube: bool = False,
    match_to: int | str | None = None,
    jacoby: bool = False,
    beavers: bool = False,
    record: PathLike | None = None,
    force: bool = False,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> MatchResult:
    """Play `games` games, rounded up to whole pairs. With `sprt`, stop once the test is decided.

    With `match_to`, each of them is a match to so many points, with a record file of its own.
    """
    game, seed = find_game(game), derive_seed(read_seed(seed), "match")
    check_callback(progress or print, "progress")
    if normalised and sprt is None:
        raise InputError("--normalised describes the bounds of --sprt: give those too")
    hypotheses = None if sprt is None else read_hypotheses(sprt, normalised)
    stakes = read_stakes(game, cube, match_to, jacoby, beavers)
    length = stakes.length if stakes else 0
    if stakes and hypotheses and not length:
        raise InputError("--sprt counts wins, and money play points: give --games, or --match-to")
    limit = MAX_GAMES if record is None else MAX_RECORDED_MATCHES if length else MAX_RECORDED_GAMES
    usual = DEFAULT_MATCHES if length else default_games(game)
    default = min(DEFAULT_SPRT_GAMES, limit) if hypotheses else usual
    count = read_count(default if games is None else games, "games", high=limit)
    agents = find_agent(first, game), find_agent(second, game)
    judge = find_judge(game, judge, agents, count * max(length, 1))
    check_judge(judge, stakes)
    matchup = new_matchup(game, agents, seed, judge, stakes, logged=record is not None)
    test = None if hypotheses is None else Sprt(hypotheses, is_adjusted=judge is not None)
    parts: list[PairResults] = []
    files = [] if record is None else [as_path(record, "record")]
    files = match_files(files[0], count + count % 2) if files and length else files
    for file in filter(os.path.lexists, files[1:]):  # claiming the first tries their folder
        check_writable(file, force)
    claim = claimed(files[0], force) if files else contextlib.nullcontext()
    with claim, open_workers(workers, scheduler) as pool:

        def records() -> Iterator[list[Transcript]]:
            for played in _play(matchup, count, pool, progress, test):
                yield list(matchup.transcripts(played))
                parts.append(dataclasses.replace(played, logs=[]))

        if not files:
            parts += _play(matchup, count, pool, progress, test)
        elif length:
            write_matches(game, records(), files)
        else:
            write_batches(game, records(), files[0])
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
    pairs = played.valid()
    if not len(pairs):
        raise SelfplayError(f"every pair of games was void: {played.faults[0]}")
    points, (evidence, copies) = pairs["points"], played.independent()
    scores = Sample(pair_scores(evidence), copies)
    pair_points = Sample(evidence["points"].mean(axis=1), copies)
    score, (low, high) = float(scores.mean), scores.interval(0, 1)
    stakes, (best, blunder) = matchup.stakes, matchup.extremes(pair_points.values)
    if pairs["for_money"].any():
        ends = np.array(pair_points.interval(-best, best)) / mean_stake(pairs)
        low, high = np.clip((ends + 1) / 2, 0, 1).tolist()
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
        points_interval=pair_points.interval(-best, best),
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
        **(_adjusted(matchup.judge, pairs, best, blunder) if matchup.judge else {}),
        stakes=stakes,
        without_cube_play=tuple(
            one.name for one in matchup.agents if stakes and not uses_cube(one)
        ),
    )


def _adjusted(judge: Agent, pairs: np.ndarray, best: float, blunder: float) -> dict[str, Any]:
    points, scores = Sample(adjusted_points(pairs)), Sample(adjusted_scores(pairs))
    mean, interval = points.adjusted_estimate(-best, best, blunder)
    score, score_interval = scores.adjusted_estimate(
        0, 1, BLUNDER_IN_SCORE * blunder / BLUNDER_IN_POINTS / mean_stake(pairs)
    )
    return {
        "judge": judge.name,
        "adjusted_points_per_game": mean,
        "adjusted_interval": interval,
        "adjusted_score": score,
        "adjusted_score_interval": score_interval,
    }
