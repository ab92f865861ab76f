"""`selfplay evaluate`."""

from typing import TYPE_CHECKING, Any

import click

import selfplay
from games.errors import InputError
from selfplay.cli import options
from selfplay.cli.commands.match import report_match
from selfplay.cli.output import say, say_json, say_table, with_interval

if TYPE_CHECKING:
    from selfplay.analysis.evaluate import TaskEvaluation


@click.command(epilog="Example: selfplay evaluate backgammon pubeval")
@options.world("world")
@options.agent("agent")
@click.option(
    "--games",
    "--episodes",
    "games",
    metavar="N",
    help="Games against each baseline, or episodes.  [default: 1000, or 100 to 10,000]",
)
@click.option("--watch", is_flag=True, help="For a task: animate one episode in the terminal.")
@options.judge
@options.seed
@options.workers
@options.scheduler
@options.as_json
def evaluate(seed: int | None, as_json: bool, watch: bool, **arguments: Any) -> None:
    """Measure an agent against a game's baselines, or by its returns in a task."""
    from selfplay.analysis.evaluate import TaskEvaluation
    from selfplay.cli.progress import MatchDisplay

    if watch:
        from selfplay.cli.animation import animate

        if as_json or arguments["games"]:
            raise InputError("--watch shows one episode: leave out --json and --episodes")
        animate(arguments["world"], arguments["agent"], seed or 0)
        return
    with MatchDisplay() as display:
        result = selfplay.evaluate(seed=seed or 0, progress=display, **arguments)
    if as_json:
        say_json(result)
    elif isinstance(result, TaskEvaluation):
        _report_episodes(arguments["agent"], result)
    else:
        for played in result.matches:
            report_match(played)
        if result.loss_per_move is not None:
            say(f"Against perfect play it gives up {result.loss_per_move:.4f} points a move.")


def _report_episodes(agent: str, result: "TaskEvaluation") -> None:
    say(f"{agent}, {result.episodes:,} episodes")
    rows = [
        ("mean return", with_interval(result.mean_return, result.return_interval, ",.3f")),
        ("discounted return", f"{result.discounted_return:,.3f}"),
        ("mean steps", f"{result.mean_steps:,.1f}"),
        ("at the step limit", f"{result.cut_off:.0%} of episodes"),
    ]
    say_table(rows, indent=2)
