"""Run the named benchmarks, or all of them: `python -m benchmarks [NAME...]`."""

import contextlib
import platform
import tempfile

import click

from benchmarks import (
    alphazero,
    backgammon,
    checkers,
    cluster,
    coverage,
    cube,
    from_rules,
    fuzz,
    kills,
    limits,
    luck,
    python_calls,
    rating,
    startup,
    tabular,
    tasks,
)
from learners.workers import usable_cores

BENCHMARKS = {
    "backgammon": backgammon.training,
    "td-gammon": backgammon.td_gammon,
    "memory": backgammon.memory,
    "checkers": checkers.rules,
    "checkers-linear": checkers.linear,
    "checkers-network": checkers.network,
    "matches": rating.matches,
    "solving": rating.solving,
    "gnubg": rating.gnubg,
    "sprt": rating.sequential_test,
    "luck": luck.luck,
    "cube-decisions": cube.decisions,
    "cube-matches": cube.matches,
    "cube-analysis": cube.analysis,
    "cube-coverage": cube.coverage,
    "coverage": coverage.coverage,
    "python": python_calls.calls,
    "records": python_calls.records,
    "connect-four": from_rules.connect_four,
    "othello": from_rules.othello,
    "hex": from_rules.hex_7,
    "hex-9": from_rules.hex_9,
    "one-minute": from_rules.one_minute,
    "pig": from_rules.pig,
    "targets": from_rules.targets,
    "alphazero-speed": alphazero.speed,
    "alphazero-connect-four": alphazero.connect_four,
    "alphazero-hex": alphazero.hex_9,
    "cluster": cluster.cluster,
    "tic-tac-toe": tabular.tic_tac_toe,
    "task-speed": tabular.task_speed,
    "toy-text": tasks.toy_text,
    "gym-cart-pole": tasks.gym_cart_pole,
    "neural-q": tasks.neural_q,
    "pole-hour": tasks.pole_hour,
    "gng-q": tasks.gng_q,
    "startup": startup.startup,
    "kills": kills.kills,
    "long-files": limits.long_files,
    "large-tournaments": limits.large_tournaments,
    "refusals": limits.refusals,
    "fuzz": fuzz.parsers,
}
SPEEDS = (
    "backgammon",
    "checkers",
    "matches",
    "tic-tac-toe",
    "task-speed",
    "python",
    "records",
    "cluster",
    "startup",
)


@click.command(epilog=f"Without a name, those of speed: {', '.join(SPEEDS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    """Time selfplay beside its peers. Run it on a quiet machine."""
    print(f"{platform.platform()}, Python {platform.python_version()}, {usable_cores()} cores")
    for name in names or SPEEDS:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            for label, figure in BENCHMARKS[name]():
                print(f"  {label:<51} {figure}", flush=True)


main()
