"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from games.errors import InputError, quote
from selfplay.cli import completion

F = TypeVar("F", bound=Callable[..., Any])


def world(name: str, **extra: Any) -> Callable[[F], F]:
    return click.argument(name, shell_complete=completion.worlds, **extra)


def agent(name: str, shown: str = "AGENT", **extra: Any) -> Callable[[F], F]:
    return click.argument(name, metavar=shown, shell_complete=completion.agents, **extra)


force = click.option(
    "--force", is_flag=True, help="Make way, if the file or folder to write exists."
)
judge = click.option(
    "--judge",
    metavar="AGENT",
    shell_complete=completion.agents,
    help="With dice: whose values take out the luck, or none.  [default: pretrained, if it pays]",
)
position = click.option("--position", metavar="TEXT", help="The position.  [default: the start]")
plain = click.option("--ascii", "plain", is_flag=True, help="Draw boards in ASCII, without colour.")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address."
)
seed = click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same result.  [default: 0]"
)
workers = click.option(
    "--workers", type=int, metavar="N", help="Threads to use.  [default: every core]"
)


_CUBE_OPTIONS = (
    click.option("--cube", is_flag=True, help="Backgammon for money, with the doubling cube."),
    click.option("--match-to", metavar="N", help="A backgammon match to N points, with the cube."),
    click.option("--jacoby", is_flag=True, help="For money: no gammons until the cube is turned."),
    click.option("--beavers", is_flag=True, help="For money: a taker may redouble at once."),
)


def cube(command: F) -> F:
    for option in reversed(_CUBE_OPTIONS):
        command = option(command)
    return command


def _split_pairs(context: click.Context, option: object, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--set takes KEY=VALUE, as in --set lambda=0.9, not {quote(pair)}")
    return dict(pair.split("=", 1) for pair in pairs)


settings = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_split_pairs,
    help="Change a setting. `selfplay list LEARNER` shows them.",
)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as one JSON object."
)
