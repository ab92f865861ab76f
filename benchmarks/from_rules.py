"""Games that are learned from their rules alone, with the default settings."""

import json
import os
import re
from pathlib import Path

import numpy as np

import selfplay
from benchmarks.measure import Figures, run, score

EXAMPLES, OWN_GAMES = Path(__file__).parents[1] / "examples", Path(__file__).with_name("own_games")
MCTS = "mcts@simulations=1000"
HARD_SETS = "L2_R2", "L1_R2", "L1_R3"
# The first moves that win Hex on 7 by 7, as the solver of the Benzene project finds them.
WINNING_OPENINGS = "g1|[cefg]2|[b-f]3|[a-g]4|[b-f]5|[abce]6|a7"
LAMBDA_RETURNS = "--set descents=0 --set replay=0 --set random_plies=4"


def train(game: Path | str, out: str, options: str = "--time 10m") -> Figures:
    used = run(f"train {game} {options} --out {out} --json")
    megabytes = Path(used.json["checkpoint"]).stat().st_size / 2**20
    size = f"{used.megabytes:.0f} MB of memory, and {megabytes:.0f} MB on disk"
    yield out, f"{used.json['episodes']:,} games in {used.json['seconds']:.0f} s, {size}"


def match(game: Path | str, agent: str, opponent: str = MCTS, games: int = 400) -> Figures:
    played = run(f"match {game} {agent} {opponent} --games {games} --json").json
    yield f"{agent} against {Path(opponent).name}", score(played)


def connect_four() -> Figures:
    game = EXAMPLES / "connect_four.py"
    yield from train(game, "connect-four")
    yield from match(game, "connect-four@depth=2", games=1000)
    yield from solved_positions("connect-four@nodes=600")


def solved_positions(name: str) -> Figures:
    """SOLVED_POSITIONS may name a file of Pons's sets: a line of JSON for each position, with its
    `set`, its `moves`, and the `scores` of the seven columns."""
    if file := os.environ.get("SOLVED_POSITIONS"):
        rows = [json.loads(line) for line in Path(file).read_text().splitlines()]
        agent = selfplay.agent(name, str(EXAMPLES / "connect_four.py"))
        rates = [np.mean([_errs(agent, row) for row in rows if row["set"] == s]) for s in HARD_SETS]
        each = ", ".join(f"{name} {rate:.1%}" for name, rate in zip(HARD_SETS, rates, strict=True))
        yield "errors at nodes=600", f"{np.mean(rates):.2%} ({each})"


def _errs(agent: selfplay.Agent, row: dict) -> bool:
    position = agent.world.start
    for column in row["moves"]:
        position = position.move(column).position
    outcomes = [np.sign(points) for points in row["scores"] if points is not None]
    return outcomes[agent.choose(position, seed=0).number] < max(outcomes)


def othello() -> Figures:
    game = EXAMPLES / "othello.py"
    yield from train(game, "othello")
    yield from match(game, "othello@depth=4", f"{EXAMPLES / 'grhino.py'}@level=3", games=200)


def hex_7() -> Figures:
    game = EXAMPLES / "hex.py"
    yield from train(game, "hex")
    yield from match(game, "hex@depth=2")
    rated = selfplay.rate_moves("hex", selfplay.world(str(game)).start)
    right = sum((one.value > 0) == bool(re.match(WINNING_OPENINGS, str(one.move))) for one in rated)
    yield "first moves judged rightly, at depth 1", f"{right} of {len(rated)}"


def hex_9() -> Figures:
    game = EXAMPLES / "hex.py@size=9"
    yield from train(game, "hex-9")
    yield from match(game, "hex-9@depth=2", games=200)


def one_minute() -> Figures:
    for game in sorted(OWN_GAMES.glob("*.py")):
        yield from train(game, game.stem, "--time 1m")
        yield from match(game, f"{game.stem}@depth=2", games=100)


def pig() -> Figures:
    game = EXAMPLES / "pig.py"
    yield from train(game, "pig", options="")
    loss = run(f"evaluate {game} pig --games 10000 --json").json["loss_per_move"]
    yield "points given up a move", f"{loss:.5f}"
    yield from match(game, "pig", "perfect", games=100_000)


def targets() -> Figures:
    """The whole tree against lambda-returns, with the same patterns and the same CPU time."""
    examples = (EXAMPLES / f"{name}.py" for name in ("connect_four", "othello", "hex", "kalah"))
    for game in (*examples, *sorted(OWN_GAMES.glob("*.py"))):
        name, options = game.stem, "--time 1m --workers 1"
        yield from train(game, f"{name}-tree", options)
        yield from train(game, f"{name}-lambda", f"{options} {LAMBDA_RETURNS}")
        yield from match(game, f"{name}-tree@depth=2", f"{name}-lambda@depth=2", games=1000)
