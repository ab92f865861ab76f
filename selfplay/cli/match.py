"""`selfplay match`."""

from typing import TYPE_CHECKING, Any

import click

import selfplay
from selfplay.cli import options
from selfplay.cli.output import say, say_json, say_table, with_interval

if TYPE_CHECKING:
    from selfplay.matches import MatchResult


@click.command(epilog="Example: selfplay match backgammon pubeval random --games 10000")
@click.argument("game")
@click.argument("first", metavar="AGENT")
@click.argument("second", metavar="AGENT")
@click.option(
    "--games", metavar="N", help="Games to play, rounded up to pairs.  [default: 1000, or the deck]"
)
@options.seed
@options.workers
@options.as_json
def match(seed: int | None, as_json: bool, **arguments: Any) -> None:
    """Play two agents against each other.

    An AGENT is a run folder, a checkpoint, or a name from `selfplay list`. Games come in pairs,
    with the same dice and the seats swapped.
    """
    from selfplay.cli.progress import MatchDisplay

    with MatchDisplay() as display:
        result = selfplay.match(seed=seed or 0, progress=display, **arguments)
    (say_json if as_json else report_match)(result)


def report_match(result: "MatchResult") -> None:
    first, second = result.agents
    say(f"{first} against {second}, {result.games:,} games ({result.distinct_games:,} distinct)")
    rows = [
        ("won, drawn, lost", f"{result.wins:,}, {result.draws:,}, {result.losses:,}"),
        ("score", with_interval(result.score, result.score_interval, ".1%")),
        ("points a game", with_interval(result.points_per_game, result.points_interval, "+.3f")),
        ("Elo", with_interval(result.elo, result.elo_interval, "+.0f")),
        (
            "ms a move",
            " against ".join(f"{1000 * seconds:.2g}" for seconds in result.seconds_per_move),
        ),
    ]
    say_table(rows, indent=2)
    if result.faults:
        say(f"  {result.void_pairs:,} more pairs were void. The first: {result.faults[0]}")
    if not result.repeatable:
        say("  An agent plays by the clock, so the same seed may give another result.")
    if 2 * result.independent_pairs < result.games:
        say(f"  The games repeat: the intervals rest on {result.independent_pairs:,} of the pairs.")
