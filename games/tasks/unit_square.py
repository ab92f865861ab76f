"""Walk across the unit square, in steps of 0.05, to a small square goal."""

import numpy as np

from games.compiled import helper, kernel
from games.randomness import Random
from games.tasks.canvas import Canvas
from games.tasks.task import ENDED, GOES_ON, Environment, Task
from games.world import Recipe

STRIDE = 0.05
MOVES = ((0.0, STRIDE), (STRIDE, 0.0), (0.0, -STRIDE), (-STRIDE, 0.0))
CENTRE, CORNER = (0.45, 0.55), (0.9, 1.0)


class UnitSquare(Environment):
    """The observation is x and y. The goal is where both lie from `low` to `high`."""

    low: float
    high: float

    def __init__(self, goal: tuple[float, float]) -> None:
        super().__init__(2)
        self.low, self.high = goal

    @kernel
    def reset(self, random: Random) -> None:
        while True:
            self.observation[0], self.observation[1] = random.uniform(), random.uniform()
            if not _has_arrived(self):
                break
        self.actions, self.continuation = len(MOVES), GOES_ON

    @kernel
    def step(self, action: int, random: Random) -> float:
        for axis in range(2):
            self.observation[axis] = min(max(self.observation[axis] + MOVES[action][axis], 0), 1)
        self.continuation = ENDED if _has_arrived(self) else GOES_ON
        return 0.0 if self.continuation == ENDED else -1.0


@helper
def _has_arrived(square: UnitSquare) -> bool:
    x, y = square.observation[0], square.observation[1]
    return bool(square.low <= x <= square.high and square.low <= y <= square.high)


def fewest_steps(points: np.ndarray, goal: tuple[float, float] = CENTRE) -> np.ndarray:
    """The length of the best path from each point."""
    gaps = np.maximum(np.maximum(goal[0] - points, points - goal[1]), 0)
    return np.asarray(np.ceil(gaps / STRIDE).sum(axis=-1))


def unit_square(goal: tuple[float, float] = CENTRE) -> Task:
    def draw(environment: Environment) -> list[str]:
        canvas = Canvas((0, 1), (0, 1), columns=41, rows=21)
        for x in np.linspace(0, 1, 21).round(2):
            for y in np.linspace(0, 1, 21).round(2):
                canvas.put(x, y, "G" if goal[0] <= min(x, y) and max(x, y) <= goal[1] else ".")
        canvas.put(environment.observation[0], environment.observation[1], "@")
        return canvas.lines()

    return Task(
        name="unit-square",
        summary="find a small goal in a continuous square",
        environment=lambda: UnitSquare(goal),
        actions=len(MOVES),
        action_names=("up", "right", "down", "left"),
        ranges=((0.0, 1.0), (0.0, 1.0)),
        gamma=0.95,
        max_steps=200,
        top_reward=0,
        draw=draw,
        recipes={
            # The goal is small, so it takes many starts to find the places that a policy gets
            # wrong.
            "gng-q": Recipe(4000, {"check_episodes": 1000}),
            "linear-q": Recipe(settings={"tiles": 12, "check_every": 1000, "check_episodes": 500}),
        },
    )
