"""Tabular learning beside other Q-learners."""

import time

import gymnasium
import numpy as np
from open_spiel.python import rl_environment
from open_spiel.python.algorithms.tabular_qlearner import QLearner

import selfplay
from benchmarks.measure import PEER_SECONDS, Figures, run

LEARNERS, STEPS = ("q-learning", "sarsa"), 30_000_000


def open_spiel_q_learning() -> float:
    """Self-play games of tic-tac-toe a second."""
    world = rl_environment.Environment("tic_tac_toe")
    learners = [QLearner(seat, num_actions=9) for seat in range(2)]
    games, started = 0, time.perf_counter()
    while time.perf_counter() - started < PEER_SECONDS:
        step = world.reset()
        while not step.last():
            step = world.step([learners[step.current_player()].step(step).action])
        for learner in learners:
            learner.step(step)
        games += 1
    return games / (time.perf_counter() - started)


def tic_tac_toe() -> Figures:
    run("train tic-tac-toe --games 20")  # fills the cache
    peer = open_spiel_q_learning()
    yield "OpenSpiel's Q-learner, games a second", f"{peer:,.0f}"
    used = run("train tic-tac-toe --json")
    for label, seconds in (("the run", used.json["seconds"]), ("with start-up", used.seconds)):
        rate = used.json["episodes"] / seconds
        yield f"q-learning, games a second: {label}", f"{rate:,.0f} = {rate / peer:.0f} x"


def plain_q_learning(identity: str) -> float:
    """Steps per CPU-second of the loop that a tutorial would write."""
    world, random = gymnasium.make(identity), np.random.default_rng(0)
    q = np.zeros((world.observation_space.n, world.action_space.n))
    steps, started = 0, time.process_time()
    while time.process_time() - started < PEER_SECONDS:
        (state, _), terminated, truncated = world.reset(), False, False
        while not (terminated or truncated):
            explores = random.random() < 0.1
            action = int(random.integers(q.shape[1]) if explores else q[state].argmax())
            reached, reward, terminated, truncated, _ = world.step(action)
            target = reward + (0 if terminated else q[reached].max())
            q[state, action] += 0.5 * (target - q[state, action])
            state, steps = reached, steps + 1
    return steps / (time.process_time() - started)


def compiled_learning(learner: str) -> float:
    """Steps per CPU-second on the built-in cliff, with the same rate and epsilon."""
    practice = selfplay.Practice("cliff", learner, {"rate": 0.5, "epsilon": 0.1}, steps=STEPS)
    started = time.process_time()
    practice.train()
    return STEPS / (time.process_time() - started)


def task_speed() -> Figures:
    """The loops take turns, so that a change in the machine's load touches them all."""
    rounds = [
        (plain_q_learning("CliffWalking-v1"), *map(compiled_learning, LEARNERS)) for _ in range(3)
    ]
    peer, *ours = np.median(rounds, axis=0)
    yield "numpy over CliffWalking-v1, steps a CPU-second", f"{peer:,.0f}"
    for learner, rate in zip(LEARNERS, ours, strict=True):
        yield f"{learner} on cliff", f"{rate:,.0f} = {rate / peer:.0f} x"
