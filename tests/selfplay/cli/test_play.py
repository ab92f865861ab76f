import errno
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

import selfplay
from games.backgammon.notation import board_from_counts, write_position
from games.core.drawing import View
from selfplay.agents.levels import at_level
from selfplay.cli import selfplay as command

PROMPT = r"(Your move|You roll \d-\d)> ?$"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("name", "wrong", "reason", "top_row"),
    [
        ("tic-tac-toe", "d4", "is not a legal move", "3  "),
        ("checkers", "9-18", "can only go to 13 or 14", "32 "),
        ("backgammon", "6/7", "from high points to low", "13 14 15"),
    ],
)
def test_a_whole_game_on_a_terminal(open_terminal, name, wrong, reason, top_row):
    terminal = open_terminal(f"play {name} pretrained@depth=2 --seed 1 --record game")

    def record():
        return next(selfplay.read_records(name, "game"))

    def some_move():
        dice = re.search(r"You roll (\d)-(\d)> ?$", terminal.text)
        return str(record().final.moves(dice and tuple(map(int, dice.groups())))[-1])

    first_prompt = terminal.text.splitlines()[-1]
    assert reason in terminal.type(wrong) and not record().moves
    assert "value" in terminal.type("hin\t")
    played = some_move()
    terminal.type(played)
    assert len(record().moves) == 2
    assert f"You take back {played}" in terminal.type("undo")
    assert terminal.text.splitlines()[-1] == first_prompt and not record().moves
    terminal.type("\x1b[A\x1b[A")  # the move before `undo`, from the history
    assert str(record().moves[0]) == played
    while not terminal.child.closed:
        assert top_row in terminal.text and re.search(PROMPT, terminal.text)
        terminal.type(some_move())
    assert terminal.child.exitstatus == 0 and record().result is not None
    assert re.search(r"(wins|You win|A draw).*: \w+", terminal.text)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_ctrl_c_keeps_the_record_no_color_is_obeyed_and_replay_steps(open_terminal):
    terminal = open_terminal("play checkers material@depth=1 --record game", NO_COLOR="1")
    terminal.type("11-15")
    terminal.type("\x03")
    assert terminal.child.exitstatus == 130 and "--resume game" in terminal.text
    assert "38;5" not in terminal.raw
    viewer = open_terminal("replay checkers game")
    assert "Turn 1 of 2: Black, 11-15" in viewer.type("") and "38;5" in viewer.raw
    assert "Turn 0 of 2" in viewer.type("b") and "unfinished" in viewer.type("2")
    viewer.type("q")
    assert viewer.child.exitstatus == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_pasted_lines_are_taken_one_by_one(open_terminal):
    terminal = open_terminal("play checkers material@depth=1 --record game")
    terminal.type("\x1b[200~9-13\r\nundo\r\n11-15\r\nquit\r\n\x1b[201~")
    assert terminal.child.exitstatus == 0 and "You take back 9-13" in terminal.raw
    assert str(next(selfplay.read_records("checkers", "game")).moves[0]) == "11-15"


@pytest.fixture
def play(cli, monkeypatch):
    def run(arguments, *lines):
        typed = "".join(f"{line}\r\n" for line in lines).encode("utf-8-sig")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        return cli("play", arguments)

    return run


def test_a_saved_game_goes_on_with_the_same_dice_and_opponent(play):
    first = play("backgammon pubeval --side second --seed 3", "save my game.mat", "quit")
    Path("my game.mat").rename("game.mat")
    resumed = play("backgammon --resume game.mat", "resign")
    assert (
        re.findall(r"You roll \S+>", first.out)[0] == re.findall(r"You roll \S+>", resumed.out)[0]
    )
    assert first.status == 0 and "You are White, against pubeval" in resumed.out
    assert "Red wins: you resigned" in resumed.out
    assert next(selfplay.read_records("backgammon", "game.mat")).result == 1
    assert play("backgammon --resume game.mat").is_refusal("that game is over")


def test_a_long_opponents_name_survives_a_mat_file(play):
    play("backgammon pretrained@depth=1,noise=0.3,margin=0.1 --record game")
    assert "noise=0.3,margin=0.1" in play("backgammon --resume game").out


def test_a_name_that_cannot_be_saved_to_does_not_end_the_game(play):
    outcome = play(
        "tic-tac-toe random", "save .", "save " + "x" * 300, "resign now", "save ~no-one"
    )
    assert outcome.status == 0 and outcome.out.count("No: ") == 3 and Path("~no-one").exists()


def test_no_file_is_replaced_unasked(play):
    Path("notes").write_text('[Event "mine"] 1. 11-15 {my comment} *')
    before = Path("notes").read_text()
    assert play("checkers --record notes").is_refusal("--force")
    assert "notes exists" in play("checkers random", "save notes").out
    assert play("checkers random --resume notes", "22-18").status == 0
    assert Path("notes").read_text() == before
    play("checkers random", "save notes --force")
    assert Path("notes").read_text() != before


