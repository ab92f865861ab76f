"""The names that users give agents: `pubeval`, `mcts@simulations=500`, `RUN@depth=4`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from games.backgammon import BACKGAMMON
from games.catalog import WorldLike, find_world
from games.checkers import CHECKERS
from games.core.game import Game
from games.errors import InputError, find_name, quote
from games.loading.plugins import entry_points, load
from games.loading.user_code import is_python_file
from games.world import World
from learners.alphazero.learner import AlphaZero
from learners.catalog import LearnerClass, own_model
from learners.evaluator import Evaluator, FunctionEvaluator
from learners.learner import MODEL, Learner
from learners.players import HeuristicPlayer, Player, RandomPlayer
from learners.policy import Policy, RandomPolicy
from learners.settings import Settings
from learners.solvers.game import Perfect, may_be_solvable
from learners.state import Arrays
from selfplay.agents import own_agents
from selfplay.agents.agent import Agent
from selfplay.agents.code_options import split_code, without_learner
from selfplay.agents.engines.gnubg import Gnubg
from selfplay.agents.engines.guicheckers import GuiCheckers
from selfplay.agents.options import Options, join_name, split_name, take_option, with_options
from selfplay.agents.searching import alphazero_agent, mcts_agent, searching_agent
from selfplay.agents.solved_games import solution_of
from selfplay.storage.checkpoint import Checkpoint
from selfplay.storage.config import GIVEN_MODEL, OBJECT, RunConfig
from selfplay.storage.pretrained_files import shipped_checkpoints
from selfplay.storage.run_folder import checkpoint_at

AgentLike = Any
"""A name, a path, an `Agent`, a `Run`, a `Practice`, or a function, class or object of your own."""
Builder = Callable[[str, str], Agent]  # from the full name and the text of the options


SUMMARIES = {
    "pretrained": "the agent that is shipped for each game: @depth=4 or @time=0.1",
    "pretrained-linear": "a linear checkers agent, with Samuel's terms",
    "random": "any legal move, each equally likely",
    "perfect": "exact play, in games small enough to solve",
    "mcts": "tree search with random playouts: @simulations=1000 or @time=0.1",
    "material": "counts the pieces: @depth=4 or @time=0.1",
    "pubeval": "Tesauro's linear backgammon player",
    "gnubg": "the outside engine GNU Backgammon: @ply=0",
    "guicheckers": "the outside engine GuiCheckers: @depth=6",
}


def find_agent(agent: AgentLike, world: WorldLike, **options: object) -> Agent:
    """An agent, from its name, a path, a run or your own code. `options` are those after an `@`."""
    world = find_world(world)
    model = options.pop(MODEL) if callable(options.get(MODEL)) else None
    text = with_options("", options)
    if isinstance(agent, Agent):
        if agent.world is not world:
            raise InputError(f"{agent.name} plays {agent.world.name}, not {world.name}")
        if options or model:
            raise InputError(f"{agent.name} is already made: give options with its name instead")
        return agent
    if isinstance(learner := getattr(agent, "learner", agent), Learner):  # or a `Practice`
        return find_agent(learned_agent(learner.name, learner, text, model), world)
    if not isinstance(agent, str | os.PathLike):
        return own_agents.from_object(_game_for_code(world), agent, "", given=options)
    source, typed = split_name(os.fspath(agent))
    if is_python_file(source):
        name = join_name(source, with_options(typed, options, plain_only=True))
        return own_agents.from_file(_game_for_code(world), Path(source), name, typed, options)
    text = with_options(typed, options)
    name = join_name(source, text)
    if isinstance(agent, str) and (built_in := built_in_name(source, world)):
        return built_in_agents(world)[built_in](join_name(built_in, text), text)
    model = model or model_of(agent)
    return _from_file(world, checkpoint_named(source), name, text, model)


def model_of(run: object) -> Any:
    """A `Run` in Python still knows the torch module that it was given."""
    plan = getattr(run, "plan", None)
    return plan.model if isinstance(plan, RunConfig) else None


def _game_for_code(world: World) -> Game:
    if not isinstance(world, Game):
        raise InputError(f"an agent for the task {world.name} is a run, a checkpoint or random")
    return world


def runs_code(name: str) -> bool:
    """Whether this name makes us run a file. Only a user may name one, and never a stored file."""
    source, options = split_name(name)
    return is_python_file(source) or bool(split_code(options)[0])


def built_in_name(text: str, world: World) -> str | None:
    """None if the text is meant as a path. A folder called `random` is written `./random`."""
    own = built_in_agents(world)
    try:
        name = find_name(text, [*own, *SUMMARIES], "agent")
    except InputError as error:
        if os.path.exists(text) or Path(text).suffix or Path(text).name != text:
            return None
        raise InputError(f"{error} (nor is it a file or a folder)") from None
    if name not in own:
        raise InputError(f"{quote(name)} does not play {world.name}: choose from {', '.join(own)}")
    return name


def checkpoint_named(source: str) -> Path:
    try:
        return checkpoint_at(Path(source))
    except OSError as error:  # a name that is too long, or a folder that may not be read
        raise InputError(f"cannot read {quote(source)}: {error.strerror}") from None


def built_in_agents(world: World) -> dict[str, Builder]:
    if not isinstance(world, Game):
        return {"random": partial(_plain, world, RandomPolicy)}
    agents: dict[str, Builder] = {
        name: partial(_from_file, world, path) for name, path in shipped_checkpoints(world).items()
    }
    agents |= {"random": partial(_plain, world, RandomPlayer), "mcts": partial(mcts_agent, world)}
    if may_be_solvable(world):
        agents["perfect"] = partial(_perfect, world)
    if world.material is not None:
        agents["material"] = partial(searching_agent, world, partial(_material, world))
    for name in world.heuristics:
        agents[name] = partial(_plain, world, partial(_heuristic, world, name))
    if world is BACKGAMMON:
        agents["gnubg"] = partial(Gnubg.agent, world)
    if world is CHECKERS:
        agents["guicheckers"] = partial(GuiCheckers.agent, world)
    installed = entry_points("selfplay.agents")
    return {name: partial(_installed, world, installed[name]) for name in installed} | agents


def learned_agent(
    name: str, learner: Learner[Any], options: str = "", model: object = None
) -> Agent:
    file, options = take_option(options, MODEL)
    if (model := model if file is None else file) is not None:
        learner.use_model(own_model(model))
    if isinstance(learner, AlphaZero):
        _ = learner.model  # a missing one is refused now
        network, simulations = _Learned(learner).evaluator, learner.settings.simulations
        return alphazero_agent(learner.game, network, simulations, name, options)
    if isinstance(learner.world, Game):
        return searching_agent(learner.world, _Learned(learner).evaluator, name, options)
    return _plain(learner.world, _Learned(learner).policy, name, options)


@dataclass(frozen=True)
class _Learned:
    """A learner that only plays. It is pickled without all that training needs."""

    learner: Learner[Any]

    def evaluator(self, *device: str) -> Evaluator:
        return self.learner.evaluator(*device)

    def policy(self) -> Policy:
        return self.learner.policy()

    def __reduce__(self) -> tuple[Any, ...]:
        learner = self.learner
        blank = type(learner), learner.world, learner.settings, learner.seed
        return _playing_copy, (
            *blank,
            (learner.playing_state(), learner.episodes, learner.own_model),
        )


def _playing_copy(
    kind: LearnerClass, world: World, settings: Settings, seed: int, sent: tuple[Arrays, int, Any]
) -> _Learned:
    learner = kind(world, settings, seed)
    learner.__setstate__((learner.state() | sent[0], *sent[1:]))
    return _Learned(learner)


def prepare_learner(learner: Learner[Any], given: Mapping[str, AgentLike]) -> None:
    """Refuse what cannot be trained here, and let the learner find the agents that it names."""
    if GIVEN_MODEL in given:
        learner.use_model(own_model(given[GIVEN_MODEL]))
    learner.check_machine()
    learner.find_agents(lambda name: find_stated_agent(name, learner.world, given))


def find_stated_agent(name: str, world: World, given: Mapping[str, AgentLike]) -> Agent:
    """An agent that a run's config names. If it is code, the user must just have `given` it."""
    if name not in given and (runs_code(name) or name.startswith(OBJECT)):
        raise InputError(f"the agent {quote(name)} is code: give it again, as when the run began")
    return find_agent(given.get(name, name), world)


def _installed(game: Game, entry: Any, name: str, text: str) -> Agent:
    return own_agents.from_object(game, load(entry), text, name)


def _from_file(world: World, path: Path, name: str, text: str, model: object = None) -> Agent:
    text = without_learner(text)
    agent = learned_agent(name, Checkpoint.load(path, world).learner, text, model)
    agent.checkpoint = path
    return agent


def _plain(world: World, make: Callable[[], Any], name: str, text: str) -> Agent:
    Options(text, known=())
    return Agent(name, world, make)


def _perfect(game: Game, name: str, text: str) -> Agent:
    solution_of(game)  # now, so that a game that is too large is refused before any is played
    return searching_agent(game, partial(_solved, game), name, text)


# What an agent makes its players with must survive pickling, so these cannot be lambdas.


def _heuristic(game: Game, name: str) -> Player:
    return HeuristicPlayer(game.rules, game.heuristics[name])


def _material(game: Game) -> Evaluator:
    assert game.material is not None
    return FunctionEvaluator(game.material)


def _solved(game: Game) -> Evaluator:
    return Perfect(solution_of(game))
