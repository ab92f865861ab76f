"""Self-play as data, for training elsewhere: a row for each turn, in a NumPy `.npy` file."""

import contextlib
import functools
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from games.catalog import WorldLike, find_game
from games.compiled import kernel
from games.compiled.arrays import Ints, Reals
from games.core.game import Game
from games.core.referee import Referee
from games.errors import InputError, check_callback
from games.randomness import derive_seed
from learners.features import find_features, network_inputs
from learners.players import Player
from learners.workers import StopFlag, current_stop_flag
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.matches.match import MAX_GAMES, Progress
from selfplay.support.cluster import open_workers
from selfplay.support.files import PathLike, append_whole, as_path, claimed, write_atomically
from selfplay.support.quantities import read_count, read_number, read_seed

DEFAULT_GAMES = 1000
EPSILON, RANDOM_PLIES = 0.05, 4  # without dice, where an agent would repeat one game


def generate(
    game: WorldLike,
    agent: AgentLike,
    games: int | str | None = None,
    *,
    out: PathLike | None = None,
    force: bool = False,
    features: str | None = None,
    epsilon: float | str | None = None,
    random_plies: int | str | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> np.ndarray:
    """Let an agent play itself. With `out`, the rows go to that file, which is then mapped."""
    game = find_game(game)
    check_callback(progress or print, "progress")
    count = read_count(DEFAULT_GAMES if games is None else games, "games", high=MAX_GAMES)
    usual = (0, 0) if game.has_dice else (EPSILON, RANDOM_PLIES)
    source = _Source(
        game,
        find_agent(agent, game),
        derive_seed(read_seed(seed), "generate"),
        read_number(usual[0] if epsilon is None else epsilon, "epsilon", high=1),
        read_count(usual[1] if random_plies is None else random_plies, "random plies", low=0),
        None if features is None else find_features(game, features),
    )
    path = None if out is None else as_path(out, "out")
    if path and path.suffix.lower() != ".npy":
        raise InputError(f"the file is in NumPy's format, so name it {path.with_suffix('.npy')}")
    claim = contextlib.nullcontext() if path is None else claimed(path, force)
    with claim, open_workers(workers, scheduler) as pool:
        source.play(range(0))  # compiles in this thread, which Ctrl-C can interrupt

        def batches() -> Iterator[np.ndarray]:
            for numbers, rows in pool.stream_batches(range(count), source.job):
                yield rows
                if progress:
                    progress(len(numbers), count)

        if path is None:
            return np.concatenate(list(batches()))
        _write(path, source.row, batches())
    return cast(np.ndarray, np.load(path, mmap_mode="r"))


@dataclass(frozen=True)
class _Source:
    game: Game
    agent: Agent
    seed: int
    epsilon: float
    random_plies: int
    features: str | None

    @property
    def row(self) -> np.dtype[Any]:
        game = self.game
        cells, dice = len(game.start.board), len(game.roll_list[0])
        fields: list[Any] = [
            ("game", "i4"),
            ("ply", "i4"),
            ("seat", "i1"),
            ("board", "i1", (cells,)),
        ]
        fields += [("roll", "i1", (dice,))] if dice else []
        fields += [("move", "i4"), ("afterstate", "i1", (cells,)), ("explored", "?")]
        fields += [("value", "f4"), ("result", "i4")]
        if self.features:
            (inputs,) = network_inputs(game, self.features, game.rules.start[None])
            fields.append(("features", "f4", inputs.shape))
        return np.dtype(fields)

    def job(self, numbers: range) -> Callable[[], np.ndarray]:
        return functools.partial(self.play, numbers)

    def play(self, numbers: range) -> np.ndarray:
        rules, stop_flag, row = self.game.rules, current_stop_flag(), self.row
        referee, parts = Referee(rules, self.seed), [np.zeros(0, row)]
        values, explored = np.empty(rules.max_plies), np.empty(rules.max_plies, np.int64)
        with self.agent.playing() as player:
            loop: Any = (
                _play_itself if isinstance(player, Player) else cast(Any, _play_itself).py_func
            )
            for number in numbers:
                referee.begin(rules.start, number)
                loop(referee, player, self.epsilon, self.random_plies, values, explored, stop_flag)
                if stop_flag.is_set:
                    break
                plies, boards = referee.history.ply, referee.history.boards
                rows, seats = np.zeros(plies, row), referee.history.seats
                rows["game"], rows["ply"], rows["seat"] = number, range(plies), seats[:plies]
                rows["board"], rows["afterstate"] = boards[:plies], boards[1 : plies + 1]
                rows["move"], rows["explored"] = referee.played[:plies, 1], explored[:plies]
                rows["value"] = values[:plies]
                rows["result"] = referee.points * np.where(seats[:plies] == seats[plies], 1, -1)
                if "roll" in (row.names or ()):
                    rows["roll"] = rules.rolls[referee.played[:plies, 0]]
                parts.append(rows)
        table = np.concatenate(parts)
        if self.features:
            table["features"] = network_inputs(self.game, self.features, table["board"])
        return table


@kernel
def _play_itself(
    referee: Referee,
    player: Player,
    epsilon: float,
    random_plies: int,
    values: Reals,
    explored: Ints,
    stop_flag: StopFlag,
) -> None:
    while not (referee.over or stop_flag.is_set):
        ply, rng = referee.history.ply, referee.policy_rng
        move = best = player.choose(referee)
        if ply < random_plies or rng.uniform() < epsilon:
            move = rng.below(referee.count)
        values[ply], explored[ply] = player.last_value(), move != best
        referee.play(move)


def _write(path: Path, row: np.dtype[Any], batches: Iterator[np.ndarray]) -> None:
    """The header's count follows each batch, so the file can be loaded at any moment."""

    def header(count: int) -> bytes:  # NumPy pads it, so that its length does not change
        text = io.BytesIO()
        description = np.lib.format.header_data_from_array_1_0(np.zeros(0, row))
        np.lib.format.write_array_header_1_0(text, description | {"shape": (count,)})
        return text.getvalue()

    count = 0
    for rows in batches:
        if not count:
            write_atomically(path, header(0))
        with path.open("r+b", buffering=0) as file:
            file.seek(0, io.SEEK_END)
            append_whole(file, rows.tobytes())
            count += len(rows)
            file.seek(0)
            file.write(header(count))
