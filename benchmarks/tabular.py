"""Tabular learning beside other Q-learners."""

import time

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
