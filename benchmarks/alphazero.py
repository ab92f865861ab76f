"""AlphaZero: its speed beside pgx with mctx, and its strength beside `network`."""

import json
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np

import selfplay
from benchmarks.from_rules import EXAMPLES, match, solved_positions, train
from benchmarks.measure import Figures
from learners.alphazero.model import Model
from learners.learner import TrainingSlice
from learners.schedule import Budget

CONNECT_FOUR, RESNET = EXAMPLES / "connect_four.py", EXAMPLES / "resnet.py"
JOBS = 16


def _self_play(bfloat16: bool) -> tuple[float, float]:
    """The moves per CPU-second with untrained weights, and the share of that time in torch."""
    settings = {"model": RESNET, "simulations": 32, "random_plies": 0, "bfloat16": bfloat16}
    learner = selfplay.Practice(str(CONNECT_FOUR), "alphazero", settings).learner
    size, in_torch, run_module = learner.settings.games_at_once, [], Model.__call__

    def timed(model: Model, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        started = time.process_time()
        answer = run_module(model, inputs)
        in_torch.append(time.process_time() - started)
        return answer

    def play(job: int) -> int:
        games = range(job * size, (job + 1) * size)
        return len(learner.job(games, TrainingSlice(games, Budget(10**6), 0))())

    play(JOBS)  # torch compiles
    with mock.patch.object(Model, "__call__", timed):
        started = time.process_time()
        moves = sum(map(play, range(JOBS)))
        seconds = time.process_time() - started
    return moves / seconds, sum(in_torch) / seconds


def speed() -> Figures:
    script = Path(__file__).with_name("pgx_self_play.py")
    # JAX's threads cost it CPU time, so it is held to one core.
    command = ["taskset", "--cpu-list", "0", sys.executable, "-P", script]
    rates = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    batch = max(rates, key=rates.get)
    yield f"pgx with mctx, at its best batch of {batch}", f"{rates[batch]:,.0f} moves a CPU-second"
    for label, bfloat16 in ("ours, by default", True), ("ours, in 32 bits", False):
        ours, share = _self_play(bfloat16)
        yield label, f"{ours:,.0f}: {ours / rates[batch]:.2f} times, {share:.0%} in torch"


def connect_four() -> Figures:
    yield from train(CONNECT_FOUR, "run", f"--learner alphazero --set model={RESNET} --time 10m")
    yield from solved_positions(f"run@model={RESNET},nodes=600")


def hex_9() -> Figures:
    game, options = EXAMPLES / "hex.py@size=9", "--time 10m --workers 1"
    yield from train(game, "alphazero", f"--learner alphazero --set model={RESNET} {options}")
    yield from train(game, "network", options)
    agent = f"alphazero@model={RESNET}"
    for limit in ("time=0.01", "nodes=200"):
        yield from match(game, f"{agent},{limit}", f"network@{limit}", games=200)
    yield from match(game, agent, games=200)
