import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import selfplay
from games.catalog import WORLDS
from selfplay.storage.pretrained_files import FOLDER

ROOT = Path(__file__).parents[2]
PACKAGES = ("games", "learners", "selfplay")


def test_every_built_in_game_has_a_strong_shipped_agent():
    for game in WORLDS.values():
        if isinstance(game, selfplay.Game):
            result = selfplay.evaluate(game, "pretrained", 400, judge="none")
            loss, baseline = result.loss_per_move, result.matches[0]
            assert baseline.points_interval[0] > 0.2 if loss is None else loss < 0.005
    assert (
        selfplay.match("checkers", "pretrained-linear@depth=3", "material@depth=3").points_interval[
            0
        ]
        > 0
    )
    assert sum(file.stat().st_size for file in FOLDER.glob("*.safetensors")) < 2 * 10**7


def test_the_wheel_holds_all_the_source_and_the_agents_and_no_runs():
    for name in PACKAGES:
        shutil.copytree(ROOT / name, Path("source", name))
    described = [ROOT / name for name in ("pyproject.toml", "README.md", "LICENSE")]
    for file in (*described, *FOLDER.glob("*.safetensors")):
        target = "source" / file.relative_to(ROOT)
        target.parent.mkdir(exist_ok=True)
        shutil.copy(file, target)
    selfplay.train("cliff", episodes=20, out="source/checkpoints/runs/mine")
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd="source", check=True, capture_output=True)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info" not in name}
        wheel.extractall("installed")
    sources = {
        file.relative_to(ROOT).as_posix()
        for name in PACKAGES
        for file in (ROOT / name).rglob("*.py")
    }
    assert held == sources | {
        f"selfplay/pretrained/{file.name}" for file in FOLDER.glob("*.safetensors")
    }
    (about,) = Path("installed").glob("*.dist-info")
    assert "License-Expression: MIT" in (about / "METADATA").read_text("utf-8")
    assert (about / "licenses" / "LICENSE").is_file()


def test_commands_need_no_utf_8_locale():
    Path("labyrinthe-é.txt").write_text("; départ\nS . G\n", "utf-8")
    commands = [
        "train labyrinthe-é.txt --episodes 20 --out été",
        "train --resume été --episodes 40 --tensorboard",
        "inspect été",
        "play tic-tac-toe pretrained --record été.txt",
    ]
    script = (
        "import sys; from selfplay.cli import selfplay\n"
        "for line in sys.argv[1:]: selfplay.main(line.split(), standalone_mode=False)"
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-c", script, *commands],
        env=os.environ | ascii_only,
        input="é\nb2\n".encode(),
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert selfplay.inspect("été")["episodes"] == 40


def test_nothing_tells_users_to_install_the_name_that_is_someone_elses():
    folders = (*PACKAGES, "docs", "examples")
    files = [file for name in folders for file in (ROOT / name).rglob("*.*")]
    for file in [ROOT / "README.md", *files]:
        if file.suffix in (".py", ".md", ".toml"):
            text = file.read_text("utf-8")
            assert not re.search(r"\b(install|upgrade)( -\S+)* [\"']?selfplay(?![\w-])", text), file
