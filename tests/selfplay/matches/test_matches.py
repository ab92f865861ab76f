import dataclasses

import numpy as np
import pytest

import selfplay
from selfplay.matches.openings import Openings
from selfplay.matches.pairs import PAIR, PairResults
from selfplay.matches.sprt import Hypotheses, Sprt


def figures(result):
    return dataclasses.replace(result, seconds_per_move=None)


def test_results_depend_on_the_seed_and_not_on_the_workers():
    def play(**options):
        return figures(
            selfplay.match("backgammon", "pubeval", "random", 101, judge="none", **options)
        )

    assert play(workers=1) == play(workers=3) != play(seed=1)
    assert play().games == 102


def test_both_games_of_a_pair_have_the_same_dice():
    result = selfplay.match("hypergammon-1", "pubeval", "pubeval", 200)
    assert (result.wins, result.losses, result.points_per_game) == (100, 100, 0)
    assert result.points_interval[0] < 0 < result.points_interval[1]


def test_figures_belong_to_the_first_agent():
    result = selfplay.match("backgammon", "random", "pubeval", 200, judge="none")
    assert result.losses > 190 and result.points_interval[1] < -2 and result.elo < -400


def test_the_checkers_deck_comes_first_and_then_other_balanced_openings():
    game = selfplay.world("checkers")
    openings = [Openings(game, seed=1)[number] for number in (0, 155, 156)]
    assert list(map(len, openings)) == [3, 3, 4]
    result = selfplay.match(game, "material@depth=2", "material", 500)
    assert result.distinct_games == 500
    assert selfplay.match(game, "random", "random").games == 312


def test_tic_tac_toe_openings_are_theoretical_draws():
    result = selfplay.match("tic-tac-toe", "perfect", "perfect", 1000)
    assert result.draws == 1000 and result.distinct_games > 500
    assert result.elo_interval[0] < 0 < result.elo_interval[1]


def count_down(board, roll, after):
    after[0, 0] = board[0] - 1
    return 1


def lost_at_zero(board):
    return None if board[0] else -1


# Nobody ever has a choice, so every pair is the same.
FORCED = selfplay.Game(name="forced", board=[5], moves=count_down, result=lost_at_zero, max_moves=1)


def test_a_replayed_pair_is_evidence_only_if_chance_had_a_say():
    pairs = np.zeros(5, PAIR)
    pairs["fingerprints"][:, 0] = [1, 1, 2, 2, 3]
    pairs["left_to_chance"], pairs["void"] = [0, 0, 1, 1, 0], [0, 0, 0, 0, 1]
    evidence, copies = PairResults(pairs).independent()
    assert (evidence["fingerprints"][:, 0].tolist(), copies.tolist()) == ([1, 2, 2], [2, 1, 1])
    few, many = (selfplay.match(FORCED, "random", "random", games) for games in (2, 200))
    assert (many.distinct_games, many.independent_pairs) == (1, 1)
    assert many.points_interval == few.points_interval


def test_every_figure_estimates_the_score_when_only_some_openings_have_ties():
    names = [
        str(selfplay.train("tic-tac-toe", learner=learner, games=2000).checkpoint)
        for learner in ("linear", "td-gammon")
    ]
    result = selfplay.match("tic-tac-toe", *names, 20_000)
    assert 300 < result.independent_pairs < 9000
    assert result.score == pytest.approx((result.wins + result.draws / 2) / result.games)
    assert np.mean(result.score_interval) == pytest.approx(result.score, abs=0.005)
    standings = selfplay.tournament("tic-tac-toe", names, 20_000, anchor=names[1]).standings
    assert abs(standings[0].elo - standings[1].elo) == pytest.approx(abs(result.elo), abs=4)
    test, played = Sprt(Hypotheses(0, 1e-3)), np.zeros(100, PAIR)
    played["points"][:10], played["points"][10:] = 1, -1  # one lost pair, replayed 90 times
    played["left_to_chance"][:10] = True
    test.take(PairResults(played))
    assert test.llr < 0


def test_a_sequential_test_gives_up_when_the_games_only_repeat():
    result = selfplay.match(FORCED, "random", "random", sprt=(0, 200))
    assert result.sprt.verdict is None and result.games < 20_000


@pytest.mark.parametrize(
    ("first", "second", "verdict"), [("pubeval", "random", "H1"), ("random", "pubeval", "H0")]
)
def test_a_sequential_test_stops_at_the_same_pair_with_any_workers(first, second, verdict):
    one, three = (
        selfplay.match("hypergammon", first, second, sprt="0,20", workers=n) for n in (1, 3)
    )
    assert figures(one) == figures(three)
    assert one.sprt.verdict == verdict and one.games < 2000


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("material@depth=0", "depth must be from 1 to 64"),
        ("material@depth=65", "depth must be from 1 to 64"),
        ("material@depth=two", "whole number"),
        ("material@time=0", "above zero"),
        ("material@time=nan", "above zero"),
        ("material@time=1e9", "a day at most"),
        ("material@dept=3", "did you mean depth"),
        ("material@3", "@depth=VALUE"),
        ("random@depth=2", "takes no options"),
        ("mcts@simulations=0", "from 1 to"),
        ("guicheckers@time=0.5", "whole number"),
        ("perfect", "does not play checkers"),
    ],
)
def test_bad_agent_options(cli, agent, cause):
    assert cli("match checkers random", agent).is_refusal(cause)


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--sprt 5,0", "LOW,HIGH"), ("--sprt 5", "LOW,HIGH"), ("--normalised", "--sprt")],
)
def test_bad_bounds(cli, option, cause):
    assert cli("match checkers random random", option).is_refusal(cause)


def test_an_at_sign_in_a_path_is_not_an_option():
    selfplay.train("tic-tac-toe", games=20, out="me@home")
    assert selfplay.agent("me@home", "tic-tac-toe").traits.search == "depth 1"
    assert selfplay.agent("me@home@depth=3", "tic-tac-toe").traits.search == "depth 3"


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
