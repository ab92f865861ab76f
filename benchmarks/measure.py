"""Running the real command, and timing it and its peers. Needs a POSIX system."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

import pyspiel

Figures = Iterator[tuple[str, str]]
PEER_SECONDS = 3


@dataclass(frozen=True)
class Usage:
    """What a whole process used, from starting Python to exiting."""

    output: str
    errors: str
    seconds: float
    cpu_seconds: float
    megabytes: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def run(arguments: str, *, statuses: Container[int] = (0,), **environment: str) -> Usage:
    command = [sys.executable, "-m", "selfplay", *arguments.split()]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=os.environ | environment,
        )
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode not in statuses:
            raise RuntimeError(f"selfplay {arguments} failed:\n{errors.read()}")
        megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Usage(
            output.read(), errors.read(), seconds, used.ru_utime + used.ru_stime, megabytes
        )


def open_spiel_random_games(name: str) -> float:
    """Games per CPU-second of OpenSpiel's C++ loop, with its C++ random players."""
    game = pyspiel.load_game(name)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    games, started = 0, time.process_time()
    while time.process_time() - started < PEER_SECONDS:
        pyspiel.evaluate_bots(game.new_initial_state(), bots, games)
        games += 1
    return games / (time.process_time() - started)


def points(match: dict[str, Any]) -> str:
    low, high = match["points_interval"]
    return f"{match['points_per_game']:+.3f} ({low:+.3f} to {high:+.3f}), {match['games']:,} games"


def score(match: dict[str, Any]) -> str:
    low, high = match["score_interval"]
    return f"{match['score']:.1%} ({low:.1%} to {high:.1%}), {match['games']:,} games"


def adjusted(match: dict[str, Any]) -> str:
    """Without the luck: the share of matches won, or points a game."""
    times = " against ".join(f"{1000 * seconds:.2g}" for seconds in match["seconds_per_move"])
    if match["stakes"] and match["stakes"]["length"]:
        mean, (low, high) = match["adjusted_score"], match["adjusted_score_interval"]
        return f"{mean:.1%} ({low:.1%} to {high:.1%}), {match['games']:,} matches, {times} ms"
    mean, (low, high) = match["adjusted_points_per_game"], match["adjusted_interval"]
    return f"{mean:+.3f} ({low:+.3f} to {high:+.3f}), {match['games']:,} games, {times} ms"
