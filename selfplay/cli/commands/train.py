"""`selfplay train`."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import selfplay
from games.errors import InputError, quote
from selfplay.cli import completion, options
from selfplay.cli.interruptions import Expendable
from selfplay.cli.output import FAILED, INTERRUPTED, command_line, say, say_json

if TYPE_CHECKING:
    from selfplay.training.train import Run

SUGGESTED_EXPANSIONS = 200  # a move, in the search that the closing lines suggest


def _split_sweeps(context: click.Context, option: object, texts: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts:
        key, equals, listed = text.partition("=")
        if not (key and equals):
            raise InputError(f"--sweep takes KEY=A,B,C, as in lambda=0,0.5,0.9, not {quote(text)}")
        if key in values:
            raise InputError(f"{quote(key)} is swept twice: list its values in one --sweep")
        values[key] = listed
    return values


@click.command(epilog="Example: selfplay train backgammon --games 50000 --set lambda=0.9")
@options.world("world", required=False)
@click.option(
    "--learner",
    metavar="NAME",
    shell_complete=completion.learners,
    help="How to learn: a name, or a .py file.  [default: the world's own]",
)
@click.option(
    "--games", "--episodes", "games", metavar="N", help="Train for so many games or episodes."
)
@click.option("--steps", metavar="N", help="Or for so many steps, as a task with no ending needs.")
@click.option("--time", metavar="TIME", help="Or train for so long: 90s, 10m, 1h.")
@click.option(
    "--from",
    "start_from",
    metavar="AGENT",
    help="Begin with what this run or checkpoint has learned.",
)
@click.option(
    "--against",
    metavar="AGENT",
    help="Measure progress against this agent.  [default: a baseline, or the run's snapshots]",
)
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
@click.option(
    "--sweep",
    "values",
    metavar="KEY=A,B,C",
    multiple=True,
    callback=_split_sweeps,
    help="Train a run with each value; repeat it for every combination."
    " Write layers as hidden=64x32,128x64.",
)
@click.option("--seeds", metavar="N", help="Train each run N times, with seeds from --seed up.")
@click.option("--tensorboard", is_flag=True, help="Also log the measurements for TensorBoard.")
@options.seed
@options.workers
@options.scheduler
@options.as_json
def train(as_json: bool, values: dict[str, str], seeds: str | None, **arguments: Any) -> None:
    """Let a learner teach itself WORLD: a game, a task, gym:ID, a .txt map or a .py file."""
    from games.loading.user_code import is_python_file
    from selfplay.agents.catalog import runs_code
    from selfplay.storage.sweep_folder import SweepFolder
    from selfplay.training.loop import Interrupted

    resumed = arguments["resume"]
    # Nobody may be reading the results either, as in `--trace 100 | head`.
    click.get_current_context().with_resource(contextlib.redirect_stdout(Expendable(sys.stdout)))
    try:
        if values or seeds is not None or (resumed and SweepFolder(Path(resumed)).is_begun):
            _sweep(as_json, values=values, seeds=seeds, **arguments)
        else:
            _train(as_json, **arguments)
    except Interrupted as stop:
        world = [stop.world.location] if stop.world.file else []
        logging = ["--tensorboard"] if arguments["tensorboard"] else []
        world += ["--learner", arguments["learner"]] if is_python_file(arguments["learner"]) else []
        against = arguments["against"]
        world += ["--against", against] if against and runs_code(against) else []
        world += ["--set", f"model={stop.model}"] if stop.model else []
        resume = command_line("train", *world, "--resume", stop.path, *logging)
        say(f"Stopped and saved. To go on: {resume}", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None


def _sweep(as_json: bool, trace: str | None, **arguments: Any) -> None:
    from selfplay.cli.progress import SweepDisplay

    if trace is not None:
        raise InputError("--trace follows a single run: leave it out of a sweep")
    with SweepDisplay() as display:
        sweep = selfplay.sweep(watcher=display, **arguments)
    failed = sum(run.error is not None for run in sweep.runs)
    if as_json:
        runs = [
            (run.last or {})
            | {"run": run.path, "checkpoint": run.checkpoint}
            | {"plan": run.plan.as_table(), "error": run.error}
            for run in sweep.runs
        ]
        say_json({"sweep": sweep.path, "runs": runs})
    else:
        say(f"Finished {len(sweep.runs) - failed:,} of {len(sweep.runs):,} runs in {sweep.path}.")
        say(f"Next: {command_line('report', sweep.path)}")
    if failed:
        raise click.exceptions.Exit(FAILED)


def _train(as_json: bool, **arguments: Any) -> None:
    from selfplay.cli.progress import TrainingDisplay

    with TrainingDisplay(updates_are_results=not as_json) as display:
        run = selfplay.train(watcher=display, **arguments)
    if as_json:
        paths = {"run": run.path, "checkpoint": run.checkpoint}
        say_json({**run.metrics[-1], **paths, "episodes": run.episodes, "seconds": run.seconds})
    else:
        _report(run)


def _report(run: "Run") -> None:
    from games.core.game import Game
    from games.loading.user_code import SOURCES
    from selfplay.agents.options import join_name
    from selfplay.cli.progress import describe_strength
    from selfplay.support.quantities import write_duration

    unit, last = run.plan.unit, run.metrics[-1]
    shows_steps = "steps" in last and (unit == "episodes" or run.plan.budget.steps)
    steps = f" ({last['steps']:,} steps)" if shows_steps else ""
    say(f"Trained {run.episodes:,} {unit}{steps} in {write_duration(run.seconds)}.")
    say(f"Result, over {last['measured_over']:,} {unit}, {describe_strength(last)}")
    say(f"Checkpoint: {run.checkpoint}")
    say(f"Learning curves: {command_line('report', run.path)}")
    own = [f"learner={file[1]}"] if (file := SOURCES.get(run.plan.learner.__module__)) else []
    own += [f"model={run.plan.model}"] if run.plan.model else []
    world, agent = run.plan.world, join_name(str(run.path), ",".join(own))
    if isinstance(world, Game) and not world.baselines:
        nodes = int(float(f"{SUGGESTED_EXPANSIONS * world.survey.moves_a_turn:.1g}"))
        search = "depth=2" if world.has_dice else f"nodes={nodes}"
        search = "nodes=200" if run.plan.learner.takes_model else search
        searching = join_name(str(run.path), ",".join([*own, search]))
        rating = command_line("match", world.location, searching, "mcts", "--games", "100")
        say(f"Next, rate it with search: {rating}")
    else:
        say(f"Next: {command_line('evaluate', world.location, agent)}")
    if unit == "games":
        say(f"Or play it: {command_line('play', world.location, agent)}")
