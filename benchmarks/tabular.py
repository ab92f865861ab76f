"""Tabular learning beside other Q-learners."""

import time

import gymnasium
import numpy as np
from open_spiel.python import rl_environment
from open_spiel.python.algorithms.tabular_qlearner import QLearner

from benchmarks.measure import PEER_SECONDS, Figures, run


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


def task_speed() -> Figures:
    peer = plain_q_learning("CliffWalking-v1")
    yield "numpy over CliffWalking-v1, steps a CPU-second", f"{peer:,.0f}"
    for learner in ("q-learning", "sarsa"):
        train = f"train cliff --learner {learner} --set rate=0.5 --set epsilon=0.1 --json"
        run(f"{train} --steps 100")  # fills the cache
        used = run(f"{train} --steps 100_000_000")
        rate = used.json["steps"] / used.cpu_seconds
        yield f"{learner} on cliff, start-up included", f"{rate:,.0f} = {rate / peer:.0f} x"
