"""The rules of the cube, Janowski's formulas, the match equity table, and IDs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import selfplay
from games.backgammon.cube.janowski import MOST_STATES, new_bends, write_equities
from games.backgammon.cube.match_equity import payoffs_of
from selfplay import MatchState, Stakes

GAME = selfplay.world("backgammon")
XGID = "XGID=-b----E-C---eE---b-db---B-:1:-1:1:52:4:2:0:9:10"
GNU_ID = "sGfwATDgc/ABMA:QYkqASAAIAAE"
# Neil Kazaross's XG2 table, in %: from 1-away (the Crawford game) against 2-away, and so on.
KAZAROSS = [
    [67.74, 75.08, 81.44, 84.18, 88.73, 90.72],
    [59.95, 66.87, 74.36, 79.94, 84.23],
    [57.15, 64.80, 71.12, 76.21],
    [57.73, 64.29, 69.92],
    [56.64, 62.64],
    [56.26],
]
POST_CRAWFORD = [48.80, 32.26, 31.00, 19.01, 18.07, 11.56]


def equity(stakes, win, gammon=0, backgammon=0, lose_gammon=0, efficiency=0.68):
    chances = np.array([1, 1 - lose_gammon, win, gammon, backgammon], np.float32)
    equities = np.empty(MOST_STATES)
    write_equities(payoffs_of(stakes), chances, efficiency, new_bends(), equities)
    return equities[0]


@pytest.mark.parametrize(
    ("owner", "live", "blended"), [(0, 0.900, 0.788), (None, 0.867, 0.765), (1, 0.400, 0.448)]
)
def test_a_worked_example_of_janowskis_formulas(owner, live, blended):
    stakes, chances = Stakes(1 if owner is None else 2, owner), (0.70, 0.20, 0.01, 0.06)
    found = [equity(stakes, *chances, efficiency=x) for x in (0, 1, 0.68)]
    assert found == pytest.approx([0.55, live, blended], abs=6e-4)


def test_gammons_count_only_where_they_pay():
    assert equity(Stakes(jacoby=True), 0.95, 0.8) == pytest.approx(0.68 + 0.32 * 0.9)
    assert equity(Stakes(2, 1, jacoby=True), 0.95, 0.8) > 1.5
    assert equity(Stakes.at_score(1, 1), 0.6, 0.5, 0.1, 0.3) == pytest.approx(0.2)
    assert equity(Stakes.at_score(2, 1), 0.6, 0.5) == pytest.approx(1.2, abs=0.03)
    assert equity(Stakes.at_score(1, 2), 0.6, 0.5) == pytest.approx(0.2)


def test_the_computed_table_agrees_with_a_rolled_out_one():
    for away, row in enumerate(KAZAROSS, 1):
        for other, percent in enumerate(row, away + 1):
            assert selfplay.match_equity(away, other) == pytest.approx(percent / 100, abs=0.006)
            assert selfplay.match_equity(other, away) == pytest.approx(1 - percent / 100, abs=0.006)
    trailing = [100 * selfplay.match_equity(n, 1, post_crawford=True) for n in range(2, 8)]
    assert trailing == pytest.approx(POST_CRAWFORD, abs=0.6)
    longest = [selfplay.match_equity(25, other) for other in range(1, 26)]
    assert longest == sorted(set(longest)) and longest[0] > 0


def test_the_crawford_game_comes_once():
    stakes, seen = Stakes(length=5), []
    for points in (-1, 4, -2, -1):
        stakes = stakes.next_game(points)
        seen.append((stakes.score, stakes.crawford, stakes.is_live(0), stakes.is_live(1)))
    assert seen == [
        ((0, 1), False, True, True),
        ((4, 1), True, False, False),
        ((4, 3), False, False, True),
        ((4, 4), False, False, False),
    ]
    assert stakes.next_game(-1) is None


def test_an_id_holds_the_dice_the_cube_and_the_score():
    stakes = Stakes(cube=2, owner=0, length=9, score=(2, 4))
    for text in (
        XGID,
        f"{XGID}\n\nX:Player 1   O:Player 2",
        XGID.removeprefix("XGID="),
        GNU_ID,
        f"GNUBG ID: {GNU_ID}",
        f"GNU ID: {GNU_ID}",
        "Position ID: sGfwATDgc/ABMA\n Match ID   : QYkqASAAIAAE",
    ):
        state = selfplay.read_match_state(GAME, text)
        assert (state.stakes, state.dice, state.position.seat) == (stakes, (5, 2), 1)
        assert (state.xgid, state.gnu_id) == (XGID, GNU_ID)


def test_the_reference_ids(cases):
    for case in cases("backgammon_ids.jsonl"):
        gnu_id = f"{case['position']}:{case['match_id']}"
        state, other = (selfplay.read_match_state(GAME, text) for text in (case["xgid"], gnu_id))
        found = vars(state.stakes) | {"score": list(state.stakes.score), "doubled": state.doubled}
        found |= {"on_roll": state.position.seat, "dice": list(state.dice or (0, 0))}
        assert {key: case.get(key, found[key]) for key in found} == found
        assert (state.xgid, state.gnu_id, other.gnu_id) == (case["xgid"], gnu_id, gnu_id)
        assert case["beavers"] or other.xgid == case["xgid"]


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        (0, "XGID=-b----E-C---eE---b-db---B", "board"),
        (0, "XGID=-b----O-C---eE---b-db---B-", "more than 15"),
        (1, "x", "cube field"),
        (1, "99", "cube field"),
        (2, "2", "owner field"),
        (3, "0", "turn field"),
        (4, "72", "dice field"),
        (4, "D", "belongs to the opponent"),
        (5, "9", "bottom score field"),
        (6, "-1", "top score field"),
        (7, "1", "Crawford"),
        (8, "999", "match length field"),
        (9, "10:0", "10 fields, not 11"),
    ],
)
def test_a_faulty_xgid_names_its_field(field, text, cause):
    fields = XGID.split(":")
    fields[field] = text
    with pytest.raises(selfplay.InputError, match=cause):
        GAME.position(":".join(fields))


@pytest.mark.parametrize(
    ("match_id", "cause"),
    [
        ("QYkq", "12 letters"),
        ("YYkqASAAIAAE", "owner"),
        ("QYk/ASAAIAAE", "dice"),
        ("QYkqAfAAIAAE", "score"),
    ],
)
def test_a_faulty_match_id_names_its_field(match_id, cause):
    with pytest.raises(selfplay.InputError, match=cause):
        GAME.position(f"sGfwATDgc/ABMA:{match_id}")


@given(st.sampled_from([XGID, GNU_ID]), st.data())
def test_a_damaged_id_is_refused_or_reads_back(text, data):
    at = data.draw(st.integers(0, len(text) - 1))
    text = text[:at] + data.draw(st.text("-:019ADQaz/ ", max_size=2)) + text[at + 1 :]
    try:
        state = selfplay.read_match_state(GAME, text)
    except selfplay.InputError:
        return
    assert isinstance(state, MatchState) and selfplay.read_match_state(GAME, state.xgid) == state
