"""Calls from Python, beside those of OpenSpiel and Gymnasium, and the cost of game records."""

import functools
import random
import time
from collections.abc import Callable

import gymnasium
import pyspiel

import selfplay
from benchmarks.measure import Figures, run
from selfplay.agents.deciding import referee_at

GAMES = {"tic-tac-toe": "tic_tac_toe", "checkers": "checkers", "backgammon": "backgammon"}
TASKS = {"cart-pole": "CartPole-v1", "mountain-car": "MountainCar-v0", "cliff": "CliffWalking-v1"}
ROUNDS, ROUND_SECONDS, POSITIONS = 7, 0.15, 2000


def rates(*works: Callable[[], int]) -> list[float]:
    """Each returns how much it did. They take turns, and the best round of each counts."""
    best = [0.0] * len(works)
    for _ in range(ROUNDS):
        for place, work in enumerate(works):
            done, started = 0, time.process_time()
            while (seconds := time.process_time() - started) < ROUND_SECONDS:
                done += sum(work() for _ in range(10))
            best[place] = max(best[place], done / seconds)
    return best


def compared(label: str, ours: Callable[[], int], theirs: Callable[[], int]) -> tuple[str, str]:
    our_rate, their_rate = rates(ours, theirs)
    return label, f"{our_rate:,.0f} against {their_rate:,.0f} = {our_rate / their_rate:.2f} x"


def our_game(game: selfplay.Game, seen: list | None = None) -> int:
    position, dice = game.start, None
    while True:
        if game.has_dice:
            dice = random.randint(1, 6), random.randint(1, 6)
        if not (moves := position.moves(dice)):
            return 1
        if seen is not None:
            seen.append((position, dice))
        position = random.choice(moves).position


def their_game(game: pyspiel.Game, seen: list | None = None) -> int:
    """At a chance node the legal actions are the rolls, which is the quickest way to draw one."""
    state = game.new_initial_state()
    while not state.is_terminal():
        if seen is not None and not state.is_chance_node():
            seen.append(state.clone())
        state.apply_action(random.choice(state.legal_actions()))
    return 1


def calls() -> Figures:
    for name, their_name in GAMES.items():
        game, peer, turns, states = selfplay.world(name), pyspiel.load_game(their_name), [], []
        while len(turns) < POSITIONS or len(states) < POSITIONS:
            our_game(game, turns), their_game(peer, states)
        turns, states = random.sample(turns, POSITIONS), states[:POSITIONS]
        ours, theirs = functools.partial(our_game, game), functools.partial(their_game, peer)
        yield compared(f"{name}: random games a second", ours, theirs)
        positions = [position for position, _ in turns]
        yield compared(
            f"{name}: features a second",
            lambda positions=positions: len(selfplay.features(positions)),
            lambda states=states: len([state.observation_tensor() for state in states]),
        )
        for agent in ("random", "pretrained"):
            yield f"{name}: {agent}.choose", _overhead(selfplay.agent(agent, game), turns[:100])
    for name, their_name in TASKS.items():
        ours, theirs = map(_stepping, (selfplay.gymnasium_env(name), gymnasium.make(their_name)))
        yield compared(f"{name}: steps a second", ours, theirs)


def _overhead(agent: selfplay.Agent, turns: list) -> str:
    referees = [referee_at(*turn) for turn in turns]
    with agent.playing() as player:
        search = type(player).choose.unchecked
        whole, inside = rates(
            lambda: len([agent.choose(*turn) for turn in turns]),
            lambda: len([search(player, referee) for referee in referees]),
        )
    return f"{1e6 / whole:.1f} us, which is {1e6 / whole - 1e6 / inside:.1f} more than the search"


def _stepping(environment: gymnasium.Env) -> Callable[[], int]:
    actions = [random.randrange(environment.action_space.n) for _ in range(200)]
    environment.reset(seed=1)

    def work() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = environment.step(action)
            if terminated or truncated:
                environment.reset()
        return len(actions)

    return work


def records() -> Figures:
    for match in (
        "backgammon pretrained pubeval --games 1000",
        "backgammon random random --games 20000",
        "checkers pretrained@depth=2 material@depth=2 --games 1000",
        "checkers random random --games 20000",
        "tic-tac-toe pretrained random --games 100000",
    ):
        plain = f"match {match} --judge none"
        commands = [plain, f"{plain} --record {match.split()[-1]} --force"]
        alone, recorded = (min(run(one).cpu_seconds for _ in range(3)) for one in commands)
        yield (
            match.split(" --")[0],
            f"{recorded:.1f} s recorded, {alone:.1f} alone = {recorded / alone:.2f} x",
        )
        if match.endswith(" 1000"):
            used = min(run(f"replay {match.split()[0]} 1000").cpu_seconds for _ in range(3))
            yield "replaying those games", f"{used:.2f} CPU-seconds"
