"""The transposition table, which saves alpha-beta from searching a position twice."""

import numpy as np

from games.compiled import Compiled, helper
from games.compiled.arrays import IntTable
from games.compiled.bits import prefetch

EXACT, LOWER_BOUND, UPPER_BOUND = 0, 1, 2
# An entry is two words, so that it lies in one cache line. The first holds a depth, a bound and a
# move, in place of the low bits of the key, which choose the row. The second is the value.
FIELDS, VALUE = range(2)
DEPTH_BITS, BOUND_BITS, MOVE_BITS = 9, 2, 16
FIELD_BITS = DEPTH_BITS + BOUND_BITS + MOVE_BITS


class TranspositionTable(Compiled):
    entries: IntTable
    salt: int  # is mixed into the keys, so that a new one empties the table at no cost

    def __init__(self, bits: int) -> None:
        self.entries = np.zeros((1 << bits, 2), np.int64)


@helper
def clear(table: TranspositionTable) -> None:
    table.salt += 1


@helper
def expect(table: TranspositionTable, key: int) -> None:
    """Begin to fetch an entry. To wait for memory takes as long as all the rest of a node."""
    prefetch(table.entries[_row(table, key)], 0)


@helper
def probe(table: TranspositionTable, key: int) -> tuple[int, int, int, float]:
    """A position's depth, bound, best move and value. Depth 0 means that none is held."""
    entry = table.entries[_row(table, key)]
    is_held = entry[FIELDS] >> FIELD_BITS == _check(table, key)
    rest, depth = _split(entry[FIELDS] if is_held else 0, DEPTH_BITS)
    rest, bound = _split(rest, BOUND_BITS)
    return depth, bound, _split(rest, MOVE_BITS)[1], np.int64(entry[VALUE]).view(np.float64)


@helper
def store(
    table: TranspositionTable, key: int, depth: int, bound: int, move: int, value: float
) -> None:
    entry, fields = table.entries[_row(table, key)], (move << BOUND_BITS | bound) << DEPTH_BITS
    entry[FIELDS] = _check(table, key) << FIELD_BITS | fields | depth
    entry[VALUE] = np.float64(value).view(np.int64)


@helper
def bound_of(value: float, alpha: float, beta: float) -> int:
    return LOWER_BOUND if value >= beta else EXACT if value > alpha else UPPER_BOUND


@helper
def settles(bound: int, value: float, alpha: float, beta: float) -> bool:
    """Whether what is known of a position puts it outside the window."""
    return (bound != UPPER_BOUND and value >= beta) or (bound != LOWER_BOUND and value <= alpha)


@helper
def _row(table: TranspositionTable, key: int) -> int:
    return key & (len(table.entries) - 1)


@helper
def _check(table: TranspositionTable, key: int) -> int:
    return key >> FIELD_BITS ^ table.salt


@helper
def _split(word: int, bits: int) -> tuple[int, int]:
    """The high part, and the lowest so many bits."""
    return word >> bits, word & (1 << bits) - 1
