"""The built-in worlds, by name."""

import os
from pathlib import Path

from games import backgammon, tic_tac_toe
from games.checkers import CHECKERS
from games.errors import find_name
from games.tasks import gym
from games.tasks.catalog import TASKS
from games.tasks.maps import map_task
from games.text_files import read_text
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


def find_world(world: str | os.PathLike[str] | World) -> World:
    """The game or task that a name, `gym:ID` or a map's path stands for. A world stays as it is."""
    if isinstance(world, World):
        return world
    name = str(world)
    if name.lower().startswith(gym.PREFIX):
        return gym.gym_task(name[len(gym.PREFIX) :])
    if name.lower().endswith(".txt"):
        return map_task(name, read_text(Path(name)))
    return WORLDS[find_name(name, WORLDS, "world")]
