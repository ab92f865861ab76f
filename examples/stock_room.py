"""A task of your own. Try: selfplay train stock_room.py

A shop has room for ten boxes. Each morning it orders some, and up to five customers come. A box
sells for 3. A delivery costs 4, and 1 more for each box; a box left overnight costs 0.2.
"""

from selfplay import Environment, Random, Task, kernel

ROOM, MOST_CUSTOMERS = 10, 5


class StockRoom(Environment):
    """The state is the number of boxes in stock. Action k orders k more."""

    @kernel
    def reset(self, random: Random) -> None:
        self.state, self.actions, self.continuation = 0, ROOM + 1, 1  # 0 would end the episode

    @kernel
    def step(self, action: int, random: Random) -> float:
        sold = min(self.state + action, random.below(MOST_CUSTOMERS + 1))
        self.state += action - sold
        self.actions = ROOM - self.state + 1
        return 3 * sold - (4 + action if action else 0) - 0.2 * self.state


TASK = Task(
    name="stock-room",
    environment=StockRoom,
    states=ROOM + 1,
    actions=ROOM + 1,
    gamma=0.95,
    max_steps=100,
)
