"""Every public object can be copied and pickled, and the copy leads a life of its own."""

import copy
import dataclasses
import gc
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import selfplay
from learners.catalog import LEARNERS
from selfplay.storage.checkpoint import digest
from selfplay.training.loop import Interrupted

both_ways = pytest.mark.parametrize(
    "clone",
    [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))],
    ids=["copy", "pickle"],
)


def steps(environment, count=30):
    seen = []
    for number in range(count):
        observation, reward, ended, cut_off, _ = environment.step(number % 2)
        seen.append((np.asarray(observation).tolist(), reward))
        if ended or cut_off:
            environment.reset()
    return seen


@both_ways
@pytest.mark.parametrize("name", ["grid-4x3", "cart-pole", "unit-square", "gym:FrozenLake-v1"])
def test_a_gymnasium_environment(clone, name):
    original = selfplay.gymnasium_env(name)
    original.reset(seed=1)
    steps(original, 3)
    first, second = clone(original), clone(original)
    expected = steps(first)
    assert steps(original) == expected
    del original, first
    gc.collect()
    assert steps(second) == expected


def test_a_pettingzoo_environment_goes_on_in_another_process():
    original = selfplay.pettingzoo_env("backgammon")
    original.reset(seed=1)
    original.step(0)
    Path("saved").write_bytes(pickle.dumps(original))
    before, copied = original.position, copy.deepcopy(original)
    copied.step(1)
    assert original.position == before != copied.position
    script = (
        "import pickle; e = pickle.load(open('saved', 'rb')); e.step(1); print(e.position, e.dice)"
    )
    said = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert said.stdout.strip() == f"{copied.position} {copied.dice}"


def world_for(learner):
    names = ("hypergammon-1", "cliff", "cart-pole")
    fitting = [name for name in names if not LEARNERS[learner].misfit(selfplay.world(name))]
    return "checkers" if learner == "samuel" else fitting[0]


@both_ways
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_copied_practice_trains_on_as_the_original_does(clone, learner):
    small = {"simulations": 2, "round": 16, "channels": 4} if learner == "alphazero" else {}
    original = selfplay.Practice(world_for(learner), learner, small, episodes=32)
    original.train(16)
    copied = clone(original)
    before = digest(original.learner.state())
    copied.train()
    assert digest(original.learner.state()) == before
    original.train()
    assert digest(original.learner.state()) == digest(copied.learner.state())
    agent = original.agent
    results = [selfplay.evaluate(agent.world, one, 2, workers=1) for one in (agent, clone(agent))]
    figures = [getattr(r, "mean_return", None) or r.matches[0].points_per_game for r in results]
    assert figures[0] == figures[1]


@both_ways
@pytest.mark.parametrize("learner", ["network", "td-gammon", "linear"])
def test_an_evaluator(clone, learner):
    practice = selfplay.Practice("tic-tac-toe", learner, episodes=50)
    practice.train()
    original = practice.learner.evaluator()
    boards = [move.position.board for move in practice.world.start.moves()]
    copied = clone(original)
    assert [*map(copied.value, boards)] == [*map(original.value, boards)]


def count_down(board, roll, after):
    after[0, 0] = board[0] - 1
    return 1


def lost_at_zero(board):
    return None if board[0] else -1


@both_ways
def test_values_and_a_game_made_in_python(clone):
    own = selfplay.Game(name="own", board=[5], moves=count_down, result=lost_at_zero, max_moves=1)
    for game in (own, selfplay.world("checkers")):
        move, agent = game.start.moves()[0], selfplay.agent("mcts@simulations=2", game)
        assert clone(game) is game and clone(move) == move
        assert clone(agent).choose(clone(game.start), seed=1) == agent.choose(game.start, seed=1)
        assert clone(game.rules).result(game.start.board) is None
    run = selfplay.train("cliff", episodes=3)
    assert clone(run) == run and clone(Interrupted(run.path, own)).world is own
    random = selfplay.Random(5)
    random.uniform()
    assert clone(random).uniform() == copy.copy(random).uniform() == random.uniform()


def test_linear_refuses_weights_of_the_wrong_length():
    features = selfplay.world("tic-tac-toe").features["raw"]
    for length in (len(features.names) - 1, len(features.names) + 1):
        with pytest.raises(selfplay.InputError, match="weights must have the shape"):
            selfplay.Linear(features, np.zeros(length))


def test_a_changed_copy_of_a_world_keeps_its_changes_in_another_process():
    Path("map.txt").write_text("S . G")
    worlds = [dataclasses.replace(selfplay.world(name), gamma=0.5) for name in ("cliff", "map.txt")]
    script = "import pickle, sys; print([w.gamma for w in pickle.load(sys.stdin.buffer)])"
    said = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(worlds))
    assert said.strip() == b"[0.5, 0.5]"