def test_forced_moves_passes_and_endings_are_announced(play):
    out = play("checkers random --position B:W14:B9,1", "1-5", "").out
    assert "Your only move is 9x18" in out and "you must capture: 9x18" in out
    assert "You win: the other side has no move left" in out
    closed_out = "27YBBwD/PwAAQA"
    assert "and cannot move" in play(f"backgammon random --position {closed_out}").out
    Path("game").write_text('[FEN "B:WK32:BK1"] 1. 1-5 32-28 2. 5-1 28-32 3. 1-5 32-28 4. 5-1 *')
    out = play("checkers --resume game", "28-32").out
    assert "A draw: the same position has occurred 3 times" in out


def test_the_tutor_speaks_only_of_real_mistakes(play):
    out = play("tic-tac-toe --position X...O...X --tutor", "c3", "undo", "b3").out
    assert out.count("Tutor: ") == 1 and "Tutor: c3" in out and "Better was" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("checkers --side left", "unknown side"),
        ("checkers --level brutal", "easy, medium, hard"),
        ("checkers random --level easy", "cannot change random"),
        ("checkers --position B:W9:B9", "listed twice"),
        ("cliff", "is a task"),
    ],
)
def test_bad_input(play, arguments, cause):
    assert play(arguments).is_refusal(cause)


def test_with_dice_each_level_gives_up_less_than_the_one_below():
    game = selfplay.world("hypergammon-2")
    easy, medium, hard = (
        selfplay.evaluate(game, at_level(None, game, level), 2000).loss_per_move
        for level in ("easy", "medium", "hard")
    )
    assert easy > medium > hard


@pytest.mark.parametrize(("name", "games"), [("tic-tac-toe", 400), ("checkers", 30)])
def test_the_levels_are_in_order(name, games):
    easy, medium, hard = (
        at_level(None, selfplay.world(name), level, seconds=0.002)
        for level in ("easy", "medium", "hard")
    )
    assert selfplay.match(name, medium, easy, games).points_interval[0] > 0
    assert selfplay.match(name, hard, medium, games).points_interval[0] > 0


