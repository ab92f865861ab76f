"""How hard an agent tries when a person plays it or asks its opinion."""

from games.core.game import Game
from games.errors import InputError, find_name
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import built_in_agents, find_agent
from selfplay.agents.code_options import split_code
from selfplay.agents.options import join_name, split_name

LEVELS = ("easy", "medium", "hard")
WITH_DICE = ("noise=0.12", "noise=0.04", "depth=2")
WITHOUT_DICE = ("noise=0.25", "depth=3,noise=0.05", "time={seconds}")
FOR_ALPHAZERO = ("noise=0.25", "noise=0.05", "time={seconds}")
FOR_MCTS = ("simulations=20", "simulations=300", "time={seconds}")


def at_level(name: str | None, game: Game, level: str | None = None, seconds: float = 0.5) -> Agent:
    """An agent with the options of a level. One that searches, and has no options, plays `hard`."""
    name = name or ("pretrained" if "pretrained" in built_in_agents(game) else "mcts")
    source, options = split_name(name)
    agent = find_agent(join_name(source, options), game)
    code, options = split_code(options)
    if options or not (agent.traits.has_values or agent.name == "mcts"):
        if level:
            raise InputError(f"--level cannot change {agent.name}: leave out one or the other")
        return agent
    level = find_name(level or "hard", LEVELS, "level")
    if agent.name == "perfect" and level == "hard":
        return agent
    usual = FOR_MCTS if agent.name == "mcts" else WITH_DICE if game.has_dice else WITHOUT_DICE
    own = game.levels if agent.traits.has_values else {}
    if agent.traits.batches:
        usual, own = FOR_ALPHAZERO, {}
    options = own.get(level, usual[LEVELS.index(level)].format(seconds=seconds))
    return find_agent(join_name(source, ",".join(filter(None, [code, options]))), game)


def find_coach(game: Game, opponent: Agent | None) -> Agent:
    """For hints: the shipped agent or, failing that, the opponent at its best."""
    if "pretrained" in built_in_agents(game):
        return at_level("pretrained", game)
    if opponent is None or not opponent.traits.search:
        return at_level("mcts", game)
    source, options = split_name(opponent.name)
    own_best = at_level(join_name(source, split_code(options)[0]), game)
    return own_best if own_best.traits.has_values else at_level("mcts", game)
