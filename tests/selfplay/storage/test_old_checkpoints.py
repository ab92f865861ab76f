"""A checkpoint of each learner, as it was first released. Later versions must go on opening them.

Never write one again. For a new learner or format, add to `RECIPES` and run this file as a script.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import selfplay
from learners.catalog import LEARNERS
from selfplay.storage.checkpoint import Checkpoint
from selfplay.training import loop as run_loop
from selfplay.training import strength
from selfplay.training.practice import Practice

FOLDER = Path(__file__).with_name("old_checkpoints")
EPISODES, PLIES = 32, 8
SHORT = {"max_steps": 30}
RECIPES = {
    "network": ("checkers", {"features": "samuel", "hidden": "12,8", "depth": 1}),
    "network.plays-only": ("backgammon", {"hidden": "4"}),
    "td-gammon": ("hypergammon-2", {"hidden": "4"}),
    "linear": ("checkers", {"depth": 1}),
    "samuel": ("checkers", {"depth": 2, "series": 2}),
    "imitation": ("checkers", {"features": "samuel", "hidden": "8", "teacher": "material"}),
    "alphazero": (
        "tic-tac-toe",
        {
            "blocks": 1,
            "channels": 2,
            "simulations": 4,
            "round": 32,
            "replay": 50,
            "bfloat16": False,
        },
    ),
    "q-learning": ("grid-4x3", {"rate": "1/k", "check_every": 8}),
    "sarsa": ("grid-4x3", {}),
    "td-value": ("grid-4x3", {}),
    "model-based": ("grid-4x3", {}),
    "dyna-q": ("grid-4x3", {"bonus": 0.001}),
    "prioritized-sweeping": ("grid-4x3", {}),
    "linear-q": ("cart-pole", {"tiles": 2, "tilings": 2}),
    "neural-q": (
        "cart-pole",
        {"hidden": "8", "replay": 50, "batch": 8, "train_every": 16, **SHORT},
    ),
    "gng-q": ("cart-pole", {"regions": 8, "insert_every": 2}),
    "boxes": ("cart-pole", {}),
}


def behaviour(path):
    """In a game, the value of each position along a fixed line. In a task, a few episodes."""
    learner = Checkpoint.load(path).learner
    world = learner.world
    if not isinstance(world, selfplay.Game):
        played = selfplay.evaluate(world, path, 5, seed=1, workers=1)
        values = [entry["learned"] for entry in selfplay.inspect(path)["values"][:PLIES]]
        return {"moves": [], "figures": [played.mean_return, played.mean_steps, *values]}
    agent, position, moves, values = selfplay.agent(path, world), world.start, [], []
    dice = {"dice": (3, 1)} if world.has_dice else {}
    while len(moves) < PLIES and position.moves(**dice):
        values.append(learner.evaluator().value(np.array(position.board, np.int8)))
        move = agent.choose(position, **dice)
        moves.append(str(move))
        position = move.position
    return {"moves": moves, "figures": values}


def test_every_learner_has_one():
    assert LEARNERS.keys() <= RECIPES.keys()


@pytest.mark.parametrize("name", RECIPES)
def test_it_plays_as_recorded(name):
    recorded = json.loads((FOLDER / "recorded.json").read_text())[name]
    found = behaviour(FOLDER / f"{name}.safetensors")
    assert found["moves"] == recorded["moves"]
    assert found["figures"] == pytest.approx(recorded["figures"], abs=1e-5)


@pytest.mark.parametrize("name", RECIPES)
def test_it_trains_on(name, monkeypatch):
    monkeypatch.setattr(run_loop, "SNAPSHOTS", 2)
    monkeypatch.setattr(strength, "MEASURED", (2, 2))
    monkeypatch.setattr(strength, "MEASURED_AT_END", (2, 2))
    Path("run").mkdir()
    before = selfplay.inspect(shutil.copy(FOLDER / f"{name}.safetensors", "run/latest.safetensors"))
    if before["plays_only"]:
        with pytest.raises(selfplay.InputError, match="cannot be trained further"):
            selfplay.train(resume="run")
    else:
        assert selfplay.train(resume="run", workers=1).episodes == 2 * EPISODES
        assert selfplay.inspect("run")["digest"] != before["digest"]


def add_the_missing():
    """Each is saved halfway through its run."""
    file = FOLDER / "recorded.json"
    recorded = json.loads(file.read_text())
    for name, (world, settings) in RECIPES.items():
        if name not in recorded:
            path, learner = FOLDER / f"{name}.safetensors", name.partition(".")[0]
            practice = Practice(world, learner, settings, episodes=2 * EPISODES, seed=1)
            practice.train(EPISODES)
            Checkpoint(practice.plan, practice.learner, 1.0, "plays-only" in name).save(path)
            recorded[name] = behaviour(path)
    lines = [f"{json.dumps(name)}: {json.dumps(record)}" for name, record in recorded.items()]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    add_the_missing()