def test_playing_never_imports_torch_and_works_in_ascii():
    command = [sys.executable, "-X", "importtime", "-m", "selfplay", "play", "backgammon"]
    done = subprocess.run(
        command,
        input=b"hint\n\xff\n",
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert done.returncode == 0 and b"torch" not in done.stderr.split()
    assert b" X " in done.stdout and b"?" not in done.stdout and b"\x1b" not in done.stdout


def test_boards_are_turned_to_the_viewer():
    checkers, backgammon = selfplay.world("checkers"), selfplay.world("backgammon")
    for seat, own in enumerate("bw"):
        assert (
            f"({own})"
            in click.unstyle(checkers.draw(View(checkers.start, seat))).splitlines()[-1][:48]
        )
    move = backgammon.start.move("8/5 6/5", (3, 1))
    red, white = (
        click.unstyle(backgammon.draw(View(move.position, seat, (6, 2), move))).splitlines()
        for seat in range(2)
    )
    assert red[11][:43] == "| O  ^  ^  ^  X  ^ |   | X [X] ^  ^  ^  O |" and "pips 163" in red[11]
    assert white[1][:43] == "| O  v  v  v  X  v |   | X [X] v  v  v  O |" and "[6] [2]" in white[6]


def test_analysing_a_position(cli):
    moves = cli("analyse backgammon --dice 31 --json").json["moves"]
    assert len(moves) == 16 and moves[0]["move"] == "8/5 6/5"
    assert [move["value"] for move in moves] == sorted(
        (move["value"] for move in moves), reverse=True
    )
    for move in moves:
        chances = move["chances"]
        gains = (
            chances["gammon"]
            + chances["backgammon"]
            - chances["lose gammon"]
            - chances["lose backgammon"]
        )
        assert 2 * chances["win"] - 1 + gains == pytest.approx(move["value"], abs=1e-4)
    best = cli(
        "analyse checkers --position B:W18,19,27:B9,10,11,6,7 --agent material@depth=5 --json"
    ).json["moves"][0]
    position = selfplay.world("checkers").position(best["position"])
    for name in best["line"]:
        position = position.move(name).position
    assert len(best["line"]) >= 4
    assert cli("analyse backgammon --dice 7").is_refusal("give a roll")
    assert cli("analyse backgammon --dice 71").is_refusal("not '71'")
    assert cli("analyse backgammon --dice 3,1 --agent pubeval").is_refusal("no value")


def test_analysing_a_record_finds_the_worse_player(cli):
    selfplay.match("backgammon", "pretrained", "random", 2, record="games")
    good, bad = cli("analyse backgammon games --json").json["players"]
    assert good["loss_per_move"] < 0.02 and bad["loss_per_move"] > 0.1
    assert bad["worst_moves"][0]["played"] in cli("analyse backgammon games").out


@pytest.mark.parametrize(
    ("words", "typed", "offered"),
    [
        ("", "tour", ["tournament"]),
        ("play", "c", ["checkers"]),
        ("train", "cli", ["cliff"]),
        ("train checkers --learner", "s", ["samuel"]),
        ("match backgammon", "pu", ["pubeval"]),
        ("tournament checkers random", "g", ["guicheckers"]),
    ],
)
def test_shell_completion(words, typed, offered):
    found = ShellComplete(command, {}, "selfplay", "").get_completions(words.split(), typed)
    assert [item.value for item in found] == offered


@pytest.mark.parametrize(("stranded", "points"), [(5, -3), (0, -2)])
def test_resigning_costs_what_can_no_longer_be_saved(play, stranded, points):
    counts = [0] * 26
    counts[21], counts[12], counts[24] = stranded, 15 - stranded, -1
    position = write_position(board_from_counts(counts, 15), 0)
    play(f"backgammon random --position {position} --record game", "resign")
    assert next(selfplay.read_records("backgammon", "game")).result == points


def test_a_resumed_game_keeps_its_agent_and_the_names_of_earlier_players(play):
    def players():
        return next(selfplay.read_records("tic-tac-toe", "game")).players

    play("tic-tac-toe mcts --level easy --record game", "b2", "quit")
    play("tic-tac-toe --resume game --level medium", "quit")
    changed = "mcts@simulations=20 then from turn 3 mcts@simulations=300"
    assert players() == ("you", changed)
    play("tic-tac-toe --resume game --side second", "quit")
    assert players() == (
        "you then from turn 3 mcts@simulations=300",
        "mcts@simulations=20 then from turn 3 you",
    )
    assert "You are O, against mcts@simulations=300" in play("tic-tac-toe --resume game").out


def test_a_full_disk_does_not_end_a_game(play, monkeypatch):
    def full(game, records, path):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("selfplay.cli.playing.prompt.write_records", full)
    outcome = play("tic-tac-toe random --record game", "b2", "save other", "resign")
    assert outcome.status == 0 and "you resigned" in outcome.out and "Saved" not in outcome.out
    assert outcome.out.lower().count("cannot save") == 2


def test_one_repetition_is_no_draw_in_analysis(cli):
    Path("game").write_text('[FEN "B:WK32:BK1,K2,K3,K4"] 1. 1-5 32-28 2. 5-1 28-24 3. 1-5 24-28 *')
    players = cli("analyse checkers game --agent pretrained@depth=4 --json").json["players"]
    assert max(player["loss_per_move"] for player in players) < 0.05


def test_resigning_counts_a_backgammon_that_is_certain_despite_contact(play):
    play("backgammon random --position AgAAgP8HAJgAAA --seed 1 --record game", "resign")
    assert next(selfplay.read_records("backgammon", "game")).result == -3


def test_analysis_charges_each_move_to_whoever_had_the_seat(cli):
    Path("game").write_text('[Black "a then from turn 3 b"] [White "c"] 11-15 24-20 8-11 28-24')
    players = cli("analyse checkers game --agent material@depth=1 --json").json["players"]
    assert {one["player"]: one["decisions"] for one in players} == {"a": 1, "b": 1, "c": 2}


def test_two_people_take_turns_and_can_go_on_later(play):
    first = play("tic-tac-toe human --record game", "a1", "a2", "b1", "undo", "b1", "quit")
    assert "O: Your move> a2" in first.out
    assert "X wins: three in a row" in play("tic-tac-toe --resume game", "b2", "c1").out


def test_two_agents_are_shown_playing(play):
    shown = play("tic-tac-toe perfect random --seed 2 --record game").out
    (record,) = selfplay.read_records("tic-tac-toe", "game")
    assert record.players == ("perfect", "random") and record.result >= 0
    assert len(re.findall(r"[XO] (?:must )?play", shown)) == len(record.moves)


def test_a_move_may_have_the_name_of_a_command(play):
    Path("cards.py").write_text(
        "from selfplay import Game\n"
        "def moves(board, roll, after):\n"
        "    after[0, 0], after[1, 0] = 1, 2\n"
        "    return 2\n"
        "def result(board):\n"
        "    return None if board[0] == 0 else 1 if board[0] == 2 else -1\n"
        "GAME = Game(name='cards', board=[0], moves=moves, result=result, max_moves=2,\n"
        "            name_move=lambda move: ['draw', 'save'][move.number])\n"
    )
    assert "You win" in play("cards.py random", "draw").out
