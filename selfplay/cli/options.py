"""The options that several commands share."""

import click

from games.errors import InputError, quote

seed = click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same result.  [default: 0]"
)
workers = click.option(
    "--workers", type=int, metavar="N", help="Threads to use.  [default: every core]"
)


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
