"""Solve a world exactly."""

from games.catalog import find_world
from games.compiled.arrays import Reals
from games.errors import InputError
from games.game import Game
from games.tasks.task import Task
from games.world import World
from selfplay.agents import AgentLike, find_agent
from selfplay.perfect_play import GameSolution, solve_game
from selfplay.task_solving import TaskSolution, solve_task


def solve(
    world: str | World,
    agent: AgentLike | None = None,
    *,
    method: str | None = None,
    gamma: float | None = None,
    start: Reals | None = None,
) -> TaskSolution | GameSolution:
    """A game's value; or a task's best policy and its values, or those of an agent's policy.

    `start` is a warm start: a value for each state, such as an earlier solution's `values`.
    """
    world = find_world(world)
    if isinstance(world, Game):
        if any(given is not None for given in (agent, method, gamma, start)):
            raise InputError(
                "a game is solved with no agent or options; evaluate measures an agent"
            )
        return solve_game(world)
    assert isinstance(world, Task)
    player = None if agent is None else find_agent(agent, world)
    return solve_task(world, player, method, gamma, start)
