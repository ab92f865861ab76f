import importlib.metadata
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pyspiel
import pytest

import selfplay
from games.catalog import WORLDS, all_worlds
from games.checking import QUICK, find_fault
from learners.catalog import all_learners

EXAMPLES = Path(__file__).parents[2] / "examples"

# Take one or two from a pile, and win by taking the last.
NIM = """
import numpy as np
from selfplay import FeatureSet, Game

def moves(board, roll, after):
    count = min(board[0], 2)
    for move in range(count):
        after[move, 0] = board[0] - move - 1
    return count

def result(board):
    return -1 if board[0] == 0 else None

def share(board, out):
    out[0] = board[0] / 9

GAME = Game(name="nim", board=[9], moves=moves, result=result, max_moves=2,
            features={"share": FeatureSet(["pile"], share)})
"""


def nim(old="", new=""):
    assert old in NIM
    Path("nim.py").write_text(NIM.replace(old, new, 1))
    return "nim.py"


def example(name):
    return Path(shutil.copy(EXAMPLES / name, name))


@pytest.mark.parametrize("name", WORLDS)
def test_our_own_worlds_pass(name):
    assert find_fault(WORLDS[name], QUICK) is None


RETURN, LIMIT = "    return count", "max_moves=2"
FAULTS = [
    (
        RETURN,
        f"    board[0] = 0\n{RETURN}",
        "line 5: moves changed the board that it was given (at",
    ),
    ("return -1 if", "return 1 if", "line 11: result seems to have the wrong sign (at "),
    ("board[0] == 0 else", "board[0] < 0 else", "line 5: moves found no move in an unfinished"),
    (LIMIT, "max_moves=1", "more rows than max_moves=1 (at first:9): raise max_moves"),
    (LIMIT, LIMIT + ", rolls={(1,): 0.5, (2,): 0.4}", "add up to 0.9, not to 1"),
    (LIMIT, LIMIT + ", name_move=lambda move: 'take'", "2 moves are called 'take' (at first:9)"),
    (
        "board[0] / 9",
        "1 / (board[0] - 9.0)",
        "'pile' of share is unset, NaN or infinite (at first:9)",
    ),
    ("board[0] - move - 1", "5 + move", "still going after 1,000 turns (at "),
    ("after[move, 0]", "after[move, 1]", "line 8: IndexError"),
    ("range(count)", "range(count - 1)", "left some cells of `after` unwritten"),
    ("return -1 if", "return -5 if", "result returned -5"),
    ("return -1 if", "return 0 if", "nobody won in"),
    ("board[0] - move - 1", "0", "only First won in"),
    (RETURN, "    while True:\n        pass", "this loop seems never to end"),
    ("moves(board, roll, after)", "moves(board, after)", "line 5: this function must take"),
    (LIMIT, LIMIT + ", positions=3", "raise positions"),
    (LIMIT, LIMIT + ", openings=[['7']]", "'7' is not a legal move"),
    (RETURN, "    pass", "moves returned None"),
    ("min(board[0], 2)", "min(board[0], MOST)", "line 6: NameError"),
    (RETURN, "    return count * ONE[0]\nONE = [1]", "line 9: cannot be compiled: ONE is a list"),
    (RETURN, "    return count * ONE[0]\nONE = {0: 1}", "compiled code cannot use ONE"),
    (
        RETURN,
        "    return sum(1 for _ in range(count))",
        "cannot be compiled: a generator expression",
    ),
    (RETURN, f"    np.apply_along_axis(abs, 0, board)\n{RETURN}", "call numpy.apply_along_axis"),
    (LIMIT, LIMIT + ", results=(0, 1)", "results must list each win and the equal loss"),
    (LIMIT, LIMIT + ", draw=lambda view: [1]", "draw must return"),
]


@pytest.mark.parametrize(("old", "new", "message"), FAULTS)
def test_each_fault_is_caught_with_its_place_and_refuses_training(cli, old, new, message):
    checked = cli("check", nim(old, new))
    assert checked.status == 1 and checked.out.startswith("nim.py") and message in checked.out
    assert cli("train nim.py").is_refusal(message)
    assert not Path("checkpoints").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def result(board):", "def result(board)", "nim.py, line 11: SyntaxError"),
        ("import numpy as np", "import nowhere", "nim.py, line 2: ModuleNotFoundError"),
        ("max_moves=2", "most_moves=2", "most_moves"),
        ("board=[9]", "board=[[[9]]]", "of whole numbers"),
        ("board=[9]", "board=[8.5]", "of whole numbers"),
        ("GAME =", "game =", "must set one of GAME"),
    ],
)
def test_a_file_that_does_not_load(cli, old, new, message):
    assert cli("check", nim(old, new)).is_refusal(message)


def test_a_game_that_is_lost_by_the_last_move_can_say_so():
    source = NIM.replace("return -1 if", "return 1 if").replace(
        "max_moves=2", "max_moves=2, last_move_loses=True"
    )
    Path("misere.py").write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
    assert selfplay.solve("misere.py").value == 1
    assert selfplay.solve(nim()).value == -1


