"""The doubling cube in the terminal."""

import io
import os
from pathlib import Path

import pytest

import selfplay

# The lower side, White, has 19 rolls of 36 that win. Red needs any roll.
LAST_ROLL = "XGID=--A--A------------------a-:0:0:1:00:0:0:0:{}:10"


@pytest.fixture
def play(cli, monkeypatch):
    def run(arguments, *lines):
        typed = io.TextIOWrapper(io.BytesIO("\n".join([*lines, ""]).encode()))
        monkeypatch.setattr("sys.stdin", typed)
        shown = cli("play backgammon", arguments)
        assert shown.status == 0, shown.err
        return " ".join(shown.out.split())

    return run


def games(file):
    return [record.as_listed() for record in selfplay.read_records("backgammon", file)]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("file", ["match.mat", "match.sgf"])
def test_a_match_with_a_take_a_pass_and_a_crawford_game_is_resumed(open_terminal, file):
    def play_a_move():
        screen.type("hint")
        lines = screen.text.splitlines()
        best = lines[max(n for n, line in enumerate(lines) if line.startswith("  move")) + 1]
        return screen.type(best.strip().split("  ")[0])

    screen = open_terminal(f"play backgammon human --match-to 4 --seed 1 --record {file}")
    assert "nobody may double before the first move" in screen.type("double")
    assert play_a_move().endswith("White: Roll or double>")
    assert screen.type("double").endswith("Red: Take or pass>")
    assert "only in their own turn" in screen.type("double")
    assert "Cube at 2, with Red" in screen.type("take")
    assert "the cube belongs to the opponent" in screen.type("double")
    play_a_move()
    screen.type("double")
    assert "Red wins 2 points: White passed the double" in screen.type("pass")
    screen.type("")
    if play_a_move().endswith("White: Roll or double>"):
        screen.type("")
        play_a_move()
    screen.type("double")
    assert "Match to 4: Red 3, White 0. Crawford game." in screen.type("drop")
    screen.type("")
    before = play_a_move().splitlines()[-1]
    assert "no doubling in the Crawford game" in screen.type("double")
    assert f"--resume {file}" in screen.type("quit")

    screen = open_terminal(f"play backgammon --resume {file}")
    assert "Crawford game" in screen.text and screen.text.splitlines()[-1] == before
    if before.startswith("Red"):
        play_a_move()
    assert "Red wins the match, 4 to 0." in screen.type("resign")
    assert [game.result for game in games(file)] == [2, 1, 1]
    assert [[double.answer for double in game.doubles] for game in games(file)] == [
        ["take", "pass"],
        ["pass"],
        [],
    ]


def test_an_agent_doubles_and_the_hint_and_tutor_cover_the_answer(play):
    shown = play(
        f"--position {LAST_ROLL.format(0)} --side red --tutor", "", "8/5", "hint", "beaver", "pass"
    )
    assert "White doubles to 2." in shown and shown.count("No: first type take or pass.") == 2
    assert "take -0.111 pass -1.000 Take." in shown and "a beaver is not allowed" in shown
    assert "Tutor: pass (-1.000) gave up 0.89 points. Better was take (-0.111)." in shown
    assert shown.endswith("White wins: Red passed the double.")


def test_an_agent_beavers_an_early_double_which_can_be_undone(play):
    lost = "XGID=------B-----------------a-:0:0:1:00:0:0:2:0:10"
    shown = play(f"--position {lost} --tutor --record g.mat", "double", "undo", "", "double")
    assert (
        "Red beavers." in shown
        and "Cube at 4, with Red" in shown
        and "Better was no double" in shown
    )
    assert "must come before the roll" in shown and games("g.mat")[0].doubles == []


@pytest.mark.parametrize("file", ["g.mat", "g.sgf"])
def test_a_game_is_resumed_at_an_open_double_and_between_games(play, file):
    play(f"--position {LAST_ROLL.format(7)} --side red --record {file}", "quit")
    assert "Take or pass>" in (shown := play(f"--resume {file}", "pass", "quit"))
    assert "Red 0, White 1" in shown and "will not be changed" not in shown
    text = Path(file).read_text()
    first, second = (play(f"--resume {file} --record copy{n}.mat", "quit") for n in range(2))
    assert first.replace("copy0", "copy1") == second and Path(file).read_text() == text


def test_two_agents_play_a_whole_match(play):
    shown = play("pretrained@depth=1 pubeval --match-to 3 --seed 2 --pause 0 --record m.mat")
    last = games("m.mat")[-1]
    assert "wins the match" in shown and last.stakes.next_game(last.result) is None


def test_undo_goes_back_one_deed_at_a_time(play):
    start = "--position XGID=-b----E-C---eE---b-db---B-:0:0:1:{}:0:0:0:0:10 --seed 1 --record g.mat"
    play(start.format("00"), "double", "24/13", "undo")
    assert (games("g.mat")[0].final_stakes.cube, games("g.mat")[0].moves) == (2, [])
    shown = play(start.format("D") + " --force", "take", "undo")
    assert "You take back your answer" in shown and games("g.mat")[0].open_double


def test_a_match_keeps_every_name_through_resumptions(play):
    long = "pretrained@depth=1,noise=0.001,margin=0.1"
    play(f"{long} --match-to 5 --seed 1 --record m.mat", "resign", "quit")
    Path("m.mat").write_text(Path("m.mat").read_text().replace('; [Seed "1"]\n', ""))
    play("--resume m.mat --level easy", "resign", "quit")
    assert "against pretrained@noise=0.12" in play("--resume m.mat", "quit")
    saved = games("m.mat")
    assert [game.holders(1)[-1][1] for game in saved] == [long, *["pretrained@noise=0.12"] * 2]
    assert saved[0].seed is not None


def test_the_opening_roll_of_a_saved_game_stays_its_own(play, cli):
    tree = "(;GM[6]MI[length:5][ws:{}][bs:0]PW[a]PB[b]{})"
    Path("m.sgf").write_text(tree.format(0, "RE[W+1R];B[31qtst]") + tree.format(1, ";PL[B]DI[65]"))
    assert "White: You roll 6-5" in play("human human --resume m.sgf", "quit")
    assert "Game 1, a against b, to turn 1: Red wins" in cli("replay backgammon m.sgf").out
