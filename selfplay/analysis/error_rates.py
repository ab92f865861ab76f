"""Each player's error rate, luck and worst errors, over all the games that were judged."""

import collections
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from games.core.position import Move
from games.core.records import Record
from selfplay.agents.catalog import AgentLike
from selfplay.analysis.games import Decision, JudgedGame, judged_games
from selfplay.support.notebooks import Displayed

WORST_ERRORS = 5
PR_SCALE = 500  # eXtreme Gammon's, which players quote


@dataclass(frozen=True)
class PlayerReport(Displayed):
    player: str
    decisions: int
    """The turns at which there was a choice of move."""
    loss_per_move: float | None
    """The points given up on average at each."""
    worst_moves: list[Decision]
    cube_decisions: int
    """Doubles, answers, and the turns at which a double was right or nearly so."""
    loss_per_cube_decision: float | None
    worst_cube_actions: list[Decision]
    pr: float | None
    """With dice, the performance rating: 500 times the mean loss over decisions of both kinds."""
    luck: float | None
    """With dice, what its own rolls gained it in all."""
    luck_unit: str
    """`points`, or `matches` if all its games were match play."""

    @property
    def luck_in_words(self) -> str:
        if self.luck is None:
            return ""
        is_match = self.luck_unit == "matches"
        return f"{self.luck:+.1%} of a match" if is_match else f"{self.luck:+.2f} points"

    @property
    def worst_errors(self) -> list[Decision]:
        return _worst([*self.worst_moves, *self.worst_cube_actions])


def judge_games(
    agent: AgentLike,
    records: Iterable[Record],
    judged: Callable[[Record], None] | None = None,
    workers: int | None = None,
) -> list[PlayerReport]:
    """`judged` hears of each game when it is done."""
    return player_reports(judged_games(agent, records, workers), judged)


def player_reports(
    games: Iterable[JudgedGame], judged: Callable[[Record], None] | None = None
) -> list[PlayerReport]:
    tallies = collections.defaultdict[str, _Tally](_Tally)
    for game in games:
        record = game.record
        for _, name in (*record.holders(0), *record.holders(1)):
            tallies[name].units.add("matches" if game.stakes and game.stakes.length else "points")
        for decision in game.decisions:
            tally = tallies[record.player_at(decision.seat, decision.turn)]
            (tally.moves if isinstance(decision.played, Move) else tally.cube).add(decision)
        for turn, (move, (_, luck)) in enumerate(zip(record.moves, game.luck, strict=False), 1):
            tally = tallies[record.player_at(move.before.seat, turn)]
            tally.luck = (tally.luck or 0) + luck
        if judged:
            judged(record)
    return [tally.report(name) for name, tally in tallies.items()]


def _worst(errors: Iterable[Decision]) -> list[Decision]:
    return sorted(errors, key=lambda error: -error.loss)[:WORST_ERRORS]


class _Losses:
    """Only the worst are kept, however long the file."""

    def __init__(self) -> None:
        self.count, self.total, self.worst = 0, 0.0, list[Decision]()

    def add(self, decision: Decision) -> None:
        self.count, self.total = self.count + 1, self.total + decision.loss
        if decision.is_error:
            self.worst = _worst([*self.worst, decision])

    def figures(self) -> tuple[int, float | None, list[Decision]]:
        return self.count, self.total / self.count if self.count else None, self.worst


class _Tally:
    def __init__(self) -> None:
        self.moves, self.cube, self.units = _Losses(), _Losses(), set[str]()
        self.luck: float | None = None

    def report(self, player: str) -> PlayerReport:
        count, total = self.moves.count + self.cube.count, self.moves.total + self.cube.total
        pr = PR_SCALE * total / count if count and self.luck is not None else None
        luck = self.luck if len(self.units) == 1 else None  # points and matches do not add up
        return PlayerReport(
            player, *self.moves.figures(), *self.cube.figures(), pr, luck, max(self.units)
        )
