"""`selfplay train`."""

from typing import TYPE_CHECKING, Any

import click

import selfplay
from selfplay.cli import completion, options
from selfplay.cli.output import command_line, say, say_json

if TYPE_CHECKING:
    from selfplay.training import Run


@click.command(epilog="Example: selfplay train backgammon --games 50000 --set lambda=0.9")
@options.world("world", required=False)
@click.option(
    "--learner",
    metavar="NAME",
    shell_complete=completion.learners,
    help="How to learn.  [default: the world's own]",
)
@click.option(
    "--games", "--episodes", "games", metavar="N", help="Train for so many games or episodes."
)
@click.option("--steps", metavar="N", help="Or for so many steps, as a task with no ending needs.")
@click.option("--time", metavar="TIME", help="Or train for so long: 90s, 10m, 1h.")
@options.settings
@click.option("--config", metavar="FILE", help="Read settings from a TOML file.")
@click.option(
    "--out", metavar="RUN", help="The run's folder.  [default: a new one in checkpoints/runs]"
)
@click.option("--force", is_flag=True, help="If --out holds a run, move that run aside.")
@click.option("--resume", metavar="RUN", help="Go on with a run. A larger budget extends it.")
@click.option(
    "--trace", metavar="N", help="Print the first N updates of a table, with their numbers."
)
@options.seed
@options.workers
@options.scheduler
@options.as_json
def train(as_json: bool, **arguments: Any) -> None:
    """Let a learner teach itself WORLD: a game, a task, gym:ID, a .txt map or a .py file."""
    from selfplay.cli.progress import TrainingDisplay
    from selfplay.run_loop import Interrupted

    try:
        with TrainingDisplay(updates_are_results=not as_json) as display:
            run = selfplay.train(watcher=display, **arguments)
    except Interrupted as stop:
        world = [stop.world.location] if stop.world.file else []
        resume = command_line("train", *world, "--resume", stop.path)
        say(f"Stopped and saved. To go on: {resume}", err=True)
        raise click.exceptions.Exit(130) from None
    if as_json:
        paths = {"run": run.path, "checkpoint": run.checkpoint}
        say_json({**run.metrics[-1], **paths, "episodes": run.episodes, "seconds": run.seconds})
    else:
        _report(run)


def _report(run: "Run") -> None:
    from selfplay.cli.progress import describe_strength
    from selfplay.quantities import write_duration

    unit, last = run.plan.unit, run.metrics[-1]
    steps = f" ({last['steps']:,} steps)" if "steps" in last and unit == "episodes" else ""
    say(f"Trained {run.episodes:,} {unit}{steps} in {write_duration(run.seconds)}.")
    say(f"Result, over {last['measured_over']:,} {unit}, {describe_strength(last)}")
    say(f"Checkpoint: {run.checkpoint}")
    say(f"Next: {command_line('evaluate', run.plan.world.location, run.path)}")
    if unit == "games":
        say(f"Or play it: {command_line('play', run.plan.world.location, run.path)}")
