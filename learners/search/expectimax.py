"""Expectimax search, for games with dice: take the best move, and average over the rolls.

At depth 1 this is the greedy player. Deeper, each turn multiplies the work by all the rolls and all
their moves. So a move filter lets only the best moves go on to the next depth, and narrows as it
goes. The search ends once one move is left, which saves its time for the close decisions.
If the evaluator has a pruning network, that picks the few replies that the evaluator sees.
"""

import math
from typing import TypeGuard

import numpy as np

from games.compiled import helper, kernel
from games.compiled.arrays import Board, Boards, Reals, RealTable
from games.compiled.clock import nanoseconds
from games.core.history import History, pop, result_after, seat_after
from games.core.referee import Referee
from games.core.rules import Rules, legal_moves, sign_for_mover
from games.randomness import random_argmax
from learners.evaluator import Evaluator
from learners.search.base import Search, begin_search, must_stop, note_leaf

MAX_DICE_DEPTH, NO_MOVE = 6, -1
CANDIDATES, MARGIN = 6, 0.15  # for depth 2
# Each further depth divides those by these. Replies get a filter that is narrower still.
FEWER, NARROWER, FEWER_REPLIES = 2, 3, 4
SHORTLIST, SHORTLIST_MARGIN, FEWEST_PRUNED = 4, 0.1, 2


