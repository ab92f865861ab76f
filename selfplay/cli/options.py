"""The options that several commands share."""

import click

seed = click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same result.  [default: 0]"
)
workers = click.option(
    "--workers", type=int, metavar="N", help="Threads to use.  [default: every core]"
)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as one JSON object."
)
