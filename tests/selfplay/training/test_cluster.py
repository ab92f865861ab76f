"""A real Dask scheduler and worker processes, all on 127.0.0.1."""

import contextlib
import json
import logging
import os
import pickle
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import distributed
import pytest

import selfplay
from selfplay.agents.engines.gnubg import Gnubg
from selfplay.matches.openings import Openings
from selfplay.matches.pairs import Matchup
from selfplay.support import cluster

ROOT = Path(__file__).parents[3]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextlib.contextmanager
def dask(*arguments, folder, **environment):
    command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(address, folder, **environment):
    return dask("worker", address, "--no-nanny", "--nthreads", "1", folder=folder, **environment)


def wait_for(address, count):
    with distributed.Client(address, set_as_default=False) as client:
        while len(client.nthreads()) != count:
            time.sleep(0.05)


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """Where the cluster runs, so that it cannot see the tests' files."""
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def address(elsewhere):
    file = elsewhere / "scheduler.json"
    with dask("scheduler", "--port", "0", "--scheduler-file", file, folder=elsewhere):
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"]


def test_a_cluster_gives_what_threads_give_even_if_a_worker_is_killed(address, elsewhere):
    game = shutil.copy(ROOT / "examples" / "race.py", "race.py")
    with worker(address, elsewhere) as first, worker(address, elsewhere):
        wait_for(address, 2)

        class Killer(selfplay.Watcher, selfplay.TournamentWatcher):
            victim = first

            def progressed(self, episodes, seconds):
                if episodes > 300:
                    self.victim.kill()

            def played(self, games, total):
                self.victim.kill()

        runs = [
            selfplay.train(game, games=600, watcher=w, scheduler=s)
            for w, s in ((None, None), (Killer(), address))
        ]
        assert first.poll() is not None
        assert len({selfplay.inspect(run.path)["digest"] for run in runs}) == 1

        with worker(address, elsewhere) as Killer.victim:
            wait_for(address, 2)
            agents = [
                runs[0].checkpoint,
                f"{runs[0].checkpoint}@depth=2",
                "mcts@simulations=20",
                "random",
                lambda position, dice, rng: rng.choice(position.moves(dice)),
                "last.py",
            ]
            Path("last.py").write_text("def value(position):\n    return position.board[-1]\n")
            here = selfplay.tournament(game, agents, 200)
            there = selfplay.tournament(game, agents, 200, scheduler=address, watcher=Killer())
        assert (there.standings, there.final) == (here.standings, here.final)

        settings = {"model": shutil.copy(ROOT / "examples" / "resnet.py", "."), "simulations": 2}
        here, there = (
            selfplay.train(game, learner="alphazero", games=8, settings=settings, scheduler=s)
            for s in (None, address)
        )
        assert selfplay.inspect(here.path)["digest"] == selfplay.inspect(there.path)["digest"]

        here, there = (selfplay.reproduce("cliff", seeds=2, scheduler=s) for s in (None, address))
        assert here.figures == there.figures


def test_a_worker_with_another_version_is_refused(address, elsewhere, cli):
    for package in ("games", "learners", "selfplay"):
        shutil.copytree(ROOT / package, Path("other", package))
    file = Path("other/selfplay/version.py")
    file.write_text(file.read_text().replace(selfplay.__version__, "9.9.9"))
    with worker(address, elsewhere, PYTHONPATH=str(Path("other").resolve())):
        wait_for(address, 1)
        assert cli("train backgammon --scheduler", address).is_refusal("has selfplay 9.9.9")
    assert not Path("checkpoints").exists()


def test_jobs_wait_for_a_worker_and_a_later_one_is_used(address, elsewhere, monkeypatch, caplog):
    wait_for(address, 0)
    monkeypatch.setattr(cluster, "SILENT_WAIT_SECONDS", 0)
    monkeypatch.setattr(cluster, "SECONDS_BETWEEN_COUNTS", 0)
    level = logging.getLogger("distributed").level
    with cluster.open_workers(None, address) as workers:
        waiting = workers.submit(os.getpid)
        with worker(address, elsewhere) as first:
            assert (workers.result(waiting), workers.count) == (first.pid, 1)
            with worker(address, elsewhere) as second:
                wait_for(address, 2)
                assert set(workers.stream([os.getpid] * 50)) == {first.pid, second.pid}
                assert workers.count == 2
    assert "Waiting for the cluster's workers" in caplog.text
    assert logging.getLogger("distributed").level == level


def test_an_outside_engine_outlives_a_job(real_gnubg, monkeypatch):
    starts, start = [], Gnubg.start
    monkeypatch.setattr(Gnubg, "start", lambda engine: starts.append(start(engine)))
    game = selfplay.world("backgammon")
    matchup = Matchup(game, (selfplay.agent("gnubg", game), selfplay.agent("random", game)), 1)
    job = pickle.dumps(matchup.job(range(1), Openings(game, 1)))
    del matchup  # a worker has only what it unpickles
    for _ in range(3):
        cluster.run_job(cluster.source_version(), job)
    assert len(starts) == 1


def test_no_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # reserved, and not listening
        closed = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert cli("match checkers random random --scheduler", closed).is_refusal(
            "no Dask scheduler answers"
        )
