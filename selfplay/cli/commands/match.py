"""`selfplay match`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import selfplay
from selfplay.cli import options
from selfplay.cli.output import say, say_json, say_table, with_interval

if TYPE_CHECKING:
    from games.backgammon.cube.stakes import Stakes
    from selfplay.matches.match import MatchResult
    from selfplay.matches.sprt import SprtResult

TIME_UNITS = {"s": 1, "ms": 1e-3, "us": 1e-6}


@click.command(epilog="Example: selfplay match backgammon pretrained pubeval --games 10000")
@options.world("game")
@options.agent("first")
@options.agent("second")
@click.option(
    "--games", metavar="N", help="Games to play, rounded up to pairs.  [default: 1000, or the deck]"
)
@click.option(
    "--sprt", metavar="LOW,HIGH", help="Stop once it is clear whether the lead is LOW or HIGH Elo."
)
@click.option("--normalised", is_flag=True, help="Read those bounds as normalised Elo.")
@options.cube
@options.judge
@click.option("--record", metavar="FILE", help="Write the games to this file.")
@options.force
@options.seed
@options.workers
@options.scheduler
@options.as_json
def match(seed: int | None, as_json: bool, **arguments: Any) -> None:
    """Play two agents against each other.

    An AGENT is a run folder, a checkpoint, or a name from `selfplay list`, with any options after
    an @, as in my-run@depth=4. Games come in pairs, with the same opening or dice and the seats
    swapped.
    """
    from selfplay.cli.progress import MatchDisplay

    try:
        with MatchDisplay("matches" if arguments["match_to"] else "games") as display:
            result = selfplay.match(seed=seed or 0, progress=display, **arguments)
    except KeyboardInterrupt:
        file = arguments["record"]
        # The first games reach the file just before the display hears of them.
        if file and (display.beside or (os.path.exists(file) and not arguments["force"])):
            say(f"Stopped. The games so far are in {file}", err=True)
        raise
    (say_json if as_json else report_match)(result)
    if arguments["record"] and arguments["match_to"]:
        from selfplay.storage.records import match_files

        first, *_, last = match_files(Path(arguments["record"]), result.games)
        say(f"Each match has a file: {first} to {last}", err=True)


def report_match(result: "MatchResult") -> None:
    first, second = result.agents
    played = f"{result.games:,} {unit_of_play(result.stakes)}"
    say(f"{first} against {second}, {played} ({result.distinct_games:,} distinct)")
    points = [
        ("points a game", with_interval(result.points_per_game, result.points_interval, "+.3f")),
        *_without_luck(result.adjusted_points_per_game, result.adjusted_interval, "+.3f"),
    ]
    rows = [
        ("won, drawn, lost", f"{result.wins:,}, {result.draws:,}, {result.losses:,}"),
        ("score", with_interval(result.score, result.score_interval, ".1%")),
        *_without_luck(result.adjusted_score, result.adjusted_score_interval, ".1%"),
        *([] if result.stakes and result.stakes.length else points),
        ("Elo", with_interval(result.elo, result.elo_interval, "+.0f")),
        ("time a move", " against ".join(map(_write_time, result.seconds_per_move))),
    ]
    say_table(rows, indent=2)
    report_cube_play(result.stakes, result.without_cube_play, indent="  ")
    if result.sprt:
        _report_test(result.sprt)
    if result.faults:
        say(
            f"  Void pairs, not counted above: {result.void_pairs:,}. The first: {result.faults[0]}"
        )
    if not result.repeatable:
        say("  An agent plays by the clock, so the same seed may give another result.")
    if 2 * result.independent_pairs < result.games:
        say(f"  Some games repeat, so the evidence is {result.independent_pairs:,} distinct pairs.")


def unit_of_play(stakes: "Stakes | None") -> str:
    if stakes is None:
        return "games"
    return f"matches to {stakes.length}" if stakes.length else "money games with the cube"


def report_cube_play(stakes: "Stakes | None", passive: Iterable[str], indent: str = "") -> None:
    if stakes and not stakes.length:
        say(f"{indent}For money, a score is the share of all the points that were won.")
    for name in sorted(set(passive)):
        say(f"{indent}{name} gives no chances, so it never doubled, and always took.")


def _without_luck(
    mean: float | None, interval: tuple[float, float] | None, form: str
) -> list[tuple[str, str]]:
    if mean is None or interval is None:
        return []
    return [("  without luck", with_interval(mean, interval, form))]


def _write_time(seconds: float) -> str:
    unit = next((unit for unit, size in TIME_UNITS.items() if seconds >= size), "us")
    rounded = float(f"{seconds / TIME_UNITS[unit]:.2g}")
    return f"{rounded:g} {unit}"


def _report_test(test: "SprtResult") -> None:
    low, high = (f"{bound:+g}" for bound in test.bounds)
    unit = "normalised Elo" if test.normalised else "Elo"
    findings = {
        "H1": f"H1 accepted: {high} {unit} fits better than {low}",
        "H0": f"H0 accepted: {low} {unit} fits better than {high}",
        None: "undecided when the games ran out",
    }
    say(f"  SPRT: {findings[test.verdict]} (LLR {test.llr:+.2f}, bounds +/-{test.llr_bound:.2f})")
    if test.verdict:
        say("  Stopping early biases the figures above. For one to quote, play on a new seed.")
