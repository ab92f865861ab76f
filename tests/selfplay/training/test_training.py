import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import selfplay
from games.catalog import WORLDS
from learners.catalog import learners_for
from selfplay.storage.run_folder import RunFolder
from selfplay.tournaments.folder import TournamentFolder
from selfplay.training import loop as run_loop
from selfplay.training import strength
from selfplay.training.examination import Examination

GYM = ("gym:FrozenLake-v1", "gym:Blackjack-v1", "gym:CartPole-v1")  # Discrete, Tuple and Box
PAIRINGS = [
    (name, learner) for name in (*WORLDS, *GYM) for learner in learners_for(selfplay.world(name))
]


def digest(path):
    return selfplay.inspect(path)["digest"]


def history(path):
    return [{**row, "seconds": None} for row in RunFolder(Path(path)).rows()]


def contents(path):
    return {file: file.read_bytes() for file in Path(path).rglob("*") if file.is_file()}


class PressCtrlC(selfplay.Watcher):
    def __init__(self, after):
        self.after = after

    def progressed(self, episodes, seconds):
        if episodes >= self.after:
            signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(("world", "learner"), PAIRINGS)
def test_workers_and_interruptions_change_nothing(world, learner, monkeypatch):
    plan = {"learner": learner, "games": 60, "seed": 5}
    if isinstance(selfplay.world(world), selfplay.Task):  # there are many, so each is kept short
        monkeypatch.setattr(os, "fsync", lambda descriptor: None)
        monkeypatch.setattr(run_loop, "SNAPSHOTS", 2)
        monkeypatch.setattr(strength, "MEASURED_AT_END", (3, 3))
        monkeypatch.setattr(strength, "MEASURED", (3, 3))
        short = {"max_steps": 4 if learner == "neural-q" else 30}
        short |= {"gng-q": {"regions": 20, "insert_every": 2}, "neural-q": {"replay": 100}}.get(
            learner, {}
        )
        plan["settings"] = short | {"check_every": 20, "check_episodes": 1}
    if learner == "alphazero":
        monkeypatch.setattr(run_loop, "SNAPSHOTS", 2)
        monkeypatch.setattr(strength, "MEASURED_AT_END", (2, 2))
        monkeypatch.setattr(strength, "MEASURED", (2, 2))
        plan["settings"] = {"simulations": 1, "blocks": 0, "channels": 4, "replay": 99}
        plan["settings"] |= {"round": 30, "games_at_once": 20, "reuse": 0.1}
    whole = selfplay.train(world, **plan, workers=1)
    with pytest.raises(KeyboardInterrupt):
        selfplay.train(world, **plan, workers=2, out="broken", watcher=PressCtrlC(after=25))
    assert 25 <= selfplay.inspect("broken")["episodes"] < 60
    resumed = selfplay.train(resume="broken", workers=3)
    assert resumed.episodes == whole.episodes == 60
    assert digest(resumed.path) == digest(whole.path)
    assert history(resumed.path) == history(whole.path)
    assert selfplay.evaluate(world, resumed.checkpoint, 2) is not None


@pytest.mark.parametrize("world", ["backgammon", "checkers"])
def test_the_shipped_recipes_give_one_result_however_they_are_run(world):
    recipe = Path(__file__).parents[3] / "recipes" / f"{world}.toml"
    plan = {"config": recipe, "games": 48, "settings": {"hidden": 16, "batch": 256, "depth": 1}}
    whole = selfplay.train(**plan, workers=1)
    with pytest.raises(KeyboardInterrupt):
        selfplay.train(**plan, workers=2, out="broken", watcher=PressCtrlC(after=20))
    assert digest(selfplay.train(resume="broken", workers=3).path) == digest(whole.path)


def test_another_seed_gives_other_weights():
    assert len({digest(selfplay.train("hypergammon", games=20, seed=s).path) for s in (1, 2)}) == 2


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_a_real_process_survives_ctrl_c_and_a_hard_kill_and_is_the_only_writer():
    whole = selfplay.train("hypergammon", games=5000, seed=2)
    folder = RunFolder(Path("run"))

    def stop(arguments, snapshots, how):
        command = [sys.executable, "-m", "selfplay", "train", *arguments.split()]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            while len(folder.snapshots()) < snapshots and process.poll() is None:
                time.sleep(0.01)
            with pytest.raises(selfplay.InputError, match="another process"):
                selfplay.train(resume="run")
            process.send_signal(how)
            return process.communicate()[1], process.returncode

    errors, status = stop("hypergammon --games 5000 --seed 2 --out run", 3, signal.SIGINT)
    assert status == 130 and errors.endswith("selfplay train --resume run\n")
    assert stop("--resume run", 9, signal.SIGKILL)[1] == -signal.SIGKILL
    selfplay.train(resume="run")
    assert digest("run") == digest(whole.path)
    assert history("run") == history(whole.path)


