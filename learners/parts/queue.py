"""A priority queue of numbered items, in one array that a checkpoint can hold."""

from games.compiled import Compiled, kernel
from games.compiled.arrays import Reals

EMPTY = -1


class Queue(Compiled):
    """Priorities as a knockout tournament: node i holds the larger of nodes 2i and 2i + 1.

    The second half of `nodes` is each item's priority, or 0 if it is not waiting.
    """

    nodes: Reals

    def __init__(self, nodes: Reals) -> None:
        self.nodes = nodes

    @kernel
    def place(self, item: int, priority: float) -> None:
        node = len(self.nodes) // 2 + item
        self.nodes[node] = priority
        while node > 1:
            node //= 2
            self.nodes[node] = max(self.nodes[2 * node], self.nodes[2 * node + 1])

    @kernel
    def pop(self) -> int:
        """Take out the most urgent item, or return EMPTY."""
        if not self.nodes[1] > 0:
            return EMPTY
        node, items = 1, len(self.nodes) // 2
        while node < items:
            node = 2 * node + (self.nodes[2 * node + 1] > self.nodes[2 * node])
        self.place(node - items, 0.0)
        return node - items
