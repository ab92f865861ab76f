"""Agents that search: from the options in a name to a player."""

import dataclasses
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from games.core.defaults import never_forcing
from games.core.endgames import Endgames
from games.core.game import Game
from games.errors import InputError
from learners.alphazero.search import GumbelSearch
from learners.evaluator import Evaluator
from learners.players import Player
from learners.search import best_first, max_depth, new_search
from learners.search.base import Search
from learners.search.expectimax import CANDIDATES, MARGIN, SHORTLIST
from learners.search.mcts import Mcts
from learners.search.noisy import NoisyPlayer
from learners.search.selective import Selective
from selfplay.agents.agent import Agent, Traits
from selfplay.agents.options import Options, take_option

SIMULATIONS, MAX_SIMULATIONS, EXPLORATION = 1000, 10_000_000, 1.4
MAX_NODES = 10**12
SEARCHES = ALPHA_BETA, BEST_FIRST, SELECTIVE = "alpha-beta", "best-first", "selective"
ENDGAME_PIECES = 4


def searching_agent(game: Game, evaluator: Callable[[], Evaluator], name: str, text: str) -> Agent:
    own_options = (
        ["candidates", "margin", "shortlist"]
        if game.has_dice
        else ["search", "exploration", "endgames"]
    )
    options = Options(text, ["depth", "time", "nodes", "noise", *own_options])
    seconds, nodes = options.seconds("time"), options.count("nodes", 0, high=MAX_NODES, low=0)
    noise, is_limited = options.number("noise", 0), bool(seconds or nodes)
    depth = options.count("depth", max_depth(game) if is_limited else 1, high=max_depth(game))
    new: Callable[[Evaluator], Search]
    kind = _kind_of_search(game, options, is_limited)
    if kind == SELECTIVE:
        pieces = options.count("endgames", ENDGAME_PIECES, high=MAX_NODES, low=0)
        _endgames(game, pieces)  # now, since they may take seconds to make, or be refused
        new = partial(_selective, game, pieces, seconds, nodes)
    elif kind == BEST_FIRST:
        exploration = options.number("exploration", best_first.EXPLORATION)
        new = partial(
            best_first.BestFirst,
            game,
            seconds=seconds,
            exploration=exploration,
        )
    else:
        candidates = options.count("candidates", CANDIDATES, high=10**6)
        margin = options.number("margin", MARGIN, high=math.inf)
        new = partial(
            new_search,
            game,
            depth=depth,
            seconds=seconds,
            candidates=candidates,
            margin=margin,
            shortlist=options.count("shortlist", SHORTLIST, high=10**6, low=0),
        )
    make = partial(_search, new, evaluator, nodes, noise)
    traits = Traits(
        _describe(seconds, nodes) or f"depth {depth}",
        uses_clock=seconds > 0,
        has_values=not noise,
        looks_ahead=depth > 1,
        keeps_tables=kind == SELECTIVE,
    )
    return Agent(name, game, make, traits)


def alphazero_agent(
    game: Game, network: Callable[..., Any], simulations: int, name: str, text: str
) -> Agent:
    """It plays by Gumbel search, unless the options ask for a `depth` or another `search`."""
    device, text = take_option(text, "device")
    if device is not None:
        from learners.torch_setup import check_device

        check_device(device)
        network = partial(network, device)
    if any(take_option(text, other)[0] is not None for other in ("depth", "search")):
        agent = searching_agent(game, network, name, text)
        agent.traits = dataclasses.replace(agent.traits, evaluates_in_python=True)
        return agent
    options = Options(text, ["nodes", "time", "noise", "depth", "search", "device", "model"])
    seconds, noise = options.seconds("time"), options.number("noise", 0)
    nodes = options.count("nodes", MAX_SIMULATIONS if seconds else simulations + 1, MAX_SIMULATIONS)
    new = partial(GumbelSearch, simulations=nodes - 1, seconds=seconds)  # the root is a node too
    traits = Traits(
        _describe(seconds, nodes),
        uses_clock=seconds > 0,
        has_values=not noise,
        looks_ahead=True,
        evaluates_in_python=True,
        batches=not noise,
    )
    return Agent(name, game, partial(_search, new, network, nodes, noise), traits)


def _describe(seconds: float, nodes: int) -> str:
    return f"{seconds:g} s a move" if seconds else f"{nodes:,} nodes" if nodes else ""


def _kind_of_search(game: Game, options: Options, is_limited: bool) -> str:
    """Best-first is the stronger for a given effort, except where there is a quiescence search."""
    is_open = is_limited and not (game.has_dice or "depth" in options)
    usual = BEST_FIRST if game.forcing is never_forcing else SELECTIVE
    chosen = options.choice("search", SEARCHES, usual if is_open else ALPHA_BETA)
    if chosen != ALPHA_BETA and not is_open:
        raise InputError(f"a {chosen} search takes nodes or time, and no depth")
    return chosen


@cache
def _endgames(game: Game, pieces: int) -> Endgames:
    return game.endgames(pieces) if game.endgames and pieces else Endgames()


def _selective(game: Game, pieces: int, seconds: float, nodes: int, evaluator: Evaluator) -> Search:
    return Selective(game.rules, evaluator, _endgames(game, pieces), seconds, nodes)


def mcts_agent(game: Game, name: str, text: str) -> Agent:
    options = Options(text, ["simulations", "nodes", "time", "exploration"])
    seconds, exploration = options.seconds("time"), options.number("exploration", EXPLORATION)
    usual = MAX_SIMULATIONS if seconds else SIMULATIONS
    nodes = options.count("nodes", usual, MAX_SIMULATIONS)  # each simulation adds one
    count = options.count("simulations", nodes, MAX_SIMULATIONS)
    search = f"{seconds:g} s a move" if seconds else f"{count:,} simulations"
    traits = Traits(search, seconds > 0, looks_ahead=True)
    return Agent(name, game, partial(_tree, game, count, exploration, seconds), traits)


def _search(
    new: Callable[..., Search], evaluator: Callable[[], Evaluator], nodes: int, noise: float
) -> Player:
    search = new(evaluator())
    search.node_limit = nodes
    return NoisyPlayer(search, noise) if noise else search


def _tree(game: Game, simulations: int, exploration: float, seconds: float) -> Player:
    return Mcts(game.rules, simulations, exploration, seconds)
