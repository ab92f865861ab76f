"""What the searches share."""

from games.compiled.arrays import Board
from games.rules import Rules
from learners.evaluator import Evaluator
from learners.players import Player


class Search(Player):
    """A player that also tells a learner what its choice rests on.

    After `choose`, `value` is the chosen move's worth to the player. It was backed up from `leaf`,
    which lies `leaf_plies` turns ahead: from the evaluator's opinion of that board or, if
    `leaf_is_over`, from the result `leaf_points` for the side to move there.
    """

    evaluator: Evaluator
    value: float
    leaf: Board
    leaf_plies: int
    leaf_is_over: bool
    leaf_points: int

    def __init__(self, rules: Rules, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.leaf = rules.start.copy()
