"""The built-in worlds, by name."""

from games import backgammon, tic_tac_toe
from games.checkers import CHECKERS
from games.errors import find_name
from games.tasks.catalog import TASKS
from games.world import World

WORLDS: dict[str, World] = {
    world.name: world
    for world in (
        tic_tac_toe.GAME,
        CHECKERS,
        backgammon.BACKGAMMON,
        backgammon.HYPERGAMMON,
        backgammon.HYPERGAMMON_2,
        backgammon.HYPERGAMMON_1,
        *TASKS,
    )
}


def find_world(world: str | World) -> World:
    """The game or task of this name. A world is returned as it is."""
    return world if isinstance(world, World) else WORLDS[find_name(world, WORLDS, "world")]
