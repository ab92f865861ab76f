"""Rollouts: the best moves of a position, each played to the end many times.

Three things cut the scatter. The moves share their dice, the first rolls are dealt evenly, and
the luck is taken out of each game.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from games.compiled import kernel
from games.compiled.arrays import Ints, IntTable, Reals
from games.core.history import seat_to_move, sign_since
from games.core.position import Move, Position
from games.core.referee import Referee
from games.errors import InputError, check_callback, check_type
from games.randomness import derive_seed
from learners.players import Player
from learners.search.luck import POINTS, WIN_MARGIN, Luck
from learners.workers import StopFlag, current_stop_flag
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.agents.deciding import game_is_over
from selfplay.agents.python_players import PythonPlayer
from selfplay.analysis.moves import rate_moves
from selfplay.matches.judges import judging, usual_judge
from selfplay.matches.match import Progress
from selfplay.support.cluster import open_workers
from selfplay.support.notebooks import Displayed
from selfplay.support.quantities import read_count, read_seed
from selfplay.support.statistics import BLUNDER_IN_POINTS, Interval, Sample

GAMES, MAX_GAMES = 36 * 36, 100_000
MOVES, MAX_MOVES = 3, 50
DEALT_ROLLS = 4


@dataclass(frozen=True)
class RolledOut(Displayed):
    """Every figure is for the side to move in the position. Intervals are 95%."""

    move: Move | None
    """None for the position itself, before its roll."""
    value: float
    interval: Interval
    loss: float
    """How many points fewer than after the best move."""
    loss_interval: Interval
    score: float
    """The chance to win, with a draw as half."""
    raw_value: float
    """With the luck left in."""


@dataclass(frozen=True)
class Rollout(Displayed):
    position: Position
    dice: tuple[int, ...]
    agent: str
    judge: str
    games: int
    """For each move."""
    truncate: int | None
    moves: list[RolledOut]
    """The best first."""


def rollout(
    position: Position,
    dice: Sequence[int] | None = None,
    agent: AgentLike = "pretrained",
    games: int | str | None = None,
    *,
    moves: int | str | None = None,
    truncate: int | str | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Rollout:
    """Play out the best few `moves` of a roll or, without `dice`, the position before its roll.

    `truncate` stops each game after so many turns, at the judge's value.
    """
    check_type(position, Position, "the position")
    check_callback(progress or print, "progress")
    game, seed = position.game, derive_seed(read_seed(seed), "rollout")
    if not game.has_dice:
        raise InputError(f"{game.name} has no dice, so every rollout is alike: use analyse")
    if position.result is not None:
        raise game_is_over(position)
    dice = () if dice is None else game.roll_list[game.roll_number(dice)]
    count = read_count(GAMES if games is None else games, "games", high=MAX_GAMES)
    most = read_count(MOVES if moves is None else moves, "moves", high=MAX_MOVES)
    turns = None if truncate is None else read_count(truncate, "truncate")
    player = find_agent(agent, game)
    judge = player if player.traits.has_values else usual_judge(game, [])
    if judge is None:
        raise InputError(f"{player.name} puts no value on moves: name a trained agent")
    candidates = [one.move for one in rate_moves(judge, position, dice, (), False)] if dice else []
    starts = [move.position for move in candidates[:most]] or [position]
    is_opening = not dice and position == game.start
    first = game.rules.first_roll_probabilities if is_opening else game.rules.roll_probabilities
    trials = _Trials(
        starts, player, judge, first, min(turns or game.max_plies, game.max_plies), seed
    )
    dealt = deal_evenly([first, *[game.rules.roll_probabilities] * (DEALT_ROLLS - 1)], count, seed)

    def job(numbers: range) -> Callable[[], np.ndarray]:
        return functools.partial(trials.play, numbers, dealt[numbers.start : numbers.stop])

    job(range(0))()  # compiles in this thread, which Ctrl-C can interrupt
    parts = []
    with open_workers(workers, scheduler) as pool:
        for numbers, part in pool.stream_batches(range(count), job):
            parts.append(part)
            if progress:
                progress(len(numbers) * len(starts), count * len(starts))
    signs = np.array([1 if start.seat == position.seat else -1 for start in starts])
    rolled = _summarise(candidates, np.concatenate(parts) * signs[:, None], game.results)
    return Rollout(position, dice, player.name, judge.name, count, turns, rolled)


def deal_evenly(probabilities: Sequence[Reals], games: int, seed: int) -> IntTable:
    """For each game, its first rolls. Each turn has every roll as often as its chance says, to
    within one: a Latin hypercube."""
    generator, turns = np.random.default_rng(seed), []
    for chances in probabilities:
        shares = (generator.permutation(games) + generator.random(games)) / games
        ends = np.cumsum(chances)
        turns.append(np.searchsorted(ends / ends[-1], shares, side="right"))
    return np.column_stack(turns).astype(np.int64)


RAW_POINTS = 2  # a game's figures are the two measures without luck, and then this


@dataclass(frozen=True)
class _Trials:
    starts: list[Position]
    agent: Agent
    judge: Agent
    first_roll_probabilities: Reals
    turns: int
    seed: int

    def play(self, numbers: range, dealt: IntTable) -> np.ndarray:
        """By game and start, the figures of the side that is to move there."""
        game, stop_flag = self.starts[0].game, current_stop_flag()
        referee = Referee(game.rules, self.seed)
        figures = np.zeros((len(numbers), len(self.starts), RAW_POINTS + 1))
        with self.agent.playing() as player, judging(game, self.judge) as luck:
            assert luck is not None
            play_out: Any = _play_out
            if isinstance(player, PythonPlayer):
                player.ready()
                play_out = cast(Any, _play_out).py_func
            for number, rolls, rows in zip(numbers, dealt, figures, strict=True):
                for start, row in zip(self.starts, rows, strict=True):
                    referee.history.first_seat = start.seat
                    referee.begin(start.board.copy(), number)
                    play_out(referee, player, rolls, self.turns, stop_flag)
                    if stop_flag.is_set:
                        return figures
                    _write_result(referee, luck, row)
                    luck.add_up(referee, self.first_roll_probabilities, 0)
                    row[:RAW_POINTS] -= luck.total
        return figures


@kernel
def _play_out(
    referee: Referee, player: Player, dealt: Ints, turns: int, stop_flag: StopFlag
) -> None:
    history = referee.history
    while not (referee.over or stop_flag.is_set) and history.ply < turns:
        if history.ply < len(dealt):
            referee.begin_turn(dealt[history.ply])
        referee.play(player.choose(referee))


@kernel
def _write_result(referee: Referee, luck: Luck, row: Reals) -> None:
    history, evaluator = referee.history, luck.judge.evaluator
    board, sign = history.boards[history.ply], sign_since(history, 0)
    evaluator.reset()
    evaluator.seat = seat_to_move(history)
    row[POINTS] = row[RAW_POINTS] = sign * (
        referee.points if referee.over else evaluator.value(board)
    )
    row[WIN_MARGIN] = sign * (
        np.sign(referee.points) if referee.over else evaluator.win_margin(board)
    )


def _summarise(
    moves: Sequence[Move], figures: np.ndarray, results: Sequence[int]
) -> list[RolledOut]:
    points, means = figures[:, :, POINTS], figures.mean(axis=0)
    ranked, span = np.argsort(-means[:, POINTS], kind="stable").tolist(), results[-1] - results[0]
    rolled = []
    for move in ranked:
        own, losses = Sample(points[:, move]), Sample(points[:, ranked[0]] - points[:, move])
        value, interval = own.adjusted_estimate(results[0], results[-1], BLUNDER_IN_POINTS)
        loss, loss_interval = losses.adjusted_estimate(-span, span, BLUNDER_IN_POINTS)
        rolled.append(
            RolledOut(
                move=moves[move] if moves else None,
                value=value,
                interval=interval,
                loss=loss,
                loss_interval=loss_interval,
                score=float(np.clip((means[move, WIN_MARGIN] + 1) / 2, 0, 1)),
                raw_value=float(means[move, RAW_POINTS]),
            )
        )
    return rolled
