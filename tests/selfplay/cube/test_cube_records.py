"""The cube in other programs' files, and the analysis of such a file."""

from pathlib import Path

import pytest

import selfplay
from games.backgammon.cube.doubles import CubeRecord

GAME = selfplay.world("backgammon")
OPENING = "  1) 42: 8/4 6/4                       63: 24/18 13/10\n"
DOUBLES = "  2)  Doubles => 2                      "
PLAY = "61: 13/7* 8/7                     "


def mat(rows, length=0, score=(0, 0), tags=""):
    heading = f"{tags}\n {length} point match\n\n" if length is not None else ""
    return f"{heading} Game 1\n Ann : {score[0]}           Bo : {score[1]}\n{rows}"


def read(text):
    Path("games").write_text(text)
    return list(selfplay.read_records(GAME, "games"))


@pytest.mark.parametrize(
    ("rows", "cube", "result"),
    [
        (f"{DOUBLES}Takes\n  3) {PLAY}Wins 4 points\n", 2, -4),
        (f"{DOUBLES}Drops\n", 1, 1),
        (f"{DOUBLES}Beavers => 4\n  3) {PLAY}\n", 4, None),
        (f"{DOUBLES}Doubles => 4\n  3)  Takes\n  4) {PLAY}\n", 4, None),
        (f"{DOUBLES}Beavers => 4\n  3)  Raccoons => 8                     Takes\n", 8, None),
        (f"{DOUBLES}Beavers => 4\n{' ' * 35}Wins 4 points\n", 4, -4),
        (f"{DOUBLES}Beavers => 4\n  3)  Drops\n", 1, -2),
        (f"{DOUBLES.replace('=> 2', '=> 4')}Takes\n", 4, None),
        (f"{DOUBLES}Takes\n  3)  Resigns                           Rejects\n", 2, None),
    ],
)
def test_cube_actions(rows, cube, result):
    (record,) = read(mat(OPENING + rows))
    assert (record.error, record.final_stakes.cube, record.result) == (None, cube, result)


def test_money_play_has_a_cube_only_if_the_file_shows_one():
    tags = {
        "": False,
        '; [Jacoby "Off"]': False,
        '; [Jacoby "On"]': True,
        '; [CubeLimit "64"]': True,
    }
    for tag, has_cube in tags.items():
        assert isinstance(read(mat(OPENING, tags=tag))[0], CubeRecord) == has_cube


def test_the_jacoby_rule_is_seen_from_a_gammon_that_won_one_point():
    rows = "; Set Pos=-A-----------o------------/0\n  1) 21: 1/0\n      Wins {} point\n"
    single, gammon = (read(mat(rows.format(n), tags='; [CubeLimit "8"]'))[0] for n in (1, 2))
    assert [(one.result, one.stakes.jacoby) for one in (single, gammon)] == [(1, True), (2, False)]


def test_an_illegal_double_is_an_error_of_that_game():
    again = f"{DOUBLES}Takes\n  3) {PLAY}32: 25/22 13/11\n  4)  Doubles => 4\n"
    assert "move 4: the cube belongs to the opponent" in read(mat(OPENING + again))[0].error
    assert "own turn" in read(mat(f"{OPENING}  2){' ' * 35}Doubles => 2\n"))[0].error
    won = mat(f"{OPENING}      Wins 2 points\n", 3)
    crawford, later = (mat(f"{OPENING}{DOUBLES}Takes\n", None, (n, 2)) for n in (0, 1))
    errors = [record.error for record in read(won + crawford + later)]
    assert errors == [None, "move 2: there is no doubling in the Crawford game", None]
    assert read(" 3 point match\n" + later)[0].error is None


SGF = r"""(;FF[4]GM[6]MI[length:3][game:1][ws:2][bs:0]PW[a \] b]PB[c]
RU[Crawford:CrawfordGame]RE[B+2R]
;B[31qtst]C[a (good) start; or not \]]
(;W[64xrrn]A[0][xrrn E ver 3 0.5])(;W[64xrmi]))"""


