"""Whose values take the luck out of games with dice, and when that is worth its time."""

import contextlib
from collections.abc import Iterator, Sequence

from games.core.game import Game
from games.errors import InputError, fold_name
from learners.search.base import Search
from learners.search.expectimax import Expectimax
from learners.search.luck import Luck
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.storage.pretrained_files import shipped_checkpoints

NO_JUDGE = "none"
FEW_EVALUATIONS = 50_000_000  # they take some seconds


def find_judge(
    game: Game, given: AgentLike, agents: Sequence[Agent], games: int | None = None
) -> Agent | None:
    """Unless one is `given`, there is a judge only where it pays, or costs little in `games`.

    It makes a greedy move for every roll of each turn. Between greedy players, as much time spent
    on more games narrows the interval as far.
    """
    if isinstance(given, str) and fold_name(given) == NO_JUDGE:
        return None
    if given is not None:
        if not game.has_dice:
            raise InputError(f"{game.name} has no dice, and so no luck: leave out --judge")
        judge = find_agent(given, game)
        if not judge.traits.has_values:
            raise InputError(f"{judge.name} puts no value on moves: a judge is a trained agent")
        return judge
    if game.has_dice and (any(agent.traits.is_slow for agent in agents) or _is_short(game, games)):
        return usual_judge(game, agents)
    return None


def usual_judge(game: Game, agents: Sequence[Agent]) -> Agent | None:
    if "pretrained" in shipped_checkpoints(game):
        return find_agent("pretrained", game)
    quick = (agent for agent in agents if not agent.traits.evaluates_in_python)
    return next((agent for agent in quick if agent.traits.has_values), None)


def _is_short(game: Game, games: int | None) -> bool:
    if games is None:
        return False
    a_game = game.survey.turns_a_game * len(game.rolls) * game.survey.moves_a_turn
    return games * a_game <= FEW_EVALUATIONS


@contextlib.contextmanager
def judging(game: Game, judge: Agent | None) -> Iterator[Luck | None]:
    """The means to add up luck, for this thread alone."""
    if judge is None:
        yield None
        return
    with judge.playing() as search:
        assert isinstance(search, Search)
        if not isinstance(search, Expectimax):
            search = Expectimax(game.rules, search.evaluator, depth=1)
        yield Luck(game.rules, search)
