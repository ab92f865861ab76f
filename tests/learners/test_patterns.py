"""Patterns, learning by descent, best-first search, and extra turns in every search and learner."""

import dataclasses
import functools
import random
from pathlib import Path

import numpy as np
import pytest
import torch

import selfplay
from learners.network.fitting.pattern_rows import PatternRows
from learners.network.pattern_network import PatternWeights
from learners.patterns.layout import patterns_of
from selfplay.storage.checkpoint import Checkpoint

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return selfplay.world(str(EXAMPLES / name))


@pytest.fixture
def kalah():
    return example("kalah.py@pits=3,seeds=2")


@functools.cache
def minimax(position):
    if position.result is not None:
        return position.result
    return max(worth(move) for move in position.moves())


def worth(move):
    return minimax(move.position) * (1 if move.position.seat == move.before.seat else -1)


def some_positions(game, count):
    rng, position = random.Random(1), game.start
    for _ in range(count):
        yield position
        position = rng.choice(position.moves()).position
        position = position if position.result is None else game.start


def test_every_search_finds_the_true_values_through_extra_turns(kalah):
    def blind(position):
        return 0

    assert selfplay.solve(kalah).value == minimax(kalah.start)
    deep, best_first = (
        selfplay.agent(blind, kalah, depth=40),
        selfplay.agent(blind, kalah, nodes=10**6),
    )
    for position in some_positions(kalah, 25):
        for judge in ("perfect", deep):
            rated = selfplay.rate_moves(judge, position)
            assert [one.value for one in rated] == pytest.approx([worth(one.move) for one in rated])
        assert worth(best_first.choose(position)) == minimax(position)
    assert selfplay.match(kalah, "mcts", "random", 100).score > 0.65


def test_extra_turns_keep_their_seats_in_records_and_data(kalah):
    result = selfplay.match(kalah, "perfect", "random", 20, record="games")
    records = list(selfplay.read_records(kalah, "games"))
    points = [one.result * (1 if one.players[0] == "perfect" else -1) for one in records]
    assert np.mean(points) == result.points_per_game > 0
    assert all(one.result == one.final.result * (-1) ** one.final.seat for one in records)
    rows = selfplay.generate(kalah, "perfect", 10, epsilon=0, random_plies=0)
    assert (rows["result"] == minimax(kalah.start) * (-1.0) ** rows["seat"]).all()
    assert rows["result"] == pytest.approx(rows["value"])


@pytest.mark.parametrize(
    ("learner", "games", "settings"),
    [
        ("network", 1500, {}),
        ("network", 3000, {"descents": 0, "replay": 0, "batch": 64}),
        ("linear", 5000, {"rate": 0.02}),
        ("q-learning", 20_000, {}),
        ("imitation", 2000, {"teacher": "perfect"}),
    ],
)
def test_each_learner_learns_a_game_with_extra_turns(kalah, learner, games, settings):
    game = dataclasses.replace(kalah, positions=10_000) if learner == "q-learning" else kalah
    practice = selfplay.Practice(game, learner, settings, episodes=games)
    practice.train()
    positions = list(some_positions(kalah, 300))

    def errors(agent):
        chosen = (agent.choose(selfplay.Position(game, one.board, one.seat)) for one in positions)
        return sum(
            worth(one.moves()[move.number]) < minimax(one)
            for one, move in zip(positions, chosen, strict=True)
        )

    assert errors(practice.agent) < errors(selfplay.agent("random", game)) / 2


def test_the_running_sums_are_those_of_the_rows_whatever_came_before():
    game = example("hex.py@size=5")
    practice = selfplay.Practice(game, episodes=100)
    practice.train()
    network, patterns, state = (
        practice.learner.evaluator(),
        patterns_of(game),
        practice.learner.state(),
    )
    for position in some_positions(game, 30):
        for board in (move.position.board for move in position.moves()[:3]):
            digits = [board[list(group)] + 1 for group in patterns.groups]
            indices = [
                first + one @ 3 ** np.arange(len(one))
                for first, one in zip(patterns.firsts, digits, strict=True)
            ]
            rows = state["layer0.weights"][state["rows"][indices].clip(0)]
            network.value(board)
            sums = rows.sum(axis=0) + state["layer0.biases"]
            assert rows.any() and network.layers[0].sums == pytest.approx(sums, abs=1e-4)


def test_a_rows_step_does_not_grow_with_the_boards_that_use_it():
    game = example("hex.py@size=5")

    def longest_step(boards):
        weights = PatternWeights.for_patterns(patterns_of(game), [64, 1])
        layer = PatternRows(
            patterns_of(game), weights, np.zeros((weights.sizes[0], 2), "f4"), boards
        )
        layer.forward(np.tile(game.rules.start, (boards, 1)))
        layer.backward(np.ones((boards, 64), "f4"), 0.01)
        return abs(layer.weights).max()

    assert (
        longest_step(1000) == pytest.approx(longest_step(100), rel=0.02) and longest_step(100) > 0
    )


