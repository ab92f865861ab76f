"""Cliff walking, example 6.6 of Sutton and Barto's *Reinforcement Learning*.

    . . . . . . . . . . . .
    . . . . . . . . . . . .
    . . . . . . . . . . . .
    S c c c c c c c c c c G

Each step costs 1. Stepping off the cliff costs 100 and leads back to the start.
"""

from games.compiled import kernel
from games.randomness import Random
from games.tasks.task import ENDED, GOES_ON, Environment, Task
from games.world import Recipe

ROWS, COLUMNS = 4, 12
START, GOAL = (ROWS - 1) * COLUMNS, ROWS * COLUMNS - 1
DIRECTIONS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # up, right, down, left
STEP_REWARD, FALL_REWARD = -1.0, -100.0


class Cliff(Environment):
    @kernel
    def reset(self, random: Random) -> None:
        self.state, self.actions, self.continuation = START, len(DIRECTIONS), GOES_ON

    @kernel
    def step(self, action: int, random: Random) -> float:
        down, right = DIRECTIONS[action]
        row = min(max(self.state // COLUMNS + down, 0), ROWS - 1)
        column = min(max(self.state % COLUMNS + right, 0), COLUMNS - 1)
        cell = row * COLUMNS + column
        fell = START < cell < GOAL
        self.state = START if fell else cell
        self.continuation = ENDED if cell == GOAL else GOES_ON
        return FALL_REWARD if fell else STEP_REWARD


CLIFF = Task(
    name="cliff",
    summary="the shortest way runs along the edge of a cliff",
    environment=Cliff,
    states=ROWS * COLUMNS,
    actions=len(DIRECTIONS),
    recipes={"q-learning": Recipe(1000, {"rate": 0.5, "gamma": 1})},
)
