"""`selfplay list` and `selfplay inspect`."""

from typing import Any

import click

import selfplay
from games.errors import find_name
from selfplay.cli import options
from selfplay.cli.output import say, say_json, say_table

Entry = dict[str, Any]


@click.command("list", epilog="Example: selfplay list network")
@click.argument("name", required=False)
@options.as_json
def list_all(name: str | None, as_json: bool) -> None:
    """Show the worlds, learners and agents.

    With the NAME of a world or a learner, show its settings.
    """
    from selfplay.listing import everything

    listing = everything()
    if name is None:
        (say_json if as_json else _report_everything)(listing)
        return
    entries = {entry["name"]: entry for entry in listing["worlds"] + listing["learners"]}
    entry = entries[find_name(name, entries, "world or learner")]
    (say_json if as_json else _report_world if "kind" in entry else _report_learner)(entry)


def _report_everything(listing: dict[str, list[Entry]]) -> None:
    for kind in ("game", "task"):
        say(f"{kind.title()}s, and the learners that fit them (the default first)")
        worlds = [world for world in listing["worlds"] if world["kind"] == kind]
        say_table([(world["name"], ", ".join(world["learners"])) for world in worlds], indent=2)
        say()
    say("Learners")
    say_table([(learner["name"], learner["summary"]) for learner in listing["learners"]], indent=2)
    say()
    say("Agents, besides your run folders and checkpoints")
    say_table([(agent["name"], agent["summary"]) for agent in listing["agents"]], indent=2)
    say()
    say("For the settings of a world or a learner: selfplay list NAME")


def _report_world(world: Entry) -> None:
    say(f"{world['name']}: {world['summary']}")
    lists = {"agents": world["agents"], "feature sets": world["features"]}
    say_table([(title, ", ".join(names)) for title, names in lists.items() if names], indent=2)
    for name, plan in world["learners"].items():
        unit = "games" if "games" in plan else "episodes"
        say(f"{name}, by default {plan[unit]:,} {unit} with")
        say(f"  {_settings_line(plan['settings'])}")


def _report_learner(learner: Entry) -> None:
    say(f"{learner['name']}: {learner['summary']}")
    say(f"Fits {', '.join(learner['worlds'])}")
    say()
    rows = [(name, spec["default"], spec["help"]) for name, spec in learner["settings"].items()]
    say_table([("setting", "default", "meaning"), *rows], indent=2)
    say()
    say("A world may have defaults of its own: selfplay list WORLD")


def _settings_line(settings: Entry) -> str:
    from learners.settings import as_text

    return " ".join(f"{name}={as_text(value)}" for name, value in settings.items())


@click.command(epilog="Example: selfplay inspect checkpoints/runs/backgammon-network-1")
@click.argument("checkpoint")
@options.as_json
def inspect(checkpoint: str, as_json: bool) -> None:
    """Check a CHECKPOINT, or a run's latest, and show what it holds."""
    (say_json if as_json else _report_checkpoint)(selfplay.inspect(checkpoint))


def _report_checkpoint(facts: Entry) -> None:
    from learners.settings import as_text
    from selfplay.quantities import write_duration

    budget = facts["budget"]
    planned = (
        f"{budget['episodes']:,} episodes"
        if budget["episodes"]
        else write_duration(budget["seconds"])
    )
    versions = {"format": facts["format"], **facts["versions"]}
    say(facts["checkpoint"])
    rows = [
        ("world", facts["world"]),
        ("learner", facts["learner"]),
        ("trained", f"{facts['episodes']:,} episodes in {write_duration(facts['seconds'])}"),
        ("budget", planned),
        ("seed", facts["seed"]),
        ("settings", _settings_line(facts["settings"])),
        *((name.replace("_", " "), as_text(value)) for name, value in facts["model"].items()),
        ("versions", ", ".join(f"{part} {version}" for part, version in versions.items())),
        ("digest", facts["digest"]),
    ]
    say_table(rows, indent=2)
