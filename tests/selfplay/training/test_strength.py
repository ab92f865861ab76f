"""What a run is measured against."""

import dataclasses
import math
import time
from pathlib import Path

import pytest

import selfplay
from selfplay.training.strength import Strength, climbed

EXAMPLES = Path(__file__).parents[3] / "examples"
HEX = f"{EXAMPLES / 'hex.py'}@size=5"


def test_the_ladder_goes_on_rising_once_random_is_always_beaten(cli):
    outcome = cli("train", [HEX], "--games 3000 --out run")
    assert "Elo on a ladder" in outcome.out and "run@nodes=3000 mcts" in outcome.out
    rows = selfplay.train(HEX, resume="run").metrics
    assert rows[-1]["strength"] > rows[5]["strength"] + 50 > 500
    assert cli("report run --json").json["unit"] == "games"


def test_a_rung_adds_its_lead_and_its_error_and_no_more_than_can_be_measured():
    below = Strength(100, (70, 140), "", 0)
    even = climbed(below, 0.5, (1 / 11, 10 / 11), 8)
    assert even.strength == 100
    assert even.strength_interval == pytest.approx(
        (100 - math.hypot(30, 400), 100 + math.hypot(40, 400))
    )
    swept = climbed(below, 1, (0.99, 1), 800)
    assert (swept.strength, *swept.strength_interval) == pytest.approx((600, 570, 640))


def test_against_is_kept_by_a_resumed_run_and_cannot_be_changed(cli):
    assert cli("train tic-tac-toe --games 200 --against perfect --out run").status == 0
    last = cli("train --resume run --games 400 --json").json
    assert last["measure"] == "points a game against perfect" and last["strength"] <= 0
    assert cli("train --resume run --games 600 --against random").is_refusal("perfect")
    assert cli("train cliff --against random").is_refusal("no opponent")
    assert cli("train tic-tac-toe --against nobody --out other").is_refusal("nobody")
    assert not Path("other").exists()


def test_a_stored_opponent_that_is_code_runs_only_if_it_is_given_again(cli):
    Path("first.py").write_text("def choose(position, dice):\n    return position.moves()[0]\n")
    assert cli("train tic-tac-toe --games 50 --against first.py --out run").status == 0
    assert cli("train --resume run --games 99").is_refusal("is code")
    assert cli("train --config run/settings.toml").is_refusal("is code")
    assert cli("train --resume run --games 99 --against first.py").status == 0


def test_a_games_own_baseline_may_be_code():
    Path("first.py").write_text("def choose(position, dice):\n    return position.moves()[0]\n")
    game = dataclasses.replace(selfplay.world(HEX), baselines=["first.py"])
    assert selfplay.train(game, games=16).metrics[-1]["measure"].endswith("against first.py")


def test_a_slow_opponent_plays_few_games():
    def slow(position, dice):
        time.sleep(0.002)
        return position.moves()[0]

    rows = selfplay.train("tic-tac-toe", games=2000, against=slow).metrics
    assert max(row["measured_over"] for row in rows) < 40


def test_the_runs_of_a_sweep_share_an_opponent():
    runs = selfplay.sweep(HEX, seeds=2, games=16).runs
    assert {run.last["measure"] for run in runs} == {"points a game against mcts@simulations=100"}


def test_blocks_are_measured_against_the_shipped_agent_unless_a_sweep_mixes_them():
    run = selfplay.train("checkers", games=2)
    assert {row["measure"] for row in run.metrics} == {"points a game against pretrained"}
    mixed = selfplay.sweep("checkers", {"features": ["blocks", "freedom"]}, games=2)
    assert {run.last["measure"] for run in mixed.runs} == {"points a game against material"}
    assert [run.plan.settings.resign for run in mixed.runs] == [0.5, 0]