@pytest.mark.parametrize("fatal_write", [1, 2, 3, 4, 5, 30, 31, 32, 62, 63, 64])
def test_a_crash_at_any_write_resumes_to_the_same_run(fatal_write, monkeypatch):
    whole, replace, writes = selfplay.train("cliff"), Path.replace, []

    def crashing(source, target):
        writes.append(target)
        if len(writes) == fatal_write + 1:
            raise SystemExit
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", crashing)
    with pytest.raises(SystemExit):
        selfplay.train("cliff", out="run")
    selfplay.train(resume="run")
    assert (digest("run"), history("run")) == (digest(whole.path), history(whole.path))
    assert list(RunFolder(Path("run")).snapshots()) == list(range(0, 1001, 50))


@pytest.mark.parametrize(
    "command",
    [
        "train cliff --episodes 20",
        "train cliff --episodes 20 --seeds 1",
        "tournament tic-tac-toe pretrained random --games 2",
    ],
)
def test_after_a_kill_in_the_first_write_the_same_command_works(command, cli, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Path, "replace", lambda source, target: sys.exit(9))
        killed.setattr(Path, "unlink", lambda path, missing_ok: None)
        assert cli(command, "--out cut").status == 9
    assert any(Path("cut").rglob("*.tmp"))
    assert cli(command.split()[0], "--resume cut").is_refusal("with --out")
    assert cli(command, "--out cut").status == 0


def test_a_kill_while_extending_keeps_the_new_budget(monkeypatch):
    selfplay.train("cliff", episodes=20, out="run")
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(RunFolder, "write_settings", lambda folder, toml: sys.exit(9))
        selfplay.train(resume="run", episodes=40)
    assert selfplay.train(resume="run").episodes == 40


def test_a_full_disk_is_explained_and_the_run_goes_on_from_its_last_checkpoint(cli, monkeypatch):
    whole, room = selfplay.train("cliff", episodes=100), iter(range(12))

    def fill(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fill)
        for arguments in ("cliff --episodes 100 --out run", "--resume run"):
            outcome = cli("train", arguments)
            assert outcome.status == 1 and outcome.err.endswith("go on with --resume run\n")
            assert os.strerror(errno.ENOSPC) in outcome.err
    assert 0 < selfplay.inspect("run")["episodes"] < 100
    assert digest(selfplay.train(resume="run").path) == digest(whole.path)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_under_a_tournaments_games_names_the_file(cli, monkeypatch):
    monkeypatch.setattr(TournamentFolder, "read_games", lambda folder: {})
    selfplay.tournament("tic-tac-toe", ["random", "random"], 2, out="t")
    Path("t/games.jsonl").unlink()
    Path("t/games.jsonl").symlink_to("/dev/full")
    outcome = cli("tournament --resume t")
    assert outcome.status == 1 and "games.jsonl: No space left" in outcome.err
    assert outcome.err.endswith("go on with --resume t\n")


def test_the_run_folder_can_repeat_its_run():
    run = selfplay.train("cliff", episodes=200, seed=9, settings={"epsilon": "0.5:0.1"})
    assert run.path == Path("checkpoints/runs/cliff-q-learning-1")
    assert [
        json.loads(line) for line in (run.path / "metrics.jsonl").read_text().splitlines()
    ] == run.metrics
    again = selfplay.train(config=run.path / "settings.toml")
    assert again.path != run.path and digest(again.path) == digest(run.path)


def test_the_latest_checkpoint_is_also_saved_by_the_clock(monkeypatch):
    monkeypatch.setattr(run_loop, "SECONDS_BETWEEN_SAVES", 0)
    saved = []

    class Peek(selfplay.Watcher):
        def progressed(self, episodes, seconds):
            saved.append(selfplay.inspect("run")["episodes"])

    selfplay.train("cliff", out="run", watcher=Peek())
    assert saved[:2] == [0, 1]  # the first mark is at 50


def test_time_counts_across_resumes():
    with pytest.raises(KeyboardInterrupt):
        selfplay.train("cliff", time="2s", out="run", watcher=PressCtrlC(after=1))
    spent, seen = selfplay.inspect("run")["seconds"], []

    class Clock(selfplay.Watcher):
        def progressed(self, episodes, seconds):
            seen.append(seconds)

    selfplay.train(resume="run", watcher=Clock())
    assert 0 < spent < seen[0] and seen[-1] >= 2 > max(seen[:-1], default=0)


