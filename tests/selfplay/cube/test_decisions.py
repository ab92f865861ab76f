"""Cube decisions, and checker play at the score."""

import numpy as np
import pytest

import selfplay
from games.backgammon.notation import board_from_halves
from selfplay import Position, Stakes

GAME = selfplay.world("backgammon")


def position(mover, opponent, seat=0):
    halves = [[side.get(point, 0) for point in range(1, 26)] for side in (mover, opponent)]
    return Position(GAME, board_from_halves(halves, 15), seat)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("mover", "wins", "action"),
    [
        ({4: 1, 3: 1}, 17, "no_double"),
        ({5: 1, 2: 1}, 19, "double_take"),
        ({4: 1, 1: 1}, 29, "double_pass"),
    ],
)
def test_the_last_roll_is_exact(mover, wins, action, seat):
    last_roll = position(mover, {1: 1}, seat)
    found, cubeless = selfplay.cube_decision("pretrained@depth=2", last_roll), 2 * wins / 36 - 1
    assert (found.no_double, found.double_take) == pytest.approx((cubeless, 2 * cubeless))
    assert (found.action, found.double_pass) == (action, 1)
    assert found.chances["win"] == pytest.approx(wins / 36)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_score_and_the_owner_are_the_movers_in_either_seat(seat):
    def decide(**score):
        return selfplay.cube_decision(
            "pretrained@depth=2", position({4: 1, 3: 1}, {1: 1}, seat), **score
        )

    assert decide(away=(2, 1), post_crawford=True).action == "double_take"
    assert decide(away=(6, 2), cube=2, owner="mover").action == "double_take"
    for dead in ({"away": (2, 1)}, {"away": (2, 6), "cube": 2}, {"cube": 2, "owner": "opponent"}):
        assert (decide(**dead).action, decide(**dead).double_take) == ("no_double", None)
    beavered = decide(stakes=Stakes(beavers=True))
    assert beavered.double_take == pytest.approx(4 * -2 / 36)
    assert max(beavered.answers().items(), key=lambda answer: answer[1])[0] == "beaver"


def test_a_likely_gammon_is_too_good_unless_the_jacoby_rule_holds():
    closed_out = position(dict.fromkeys(range(1, 7), 2) | {8: 3}, {25: 3, 13: 5, 8: 3, 6: 4})
    assert selfplay.cube_decision("pretrained", closed_out).action == "too_good"
    under_jacoby = selfplay.cube_decision("pretrained", closed_out, stakes=Stakes(jacoby=True))
    assert under_jacoby.action == "double_pass"


@pytest.mark.parametrize("depth", [1, 2])
def test_at_double_match_point_a_move_is_worth_its_chance_to_win(depth):
    agent, stakes = f"pretrained@depth={depth}", Stakes.at_score(1, 1)
    for rated in selfplay.rate_moves(agent, GAME.start, (6, 4), stakes=stakes):
        assert rated.value == pytest.approx(2 * rated.chances["win"] - 1, abs=1e-5)


def test_any_agent_with_chances_can_use_the_cube():
    def sure_of_a_lead(position):
        return [1, 1, 0.75, 0, 0]

    found = selfplay.cube_decision(sure_of_a_lead, GAME.start)
    assert (found.action, found.chances["win"]) == ("double_take", 0.75)
    assert selfplay.rate_moves(sure_of_a_lead, GAME.start, (3, 1))[0].value == -0.5
    for agent in ("pubeval", lambda position: 0.5):
        with pytest.raises(selfplay.InputError, match=r"no value|no chances"):
            selfplay.cube_decision(agent, GAME.start)


@pytest.mark.parametrize(
    "arguments", [{"cube": 3}, {"owner": "me"}, {"away": (0, 3)}, {"away": 3}, {"stakes": 1}]
)
def test_bad_stakes_are_refused(arguments):
    with pytest.raises(selfplay.InputError):
        selfplay.cube_decision("pretrained", GAME.start, **arguments)


def test_the_reference_decisions(cases):
    agent, gaps = selfplay.agent("pretrained", GAME), []
    for case in cases("backgammon_cube.jsonl")[::5]:
        score = {key: case[key] for key in ("owner", "cube", "away", "post_crawford")}
        found = selfplay.cube_decision(agent, GAME.position(case["position"]), **score)
        gaps.append(np.subtract((found.no_double, found.double_take), case["gnubg_0ply"]))
    assert np.median(np.abs(gaps)) < 0.04


def test_analyse_takes_the_dice_and_the_score_from_an_id(cli):
    xgid = "XGID=-b----E-C---eE---b-db---B-:1:-1:1:52:4:2:0:9:10"
    moves = cli(f"analyse backgammon --position {xgid} --json").json
    assert (moves["dice"], moves["xgid"], moves["stakes"]["length"]) == ([5, 2], xgid, 9)
    cubeless = cli(f"analyse backgammon --position {moves['position']} --dice 52 --json").json
    assert "stakes" not in cubeless and cubeless["moves"][0]["value"] != moves["moves"][0]["value"]
    shown = cli(f"analyse backgammon --position {position({5: 1, 2: 1}, {1: 1})}").out
    assert "Double, take." in shown and "52.8%" in shown and "XGID=" in shown
    assert cli(f"analyse backgammon --position {xgid} --match-to 3").is_refusal("its own cube")
    assert cli("analyse checkers --cube").is_refusal("no doubling cube")
