"""`selfplay tournament`."""

from typing import TYPE_CHECKING, Any

import click

import selfplay
from selfplay.cli import options
from selfplay.cli.commands.match import report_cube_play, unit_of_play
from selfplay.cli.output import command_line, say, say_json, say_table, write_extent

if TYPE_CHECKING:
    from selfplay.tournaments.results import Standing, TournamentResult

MAX_CROSS_TABLE = 24


@click.command(epilog="Example: selfplay tournament backgammon my-run pubeval --out ratings")
@options.world("game", required=False)
@options.agent("agents", "AGENT...", nargs=-1)
@click.option("--games", metavar="N", help="Games for each pairing.  [default: 200, or the deck]")
@click.option("--gauntlet", is_flag=True, help="Only the first agent meets the rest.")
@click.option(
    "--anchor", metavar="AGENT", help="Whose rating is 0.  [default: a baseline, or the last]"
)
@options.cube
@options.judge
@click.option("--out", metavar="FOLDER", help="Keep the results here, as they arrive.")
@options.force
@click.option("--resume", metavar="FOLDER", help="Go on with a tournament.")
@options.seed
@options.workers
@options.scheduler
@options.as_json
def tournament(as_json: bool, **arguments: Any) -> None:
    """Rate agents against one another, and find the best.

    A run folder enters all of its snapshots.
    """
    from selfplay.agents.catalog import runs_code
    from selfplay.cli.progress import TournamentDisplay

    folder = arguments["resume"] or arguments["out"]
    try:
        with TournamentDisplay("matches" if arguments["match_to"] else "games") as display:
            result = selfplay.tournament(watcher=display, **arguments)
    except KeyboardInterrupt:
        if folder and display.beside:
            words = [arguments["game"]] if arguments["game"] else []
            words += arguments["agents"] if any(map(runs_code, arguments["agents"])) else []
            say(
                f"Stopped. To go on: {command_line('tournament', *words, '--resume', folder)}",
                err=True,
            )
        raise
    (say_json if as_json else _report)(result)


def _report(result: "TournamentResult") -> None:
    stakes = next((match.stakes for match in result.matches), None)
    unit = unit_of_play(stakes)
    say(
        f"{result.games:,} {unit} ({result.distinct_games:,} distinct)."
        f" Ratings are relative to {result.anchor}."
    )
    if judge := next((match.judge for match in result.matches), None):
        say(f"{judge} took the luck out of them, where that helped. Scores are as played.")
    report_cube_play(stakes, {name for match in result.matches for name in match.without_cube_play})
    if result.void_pairs:
        say(f"Void pairs, in which an outside engine failed: {result.void_pairs:,}")
    if not all(match.repeatable for match in result.matches):
        say("An agent plays by the clock, so the same seed may give another result.")
    _report_standings(result.standings, result.scores_points, unit)
    say()
    _report_cross_table(result)
    say()
    games = f"fresh {unit}" if result.fresh_final else "the same openings, as the game has no more"
    say(f"The final: the leaders again, on {games}")
    _report_standings(result.final, result.scores_points, unit)
    say()
    say(f"Best: {result.best}")
    if result.indistinguishable:
        say(f"Cannot be told apart from it, with this many {unit}:")
        say_table([[name] for name in result.indistinguishable], indent=2)
    else:
        say("It is clearly ahead of the other candidates.")


def _report_standings(standings: "list[Standing]", with_points: bool, unit: str) -> None:
    rows = [["", "agent", "Elo", "95%", unit, "score", *(["points"] if with_points else [])]]
    for place, row in enumerate(standings, 1):
        extent = "anchor" if row.elo_interval == (0, 0) else write_extent(row.elo_interval, "+.0f")
        figures = [
            f"{row.games:,}",
            f"{row.score or 0:6.1%}",
            *([f"{row.points_per_game or 0:+.3f}"] if with_points else []),
        ]
        rows.append([f"{place:2}", row.agent, f"{round(row.elo):+5}", extent, *figures])
    say_table(rows)


def _report_cross_table(result: "TournamentResult") -> None:
    names = [row.agent for row in result.standings[:MAX_CROSS_TABLE]]
    scores = {match.agents: match.score for match in result.matches}
    scores |= {(second, first): 1 - score for (first, second), score in scores.items()}
    whose = "Each" if len(names) == len(result.standings) else f"The best {len(names)}: each"
    say(f"{whose} row's score against each column, in %")
    say("   " + "".join(f"{place:3}" for place in range(1, len(names) + 1)))
    for place, name in enumerate(names, 1):
        cells = (
            f"{scores[name, other]:.0%}"[:-1] if (name, other) in scores else "." for other in names
        )
        say(f"{place:2} " + "".join(f"{cell.replace('100', '++'):>3}" for cell in cells))
    if any(round(score, 2) == 1 for score in scores.values()):
        say("   (++ is 100)")
