import gc
import importlib.metadata
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import selfplay
from selfplay.agents.engines import gnubg, guicheckers

CHECKERS = selfplay.world("checkers")

# Stands in for GuiCheckers. It misbehaves the first time that it is started, and then plays.
STAND_IN = """
import pathlib, sys, time, selfplay
print("ready", flush=True)
for fen, *moves in map(str.split, sys.stdin):
    position = selfplay.world("checkers").position(fen)
    for move in moves:
        position = position.move(move).position
    if not pathlib.Path("failed").exists():
        pathlib.Path("failed").touch()
        {misdeed}
    print(position.moves()[0].position, flush=True)
"""


@pytest.fixture
def stand_in(monkeypatch):
    def install(misdeed):
        Path("engine.py").write_text(STAND_IN.format(misdeed=misdeed))
        monkeypatch.setattr(guicheckers, "CHILD", Path("engine.py"))
        monkeypatch.setattr(importlib.metadata, "version", lambda name: "0.1.9")

    return install


@pytest.mark.parametrize(
    ("misdeed", "fault"),
    [
        ("sys.exit(1)", "guicheckers crashed"),
        ("time.sleep(600)", "did not answer within 3 s"),
        ("print(position, flush=True)", "made an illegal move"),
        ("print('resigns', flush=True)", "not a move"),
    ],
)
def test_a_fault_voids_its_pair_and_the_match_goes_on(stand_in, cli, misdeed, fault):
    stand_in(misdeed)
    timeout = 3 if "sleep" in misdeed else 60
    result = cli(
        f"match checkers random guicheckers@timeout={timeout} --games 6 --workers 1 --json"
    ).json
    assert fault in result["faults"][0]
    assert result["games"] == 6 - 2 * result["void_pairs"] > 0


def test_a_match_with_nothing_but_faults_fails(stand_in, cli):
    stand_in("pathlib.Path('failed').unlink(); sys.exit(1)")
    outcome = cli("match checkers random guicheckers --games 2")
    assert outcome.status == 1 and "every pair of games was void" in outcome.err


def test_a_missing_engine_says_how_to_install_it(cli, monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", missing)
    monkeypatch.setattr(gnubg, "find_program", lambda: None)
    assert cli("match checkers random guicheckers").is_refusal("pip install samuel")
    assert cli("match backgammon random gnubg").is_refusal("apt install gnubg")


@pytest.mark.usefixtures("real_guicheckers")
def test_guicheckers_wins_with_either_colour():
    result = selfplay.match(CHECKERS, "guicheckers@depth=4", "random", 40)
    assert result.wins >= 36 and result.void_pairs <= 1 and not result.repeatable


@pytest.mark.usefixtures("real_guicheckers")
@pytest.mark.parametrize("fen", ["W:W14,15:B10", "B:W14:B9,10"])
def test_guicheckers_can_take_the_last_piece(fen):
    position = CHECKERS.position(fen)
    assert len(position.moves()) == 2
    assert selfplay.agent("guicheckers", CHECKERS).choose(position).position.result == -1


@pytest.mark.usefixtures("real_gnubg")
def test_gnubg_beats_pubeval_without_a_fault():
    result = selfplay.match("backgammon", "gnubg@ply=0", "pubeval", 300, judge="none")
    assert result.void_pairs == 0 and result.points_interval[0] > 0.2


def children_of(process):
    found = subprocess.run(["pgrep", "-P", str(process), "gnubg"], capture_output=True, text=True)
    return found.stdout.split()


@pytest.mark.usefixtures("real_gnubg")
@pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
def test_gnubg_ends_with_its_agent_and_with_a_killed_match():
    agent = selfplay.agent("gnubg", "backgammon")
    assert str(agent.choose(agent.world.start, (3, 1))) == "8/5 6/5"
    assert children_of(os.getpid())
    del agent
    gc.collect()
    assert not children_of(os.getpid())

    arguments = "match backgammon gnubg random --games 100000 --workers 1"
    with subprocess.Popen([sys.executable, "-m", "selfplay", *arguments.split()]) as match:
        while not (engines := children_of(match.pid)):
            time.sleep(0.05)
        time.sleep(2)
        match.kill()
    status = Path(f"/proc/{engines[0]}/status")
    for _ in range(200):
        if not status.exists() or "zombie" in status.read_text():
            return
        time.sleep(0.05)
    os.kill(int(engines[0]), 9)
    pytest.fail("gnubg outlived the match")


@pytest.mark.usefixtures("real_guicheckers")
def test_guicheckers_is_given_the_history_that_wins_a_won_ending():
    players = [selfplay.agent(n, CHECKERS) for n in ("guicheckers@depth=12", "material@depth=6")]
    wins = 0
    for fen in ("B:WK28,K32:BK1,K2,K3", "B:WK24,K27:BK5,K10,K14", "B:WK1,K6:BK22,K26,K31"):
        position, past = CHECKERS.position(fen), []
        while position.result is None and len(past) < 120:
            past.append(players[position.seat].choose(position, past=past, seed=len(past)))
            position = past[-1].position
        wins += position.result is not None and position.seat == 1
    assert wins >= 2


@pytest.mark.skipif(not os.path.exists("/usr/games/gtp-rhino"), reason="grhino is not installed")
def test_grhino_plays_whole_games_of_othello_through_the_example_agent():
    examples = Path(__file__).parents[3] / "examples"
    game = selfplay.world(str(examples / "othello.py"))
    result = selfplay.match(game, f"{examples / 'grhino.py'}@level=1", "random", 20, record="games")
    assert result.score > 0.8 and not result.void_pairs and "pass" in Path("games").read_text()
