"""What a task is."""

from collections.abc import Callable
from dataclasses import dataclass

from games.compiled import Compiled, kernel
from games.randomness import Random
from games.world import World

# After each step, what the future is worth to the side that acted. Every learning rule multiplies
# the next state's value by it, which is all that it takes to learn a game by self-play.
GOES_ON, ENDED, OPPONENTS_TURN = 1.0, 0.0, -1.0


class Environment(Compiled):
    """A task in progress."""

    state: int  # never negative
    actions: int  # the legal actions in this state are 0, 1, ..., actions - 1
    continuation: float  # GOES_ON, ENDED or OPPONENTS_TURN. A time limit is not an ending.

    @kernel
    def reset(self, random: Random) -> None:
        """Begin an episode."""
        raise NotImplementedError

    @kernel
    def step(self, action: int, random: Random) -> float:
        """Take an action, and return its reward."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Task(World):
    """A world with one agent."""

    environment: Callable[[], Environment]
    """Makes an environment. Each worker has its own."""
    states: int
    """The number of rows that a table needs."""
    actions: int
    """The largest number of actions in any state."""
    gamma: float = 1.0
    """The discount that defines the task's returns."""
    max_steps: int = 1000
    """Episodes are cut off after this many steps."""
