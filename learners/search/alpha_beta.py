"""Alpha-beta search in its negamax form, for games without dice.

It finds the minimax value of the tree that goes `depth` plies deep, with a quiescence search
through forcing boards. A return to a position counts as a draw. The rest only saves work:

- Iterative deepening: each depth orders the moves for the next.
- Move ordering: the transposition table's move first, then by the history heuristic.
- Principal variation search: the moves after the first get a null window.
"""

import math

import numpy as np

from games.compiled import helper, kernel
from games.compiled.arrays import Board, Boards, Ints, IntTable, Reals
from games.core.history import History, mover_sign, occurrences, pop, seat_to_move, sign_since
from games.core.referee import Referee
from games.core.rules import Rules, legal_moves, sign_for_mover
from games.randomness import mix, random_argmax
from learners.evaluator import Evaluator
from learners.search.base import (
    MAX_PLY,
    Search,
    begin_search,
    in_points,
    is_mate,
    must_stop,
    note_leaf,
    terminal_value,
)
from learners.search.history_heuristic import Replies, forget, history_score, reward
from learners.search.transposition import (
    TranspositionTable,
    bound_of,
    clear,
    probe,
    settles,
    store,
)

NULL_WINDOW = 1e-9  # its width: such a window tells only whether a move beats the best
UNUSABLE = 2 * MAX_PLY  # a depth that marks an entry as good for its move only
# The quiescence search from one board may visit so many times `max_moves` nodes. That is ample for
# exchanges and threats, and keeps the search finite if a game calls most boards forcing.
QUIESCENCE_TURNS = 32
FIRST = 1 << 62  # a history score that puts a move ahead of all others
TRIED = -FIRST
MAX_TABLE_BITS = 20


