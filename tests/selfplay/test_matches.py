import dataclasses

import pytest

import selfplay


def figures(result):
    return dataclasses.replace(result, seconds_per_move=None)


def test_results_depend_on_the_seed_and_not_on_the_workers():
    def play(**options):
        return figures(selfplay.match("backgammon", "pubeval", "random", 101, **options))

    assert play(workers=1) == play(workers=3) != play(seed=1)
    assert play().games == 102


def test_both_games_of_a_pair_have_the_same_dice():
    result = selfplay.match("hypergammon-1", "pubeval", "pubeval", 200)
    assert (result.wins, result.losses, result.points_per_game) == (100, 100, 0)
    assert result.points_interval[0] < 0 < result.points_interval[1]


def test_figures_belong_to_the_first_agent():
    result = selfplay.match("backgammon", "random", "pubeval", 200)
    assert result.losses > 190 and result.points_interval[1] < -2 and result.elo < -400


def test_random_tic_tac_toe_has_the_known_share_of_draws():
    result = selfplay.match("tic-tac-toe", "random", "random", 10_000)
    assert result.draws / result.games == pytest.approx(160 / 1260, abs=0.01)
    assert result.score_interval[0] < 0.5 < result.score_interval[1]


def test_a_replayed_pair_does_not_narrow_the_interval():
    agent = selfplay.train("tic-tac-toe", learner="network", games=16).checkpoint
    few, many = (selfplay.match("tic-tac-toe", agent, agent, games) for games in (2, 200))
    assert (many.distinct_games, many.independent_pairs) == (1, 1)
    assert many.points_interval == few.points_interval


def test_a_clean_sweep_has_a_bound_and_no_infinity(cli):
    result = cli("match backgammon pubeval random --games 20 --json").json
    assert (result["wins"], result["elo_interval"][1]) == (20, None)
    assert 0 < result["elo_interval"][0] < result["elo"]


def test_an_agent_refuses_another_game_and_a_finished_one():
    game, agent = selfplay.world("tic-tac-toe"), selfplay.agent("random", "tic-tac-toe")
    with pytest.raises(selfplay.InputError, match="the game is over"):
        agent.choose(game.position("XXXOO...."))
    with pytest.raises(selfplay.InputError, match="plays tic-tac-toe"):
        agent.choose(selfplay.world("backgammon").start, (3, 1))