def test_a_checkpoint_remembers_its_rules_but_not_the_comments(cli):
    selfplay.train(nim(), games=32, out="run")
    nim("def result(board):", 'def result(board):  # a comment\n    """And a docstring."""')
    assert cli("match nim.py run random --games 2 --json").json["games"] == 2
    assert cli("inspect run --json").json["world"] == "nim"
    assert cli("train --resume run --games 64").is_refusal("name its file")
    assert cli("train nim.py --resume run --games 64 --json").json["episodes"] == 64
    nim("board[0] / 9", "board[0] / 3")
    assert cli("match nim.py run random").is_refusal("other features than nim.py has now")
    nim("board[0] == 0 else", "board[0] <= 1 else")
    assert cli("match nim.py run random").is_refusal("other rules than nim.py has now")
    assert (
        selfplay.check("nim.py", perft=9).perft[-1] == 0
    )  # the edited rules are the compiled ones


def test_what_a_comprehension_uses_is_compiled_and_remembered_wherever_it_comes_from(cli):
    extra = "def fits(n):\n    return n < MOST\nMOST = int(Path('most').read_text())\n"
    source = NIM.replace("min(board[0], 2)", "len([n for n in range(board[0]) if fits(n)])")
    source = "from pathlib import Path\n" + extra + source.replace("max_moves=2", "max_moves=3")
    found = []
    for most in "23":
        Path("most").write_text(most)
        Path("nim.py").write_text(source)
        code = "import selfplay as s; g = s.world('nim.py'); print(len(g.start.moves()), g.version)"
        found.append(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert [found[0][0], found[1][0]] == ["2", "3"] and found[0][1] != found[1][1]


def test_a_position_that_the_rules_cannot_play_is_refused(cli):
    assert cli("play", nim(), "random --position first:-3").is_refusal("cannot play from it")


def test_a_settings_file_cannot_run_a_world(cli):
    Path("trap.py").write_text("open('sprung', 'w')")
    Path("run.toml").write_text('world = "trap.py"')
    assert cli("train --config run.toml").is_refusal("would run code")
    assert not Path("sprung").exists()


def open_spiel_perft(state, depth, counts):
    counts[-depth] += len(state.legal_actions())
    for action in state.legal_actions() if depth > 1 else ():
        open_spiel_perft(state.child(action), depth - 1, counts)
    return counts


def test_connect_four(cli):
    file = example("connect_four.py")
    assert len(file.read_text().splitlines()) <= 80
    start = pyspiel.load_game("connect_four").new_initial_state()
    assert cli("check --perft 5 --json", file).json["perft"] == open_spiel_perft(start, 5, [0] * 5)
    run = selfplay.train(file, games=1500)
    assert selfplay.match(file, run.checkpoint, "random", 100, record="games.txt").score > 0.8
    assert {game["error"] for game in cli("replay --json", file, "games.txt").json["games"]} == {
        None
    }


def test_the_dice_game_is_learned():
    file = example("race.py")
    untrained, trained = (selfplay.train(file, games=games).checkpoint for games in (1, 5000))
    before, after = (
        selfplay.evaluate(file, agent, 400).loss_per_move for agent in (untrained, trained)
    )
    assert after < before / 2


def test_the_task(cli):
    file = example("stock_room.py")
    run = selfplay.train(file, steps=100_000)
    learned, random = (selfplay.evaluate(file, agent) for agent in (run.checkpoint, "random"))
    assert learned.return_interval[0] > random.return_interval[1]
    file.write_text(file.read_text().replace("action - sold", "action - sold + 11"))
    assert "keep it from 0 to states - 1" in cli("check", file).out


@pytest.fixture
def plug_in(monkeypatch):
    """Installs the example learner, and the race as a world, as pip would."""
    project = tomllib.loads((EXAMPLES / "monte_carlo" / "pyproject.toml").read_text())["project"]
    ((name, target),) = project["entry-points"]["selfplay.learners"].items()
    Path("extra-1.dist-info").mkdir()
    Path("extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    points = f"[selfplay.learners]\n{name} = {target}\n[selfplay.worlds]\nrace = race:GAME\n"
    Path("extra-1.dist-info/entry_points.txt").write_text(points)
    for folder in (Path.cwd(), EXAMPLES, EXAMPLES / "monte_carlo"):
        monkeypatch.syspath_prepend(folder)
    assert importlib.metadata.version("extra") == "1"
    all_worlds.cache_clear(), all_learners.cache_clear()
    yield
    all_worlds.cache_clear(), all_learners.cache_clear()


def test_installed_packages_add_worlds_and_learners(plug_in, cli):
    assert "monte-carlo" in cli("list race").out
    run = cli("train race --learner monte-carlo --games 300 --json").json
    assert cli("inspect --json", run["run"]).json["learner"] == "monte-carlo"
    assert cli("train --games 400 --json --resume", run["run"]).json["episodes"] == 400
    run = selfplay.train("tic-tac-toe", learner="monte-carlo", games=1000)
    assert run.metrics[-1]["strength_interval"][0] > 0.3