class AlphaBeta(Search):
    table: TranspositionTable
    replies: Replies
    root_ply: int
    quiescence_ends: int  # the count of nodes at which the present quiescence search must end
    history_scores: IntTable  # for each ply, of the moves in hand; TRIED once a move has been
    pv: IntTable  # for each ply, the principal variation: its length, and then its moves
    root_pv: IntTable  # the same after each first move

    def __init__(
        self,
        rules: Rules,
        evaluator: Evaluator,
        depth: int,
        seconds: float = 0,
        table_bits: int = 0,
    ) -> None:
        super().__init__(rules, evaluator, depth, seconds)
        bits = table_bits or min(2 + 3 * depth // 2, MAX_TABLE_BITS)
        self.table, self.replies = TranspositionTable(bits), Replies(bits + 2)
        self.stack = rules.new_boards(MAX_PLY * rules.max_moves)
        self.history_scores = np.empty((MAX_PLY, rules.max_moves), np.int64)
        self.pv = np.empty((MAX_PLY + 1, MAX_PLY + 1), np.int64)
        self.root_pv = np.empty((rules.max_moves, MAX_PLY + 1), np.int64)

    def line_after(self, move: int) -> list[int]:
        """The play that the last search expects after one of its moves, as move numbers."""
        length, *moves = self.root_pv[move].tolist()
        return list(moves[:length])

    @kernel
    def choose(self, referee: Referee) -> int:
        begin_search(self)
        self.prepare_table(referee)
        history, moves = referee.history, referee.moves[: referee.count]
        values = self.values[: len(moves)]
        self.root_ply = history.ply
        for move in range(len(moves)):
            values[move], self.root_pv[move, 0] = 0, 0
        for depth in range(1, self.depth + 1):
            best = self.search_root(history, moves, depth)
            if self.stopped:
                break
            self.depth_reached = depth
            if self.time_limit and not self.multi_pv and self.is_enough(values, best):
                break
        choice = random_argmax(values, referee.policy_rng)
        self.find_leaf(history, moves[choice], self.root_pv[choice])
        self.value = in_points(values[choice], history.rules)
        return choice

    @kernel
    def prepare_table(self, referee: Referee) -> None:
        clear(self.table)
        forget(self.replies)

    @kernel
    def is_enough(self, values: Reals, best: float) -> bool:
        """Whether to play without using up the time."""
        return len(values) == 1 or is_mate(best)

    @kernel
    def search_root(self, history: History, moves: Boards, depth: int) -> float:
        """Update `values`. They are exact for the best moves, and upper bounds for the rest."""
        values, best = self.values[: len(moves)], -math.inf
        first = int(values.argmax())
        for turn in range(len(moves)):
            move = _nth_when_first_is(first, turn)
            if turn == 0 or self.multi_pv:
                value = self.value_move(history, moves[move], depth, values[move])
            else:  # from just below the best, so that an equal move is found to be equal
                value = self.try_move(history, moves[move], depth, best - NULL_WINDOW, math.inf)
            if self.stopped:
                break
            if turn == 0 and not self.multi_pv:
                # Should time run out, the moves not reached must not win on their old values.
                for other in range(len(moves)):
                    values[other] = -math.inf
            values[move], best = value, max(best, value)
            for index in range(self.pv[1, 0] + 1):
                self.root_pv[move, index] = self.pv[1, index]
        return best

    @kernel
    def value_move(self, history: History, board: Board, depth: int, expected: float) -> float:
        return self.try_move(history, board, depth, -math.inf, math.inf)

    @kernel
    def try_move(
        self, history: History, board: Board, depth: int, alpha: float, beta: float
    ) -> float:
        """The value of a move to the side that makes it."""
        history.push(board)
        value = math.inf
        if depth > 1 and alpha > -math.inf and not is_null_window(alpha, beta):
            value = for_mover(self, history, depth - 1, alpha, alpha + NULL_WINDOW)
        if value == math.inf or alpha < value < beta:
            value = for_mover(self, history, depth - 1, alpha, beta)
        pop(history)
        return value

    @kernel
    def search(self, history: History, depth: int, alpha: float, beta: float) -> float:
        """The value of the present board if it lies in the window, and otherwise a bound on it."""
        rules, board = history.rules, history.boards[history.ply]
        ply = history.ply - self.root_ply
        self.pv[ply, 0] = 0
        points = result_in_search(self, history)
        if points is not None:
            return terminal_value(points, history.ply, rules)
        may_go_on = may_search_quiescence(self, rules, depth)
        is_leaf = depth <= 0 and not (may_go_on and rules.forcing(board))
        if must_stop(self) or ply == MAX_PLY or is_leaf:
            return static_value(self, history)

        key = mix(history.keys[history.ply], ply)
        known_depth, bound, known_move, known = probe(self.table, key)
        # After a reversible move the value depends on the path too, through the draw rules. And in
        # a wide window the line is wanted, which the table does not hold.
        is_path_independent = history.quiet[history.ply] == 0 or not (
            rules.repetitions or rules.quiet_plies
        )
        if (
            settles(bound, known, alpha, beta)
            and known_depth == depth > 0
            and is_path_independent
            and is_null_window(alpha, beta)
        ):
            return known

        moves = self.stack[ply * rules.max_moves : (ply + 1) * rules.max_moves]
        history_scores = self.history_scores[ply, : legal_moves(rules, board, 0, moves)]
        if depth <= 0 and takes_a_win(self, history, moves[: len(history_scores)]):
            return terminal_value(rules.best_result, history.ply + 1, rules)
        for move in range(len(history_scores)):
            history_scores[move] = history_score(self.replies, history, moves[move])
        if known_depth and known_move < len(history_scores):
            history_scores[known_move] = FIRST

        best, best_move = -math.inf, 0
        for _ in range(len(history_scores)):
            move = take_best(history_scores)
            value = self.try_move(history, moves[move], depth, max(alpha, best), beta)
            if value > best:
                best, best_move = value, move
                extend_pv(self.pv, ply, move)
            if best >= beta or self.stopped:
                break
        if best > alpha:
            reward(self.replies, history, moves[best_move], depth)
        if depth > 0:
            bound = bound_of(best, alpha, beta)
            store(
                self.table, key, depth if is_path_independent else UNUSABLE, bound, best_move, best
            )
        return best

    @kernel
    def find_leaf(self, history: History, first: Board, line: Ints) -> None:
        """Play the expected line to its end."""
        rules, moves = history.rules, self.stack[: history.rules.max_moves]
        history.push(first)
        for index in range(1, line[0] + 1):
            legal_moves(rules, history.boards[history.ply], 0, moves)
            history.push(moves[line[index]])
        sign = sign_since(history, self.root_ply)
        note_leaf(self, history.boards[history.ply], sign, result_in_search(self, history))
        history.ply = self.root_ply


@helper
def result_in_search(search: AlphaBeta, history: History) -> int | None:
    """Whoever can force a return to a position can force it again, so the first is a draw.

    A return to a position of the game itself forces nothing, as the other side may vary next time.
    A player shuns it all the same, to make progress. True values must not count it as a draw.
    """
    since = search.root_ply + 1 if search.multi_pv else 0
    if history.rules.repetitions and occurrences(history, since) > 1:
        return 0
    return history.result()


@helper
def is_null_window(alpha: float, beta: float) -> bool:
    return beta - alpha <= 2 * NULL_WINDOW


@helper
def static_value(search: AlphaBeta, history: History) -> float:
    search.evaluator.seat = seat_to_move(history)
    return search.evaluator.value(history.boards[history.ply])


@helper
def may_search_quiescence(search: AlphaBeta, rules: Rules, depth: int) -> bool:
    """Each quiescence search, which begins at depth 0, has an allowance of nodes."""
    if depth == 0:
        search.quiescence_ends = search.nodes + QUIESCENCE_TURNS * rules.max_moves
    return depth >= 0 or search.nodes <= search.quiescence_ends


@helper
def takes_a_win(search: AlphaBeta, history: History, moves: Boards) -> bool:
    """Beyond the depth nothing else limits the search, so it must not overlook a win at hand."""
    rules, line = history.rules, search.pv[history.ply - search.root_ply]
    for move in range(len(moves)):
        points = rules.result(moves[move])
        if points is not None and points * sign_for_mover(rules, moves[move]) == rules.best_result:
            line[0], line[1] = 1, move
            return True
    return False


@helper
def for_mover(search: AlphaBeta, history: History, depth: int, alpha: float, beta: float) -> float:
    """Negamax: the value and the window change sign, unless the same side moves again."""
    if mover_sign(history) > 0:
        return search.search(history, depth, alpha, beta)
    return -search.search(history, depth, -beta, -alpha)


@helper
def _nth_when_first_is(first: int, turn: int) -> int:
    """0, 1, 2, ... with `first` moved to the front."""
    return first if turn == 0 else turn - (turn <= first)


@helper
def take_best(history_scores: Ints) -> int:
    best = 0
    for move in range(1, len(history_scores)):
        if history_scores[move] > history_scores[best]:
            best = move
    history_scores[best] = TRIED
    return best


@helper
def extend_pv(pv: IntTable, ply: int, move: int) -> None:
    length = pv[ply + 1, 0]
    pv[ply, 0], pv[ply, 1] = length + 1, move
    for index in range(1, length + 1):
        pv[ply, index + 1] = pv[ply + 1, index]
