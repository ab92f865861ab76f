"""Solving a game, and measuring an agent against the solution."""

from dataclasses import dataclass

from games.errors import InputError
from games.game import Game
from games.referee import Referee
from learners.search.alpha_beta import in_points
from learners.search.search import Search
from learners.workers import Workers
from selfplay.agents import find_agent
from selfplay.openings import Openings
from selfplay.pairs import Pairing
from selfplay.playing import Agent
from selfplay.solutions import solution_of

DECIMALS = 6  # beyond these lies the solver's tiny preference for quick wins


@dataclass(frozen=True)
class GameSolution:
    states: int
    """The positions that can arise, finished ones included."""
    value: float
    """The first player's points, with perfect play by both."""


def solve_game(game: Game) -> GameSolution:
    solution = solution_of(game)
    return GameSolution(len(solution.keys), round(solution.start_value, DECIMALS) + 0.0)


def loss_per_move(agent: Agent, games: int, seed: int, workers: Workers) -> float | None:
    """The points that an agent gives up, on average, when it has a choice against perfect play.

    None if the game is too large to solve.
    """
    game = agent.world
    assert isinstance(game, Game)
    try:
        perfect = find_agent("perfect", game)
    except InputError:
        return None
    pairing, openings = Pairing(game, (agent, perfect), seed, logged=True), Openings(game, seed)
    referee, number, lost, decisions = Referee(game.rules, seed), 0, 0.0, 0
    with perfect.playing() as judge:
        assert isinstance(judge, Search)
        judge.rate_all = True
        for played in pairing.stream(workers, range((games + 1) // 2), openings):
            for logs in played.logs:
                for seat, log in enumerate(logs):
                    referee.begin(game.rules.start, number)  # the same dice again
                    for ply, move in enumerate(log[:, 1].tolist()):
                        if ply % 2 == seat and ply >= len(openings[number]) and referee.count > 1:
                            judge.choose(referee)
                            lost += judge.value - in_points(judge.values[move], game.rules)
                            decisions += 1
                        referee.play(move)
                number += 1
    return round(float(lost) / max(decisions, 1), DECIMALS)
