"""A weaker opponent that still plays like one who is trying."""

import math

from games.compiled import kernel
from games.referee import Referee
from learners.players import Player, best_of
from learners.search.search import Search


class Careless(Player):
    """Misjudges each move by a random amount, so it makes small mistakes more often than large."""

    search: Search
    noise: float  # the standard deviation of the error, in points

    def __init__(self, search: Search, noise: float) -> None:
        self.search, self.noise = search, noise
        search.rate_all = True

    @kernel
    def choose(self, referee: Referee) -> int:
        self.search.choose(referee)
        values, luck = self.search.values[: referee.count], referee.luck
        for move in range(len(values)):
            # Box and Muller's way to a normal number.
            radius = math.sqrt(-2 * math.log(1 - luck.uniform()))
            values[move] += self.noise * radius * math.cos(2 * math.pi * luck.uniform())
        return best_of(values, luck)