def test_sgf_with_comments_and_variations():
    (record,) = read(SGF)
    assert (record.players, record.result, record.error) == (("c", "a ] b"), 2, None)
    assert [str(move) for move in record.moves] == ["8/5 6/5", "24/14"]
    assert (record.stakes.score, record.stakes.crawford) == ((0, 2), True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("W[64xrrn]", "W[double]", "Crawford game"),
        ("W[64xrrn]", "W[take]", "no double to take"),
        ("W[64xrrn]", "W[64xrxr]", "move 2"),
        ("W[64xrrn]", "W[7]", "neither a play nor"),
        ("W[64xrrn]", "AW[a][a]", "more than 15"),
        ("ws:2", "ws:3", "score"),
    ],
)
def test_a_faulty_sgf_game_leaves_the_next_one_whole(old, new, cause):
    faulty, sound = read(SGF.replace(old, new) + SGF)
    assert cause in faulty.error and sound.error is None


def test_sgf_of_another_game_or_cut_short():
    assert "ends in the middle" in read(SGF[:-30])[0].error
    for old, new in (("GM[6]", "GM[1]"), ("Crawford:", "Hypergammon3:")):
        with pytest.raises(selfplay.InputError, match="it holds"):
            read(SGF.replace(old, new))


def test_analysis_finds_a_bad_double_and_a_worse_pass(cli):
    name = "<script>alert(1)</script>"
    Path("games").write_text(mat(f"{OPENING}{DOUBLES}Drops\n", 7).replace("Bo", name))
    doubler, passer = cli("analyse backgammon games --out page.html --json").json["players"]
    (double,), (drop,) = doubler["worst_cube_actions"], passer["worst_cube_actions"]
    assert (double["played"], double["best"], drop["played"], drop["best"]) == (
        "double",
        "no double",
        "pass",
        "take",
    )
    assert 0.1 < double["loss"] < 0.5 < drop["loss"] and passer["luck_unit"] == "matches"
    assert passer["pr"] == pytest.approx(500 * (drop["loss"] + passer["loss_per_move"]) / 2)
    for text in drop["ids"]:
        again = cli(f"analyse backgammon --position {text} --json").json
        assert again["doubled"] and 1 - again["double_take"] == pytest.approx(drop["loss"], abs=0.1)
    page = Path("page.html").read_text()
    assert "<script" not in page and "&lt;script&gt;alert" in page and drop["ids"][0] in page
    assert drop["ids"][0] in cli("analyse backgammon games").out
    assert cli("analyse backgammon games --out page.html").is_refusal("exists")
    assert cli("analyse backgammon games --out page.txt").is_refusal(".html")


@pytest.mark.parametrize("options", [{}, {"cube": True}, {"match_to": 3}])
def test_luck_and_errors_account_for_the_result(options):
    selfplay.match(GAME, "pretrained", "pretrained", 2, record="games.mat", **options)
    records = list(selfplay.read_records(GAME, "games.mat"))[: None if "match_to" in options else 1]
    first, second = selfplay.judge_games("pretrained", records)
    last = records[-1].as_listed() if options else records[-1]
    result = (0.5 if last.result > 0 else -0.5) if "match_to" in options else last.result
    assert first.pr == second.pr == 0
    assert first.luck - second.luck == pytest.approx(result, rel=0.5)


def test_a_page_for_a_game_without_dice(cli):
    selfplay.match("checkers", "random", "material", 2, record="games.pdn")
    shown = cli("analyse checkers games.pdn --agent pretrained@depth=2 --out page.html")
    page = Path("page.html").read_text()
    assert shown.status == 0 and "PR" not in shown.out
    assert page.count("<h2>Game ") == 2 and 'class="blunder"' in page and "Luck" not in page
