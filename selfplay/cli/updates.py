"""The lines of `selfplay train --trace`: an update with its numbers filled in."""

from games.tasks.task import Task
from games.world import World
from learners.parts.journal import NO_ACTION, Update


def describe_update(world: World, update: Update) -> str:
    """As in `Q((0,0), right) = 0 + 0.9 * max(63, 81, 100) = 90`."""
    target = _number(update.reward)
    if update.discount:
        options = ", ".join(f"{option:.4g}" for option in update.options)
        future = f"max({options})" if options else _term(update.future)
        target += f" {'-' if update.discount < 0 else '+'} {abs(update.discount):.4g} * {future}"
    if update.rate != 1:
        target = f"{_number(update.old)} + {update.rate:.4g} * ({target} - {_term(update.old)})"
    result = _number(update.new)
    working = result if target == result else f"{target} = {result}"
    return f"{_subject(world, update)} = {working}"


def _subject(world: World, update: Update) -> str:
    if not isinstance(world, Task):
        return f"Q(position {update.state}, move {update.action + 1})"
    if update.action == NO_ACTION:
        return f"V({world.name_state(update.state)})"
    return f"Q({world.name_state(update.state)}, {world.name_action(update.state, update.action)})"


def _number(value: float) -> str:
    return f"{value + 0.0:.4g}"  # adding zero turns -0 into 0


def _term(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)