def test_a_larger_budget_extends_a_run_and_keeps_the_finished_checkpoint(cli):
    finished = selfplay.train("hypergammon", games=40, out="run").checkpoint.read_bytes()
    outcome = cli("train --resume run --games 80 --json")
    assert outcome.json["episodes"] == 80
    assert "lambda goes on from" in outcome.err
    assert Path("run/snapshots/000000040.safetensors").read_bytes() == finished
    episodes = [row["episodes"] for row in history("run")]
    assert episodes == sorted(set(episodes))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cliff --out run", "already holds a run"),
        ("--resume run --episodes 50", "would not extend"),
        ("--resume run --set rate=0.1", "the run has rate 0.5"),
        ("--resume run --seed 4", "the run has seed 0"),
        ("tic-tac-toe --resume run", "trained on 'cliff'"),
        ("--resume run --out other", "its own folder"),
        ("--resume run/snapshots", "not a run folder"),
        ("cliff --out run/snapshots --force", "not an empty folder"),
        ("cliff --out run/settings.toml/below", "cannot write"),
    ],
)
def test_refusals_leave_a_run_untouched(cli, arguments, cause):
    selfplay.train("cliff", episodes=100, out="run")
    before = contents(".")
    assert cli("train", arguments).is_refusal(cause)
    assert contents(".") == before


def test_resuming_a_finished_run_with_the_same_settings_changes_nothing(cli):
    selfplay.train("cliff", episodes=100, out="run")
    before = contents("run")
    assert "finished" in cli("train cliff --resume run --episodes 100 --set rate=.50").err
    assert contents("run") == before


def test_edited_settings_are_not_ignored(cli):
    settings = selfplay.train("cliff", out="run").path / "settings.toml"
    settings.write_text(settings.read_text().replace("rate = 0.5", "rate = 0.25"))
    assert cli("train --resume run").is_refusal("was edited")


def test_force_moves_the_old_run_aside():
    old = digest(selfplay.train("cliff", out="run").path)
    selfplay.train("cliff", out="run", seed=1, force=True)
    assert digest("run-old-1") == old != digest("run")


@pytest.mark.parametrize("learner", ["network", "td-gammon"])
def test_divergence_stops_the_run_and_keeps_a_good_checkpoint(cli, learner):
    outcome = cli(f"train backgammon --learner {learner} --games 2000 --set rate=1e300 --out run")
    assert outcome.status == 1 and "diverged" in outcome.err.splitlines()[-1]
    assert selfplay.inspect("run")["episodes"] == 0


@pytest.mark.parametrize(
    ("world", "learner", "unit", "stop"),
    [
        ("hypergammon", "network", "games", None),
        ("hypergammon", "network", "games", 20),
        ("tic-tac-toe", "linear", "games", 20),
        ("cliff", "q-learning", "steps", None),
    ],
)
def test_an_extended_runs_settings_repeat_it(world, learner, unit, stop):
    plan = {"learner": learner, "settings": {"rate": "0.01:0"}}
    with contextlib.suppress(KeyboardInterrupt):
        selfplay.train(world, **plan, **{unit: 60}, out="run", watcher=stop and PressCtrlC(stop))
    selfplay.train(resume="run", **{unit: 100})
    selfplay.train(resume="run", **{unit: 150})
    straight = selfplay.train(world, **plan, **{unit: 150}).path
    assert (
        digest(selfplay.train(config="run/settings.toml").path) == digest("run") != digest(straight)
    )
    assert digest(selfplay.train(config="run/settings.toml", **{unit: 150}).path) == digest(
        straight
    )
    report = selfplay.report("run", straight)
    assert len(report.groups) == 2 and "extended" in report.groups[0].label + report.groups[1].label


def test_training_leaves_the_callers_torch_as_it_was():
    script = (
        "import selfplay, torch; torch.set_num_threads(3);"
        "selfplay.train('hypergammon', games=20);"
        "selfplay.train('cart-pole', learner='neural-q', steps=300);"
        "from concurrent.futures import ThreadPoolExecutor as Pool;"
        "print(torch.get_num_threads(), Pool().submit(torch.get_num_threads).result())"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert said.stdout.split() == ["3", "3"], said.stderr


@pytest.mark.parametrize("is_fast", [False, True])
def test_bfloat16_is_used_only_where_it_is_fast_and_recorded(monkeypatch, is_fast):
    monkeypatch.setattr("learners.torch_setup.has_fast_bfloat16", lambda device: is_fast)
    options = {"world": "hypergammon", "settings": {"bfloat16": True}}
    selfplay.train(**options, games=16, out="run")
    assert selfplay.inspect("run")["settings"]["bfloat16"] is is_fast
    assert selfplay.train(**options, games=32, resume="run").plan.settings.bfloat16 is is_fast


def test_a_run_with_dice_gives_up_fewer_points_a_move_as_it_learns():
    game = selfplay.world("hypergammon-2")
    losses = [row["loss_per_move"] for row in selfplay.train(game, games=3000).metrics]
    assert losses[0] > 2 * losses[-1] > 0
    judge = selfplay.agent("pretrained", game)
    assert Examination(game, judge).loss_per_move(judge) == pytest.approx(0, abs=1e-6)
