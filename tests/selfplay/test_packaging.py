import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import selfplay
from games.catalog import WORLDS
from selfplay.shipped import FOLDER

ROOT = Path(__file__).parents[2]
PACKAGES = ("games", "learners", "selfplay")


def test_every_built_in_game_has_a_strong_shipped_agent():
    for game in WORLDS.values():
        if isinstance(game, selfplay.Game):
            result = selfplay.evaluate(game, "pretrained", 400)
            loss, baseline = result.loss_per_move, result.matches[0]
            assert baseline.points_interval[0] > 0.2 if loss is None else loss < 0.005
    assert (
        selfplay.match("checkers", "pretrained-linear@depth=3", "material@depth=3").points_interval[
            0
        ]
        > 0
    )
    assert sum(file.stat().st_size for file in FOLDER.glob("*.safetensors")) < 10**7


def test_the_wheel_holds_all_the_source_and_the_agents_and_no_runs():
    for name in PACKAGES:
        shutil.copytree(ROOT / name, Path("source", name))
    for file in (ROOT / "pyproject.toml", ROOT / "README.md", *FOLDER.glob("*.safetensors")):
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
    where = "from selfplay.shipped import FOLDER; print(FOLDER)"
    found = subprocess.check_output(
        [sys.executable, "-c", where], env=os.environ | {"PYTHONPATH": "installed"}
    )
    assert Path(found.decode().strip()).resolve() == Path("installed/selfplay/pretrained").resolve()
