"""An engine's search: alpha-beta that gives up exactness, to look much further in the same time.

- The transposition table lasts through the game, and a deeper entry settles a shallower search.
- Aspiration windows: a move is first searched close around its last value.
- Where the static value is far above the window, a shallow search or none may cut (ProbCut and
  reverse futility pruning).
- Late move reductions: moves that come late in the order are searched less deeply at first.
- A forced move costs no depth, and endgame tables end the search where they apply.
"""

import math

import numpy as np

from games.compiled import helper, kernel
from games.compiled.arrays import Board, Boards, Ints, Reals
from games.compiled.clock import nanoseconds
from games.core.endgames import DRAWN, UNKNOWN, Endgames
from games.core.history import History, pop
from games.core.referee import Referee
from games.core.rules import Rules, legal_moves
from learners.evaluator import Evaluator
from learners.search.alpha_beta import (
    NULL_WINDOW,
    TRIED,
    AlphaBeta,
    extend_pv,
    for_mover,
    is_null_window,
    may_search_quiescence,
    result_in_search,
    static_value,
    take_best,
    takes_a_win,
)
from learners.search.base import MAX_DEPTH, MAX_PLY, is_mate, must_stop, terminal_value
from learners.search.history_heuristic import forget, history_score, reward
from learners.search.transposition import (
    EXACT,
    UPPER_BOUND,
    TranspositionTable,
    bound_of,
    clear,
    expect,
    probe,
    settles,
    store,
)

NODES_A_SECOND, ENTRIES_A_NODE, TABLE_BITS = 8_000_000, 1, (12, 23)
MAX_CACHE_BITS = 16  # a larger one would not fit in the processor's cache
# Margins are shares of a win, in an even position.
ASPIRATION, WIDENING, WIDEST = 0.04, 3, 0.5
FUTILITY_DEPTH, FUTILITY_A_PLY = 3, 0.2
PROBCUT_SHARE, PROBCUT, PROBCUT_A_PLY = 0.45, 0.05, 0.01
REDUCED_DEPTH, UNREDUCED_MOVES, REDUCTION = 3, 2, 1.1
LOGS = np.log(np.arange(MAX_PLY).clip(1))
ORDERING_DEPTH, ORDERING_SCALE = 4, 1e6
# The shares of the time after which no new depth is begun: if the last changed nothing, or did.
EASY_MOVE, HARD_MOVE = 0.35, 0.7
NO_MOVE, NOT_HELD = -1, (0, EXACT, 0, 0.0)


class Selective(AlphaBeta):
    evaluation_cache: TranspositionTable  # the leaves would crowd the other table
    game_number: int  # the referee's, at the last move
    last_choice: int  # at the last depth
    last_best: float

    def __init__(
        self, rules: Rules, evaluator: Evaluator, endgames: Endgames, seconds: float, nodes: int
    ) -> None:
        entries = ENTRIES_A_NODE * (nodes or seconds * NODES_A_SECOND)
        bits = int(np.clip(math.ceil(math.log2(entries)), *TABLE_BITS))
        super().__init__(rules, evaluator, MAX_DEPTH, seconds, bits)
        self.endgames, self.game_number = endgames, -1
        self.evaluation_cache = TranspositionTable(min(bits, MAX_CACHE_BITS))

    @kernel
    def prepare_table(self, referee: Referee) -> None:
        """What other games left in it would keep a search by `nodes` from repeating."""
        if referee.games_begun != self.game_number and (self.multi_pv or not self.time_limit):
            clear(self.table)
            clear(self.evaluation_cache)
            forget(self.replies)
        self.game_number = referee.games_begun

    @kernel
    def is_enough(self, values: Reals, best: float) -> bool:
        is_easy = values.argmax() == self.last_choice and best > self.last_best - ASPIRATION
        self.last_choice, self.last_best = int(values.argmax()), best
        share = EASY_MOVE if is_easy else HARD_MOVE
        return len(values) == 1 or nanoseconds() - self.started > share * self.time_limit

    @kernel
    def value_move(self, history: History, board: Board, depth: int, expected: float) -> float:
        rules, width = history.rules, ASPIRATION
        history.push(board)
        while depth > 2 and width < WIDEST and abs(expected) < rules.best_result:
            alpha, beta = _shifted(expected, -width, rules), _shifted(expected, width, rules)
            expected = for_mover(self, history, depth - 1, alpha, beta)
            if alpha < expected < beta or self.stopped:
                break
            width *= WIDENING
        else:
            expected = for_mover(self, history, depth - 1, -math.inf, math.inf)
        pop(history)
        return expected

    @kernel
    def search(self, history: History, depth: int, alpha: float, beta: float) -> float:
        ply, key = history.ply - self.root_ply, history.keys[history.ply]
        expect(self.evaluation_cache, key)
        if depth > 0:
            expect(self.table, key)
        self.pv[ply, 0] = 0
        value = _true_value(self, history)
        if not math.isnan(value):
            return value
        if must_stop(self):
            return 0
        is_forcing = _is_forcing(self, history, depth)
        if not is_forcing and (depth <= 0 or ply == MAX_PLY):
            return _cached_value(self, history)

        known_depth, bound, known_move, known = probe(self.table, key) if depth > 0 else NOT_HELD
        known = _with_mate_moved(known, -history.ply)
        if is_null_window(alpha, beta):
            if known_depth >= depth > 0 and settles(bound, known, alpha, beta):
                return known
            if not is_forcing and _is_cut(self, history, depth, beta):
                return beta
        first = known_move if known_depth and bound != UPPER_BOUND else NO_MOVE
        value, move = _search_moves(self, history, depth, alpha, beta, first, is_forcing)
        if depth > 0 and not self.stopped:
            kept = _with_mate_moved(value, history.ply)
            store(self.table, key, depth, bound_of(value, alpha, beta), move, kept)
        return value

    @kernel
    def order(self, history: History, moves: Boards, scores: Ints, depth: int, tried: int) -> None:
        """Far from the leaves it pays to order the moves by their own quiescence values."""
        for move in range(len(scores)):
            if move == tried:
                scores[move] = TRIED
            elif depth >= ORDERING_DEPTH:
                history.push(moves[move])
                value = for_mover(self, history, 0, -math.inf, math.inf)
                scores[move] = int(value * ORDERING_SCALE)
                pop(history)
            else:
                scores[move] = history_score(self.replies, history, moves[move])


