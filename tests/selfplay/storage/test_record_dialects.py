"""Records and positions as other programs write them."""

from pathlib import Path

import pytest

import selfplay
from selfplay.storage.records import write_records

OPENING = "  1) 42: 8/4 6/4                       63: 24/18 13/10\n"
DOUBLED = (
    OPENING
    + "  2)  Doubles ==> 2                     Takes\n  3) 61: 13/7* 8/7                     "
)


def read(game, text, encoding="utf-8"):
    Path("games").write_bytes(text.encode(encoding))
    (record,) = selfplay.read_records(game, "games")
    return record


def mat(rows):
    return read("backgammon", f" Game 1\n Ann,1612 : 0        Bo, 1700.5/20 : 0\n{rows}")


def written_again(record):
    write_records(record.start.game, [record.transcript()], Path("again"))
    (again,) = selfplay.read_records(record.start.game, "again")
    return again


def test_the_reference_cases(shared, cases):
    for case in cases("records/expected.jsonl"):
        if "position" in case:
            assert str(selfplay.world(case["game"]).position(case["text"])) == case["position"]
            if "dice" in case:
                state = selfplay.read_match_state(case["game"], case["text"])
                assert list(state.dice) == case["dice"]
        elif "file" in case:
            (record,) = selfplay.read_records(case["game"], shared / "records" / case["file"])
            found = {"result": record.result, "plies": len(record.moves)}
            found |= {"start": str(record.start), "final": str(record.final)}
            found |= {"players": list(record.players)}
            wanted = {key: case[key] for key in found if key in case}
            assert (record.error, {key: found[key] for key in wanted}) == (None, wanted), case


@pytest.mark.parametrize(
    ("rows", "plies", "result"),
    [
        (OPENING + "  2) 61: ????\n  3)                              Wins 1 point\n  4)\n", 2, -1),
        (OPENING + "  2) 00: ????                     Wins 2 points and the match\n", 2, -2),
        (OPENING + "  2) 61: 13/7* 8/7      Resigned Game\n      Wins 1 point\n", 3, 1),
        (OPENING + "  2)  Resign gammon                    Wins 2 points\n", 2, -2),
        (OPENING + "      Wins 1004 point\n", 2, 3),
        (DOUBLED + "21: ???\n      Wins 2008 point\n", 3, 6),
        (DOUBLED + "Doubles => 4\n  4)  Drops\n", 3, -2),
    ],
)
def test_how_a_backgammon_game_ends(rows, plies, result):
    record = mat(rows)
    assert (record.players, record.error) == (("Ann", "Bo"), None)
    assert (len(record.moves), record.result) == (plies, result)


def test_a_set_position_is_seen_from_the_left_whoever_moves_and_may_carry_a_cube():
    record = mat("; Set Pos=-A--------------------b-a-/1\n  1)                  31: 3/0 1/0\n")
    assert record.players == ("Bo", "Ann") and record.error is None
    record = mat("; Set Pos=-A--------------------b-a-/1\n  1) 21: 1/0 0/0       Wins 2 points\n")
    assert (record.result, record.error) == (2, None)
    assert "26 characters" in mat("; Set Pos=-A/0\n" + OPENING).error


@pytest.mark.parametrize(
    "fields",
    [
        "Bo;Ann;0;0;0;1;0;0;-2;0;0;0;0;5;0;3;0;0;0;-4;5;0;0;-1;-3;0;-5;0;0;0;0;2;0",
        "Ann;Bo;0;0;0;1;0;0;-2;0;0;0;0;5;0;3;1;0;0;-5;4;0;0;0;-3;0;-5;0;0;0;0;2;0",
    ],
)
def test_a_game_goes_on_after_an_illegal_play(fields, cli):
    record = mat(f"  1) 32: Illegal play (5;0;1;0;0;{fields};3;1;) 31: 8/5 6/5\n  2) 42: 9/5 6/4\n")
    assert (str(record.final), record.error) == ("qOfgATCwZ/ABMA", None) and record.remark
    assert written_again(record).final == record.final
    assert cli("analyse backgammon games --json").json["errors"] == []


def test_a_short_capture_is_settled_by_a_later_move():
    start = '[FEN "B:W14,15,22,23,32:B1,10"] 1. 10x26 '
    assert str(read("checkers", start + "32-28 2. 1-5 15-11").moves[0]) == "10x17x26"
    unsettled = read("checkers", start + "32-28 2. 1-5 *")
    assert "move 1, '10x26'" in unsettled.error and unsettled.moves == []


@pytest.mark.parametrize(
    "text",
    [
        "1. f6-e5 c3-d4 2. e5xc3 b2:d4 *",
        "1. f6e5 c3d4 2. e5c3 b2d4 *",
        "1. c3-d4 f6-e5 2. d4xf6 g7xe5 *",
        '[GameType "21,B,8,8,A0,0"] 1. c3-d4 f6-e5 2. d4xf6 g7xe5 *',
    ],
)
def test_algebraic_squares_either_way_up(text):
    assert [*map(str, read("checkers", text).moves)] == ["11-15", "22-18", "15x22", "25x18"]


def test_algebraic_positions_and_typed_moves():
    game = selfplay.world("checkers")
    assert str(game.position("W:Wa1,Kc3:Bb8,Kh6")) == "W:WK22,29:B1,K12"
    assert str(game.start.move("F6-E5")) == "11-15"
    with pytest.raises(selfplay.InputError, match="a2 is a light square"):
        game.position("W:Wa2:Bb8")


def test_pdn_set_ups_begin_a_game_or_change_its_board(cli):
    record = read(
        "checkers",
        '/FEN "W:W30:B4,K15"/ 1... 30-26 (/FEN "W:W9:B1"/ 9-6) /FEN "W:W21,26:B4,K15"/ 21-17 4-8 *',
    )
    assert (str(record.start), str(record.final)) == ("W:W30:B4,K15", "W:W17,26:B8,K15")
    again = written_again(record)
    assert (again.moves, again.set_ups) == (record.moves, record.set_ups)
    assert cli("analyse checkers games --agent material@depth=2 --json").json["errors"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    text = '[Black "Ren\u00e9"]\r\n[White "J\u00f8rgen"]\r\n1. 11\u201315 23-19 \u00bd-\u00bd\r\n'
    record = read("checkers", text, encoding)
    assert (record.players, len(record.moves), record.result) == (
        ("Ren\u00e9", "J\u00f8rgen"),
        2,
        0,
    )
    Path("run.toml").write_text("# Gr\u00f6\u00dfe\nworld = 'cliff'\nepisodes = 3\n", encoding)
    assert selfplay.train(config="run.toml").episodes == 3
    Path("map.txt").write_text("\u00a3 = 5 end\nS . \u00a3\n", encoding)
    assert selfplay.evaluate("map.txt", "random", 3).mean_return == 5


@pytest.mark.parametrize(
    ("written", "result"),
    [("\u00bd\u2013\u00bd", 0), ("1\u20130", 1), ("0 - 1", -1), ("1/2 - 1/2", 0), ("\u00bd", 0)],
)
def test_results_with_other_dashes(written, result):
    for text in (f'[Result "{written}"] 1. 11-15', f"1. 11-15 23-19 {written}"):
        record = read("checkers", text)
        assert (record.result, record.error) == (result, None)


def test_set_ups_and_titles_neither_split_nor_invent_games():
    text = 'The a1-b2 club\n[Black "A"] 1. F6-E5 23-19 2. 8-11 /FEN "B:W21,22:B9,10"/ 1. 9-13 1-0'
    record = read("checkers", text)
    assert (record.players[0], len(record.moves), record.result) == ("A", 4, 1)
