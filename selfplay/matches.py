"""A match between two agents. Games come in pairs: the same dice, with the seats swapped."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from games.catalog import find_world
from games.errors import InputError, SelfplayError
from games.game import Game
from games.randomness import derive_seed
from games.world import World
from learners.workers import Workers
from selfplay.agents import Agent, AgentLike, find_agent
from selfplay.openings import openings
from selfplay.pairs import Pairing, Played
from selfplay.quantities import read_count, read_seed
from selfplay.statistics import Interval, bounded_interval, elo

DEFAULT_GAMES = 1000
MAX_GAMES = 10_000_000

Progress = Callable[[int, int], None]
"""Is told, from any thread, of games just finished and of how many there are to play in all."""


@dataclass(frozen=True)
class MatchResult:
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
    distinct_games: int
    independent_pairs: int
    """The pairs that the intervals rest on. A replay that chance had no part in is not one."""
    seconds_per_move: tuple[float, float]
    void_pairs: int
    """The pairs that are left out of every figure, because an outside engine failed in them."""
    faults: list[str]
    """How it failed in each."""
    repeatable: bool
    """False if an agent plays by the clock, so that the seed does not decide the result."""


def find_game(game: str | World) -> Game:
    world = find_world(game)
    if not isinstance(world, Game):
        raise InputError(f"{world.name} is a task for one agent: try selfplay evaluate")
    return world


def match(
    game: str | World,
    first: AgentLike,
    second: AgentLike,
    games: int | str | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> MatchResult:
    """Play `games` games, rounded up to whole pairs."""
    game = find_game(game)
    count = default_games(game) if games is None else read_count(games, "games", high=MAX_GAMES)
    seed = derive_seed(read_seed(seed), "match")
    agents = find_agent(first, game), find_agent(second, game)
    with Workers(workers) as pool:
        return play_match(game, agents, count, seed, pool, progress)


def default_games(game: Game) -> int:
    return 2 * len(game.openings) or DEFAULT_GAMES


def play_match(
    game: Game,
    agents: tuple[Agent, Agent],
    games: int,
    seed: int,
    workers: Workers,
    progress: Progress | None = None,
) -> MatchResult:
    pairs = range((games + 1) // 2)
    pairing = Pairing(game, agents, seed, openings(game, len(pairs), seed))

    def finished_pair() -> None:
        if progress:
            progress(2, 2 * len(pairs))

    return summarise(pairing, pairing.play_on(workers, pairs, finished_pair))


def summarise(pairing: Pairing, played: Played) -> MatchResult:
    pairs, game = played.pairs[~played.pairs["void"]], pairing.game
    if not len(pairs):
        raise SelfplayError(f"every pair of games was void: {played.faults[0]}")
    points = pairs["points"]
    scores = (np.sign(points) + 1) / 2
    independent = played.independent()
    low, high = bounded_interval((np.sign(independent).mean(axis=1) + 1) / 2, 0, 1)
    # A clean sweep is rated as though one of its games had been drawn.
    margin = 0.5 / points.size
    seconds = pairs["nanoseconds"].sum(axis=0) / 1e9 / np.maximum(pairs["moves"].sum(axis=0), 1)
    return MatchResult(
        agents=(pairing.agents[0].name, pairing.agents[1].name),
        games=points.size,
        wins=int(np.sum(points > 0)),
        draws=int(np.sum(points == 0)),
        losses=int(np.sum(points < 0)),
        score=float(scores.mean()),
        score_interval=(low, high),
        points_per_game=float(points.mean()),
        points_interval=bounded_interval(
            independent.mean(axis=1), game.results[0], game.results[-1]
        ),
        elo=elo(float(np.clip(scores.mean(), margin, 1 - margin))) or 0.0,
        elo_interval=(elo(low), elo(high)),
        distinct_games=len(np.unique(pairs["fingerprints"])),
        independent_pairs=len(independent),
        seconds_per_move=(float(seconds[0]), float(seconds[1])),
        void_pairs=len(played.faults),
        faults=played.faults,
        repeatable=not any(agent.uses_clock for agent in pairing.agents),
    )
