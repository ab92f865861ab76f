"""`selfplay rollout`."""

from typing import TYPE_CHECKING, Any

import click

import selfplay
from selfplay.cli import completion, options
from selfplay.cli.output import counted, say, say_json, say_table, write_extent

if TYPE_CHECKING:
    from selfplay.analysis.rollout import Rollout


@click.command(epilog="Example: selfplay rollout backgammon --dice 43")
@options.world("game")
@options.position
@click.option(
    "--dice", metavar="ROLL", help="The roll to play, as in 31.  [default: not yet rolled]"
)
@click.option("--games", metavar="N", help="Games for each move.  [default: 1296]")
@click.option(
    "--agent",
    metavar="AGENT",
    default="pretrained",
    shell_complete=completion.agents,
    help="Who plays both sides.  [default: pretrained]",
)
@click.option("--moves", metavar="N", help="How many of the best moves.  [default: 3]")
@click.option("--truncate", metavar="TURNS", help="Stop each game here, at the agent's value.")
@options.seed
@options.workers
@options.scheduler
@options.plain
@options.as_json
def rollout(
    game: str,
    position: str | None,
    dice: str | None,
    seed: int | None,
    plain: bool,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Play out the best moves of a position many times, in a game with dice."""
    from games.catalog import find_game
    from selfplay.cli.boards import show_board
    from selfplay.cli.progress import MatchDisplay
    from selfplay.cli.situations import read_situation

    with MatchDisplay() as display:
        given = read_situation(find_game(game), position, dice)
        start, roll = given.position, given.dice or None
        result = selfplay.rollout(start, roll, seed=seed or 0, progress=display, **arguments)
    if given.stakes:
        say("A rollout is cubeless: it leaves out that ID's cube and score.", err=True)
    if as_json:
        say_json(result)
        return
    show_board(start, start.seat, result.dice, plain=plain)
    _report(result)


def _report(result: "Rollout") -> None:
    side = result.position.game.sides[result.position.seat]
    length = f" of {counted(result.truncate, 'turn')}" if result.truncate else ""
    games = f"{counted(result.games, 'game')}{length}{' a move' if result.dice else ''}"
    say(f"The points that {side} can expect, from {games} by {result.agent}:")
    rows = [["move", "value", "95%", "loss", "95%", "score", "with luck"]]
    for place, one in enumerate(result.moves):
        value = f"{one.value:+.3f}", write_extent(one.interval, "+.3f")
        loss = (f"{one.loss:.3f}", write_extent(one.loss_interval, ".3f")) if place else ("", "")
        rows.append(
            [
                str(one.move or "any roll"),
                *value,
                *loss,
                f"{one.score:.1%}",
                f"{one.raw_value:+.3f}",
            ]
        )
    say_table(rows, indent=2)
    if any(one.loss_interval[0] <= 0 < one.loss for one in result.moves):
        say("  The best move is not yet clear: give more --games.")