class Expectimax(Search):
    candidates: int  # at most so many moves are followed,
    margin: float  # and none that trails the best by more points than this
    pruning_net: Evaluator
    shortlist: int  # the most replies that it passes on, or 0 if there is none
    shortlist_margin: float
    prunes_root: bool  # whether it picks from the player's own moves too, as in training
    pruning_values: Reals
    kept_move: int  # this one is followed whatever it is worth, unless it is NO_MOVE
    ratings: RealTable  # the values of the moves in hand: at the root, and then by the depth left

    def __init__(
        self,
        rules: Rules,
        evaluator: Evaluator,
        depth: int,
        seconds: float = 0,
        candidates: int = CANDIDATES,
        margin: float = MARGIN,
        shortlist: int = SHORTLIST,
    ) -> None:
        super().__init__(rules, evaluator, depth, seconds)
        self.rules = rules
        self.candidates, self.margin, self.kept_move = candidates, margin, NO_MOVE
        self.pruning_net = evaluator.pruning_net or evaluator
        self.pruning_values = np.empty(rules.max_moves)
        self.shortlist = shortlist if evaluator.pruning_net else 0
        self.shortlist_margin = SHORTLIST_MARGIN
        self.stack = rules.new_boards((depth - 1) * rules.max_moves)
        self.ratings = np.empty((depth, rules.max_moves))

    @kernel
    def choose(self, referee: Referee) -> int:
        begin_search(self)
        history, moves = referee.history, referee.moves[: referee.count]
        values = self.values[: len(moves)]
        self.nodes, self.depth_reached = len(moves), 1
        if self.prunes_root:
            self.shortlisted_values(history, moves, values)
        else:
            self.static_values(history, moves, values)
        if self.depth > 1:
            self.deepen_while_close(history, moves, values)
        choice = random_argmax(values, referee.policy_rng)
        # An average over rolls has no single leaf, so learners get the board after the move.
        sign = sign_for_mover(history.rules, moves[choice])
        note_leaf(self, moves[choice], sign, result_after(history, moves[choice]))
        self.value = self.values[choice]
        return choice

    @kernel
    def deepen_while_close(self, history: History, moves: Boards, values: Reals) -> None:
        deeper, candidates, margin = self.ratings[0, : len(moves)], self.candidates, self.margin
        is_one_pass = self.multi_pv and not (self.time_limit or self.node_limit)
        nanoseconds_a_move = 0  # as foreseen for the next depth
        for depth in range(self.depth if is_one_pass else 2, self.depth + 1):
            _copy(values, deeper)
            started = nanoseconds()
            if self.time_limit and nanoseconds_a_move:
                affordable = (self.started + self.time_limit - started) // nanoseconds_a_move
                if affordable < (len(moves) if self.multi_pv else 2):
                    return
                candidates = min(candidates, affordable)
            kept = len(moves) if self.multi_pv else _filter(deeper, candidates, margin)
            if self.kept_move != NO_MOVE and deeper[self.kept_move] == -math.inf:
                deeper[self.kept_move], kept = values[self.kept_move], kept + 1
            if kept <= 1 and not self.multi_pv:
                return
            self.deepen(history, moves, deeper, depth)
            if self.stopped:
                return
            _copy(deeper, values)
            nanoseconds_a_move = (nanoseconds() - started) // kept * len(history.rules.rolls)
            candidates, margin = max(candidates // FEWER, 2), margin / NARROWER
            self.depth_reached = depth

    @kernel
    def deepen(self, history: History, moves: Boards, ratings: Reals, depth: int) -> None:
        """Search the moves that have passed the filter."""
        for move in range(len(moves)):
            if ratings[move] > -math.inf:
                sign = sign_for_mover(history.rules, moves[move])
                ratings[move] = sign * self.chance_node(history, moves[move], depth - 1)

    @kernel
    def best_reply(self, history: History, moves: Boards, depth: int) -> float:
        ratings = self.ratings[depth, : len(moves)]
        if self.node_limit:
            self.nodes += len(moves) - 1
            if must_stop(self):  # which counts the last
                return 0
        self.shortlisted_values(history, moves, ratings)
        if depth > 1:
            _filter(ratings, max(self.candidates // FEWER_REPLIES, 1), self.margin / NARROWER)
            self.deepen(history, moves, ratings, depth)
        return float(ratings[ratings.argmax()])

    @kernel
    def expected_reply(self, referee: Referee, depth: int) -> int:
        """The move that a search counts on, where it has this depth left."""
        self.time_limit, self.node_limit, self.stopped = 0, 0, False
        self.best_reply(referee.history, referee.moves[: referee.count], depth)
        return int(self.ratings[depth, : referee.count].argmax())

    @kernel
    def static_values(self, history: History, moves: Boards, ratings: Reals) -> None:
        """Evaluate each move's afterstate, without looking ahead."""
        for move in range(len(moves)):
            ratings[move] = afterstate_value(self.evaluator, history, moves[move])

    @kernel
    def shortlisted_values(self, history: History, moves: Boards, ratings: Reals) -> None:
        """The same for those that the pruning network likes best. The others get -inf."""
        if self.shortlist == 0 or len(moves) <= FEWEST_PRUNED:
            self.static_values(history, moves, ratings)
            return
        rough = self.pruning_values[: len(moves)]
        self.pruning_net.reset()
        for move in range(len(moves)):
            rough[move] = afterstate_value(self.pruning_net, history, moves[move])
            ratings[move] = -math.inf
        floor = rough[rough.argmax()] - self.shortlist_margin
        for place in range(min(self.shortlist, len(moves))):
            best = rough.argmax()
            if rough[best] < floor and place > self.prunes_root:  # training wants a rival
                break
            rough[best] = -math.inf
            ratings[best] = afterstate_value(self.evaluator, history, moves[best])

    @kernel
    def chance_node(self, history: History, board: Board, depth: int) -> float:
        """The value of the next board to the side that is to roll: the mean over its rolls."""
        history.push(board)
        rules, points = history.rules, history.result()
        total = 0.0 if points is None else points * 1.0
        after = self.stack[(depth - 1) * rules.max_moves : depth * rules.max_moves]
        for roll in range(len(rules.rolls) if points is None else 0):
            if not must_stop(self):
                count = legal_moves(rules, board, roll, after)
                total += rules.roll_probabilities[roll] * self.best_reply(
                    history, after[:count], depth
                )
        pop(history)
        return total


def has_chances(player: object) -> TypeGuard[Expectimax]:
    """Whether it is a search with dice whose evaluator gives the chance of each result."""
    if not isinstance(player, Expectimax):
        return False
    return player.evaluator.write_chances(player.rules.start, np.empty(0, np.float32))


@helper
def afterstate_value(evaluator: Evaluator, history: History, after: Board) -> float:
    points, sign = result_after(history, after), sign_for_mover(history.rules, after)
    evaluator.seat = seat_after(history, after)
    return sign * (evaluator.value(after) if points is None else evaluator.result_value(points))


@helper
def _copy(source: Reals, target: Reals) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@helper
def _filter(ratings: Reals, candidates: int, margin: float) -> int:
    """Rate all but the best few moves at -inf. Returns how many are left."""
    floor, kept = ratings[ratings.argmax()] - margin, 0
    for move in range(len(ratings)):
        ratings[move] = ratings[move] if ratings[move] >= floor else -math.inf
        kept += ratings[move] > -math.inf
    while kept > candidates:
        worst = int(ratings.argmax())
        for move in range(len(ratings)):
            worst = move if -math.inf < ratings[move] <= ratings[worst] else worst
        ratings[worst], kept = -math.inf, kept - 1
    return kept
