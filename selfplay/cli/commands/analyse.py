"""`selfplay analyse`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from games.errors import InputError
from selfplay.cli import completion, options
from selfplay.cli.output import FAILED, counted, say, say_json, say_table

if TYPE_CHECKING:
    from games.backgammon.cube.ids import MatchState
    from games.core.game import Game
    from selfplay.agents.agent import Agent
    from selfplay.analysis.error_rates import PlayerReport
    from selfplay.analysis.games import Decision
    from selfplay.cli.situations import Situation

SHOWN_MOVES, SHOWN_BOARDS = 10, 3
SECONDS, SECONDS_IN_A_RECORD = 0.5, 0.02  # to think about one position, in a game without dice


@click.command(epilog="Example: selfplay analyse backgammon --dice 31")
@options.world("game")
@click.argument("file", type=Path, required=False)
@click.option(
    "--agent",
    metavar="AGENT",
    shell_complete=completion.agents,
    help="Whose opinion.  [default: pretrained]",
)
@options.position
@click.option("--dice", metavar="ROLL", help="The roll to play, as in 31.")
@options.cube
@click.option("--out", type=Path, metavar="FILE.html", help="Write the games' analysis as a page.")
@options.force
@options.workers
@options.plain
@options.as_json
def analyse(
    game: str,
    file: Path | None,
    agent: str | None,
    position: str | None,
    dice: str | None,
    out: Path | None,
    force: bool,
    workers: int | None,
    plain: bool,
    as_json: bool,
    **cube: Any,
) -> None:
    """Rank the moves in a position, or find the mistakes in a FILE of games.

    In backgammon, a position without dice gets its cube action.
    """
    from games.backgammon.cube.stakes import has_cube
    from games.catalog import find_game
    from selfplay.agents.levels import at_level
    from selfplay.cli.boards import read_dice
    from selfplay.cli.compiling import noticing_compilation
    from selfplay.cli.situations import read_situation

    if file and (position or dice or any(cube.values())):
        raise InputError("give a file of games, or a position with its dice and cube, but not both")
    if out and not file:
        raise InputError("--out writes the analysis of a file of games: name one")
    with noticing_compilation():
        rules = find_game(game)
        judge = at_level(agent, rules, seconds=SECONDS_IN_A_RECORD if file else SECONDS)
        if file:
            if file.exists() and not file.is_file():  # a pipe could not be read twice
                raise InputError(f"{file} is not an ordinary file: name one")
            _analyse_games(rules, judge, file, out, force, workers, plain, as_json)
            return
        given = read_situation(rules, position, dice, **cube)
        if has_cube(rules) and not given.dice:
            _analyse_cube(judge, given.with_cube(), plain, as_json)
        else:
            _analyse_moves(judge, given, given.dice or read_dice(dice, rules), plain, as_json)


def _analyse_moves(
    judge: "Agent", given: "Situation", dice: tuple[int, ...], plain: bool, as_json: bool
) -> None:
    from selfplay.analysis.moves import rate_moves
    from selfplay.cli.boards import show_board, show_rated

    position = given.position
    rated = rate_moves(judge, position, dice, stakes=given.stakes)
    if as_json:
        moves = [{**vars(move), "position": move.move.position} for move in rated]
        cube = _state_as_data(given.with_cube()) if given.stakes else {}
        say_json({"position": position, "dice": dice, **cube, "agent": judge.name, "moves": moves})
        return
    show_board(position, position.seat, dice, plain=plain)
    side = position.game.sides[position.seat]
    if given.stakes:
        _show_state(given.with_cube())
        say(f"The equity of {side}, in units of the cube, by {judge.name}:")
    else:
        say(f"The points that {side} can expect, by {judge.name}:")
    show_rated(rated[:SHOWN_MOVES])
    if len(rated) > SHOWN_MOVES:
        say(f"  and {len(rated) - SHOWN_MOVES} worse moves, which --json lists")


def _analyse_cube(judge: "Agent", state: "MatchState", plain: bool, as_json: bool) -> None:
    from selfplay.analysis.cube import cube_decision
    from selfplay.cli.boards import show_board, show_cube_decision

    position = state.position
    decision = cube_decision(judge, position, stakes=state.stakes)
    if as_json:
        place = {"position": position, "dice": (), **_state_as_data(state)}
        say_json({**place, "agent": judge.name, **vars(decision)})
        return
    show_board(position, position.seat, plain=plain)
    _show_state(state)
    say(f"Before the roll, by {judge.name}. To rank moves, give --dice.")
    show_cube_decision(decision, state)


def _show_state(state: "MatchState") -> None:
    say(state.stakes.describe(state.position.game.sides))
    say(state.xgid)
    say(f"GNU ID: {state.gnu_id}")


def _state_as_data(state: "MatchState") -> dict[str, object]:
    ids = {"xgid": state.xgid, "gnu_id": state.gnu_id}
    return {"stakes": vars(state.stakes), "doubled": state.doubled, **ids}


def _analyse_games(
    game: "Game",
    judge: "Agent",
    file: Path,
    out: Path | None,
    force: bool,
    workers: int | None,
    plain: bool,
    as_json: bool,
) -> None:
    from games.backgammon.cube.doubles import CubeRecord
    from selfplay.analysis.error_rates import judge_games
    from selfplay.cli.progress import MatchDisplay
    from selfplay.cli.records import numbered_records
    from selfplay.cube.players import uses_cube
    from selfplay.storage.records import read_records

    # The file is read twice, since that costs little beside judging, and keeping it all would not.
    errors, games, has_cube = [], 0, False
    for games, record in numbered_records(game, file):
        has_cube |= isinstance(record, CubeRecord)
        if record.error:
            errors.append(f"game {games}, {record.error}")
    if has_cube and judge.traits.has_values and not uses_cube(judge):
        say(f"{judge.name} gives no chances, so the cube and the score are left out.", err=True)
    with MatchDisplay() as display:
        records, judged = read_records(game, file), lambda record: display(1, games)
        if out:
            from selfplay.reports.games_page import report_games

            reports = report_games(judge, records, out, force, judged, workers)
        else:
            reports = judge_games(judge, records, judged, workers)
    if as_json:
        players = list(map(_report_as_data, reports))
        say_json({"games": games, "agent": judge.name, "players": players, "errors": errors})
    else:
        _show_worst(reports, plain)
        say(f"{counted(games, 'game')}, judged by {judge.name}")
        for error in errors:
            say(f"Judged only as far as {error}")
        for report in reports:
            _report_player(report)
        if out:
            say()
            say(f"Every move is in {out}")
    if errors:
        raise click.exceptions.Exit(FAILED)


def _report_as_data(report: "PlayerReport") -> dict[str, object]:
    def as_data(error: "Decision") -> dict[str, object]:
        names = ("game", "turn", "played", "best", "loss", "position", "dice", "ids")
        return {name: getattr(error, name) for name in names}

    lists = ("worst_moves", "worst_cube_actions")
    return vars(report) | {name: list(map(as_data, getattr(report, name))) for name in lists}


def _show_worst(reports: "list[PlayerReport]", plain: bool) -> None:
    """The very worst comes last, so that it stays on the screen longest."""
    from selfplay.cli.boards import show_board

    errors = [(error, report.player) for report in reports for error in report.worst_errors]
    for error, player in sorted(errors, key=lambda one: one[0].loss)[-SHOWN_BOARDS:]:
        show_board(error.position, error.seat, error.dice, plain=plain)
        if error.stakes:
            say(error.stakes.describe(error.position.game.sides))
        say(f"Game {error.game}, turn {error.turn}, {player}: {error.verdict}")
        say(error.ids[0])
    if errors:
        say()


def _report_player(report: "PlayerReport") -> None:
    say()
    choices = counted(report.decisions, "choice")
    rate = f"{report.loss_per_move or 0:.3f} points lost a move, over {choices}"
    say(f"{report.player}: {rate if report.decisions else 'had no choice to make'}")
    if report.loss_per_cube_decision is not None:
        count = counted(report.cube_decisions, "decision")
        say(f"  and {report.loss_per_cube_decision:.3f} at the cube, over {count}")
    if report.pr is not None:
        say(
            f"  PR {report.pr:.1f}"
            + (f"; luck {report.luck_in_words}" * bool(report.luck_in_words))
        )
    rows = [
        (error.game, error.turn, error.deed, error.best, f"{error.loss:.3f}")
        for error in report.worst_errors
    ]
    if rows:
        say_table([("game", "turn", "played", "better", "loss"), *rows], indent=2)
