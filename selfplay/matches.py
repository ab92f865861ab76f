"""A match between two agents. Games come in pairs: the same dice, with the seats swapped."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from games.catalog import find_world
from games.errors import InputError
from games.game import Game
from games.randomness import derive_seed
from games.referee import Referee
from games.world import World
from learners.duel import play_out
from learners.workers import Workers, current_halt
from selfplay.agents import Agent, AgentLike, find_agent
from selfplay.quantities import read_count, read_seed
from selfplay.statistics import Interval, bounded_interval, elo

DEFAULT_GAMES = 1000
MAX_GAMES = 10_000_000

PAIR = np.dtype(
    [
        ("points", np.int64, 2),  # the first agent's, in each game
        ("fingerprints", np.int64, 2),  # a hash of each game's positions
        ("nanoseconds", np.int64, 2),  # the thinking time of each agent
        ("moves", np.int64, 2),  # by each agent
        ("left_to_chance", np.bool_),  # whether dice or random choices had a say
    ]
)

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
    count = DEFAULT_GAMES if games is None else read_count(games, "games", high=MAX_GAMES)
    seed = derive_seed(read_seed(seed), "match")
    agents = find_agent(first, game), find_agent(second, game)
    with Workers(workers) as pool:
        return play_match(game, agents, count, seed, pool, progress)


def play_match(
    game: Game,
    agents: tuple[Agent, Agent],
    games: int,
    seed: int,
    workers: Workers,
    progress: Progress | None = None,
) -> MatchResult:
    pairs = range((games + 1) // 2)

    def finished_pair() -> None:
        if progress:
            progress(2, 2 * len(pairs))

    play = functools.partial(play_pairs, game, agents, seed, finished_pair)
    play(range(0))  # compiles in this thread, which Ctrl-C can interrupt
    played = workers.run([functools.partial(play, piece) for piece in workers.share_out(pairs)])
    return summarise(game, (agents[0].name, agents[1].name), np.concatenate(played))


def play_pairs(
    game: Game, agents: tuple[Agent, Agent], seed: int, finished: Callable[[], None], numbers: range
) -> np.ndarray:
    """One `PAIR` for each pair number. Nothing but these arguments decides the games."""
    referee, halt = Referee(game.rules, seed), current_halt()
    players = [agent.player() for agent in agents]
    pairs = np.zeros(len(numbers), PAIR)
    for pair, number in zip(pairs, numbers, strict=True):
        if halt.raised:
            break
        for seat, order in enumerate((slice(None), slice(None, None, -1))):
            referee.begin(game.rules.start, number)
            referee.luck.restart(2 * number + seat)
            thinking = np.zeros(2, np.int64)
            points = play_out(referee, players[seat], players[1 - seat], thinking)
            plies = referee.history.ply
            pair["points"][seat] = -points if seat else points
            pair["fingerprints"][seat] = hash(tuple(referee.history.keys[: plies + 1].tolist()))
            pair["nanoseconds"][order] += thinking
            pair["moves"][order] += (plies + 1) // 2, plies // 2
            pair["left_to_chance"] |= referee.dice.draws + referee.luck.draws > 0
        finished()
    return pairs


def summarise(game: Game, names: tuple[str, str], pairs: np.ndarray) -> MatchResult:
    points = pairs["points"]
    scores = (np.sign(points) + 1) / 2
    independent = pairs["left_to_chance"].copy()
    independent[np.unique(pairs["fingerprints"], axis=0, return_index=True)[1]] = True
    low, high = bounded_interval(scores[independent].mean(axis=1), 0, 1)
    # A clean sweep is rated as though one of its games had been drawn.
    margin = 0.5 / points.size
    seconds = pairs["nanoseconds"].sum(axis=0) / 1e9 / np.maximum(pairs["moves"].sum(axis=0), 1)
    return MatchResult(
        agents=names,
        games=points.size,
        wins=int(np.sum(points > 0)),
        draws=int(np.sum(points == 0)),
        losses=int(np.sum(points < 0)),
        score=float(scores.mean()),
        score_interval=(low, high),
        points_per_game=float(points.mean()),
        points_interval=bounded_interval(
            points[independent].mean(axis=1), game.results[0], game.results[-1]
        ),
        elo=elo(float(np.clip(scores.mean(), margin, 1 - margin))) or 0.0,
        elo_interval=(elo(low), elo(high)),
        distinct_games=len(np.unique(pairs["fingerprints"])),
        independent_pairs=int(independent.sum()),
        seconds_per_move=(float(seconds[0]), float(seconds[1])),
    )
