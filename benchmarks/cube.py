"""The doubling cube: decisions, matches and analysis beside GNU Backgammon, and money's intervals.

`decisions` needs a file of judged positions, which is not shipped: name it in CUBE_POSITIONS. Each
line is JSON, with the arguments of `cube_decision` and the true `no_double` and `double_take`.
"""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np

import selfplay
from benchmarks.coverage import covered
from benchmarks.measure import Figures, adjusted, run
from selfplay.agents.engines.gnubg import find_program
from selfplay.storage.records import match_files

SEED, SEEDS = 2033, 500
WEAKER = ("pubeval", *(f"pretrained@noise={noise}" for noise in (0.02, 0.04, 0.06, 0.1)))


def decisions() -> Figures:
    if "CUBE_POSITIONS" not in os.environ:
        yield "skipped", "set CUBE_POSITIONS"
        return
    game = selfplay.world("backgammon")
    cases = list(map(json.loads, Path(os.environ["CUBE_POSITIONS"]).read_text().splitlines()))
    for depth in (1, 2):
        agent, losses = selfplay.agent("pretrained", game, depth=depth), []
        for case in cases:
            score = {key: case[key] for key in ("owner", "cube", "away", "post_crawford")}
            action = selfplay.cube_decision(agent, game.position(case["position"]), **score).action
            kept, taken = case["no_double"], case["double_take"]
            doubled = min(taken, 1)
            offer = doubled if action in ("double_take", "double_pass") else kept
            answer = taken if action in ("no_double", "double_take") else 1
            losses.append(max(kept, doubled) - offer + answer - doubled)
        yield f"loss a position at depth {depth}, both sides", f"{np.mean(losses):.4f}"


def matches() -> Figures:
    for agent, ply, stakes, games in (
        ("pretrained", 0, "--cube", 10_000),
        ("pretrained", 0, "--match-to 7", 1500),
        ("pretrained@time=0.015", 2, "--cube", 600),
        ("pretrained@time=0.015", 2, "--match-to 7", 100),
    ):
        match = f"match backgammon {agent} gnubg@ply={ply} {stakes} --games {games}"
        yield f"{agent}, ply {ply}, {stakes}", adjusted(run(f"{match} --seed {SEED} --json").json)


def analysis() -> Figures:
    """Twenty matches to 7. Each program has both cores, and its time includes its start."""
    ours, theirs, seconds = [], [], np.zeros(2)
    for number, (first, second) in enumerate(zip(WEAKER, np.roll(WEAKER, 2), strict=True)):
        record = Path(f"{number}.mat")
        selfplay.match("backgammon", first, str(second), 4, match_to=7, record=record, seed=number)
        for file in match_files(record, 4):
            if not ours:
                run(f"analyse backgammon {file} --json")  # which compiles
            used = run(f"analyse backgammon {file} --json")
            rates, taken = _by_gnubg(file)
            ours += [player["pr"] for player in used.json["players"]]
            theirs += rates
            seconds += used.seconds, taken
    yield "correlation of 40 error rates with gnubg's", f"{np.corrcoef(ours, theirs)[0, 1]:.3f}"
    yield "mean PR, ours and gnubg's", f"{np.mean(ours):.1f}, {np.mean(theirs) / 2:.1f}"
    mine, peers = seconds / (len(ours) // 2)
    yield "seconds a match, ours and its 2-ply", f"{mine:.1f}, {peers:.1f}: {mine / peers:.2f}"


def _by_gnubg(file: Path) -> tuple[list[float], float]:
    """Each player's loss at a decision, in thousandths, and the seconds taken."""
    settings = [
        f"set analysis {what} evaluation plies 2" for what in ("chequerplay", "cubedecision")
    ]
    commands = [*settings, "set threads 2", f"import mat {file}", "analyse match"]
    script, started = "\n".join([*commands, "show statistics match", ""]), time.perf_counter()
    command = [str(find_program()), "--tty", "--quiet", "--no-rc"]
    shown = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout
    overall = re.findall(r"(?m)^Error rate.*", shown)[-1]
    rates = re.findall(r"(-?[0-9.]+)\s+\(", overall)
    return [-float(rate) for rate in rates], time.perf_counter() - started


def coverage() -> Figures:
    """Money play in hypergammon, whose cube flies higher than backgammon's."""
    game = selfplay.world("hypergammon-2")
    for names in (("pretrained", "pretrained@noise=0.05"), ("pretrained", "pretrained@noise=0.4")):
        agents = [selfplay.agent(name, game) for name in names]
        truth = selfplay.match(game, *agents, 100_000, cube=True, judge=agents[0], seed=SEEDS)
        for games in (20, 200):
            found = [
                selfplay.match(game, *agents, games, cube=True, judge=agents[0], seed=seed)
                for seed in range(SEEDS)
            ]
            raw, without_luck = (
                covered((getattr(match, key) for match in found), truth.adjusted_points_per_game)
                for key in ("points_interval", "adjusted_interval")
            )
            yield f"against {names[1]}, {games} games", f"{raw}; without luck {without_luck}"
