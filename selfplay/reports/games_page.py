"""The analysis of a file of games as one HTML page, which has no scripts and loads nothing."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape

from games.backgammon.cube.doubles import NO_DOUBLE, CubeRecord
from games.core.drawing import View, as_html
from games.core.position import Move
from games.core.records import Record
from games.errors import InputError, check_type
from selfplay.agents.catalog import AgentLike, find_agent
from selfplay.analysis.error_rates import PlayerReport, player_reports
from selfplay.analysis.games import Decision, JudgedGame, judged_games
from selfplay.reports.as_html import HEAD, tags
from selfplay.support.files import PathLike, as_path, claimed, write_atomically

MAX_GAMES = 200
# The losses from which an error gets a board, and is called a blunder. Without dice, values swing.
GRADES_WITH_DICE, GRADES_WITHOUT_DICE = (0.02, 0.08), (0.1, 0.25)
GREAT_LUCK = 0.3
STYLE = """<style>
body { max-width: 54rem; }
h2, p { overflow-wrap: anywhere; }
th, td { text-align: left; vertical-align: top; }
th { white-space: normal; vertical-align: bottom; }
.error { background: #fdf6e3; } .blunder { background: #fbe3dc; }
.lucky { color: #007a4d; font-weight: 600; } .unlucky { color: #b3261e; font-weight: 600; }
summary { cursor: pointer; color: #0b5cad; }
details table { width: auto; min-width: 20rem; }
pre { font: 14px "DejaVu Sans Mono", Menlo, Consolas, monospace; overflow-x: auto; }
code { user-select: all; }
</style>"""


def report_games(
    agent: AgentLike,
    records: Iterable[Record],
    out: PathLike,
    force: bool = False,
    judged: Callable[[Record], None] | None = None,
    workers: int | None = None,
) -> list[PlayerReport]:
    """As `judge_games`, and write a page with every move, and a board for each error."""
    check_type(records, Iterable, "the games")
    path, games = as_path(out, "out"), list(itertools.islice(records, MAX_GAMES + 1))
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the analysis is a web page: end its name with .html, not {path.name}")
    if not 1 <= len(games) <= MAX_GAMES:
        raise InputError(f"a page takes from 1 to {MAX_GAMES} games: split the file")
    check_type(games[0], Record, "each game")
    judge = find_agent(agent, games[0].start.game)
    with claimed(path, force):
        shown, kept = itertools.tee(judged_games(judge, games, workers))
        reports = player_reports(shown, judged)
        page = "\n".join(_page(judge.name, list(kept), reports))
        write_atomically(path, page.encode(errors="replace"))
    return reports


def _page(judge: str, games: list[JudgedGame], reports: list[PlayerReport]) -> Iterator[str]:
    names = [report.player for report in reports]
    title = " against ".join(names) if len(names) == 2 else f"{len(games)} games"
    yield from (HEAD, STYLE, tags("title", title), tags("h1", title))
    unit = "units of the cube" if any(game.stakes for game in games) else "points"
    yield tags("p", f"Judged by {judge}. Losses are in {unit}.")
    yield _summary(reports)
    for report in reports:
        if report.worst_errors:
            yield tags("h2", f"The worst errors of {report.player}")
        for place, error in enumerate(report.worst_errors):
            link = f'<a href="#g{error.game}t{error.turn}">Go to that turn</a>'
            heading = f"Game {error.game}, turn {error.turn}: {error.verdict}"
            yield _details(heading, f"{_diagram(error)}<p>{link}</p>", not place)
    for game in games:
        yield from _game(game)
    yield "</html>\n"


def _summary(reports: list[PlayerReport]) -> str:
    columns = {
        "Player": [one.player for one in reports],
        "PR": [_number(one.pr, ".1f") for one in reports],
        "Luck": [one.luck_in_words for one in reports],
        "Moves with a choice": [f"{one.decisions:,}" for one in reports],
        "Loss a move": [_number(one.loss_per_move, ".3f") for one in reports],
        "Cube decisions": [_number(one.cube_decisions or None, ",") for one in reports],
        "Loss at each": [_number(one.loss_per_cube_decision, ".3f") for one in reports],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    return _table(
        list(filled), (f"<tr>{tags('td', *row)}</tr>" for row in zip(*filled.values(), strict=True))
    )


def _game(game: JudgedGame) -> Iterator[str]:
    record, sides = game.record, game.record.start.game.sides
    seats = ", ".join(f"{name} is {side}" for name, side in zip(record.players, sides, strict=True))
    notes = [f"{seats}." if record.players != sides else ""]
    notes += [game.stakes.describe(record.players)] if game.stakes else []
    if record.error:
        notes.append(f"It is judged only as far as {record.error}.")
    elif record.result:
        points = f" {abs(record.result)} points" if abs(record.result) > 1 else ""
        notes.append(f"{record.players[record.result < 0]} wins{points}.")
    else:
        notes.append("It is unfinished." if record.result is None else "It is drawn.")
    yield tags("h2", f"Game {game.number}") + tags("p", " ".join(notes))
    yield _table(["Turn", "Player", "Played", "Loss", *["Luck"] * bool(game.luck)], _rows(game))


def _rows(game: JudgedGame) -> Iterator[str]:
    record = game.record
    judged = {(one.turn, one.played): one for one in game.decisions}
    deeds = collections.defaultdict[int, list[tuple[int, Move | str]]](list)
    for one in game.decisions:
        if one.played == NO_DOUBLE and one.is_error:
            deeds[one.turn].append((one.seat, NO_DOUBLE))
    for double in record.doubles if isinstance(record, CubeRecord) else ():
        deeds[double.turn + 1] += double.deeds()
    for turn, move in enumerate(record.moves, 1):
        deeds[turn].append((move.before.seat, move))
    for turn in sorted(deeds):
        for place, (seat, deed) in enumerate(deeds[turn]):
            decision = judged.get((turn, deed))
            decision = decision if decision and decision.seat == seat else None
            luck = game.luck[turn - 1][0] if game.luck and isinstance(deed, Move) else None
            anchor = "" if place else f' id="g{game.number}t{turn}"'
            row = _row(anchor, [str(turn), record.player_at(seat, turn)], deed, decision)
            yield f"{row}{_luck(luck) if game.luck else ''}</tr>"


def _row(anchor: str, cells: list[str], deed: Move | str, decision: Decision | None) -> str:
    played, loss, grade = escape(deed.with_dice() if isinstance(deed, Move) else deed), "", ""
    if decision and decision.is_error:
        error, blunder = (
            GRADES_WITH_DICE if decision.position.game.has_dice else GRADES_WITHOUT_DICE
        )
        loss = f"{decision.loss:.3f}"
        if decision.loss >= error:
            played = _details(decision.deed, _diagram(decision), is_open=False)
            grade = f' class="{"blunder" if decision.loss >= blunder else "error"}"'
    return f"<tr{anchor}{grade}>{tags('td', *cells)}<td>{played}</td>{tags('td', loss)}"


def _luck(luck: float | None) -> str:
    mood = "" if abs(luck or 0) <= GREAT_LUCK else "lucky" if (luck or 0) > 0 else "unlucky"
    return f'<td class="{mood}">{_number(luck, "+.2f")}</td>'


def _diagram(error: Decision) -> str:
    position = error.position
    board = as_html(position.game.draw(View(position, error.seat, error.dice, unicode=True)))
    stakes = tags("p", error.stakes.describe(position.game.sides)) if error.stakes else ""
    best = error.options[0][1]
    rows = (
        "<tr>{}</tr>".format(
            tags(
                "td",
                f"{option}{' (played)' * (option == error.played)}",
                f"{value:+.3f}",
                f"{best - value:.3f}",
            )
        )
        for option, value in error.options
    )
    ids = "<br>".join(tags("code", text) for text in error.ids)
    return board + stakes + _table(["Choice", "Value", "Loss"], rows) + f"<p>{ids}</p>"


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _details(summary: str, html: str, is_open: bool) -> str:
    return f"<details{' open' * is_open}>{tags('summary', summary)}{html}</details>"


def _table(headings: Sequence[str], rows: Iterable[str]) -> str:
    body = "\n".join(rows)
    return f'<div class="table"><table><tr>{tags("th", *headings)}</tr>\n{body}</table></div>'