@helper
def _true_value(search: Selective, history: History) -> float:
    """NaN unless the game is over, or is in the endgame tables."""
    rules, points = history.rules, result_in_search(search, history)
    if points is not None:
        return terminal_value(points, history.ply, rules)
    distance = search.endgames.distance(history.boards[history.ply])
    if distance == UNKNOWN:
        return math.nan
    sign = 0 if distance == DRAWN else 1 if distance % 2 else -1
    return terminal_value(sign * rules.best_result, history.ply + distance, rules)


@helper
def _cached_value(search: Selective, history: History) -> float:
    key = history.keys[history.ply]
    is_held, _, _, value = probe(search.evaluation_cache, key)
    if not is_held:
        value = static_value(search, history)
        store(search.evaluation_cache, key, 1, EXACT, 0, value)
    return value


@helper
def _is_forcing(search: Selective, history: History, depth: int) -> bool:
    may_go_on = may_search_quiescence(search, history.rules, depth)
    has_room = history.ply - search.root_ply < MAX_PLY
    return may_go_on and has_room and history.rules.forcing(history.boards[history.ply])


@helper
def _is_cut(search: Selective, history: History, depth: int, beta: float) -> bool:
    """Whether the position is so far above `beta` that a full search would hardly say otherwise."""
    rules, static = history.rules, _cached_value(search, history)
    if static < beta or abs(beta) >= rules.best_result:
        return False
    if depth <= FUTILITY_DEPTH:
        return static >= _shifted(beta, FUTILITY_A_PLY * depth, rules)
    raised = _shifted(beta, PROBCUT + PROBCUT_A_PLY * depth, rules)
    shallow = search.search(history, int(depth * PROBCUT_SHARE), raised - NULL_WINDOW, raised)
    return shallow >= raised


@helper
def _search_moves(
    search: Selective,
    history: History,
    depth: int,
    alpha: float,
    beta: float,
    first: int,
    is_forcing: bool,
) -> tuple[float, int]:
    """The best value and its move. The others are put in order only if `first` does not cut."""
    rules, ply, is_narrow = (
        history.rules,
        history.ply - search.root_ply,
        is_null_window(alpha, beta),
    )
    moves = search.stack[ply * rules.max_moves : (ply + 1) * rules.max_moves]
    scores = search.history_scores[ply, : legal_moves(rules, history.boards[history.ply], 0, moves)]
    if depth <= 0 and takes_a_win(search, history, moves[: len(scores)]):
        return terminal_value(rules.best_result, history.ply + 1, rules), 0
    first = 0 if len(scores) == 1 else first if first < len(scores) else NO_MOVE
    below = depth if depth > 0 and len(scores) == 1 else depth - 1
    best, best_move = -math.inf, 0
    for turn in range(len(scores)):
        if turn == (first != NO_MOVE):
            search.order(history, moves, scores, depth, first)
        move = first if turn == 0 and first != NO_MOVE else take_best(scores)
        less = 0 if is_forcing else _reduction(depth, turn, is_narrow)
        history.push(moves[move])
        value = _search_move(search, history, below, less, max(alpha, best), beta, turn == 0)
        pop(history)
        if value > best:
            best, best_move = value, move
            if not is_narrow:
                extend_pv(search.pv, ply, move)
        if best >= beta or search.stopped:
            break
    if best > alpha and len(scores) > 1:
        reward(search.replies, history, moves[best_move], depth)
    return best, best_move


@helper
def _search_move(
    search: Selective,
    history: History,
    depth: int,
    reduction: int,
    alpha: float,
    beta: float,
    is_first: bool,
) -> float:
    """Ever dearer searches of the move just made, until one shows that it is no better."""
    value = math.inf
    if reduction > 0:
        value = for_mover(search, history, max(depth - reduction, 1), alpha, alpha + NULL_WINDOW)
    if value > alpha and not is_first:
        value = for_mover(search, history, depth, alpha, alpha + NULL_WINDOW)
    if is_first or (alpha < value < beta and not is_null_window(alpha, beta)):
        value = for_mover(search, history, depth, alpha, beta)
    return value


@helper
def _reduction(depth: int, turn: int, is_narrow: bool) -> int:
    """In plies, and one fewer on the principal variation."""
    if depth < REDUCED_DEPTH or turn < UNREDUCED_MOVES:
        return 0
    plies = REDUCTION * LOGS[depth] * LOGS[min(turn + 1, len(LOGS) - 1)]
    return int(plies + 0.5) - (not is_narrow)


@helper
def _shifted(value: float, margin: float, rules: Rules) -> float:
    """A value plus a margin, on the scale of the odds: the step shrinks near a sure result."""
    share = value / rules.best_result
    return rules.best_result * (share + margin) / (1 + share * margin)


@helper
def _with_mate_moved(value: float, plies: int) -> float:
    """The table counts a mate from its own position, and search from the start of the game."""
    return value + math.copysign(plies, value * plies) if is_mate(value) else value
