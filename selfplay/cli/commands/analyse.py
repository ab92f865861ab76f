"""`selfplay analyse`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from games.errors import InputError
from selfplay.cli import completion, options
from selfplay.cli.output import FAILED, counted, say, say_json, say_table

if TYPE_CHECKING:
    from games.core.game import Game
    from selfplay.agents.agent import Agent
    from selfplay.analysis.moves import PlayerReport

SHOWN_MOVES = 10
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
@options.workers
@options.plain
@options.as_json
def analyse(
    game: str,
    file: Path | None,
    agent: str | None,
    position: str | None,
    dice: str | None,
    workers: int | None,
    plain: bool,
    as_json: bool,
) -> None:
    """Rank the moves in a position, or find the mistakes in a FILE of games."""
    from games.catalog import find_game
    from selfplay.agents.levels import at_level
    from selfplay.cli.compiling import noticing_compilation

    if file and (position or dice):
        raise InputError("give a file of games, or --position and --dice, but not both")
    with noticing_compilation():
        rules = find_game(game)
        judge = at_level(agent, rules, seconds=SECONDS_IN_A_RECORD if file else SECONDS)
        if file:
            if file.exists() and not file.is_file():  # a pipe could not be read twice
                raise InputError(f"{file} is not an ordinary file: name one")
            _analyse_games(rules, judge, file, workers, as_json)
        else:
            _analyse_position(rules, judge, position, dice, plain, as_json)


def _analyse_position(
    game: "Game", judge: "Agent", text: str | None, roll: str | None, plain: bool, as_json: bool
) -> None:
    from selfplay.analysis.moves import rate_moves
    from selfplay.cli.boards import read_dice, show_board, show_rated

    position, dice = game.start if text is None else game.position(text), read_dice(roll, game)
    rated = rate_moves(judge, position, dice)
    if as_json:
        moves = [{**vars(move), "position": move.move.position} for move in rated]
        say_json({"position": position, "dice": dice, "agent": judge.name, "moves": moves})
        return
    show_board(position, position.seat, dice, plain=plain)
    say(f"The points that {game.sides[position.seat]} can expect, by {judge.name}:")
    show_rated(rated[:SHOWN_MOVES])
    if len(rated) > SHOWN_MOVES:
        say(f"  and {len(rated) - SHOWN_MOVES} worse moves, which --json lists")


def _analyse_games(
    game: "Game", judge: "Agent", file: Path, workers: int | None, as_json: bool
) -> None:
    from selfplay.analysis.moves import judge_games
    from selfplay.cli.progress import MatchDisplay
    from selfplay.cli.records import numbered_records
    from selfplay.storage.records import read_records

    # The file is read twice, since that costs little beside judging, and keeping it all would not.
    errors, games = [], 0
    for games, record in numbered_records(game, file):
        if record.error:
            errors.append(f"game {games}, {record.error}")
    with MatchDisplay() as display:
        reports = judge_games(
            judge, read_records(game, file), lambda record: display(1, games), workers
        )
    if as_json:
        players = list(map(_as_data, reports))
        say_json({"games": games, "agent": judge.name, "players": players, "errors": errors})
    else:
        say(f"{counted(games, 'game')}, judged by {judge.name}")
        for error in errors:
            say(f"Judged only as far as {error}")
        for report in reports:
            _report_player(report)
    if errors:
        raise click.exceptions.Exit(FAILED)


def _as_data(report: "PlayerReport") -> dict[str, object]:
    worst = [
        vars(mistake) | {"position": mistake.played.before, "dice": mistake.played.dice}
        for mistake in report.worst_moves
    ]
    return vars(report) | {"worst_moves": worst}


def _report_player(report: "PlayerReport") -> None:
    from selfplay.cli.boards import with_dice

    say()
    rate = f"{report.loss_per_move or 0:.3f} points lost a move, over {report.decisions:,} choices"
    say(f"{report.player}: {rate if report.decisions else 'had no choice to make'}")
    rows = [
        (mistake.game, mistake.turn, with_dice(mistake.played), mistake.best, f"{mistake.loss:.3f}")
        for mistake in report.worst_moves
    ]
    if rows:
        say_table([("game", "turn", "played", "better", "loss"), *rows], indent=2)
