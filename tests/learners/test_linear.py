import numpy as np
import pytest

import selfplay
from learners.learner import TrainingSlice
from learners.linear.samuel import Samuel
from learners.linear.td import LinearLearner
from learners.schedule import Budget
from learners.workers import Workers
from selfplay.storage.checkpoint import Checkpoint

CHECKERS = selfplay.world("checkers")


def features_of(learner, board):
    out = np.zeros(len(learner.features.names), np.float32)
    learner.features.write(board, out)
    return out.astype(float)


def one_game(game, settings):
    """A learner with random weights before and after one game, and the game."""
    learner = LinearLearner(
        game, LinearLearner.resolve(game, {"epsilon": 0, "random_plies": 0, **settings}), 1
    )
    learner.weights[:] = np.random.default_rng(1).normal(0, 0.1, len(learner.weights))
    before, updates = learner.weights.copy(), learner._updates()
    updates.self_play.schedule(np.zeros(1))
    updates.play_games(0, np.array([1e-4]), learner.settings.lambda_.at(np.zeros(1)))
    return learner, before, updates.self_play


def test_with_mitchells_features_it_is_the_lectures_rule_with_the_result_and_the_change_of_side():
    learner, before, played = one_game(CHECKERS, {"features": "mitchell"})
    assert learner.settings.lambda_.start == 0 and learner.settings.depth.start == 1
    history, weights = played.referee.history, before.copy()
    for ply in range(history.ply):
        result, x = played.results[ply], features_of(learner, history.boards[ply])
        successor = (
            before @ features_of(learner, played.leaves[ply]) if np.isnan(result) else result
        )
        weights += 1e-4 * (played.signs[ply] * successor - weights @ x) * x
    assert not np.isnan(played.results[history.ply - 1])
    assert learner.weights == pytest.approx(weights, abs=1e-8)


def test_td_leaf_moves_each_leaf_by_the_discounted_sum_of_later_differences():
    learner, before, played = one_game(CHECKERS, {"leaf": True, "depth": 3, "lambda": 0.7})
    plies, weights = played.referee.history.ply, before.copy()
    leaves = [features_of(learner, board) for board in played.leaves[:plies]]
    results, views = played.results[:plies], played.signs[:plies] * (-1) ** np.arange(plies)
    values = views * np.where(np.isnan(results), np.array(leaves) @ before, results)  # for Black
    for ply in np.flatnonzero(np.isnan(results)):
        target = values[ply] + np.diff(values[ply:]) @ 0.7 ** np.arange(plies - ply - 1)
        weights += 1e-4 * (views[ply] * target - weights @ leaves[ply]) * leaves[ply]
    assert learner.weights == pytest.approx(weights, abs=1e-7)


def test_from_zero_weights_mitchells_features_learn_to_play_and_to_value_a_king():
    run = selfplay.train(CHECKERS, learner="linear", games=3000, settings={"features": "mitchell"})
    untrained = run.path / "snapshots" / "000000000.safetensors"
    result = selfplay.match(CHECKERS, f"{run.checkpoint}@depth=4", f"{untrained}@depth=4", 60)
    assert result.score_interval[0] > 0.5
    value = Checkpoint.load(run.checkpoint).learner.evaluator().value
    assert value(CHECKERS.position("B:W21,22:B9,K10").board) > value(
        CHECKERS.position("B:W21,22:B9,10").board
    )


@pytest.mark.parametrize(("learner", "games"), [("linear", 1500), ("samuel", 400)])
def test_samuels_terms_beat_material_alone(learner, games, cli):
    run = selfplay.train(CHECKERS, learner=learner, games=games)
    assert (
        selfplay.match(CHECKERS, f"{run.checkpoint}@depth=4", "material@depth=4").score_interval[0]
        > 0.5
    )
    weights = cli("inspect --json", run.path).json["model"]["weights"]
    assert list(weights.values()) == sorted(weights.values(), key=abs, reverse=True)
    assert "material" in cli("inspect", run.path).out


@pytest.mark.parametrize("game", ["tic-tac-toe", "backgammon"])
def test_linear_learns_other_games(game):
    run = selfplay.train(game, learner="linear", games=1500)
    untrained = run.path / "snapshots" / "000000000.safetensors"
    assert (
        selfplay.match(game, run.checkpoint, untrained, 400, judge="none").score_interval[0] > 0.5
    )


def trained_samuel(games, **settings):
    learner = Samuel(CHECKERS, Samuel.resolve(CHECKERS, {"depth": 2, **settings}), seed=1)
    first_terms = set(learner.queue[:16])
    with Workers(1) as workers:
        learner.train(TrainingSlice(range(games), Budget(games), 0), workers)
    return learner, first_terms


def test_samuel_keeps_materials_weight_and_rotates_terms_through_the_reserve():
    learner, first_terms = trained_samuel(60, tallies=3)
    assert learner.alpha[-1] == learner.beta[-1] == 0.25
    assert set(learner.queue[:16]) != first_terms
    assert not learner.alpha[learner.queue[16:]].any() and learner.alpha[learner.queue[:16]].any()


def test_beta_is_frozen_until_alpha_wins_a_series():
    learner = trained_samuel(30, series=1000)[0]
    assert np.count_nonzero(learner.beta) == 1 < np.count_nonzero(learner.alpha)
    assert trained_samuel(60, series=4)[0].describe()["promotions"] > 0


def test_rote_learning_answers_with_the_remembered_value():
    assert trained_samuel(5)[0].describe()["boards_remembered"] == 0
    learner = trained_samuel(5, rote=True)[0]
    assert learner.describe()["boards_remembered"] > 20
    evaluator = learner.evaluator()
    evaluator.remember(CHECKERS.start.board, 0.5)
    assert evaluator.value(CHECKERS.start.board) == pytest.approx(0.495)