def test_a_large_network_for_play_alone_takes_half_the_room_and_plays_alike():
    run = selfplay.train("checkers", games=2000)
    whole = Checkpoint.load(run.checkpoint)
    dataclasses.replace(whole, plays_only=True).save(Path("slim.safetensors"))
    assert Path("slim.safetensors").stat().st_size < 9 * 2**20
    before, after = (
        {str(one.move): one.value for one in selfplay.rate_moves(agent, whole.plan.world.start)}
        for agent in (run, "slim.safetensors")
    )
    assert after == pytest.approx(before, abs=1e-3) and len(set(after.values())) == 7


def test_a_run_with_patterns_repeats_resumes_and_widens(cli):
    game = example("hex.py@size=5")

    class Stopper(selfplay.Watcher):
        def progressed(self, episodes, seconds):
            if episodes > 100:
                raise KeyboardInterrupt

    plan = {"steps": 10_000, "settings": {"epsilon": "0.3:0"}}
    whole = selfplay.train(game, **plan, workers=1)
    with pytest.raises(KeyboardInterrupt):
        selfplay.train(game, **plan, workers=2, out="cut", watcher=Stopper())
    resumed = selfplay.train(game, resume="cut")
    assert selfplay.inspect(whole, game)["digest"] == selfplay.inspect(resumed, game)["digest"]
    assert [row["strength"] for row in whole.metrics] == [
        row["strength"] for row in resumed.metrics
    ]
    assert whole.metrics[-2]["steps"] < 10_000 <= whole.metrics[-1]["steps"]
    assert selfplay.match(game, whole, "random", 200).score > 0.8
    wider = selfplay.train(game, start_from=whole, games=1, settings={"hidden": "80,64"})
    before, after = (
        [one.value for one in selfplay.rate_moves(agent, game.start)]
        for agent in (whole, min((wider.path / "snapshots").iterdir()))
    )
    assert after == pytest.approx(before, abs=1e-5)
    assert cli("report", whole.path).status == 0


@pytest.mark.parametrize("search", ["best-first", "alpha-beta"])
def test_nodes_limits_the_positions_that_are_evaluated(search):
    game, seen = dataclasses.replace(example("connect_four.py"), max_moves=1000), []
    agent = selfplay.agent(lambda position: seen.append(1) or 0, game, nodes=300, search=search)
    selfplay.rate_moves(agent, game.start)
    assert 100 < len(seen) <= 300


@pytest.mark.parametrize("nodes", [50, 301, 1000])
def test_nodes_limits_them_with_dice_too(nodes):
    game, seen = example("pig.py"), []
    agent = selfplay.agent(lambda position: seen.append(1) or 0, game, nodes=nodes)
    agent.choose(game.start, (4,))
    assert nodes / 2 < len(seen) <= nodes


def test_a_pattern_network_as_a_torch_module():
    game = example("hex.py@size=5")
    run, positions = selfplay.train(game, games=100), list(some_positions(game, 30))
    module = selfplay.torch_module(run, game)
    chances = module(torch.from_numpy(selfplay.features(positions, module.feature_set)))
    network = Checkpoint.load(run.checkpoint, game).learner.evaluator()
    values = [network.value(position.board) for position in positions]
    assert np.ptp(values) > 0.01
    assert (2 * chances - 1).ravel().tolist() == pytest.approx(values, abs=1e-4)


def test_too_many_patterns_are_refused_before_any_work():
    game = dataclasses.replace(example("connect_four.py"), patterns=[range(20)])
    with pytest.raises(selfplay.InputError, match="smaller patterns"):
        selfplay.train(game)
    assert not Path("checkpoints").exists()
    assert selfplay.Practice(game, settings={"features": "raw"}).plan.budget.episodes


def test_groups_and_symmetries_may_be_arrays():
    mirror = np.arange(42).reshape(6, 7)[:, ::-1].reshape(1, -1)
    lists = {"patterns": np.arange(42).reshape(6, 7), "symmetries": mirror}
    game = dataclasses.replace(example("connect_four.py"), **lists)
    assert selfplay.check(game).ok and len(patterns_of(game).groups) == 6


def test_pieces_get_patterns_whatever_their_codes():
    codes = np.array([1, 3, 5, 100], np.int8)

    def moves(board, roll, after):
        for move in range(4):
            after[move] = -board
            after[move, np.count_nonzero(board)] = -codes[move]
        return 4

    def result(board):
        return -1 if board.all() else None

    game = selfplay.Game(
        name="codes", board=np.zeros((3, 3)), moves=moves, result=result, max_moves=4
    )
    assert max(map(len, patterns_of(game).groups)) == 4


def test_rules_that_refuse_a_mirrored_board_are_learned_on_a_small_budget():
    def moves(board, roll, after):
        if board[1] > board[0]:
            raise AssertionError
        for taken in range(1, board[1] + 1):
            after[taken - 1] = board[0] - taken, min(2 * taken, board[0] - taken)
        return int(board[1])

    def result(board):
        return -1 if board[0] == 0 else None

    game = selfplay.Game(name="nim", board=[8, 7], moves=moves, result=result, max_moves=7)
    assert len(game.all_symmetries) == 1 and selfplay.Practice(game).plan.budget.steps < 10**6


def test_the_layouts_that_checkpoints_follow_do_not_change():
    versions = [patterns_of(example(name)).version for name in ("connect_four.py", "kalah.py")]
    assert versions == [98240587142899, 159584747941861]
