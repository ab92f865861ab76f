"""The `blocks` features: patterns over the board, and over counts of material and mobility.

Overlapping blocks of 4 by 4, the diagonals and the files tell whose piece is on each square. The
rows also tell kings from men.
"""

import math

import numpy as np

from games.checkers.board import PIECES, ROW, Bitboards, from_opponents_view, mask_of, unpack
from games.checkers.mobility_features import ROWS, has_the_move, mobility, runaways
from games.checkers.moves import all_victims
from games.compiled import helper, kernel
from games.compiled.arrays import Board, Vector
from games.compiled.bits import count_bits
from games.core.game import FeatureSet

SHORTEST_DIAGONAL = 4
ROW_MASK, OWNERS = 2**ROW - 1, 3  # a square is empty, the mover's or the opponent's
IN_BASE_3 = np.array([int(f"{bits:b}", OWNERS) for bits in range(2**ROW)], np.int16)


def _groups() -> dict[str, np.ndarray]:
    """For each pattern, whether each square is in it."""
    rows, places = np.divmod(np.arange(ROWS * ROW), ROW)
    files = 2 * places + 1 - rows % 2
    shapes = {
        "block": [
            (abs(rows - row - 1.5) < 2) & (abs(files - file - 1.5) < 2)
            for row in (0, 2, 4)
            for file in (0, 2, 4)
        ],
        "diagonal": [
            line == number for line in (rows + files, rows - files) for number in np.unique(line)
        ],
        "pair of files": [places == place for place in range(ROW)],
    }
    return {
        f"{shape} {' '.join(map(str, np.flatnonzero(group) + 1))}": group
        for shape, groups in shapes.items()
        for group in groups
        if group.sum() >= SHORTEST_DIAGONAL
    }


def _shares(groups: np.ndarray) -> np.ndarray:
    """A pattern's state is a number in base 3, with a digit for each square. This gives what
    each row adds to every pattern, by the state of the row."""
    place_values = groups * OWNERS ** (groups.cumsum(axis=1) - 1).clip(0)
    digits = np.arange(OWNERS**ROW)[:, None] // OWNERS ** np.arange(ROW) % OWNERS
    by_row = place_values.reshape(len(groups), ROWS, ROW)
    return np.ascontiguousarray(np.einsum("sq,grq->rsg", digits, by_row), np.int16)


GROUPS = _groups()
SHARES, FIRST_ROW = _shares(np.array(list(GROUPS.values()))), len(GROUPS)
# Added up with the weights 1, 2 and 4, these count the rows that men have advanced.
ROW_BITS = tuple(
    mask_of(*(square for square in range(1, 33) if (square - 1) // 4 >> bit & 1))
    for bit in range(3)
)

# Each of these patterns joins a few counts, which are cut to fit these sizes.
MEN = KINGS = PIECES + 1, PIECES + 1, 1
LEAD = 9, 7, 2 * PIECES + 1
MOVES, SAFE_MOVES = (12, 12, 3), (8, 8, 9)
TRAPS, RUNAWAYS, TEMPO = (3, 3, 9), (4, 4, 7), (41, 13, 2)
COUNTS = {
    "men": MEN,
    "kings": KINGS,
    "lead in pieces and in kings, by the pieces left": LEAD,
    "moves, by the pieces threatened": MOVES,
    "safe moves, by the pieces left": SAFE_MOVES,
    "trapped kings, by the lead": TRAPS,
    "runaways, by the lead in kings": RUNAWAYS,
    "tempo, by the pieces left and the move": TEMPO,
}


@kernel
def block_features(board: Board, out: Vector) -> None:
    masks = unpack(board)
    for group in range(FIRST_ROW):  # the compiler does all the groups at once, in vector code
        state = 0
        for row in range(ROWS):
            state += SHARES[row, _owners(masks, row), group]
        out[group] = np.int16(state)
    for row in range(ROWS):
        out[FIRST_ROW + row] = _owners(masks, row) << ROW | _in_row(masks[2], row)
    _write_counts(masks, from_opponents_view(masks), out[FIRST_ROW + ROWS :])


@helper
def _owners(masks: Bitboards, row: int) -> int:
    return int(np.uint8(IN_BASE_3[_in_row(masks[0], row)] + 2 * IN_BASE_3[_in_row(masks[1], row)]))


@helper
def _in_row(mask: int, row: int) -> int:
    return int(mask >> ROW * row + row // 2 & ROW_MASK)  # there is a gap after every second row


@helper
def _write_counts(masks: Bitboards, other: Bitboards, out: Vector) -> None:
    mine, theirs, kings = masks
    pieces, lead = count_bits(mine | theirs), count_bits(mine) - count_bits(theirs)
    king_lead = count_bits(mine & kings) - count_bits(theirs & kings)
    (moves, safe, trapped), (replies, their_safe, their_trapped) = mobility(masks), mobility(other)
    tempo = _advance(masks) - _advance(other)
    out[0] = _joined(MEN, count_bits(mine & ~kings), count_bits(theirs & ~kings), 0)
    out[1] = _joined(KINGS, count_bits(mine & kings), count_bits(theirs & kings), 0)
    out[2] = _joined(LEAD, lead + LEAD[0] // 2, king_lead + LEAD[1] // 2, pieces)
    out[3] = _joined(MOVES, moves, replies, count_bits(all_victims(other, other[0])))
    out[4] = _joined(SAFE_MOVES, safe, their_safe, pieces // 3)
    out[5] = _joined(TRAPS, trapped, their_trapped, lead + TRAPS[2] // 2)
    out[6] = _joined(RUNAWAYS, runaways(masks), runaways(other), king_lead + RUNAWAYS[2] // 2)
    out[7] = _joined(TEMPO, tempo + TEMPO[0] // 2, pieces // 2, int(has_the_move(masks)))


@helper
def _advance(masks: Bitboards) -> int:
    men, rows = masks[0] & ~masks[2], 0
    for bit in range(len(ROW_BITS)):
        rows += count_bits(men & ROW_BITS[bit]) << bit
    return rows


@helper
def _joined(sizes: tuple[int, int, int], first: int, second: int, third: int) -> int:
    state = min(max(first, 0), sizes[0] - 1) * sizes[1] + min(max(second, 0), sizes[1] - 1)
    return state * sizes[2] + min(max(third, 0), sizes[2] - 1)


STATES = (
    {name: OWNERS ** int(group.sum()) for name, group in GROUPS.items()}
    | {f"row {row + 1}": OWNERS**ROW << ROW for row in range(ROWS)}
    | {name: math.prod(sizes) for name, sizes in COUNTS.items()}
)
# Patterns gain most from a great many quick games, if those stay close.
NETWORK_SETTINGS = {
    "hidden": 64,
    "activation": "squared-relu",
    "depth": 1,
    "epsilon": 0.2,
    "tolerance": 0.25,
    "random_plies": 6,
    "resign": 0.5,
    "patience": 6,
    "lambda": "0.8:0.6",
    "gamma": 0.998,
    "rivals": 0,
    "round": 256,
}
BLOCK_BY_BLOCK = FeatureSet(
    list(STATES),
    block_features,
    settings={"network": NETWORK_SETTINGS},
    against="pretrained",
    states=list(STATES.values()),
)
