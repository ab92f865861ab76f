"""`selfplay match` and `selfplay evaluate`."""

from typing import TYPE_CHECKING, Any

import click

import selfplay
from selfplay.cli import options
from selfplay.cli.output import say, say_json, say_table, with_interval

if TYPE_CHECKING:
    from selfplay.evaluation import TaskEvaluation
    from selfplay.matches import MatchResult


@click.command(epilog="Example: selfplay match backgammon pubeval random --games 10000")
@click.argument("game")
@click.argument("first", metavar="AGENT")
@click.argument("second", metavar="AGENT")
@click.option("--games", metavar="N", help="Games to play, rounded up to pairs.  [default: 1000]")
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
    (say_json if as_json else _report_match)(result)


@click.command(epilog="Example: selfplay evaluate backgammon pubeval")
@click.argument("world")
@click.argument("agent")
@click.option(
    "--games",
    "--episodes",
    "games",
    metavar="N",
    help="Games against each baseline, or episodes.  [default: 1000, or 100]",
)
@options.seed
@options.workers
@options.as_json
def evaluate(seed: int | None, as_json: bool, **arguments: Any) -> None:
    """Measure an agent against a game's baselines, or by its returns in a task."""
    from selfplay.cli.progress import MatchDisplay
    from selfplay.evaluation import TaskEvaluation

    with MatchDisplay() as display:
        result = selfplay.evaluate(seed=seed or 0, progress=display, **arguments)
    if as_json:
        say_json(result)
    elif isinstance(result, TaskEvaluation):
        _report_episodes(arguments["agent"], result)
    else:
        for played in result.matches:
            _report_match(played)


def _report_match(result: "MatchResult") -> None:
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
    if 2 * result.independent_pairs < result.games:
        say(f"  The games repeat: the intervals rest on {result.independent_pairs:,} of the pairs.")


def _report_episodes(agent: str, result: "TaskEvaluation") -> None:
    say(f"{agent}, {result.episodes:,} episodes")
    rows = [
        ("mean return", with_interval(result.mean_return, result.return_interval, ",.3f")),
        ("discounted return", f"{result.discounted_return:,.3f}"),
        ("mean steps", f"{result.mean_steps:,.1f}"),
    ]
    say_table(rows, indent=2)
