"""Solve a world exactly."""

from games.catalog import find_world
from games.compiled.arrays import Reals
from games.errors import InputError
from games.tasks.task import Task
from games.world import World
from selfplay.agents import AgentLike, find_agent
from selfplay.task_solving import TaskSolution, solve_task


def solve(
    world: str | World,
    agent: AgentLike | None = None,
    *,
    method: str | None = None,
    gamma: float | None = None,
    start: Reals | None = None,
) -> TaskSolution:
    """The best policy and its values or, given an agent, the exact values of its policy.

    `start` is a warm start: a value for each state, such as an earlier solution's `values`.
    """
    world = find_world(world)
    if not isinstance(world, Task):
        raise InputError(f"{world.name} is a game, and solve takes a task such as grid-4x3")
    player = None if agent is None else find_agent(agent, world)
    return solve_task(world, player, method, gamma, start)
