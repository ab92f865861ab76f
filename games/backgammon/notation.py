"""Backgammon as text: GNU Backgammon's position IDs, and moves such as `bar/22* 13/11(2)`."""

import base64
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from games.backgammon.board import BAR, HALF, MOVER, OFF, OPPONENT, POINTS, SIZE
from games.backgammon.moves import DICE_IN_A_DOUBLE, sources, step
from games.compiled import helper, kernel, unchecked
from games.compiled.arrays import Board
from games.compiled.bits import copy_board
from games.core.position import Move
from games.errors import InputError

ID_BITS = 80
ID_PATTERN = re.compile(
    r"(?i:(?:gnu\s*(?:(?:bg|backgammon)\s*)?)?(?:position\s*)?id\s*[:=]\s*)?([A-Za-z0-9+/]{14})"
)
XG_BOARD = re.compile(r"[-a-oA-O]{26}")
XG_LETTERS = "-abcdefghijklmno"  # for none to fifteen checkers
ID_ORDER = (OPPONENT, MOVER)

DIE_BITS, STEP_BITS, NO_ROUTE = 3, 9, -1

Step = tuple[int, int, bool]  # from, to, and whether it hit


def write_position(board: Board, seat: int) -> str:
    """For each place, a one for each checker and then a zero. An ID does not record the seat."""
    counts = np.concatenate([board[side + 1 : side + BAR + 1] for side in ID_ORDER])
    bits = "".join("1" * count + "0" for count in counts.tolist())
    packed = int(bits[::-1], 2).to_bytes(ID_BITS // 8, "little")
    return base64.b64encode(packed).decode().rstrip("=")


def read_position(text: str, checkers: int) -> tuple[Board, int]:
    if not (found := ID_PATTERN.fullmatch(text)):
        raise InputError("a position ID is 14 letters, digits, + or /, as in 4HPwATDgc/ABMA")
    packed = int.from_bytes(base64.b64decode(found[1] + "=="), "little")
    counts = [len(ones) for ones in f"{packed:0{ID_BITS}b}"[::-1].split("0")]
    if len(counts) < 2 * BAR:
        raise InputError(f"a side has more than {checkers} checkers")
    board = board_from_halves([counts[BAR : 2 * BAR], counts[:BAR]], checkers)
    if any(counts[2 * BAR :]):
        raise InputError("it holds checkers that belong to neither side")
    check_unfinished(board)
    return board, 0


def check_unfinished(board: Board) -> None:
    if not board[MOVER + 1 : MOVER + BAR + 1].any():
        raise InputError("the side on roll has already borne off every checker")


def board_from_halves(halves: Sequence[Sequence[int]], checkers: int) -> Board:
    """For the mover and then the opponent, the checkers on its own points and on its bar."""
    board = np.zeros(SIZE, np.int8)
    for side, places in zip((MOVER, OPPONENT), halves, strict=True):
        if sum(places) > checkers:
            raise InputError(f"a side has more than {checkers} checkers")
        board[side + 1 : side + BAR + 1] = places
        board[side + OFF] = checkers - sum(places)
    for point in range(1, POINTS + 1):
        if board[MOVER + point] and board[OPPONENT + BAR - point]:
            raise InputError(f"both sides have checkers on the mover's {point} point")
    return board


def board_from_counts(counts: Sequence[int], checkers: int) -> Board:
    """Of the opponent's bar, the mover's points and its bar. The opponent's are negative."""
    own, theirs = np.maximum(counts, 0), np.maximum(np.negative(counts), 0)[::-1]
    if own[OFF] or theirs[OFF]:
        raise InputError("a checker is on the other side's bar")
    return board_from_halves([own[1:].tolist(), theirs[1:].tolist()], checkers)


def read_xg_board(text: str, checkers: int) -> Board:
    """As in eXtreme Gammon: A is one of the mover's checkers, and b two of the opponent's."""
    if not XG_BOARD.fullmatch(text):
        raise InputError("its board must be 26 characters, each a letter from A to O or a dash")
    sizes = (XG_LETTERS.index(letter) for letter in text.lower())
    counts = [size if letter.isupper() else -size for letter, size in zip(text, sizes, strict=True)]
    return board_from_counts(counts, checkers)


def write_xg_board(board: Board) -> str:
    own, theirs = (
        [0, *board[MOVER + 1 : MOVER + BAR + 1]],
        [*board[OPPONENT + BAR : OPPONENT : -1], 0],
    )
    return "".join(
        XG_LETTERS[mine].upper() if mine else XG_LETTERS[other]
        for mine, other in zip(own, theirs, strict=True)
    )


def name_move(move: Move) -> str:
    return _write_move(steps_of(move))


def dice_orders(dice: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [dice[:1] * DICE_IN_A_DOUBLE] if dice[0] == dice[1] else [dice, dice[::-1]]


def steps_of(move: Move) -> list[Step]:
    """A move one die at a time."""
    before, after, (high, low) = move.before.board, move.position.board, move.dice
    packed = unchecked(packed_steps)(before, after, high, low, np.empty(SIZE, np.int8))
    return [first_step(packed >> bit) for bit in range(0, packed.bit_length(), STEP_BITS)]


@helper
def first_step(packed: int) -> Step:
    word = packed & (1 << STEP_BITS) - 1
    source, die = word >> DIE_BITS + 1, word >> 1 & (1 << DIE_BITS) - 1
    return source, max(source - die, OFF), word & 1 == 1


@kernel
def packed_steps(before: Board, after: Board, high: int, low: int, scratch: Board) -> int:
    """Each step's source, die and whether it hit, the first step in the lowest bits.

    Of the two orders of the dice, the one that uses both is the legal one.
    """
    count = DICE_IN_A_DOUBLE if high == low else 2
    first = _route(before, after, high, low, count, scratch)
    second = NO_ROUTE if high == low else _route(before, after, low, high, count, scratch)
    is_longer = second >> STEP_BITS > 0 and first >> STEP_BITS <= 0
    return second if first == NO_ROUTE or is_longer else first


@helper
def _route(before: Board, after: Board, die: int, next_die: int, count: int, board: Board) -> int:
    """From back to front, each step must start from the last point that has a checker too many."""
    copy_board(before, board)
    packed = 0
    for taken in range(count):
        source = BAR
        while source > OFF and board[MOVER + source] <= after[OPPONENT + source]:
            source -= 1
        if not sources(board, die) >> source & 1:
            break
        on_bar = board[OPPONENT + BAR]
        step(board, source, die)
        word = (source << DIE_BITS | die) << 1 | (board[OPPONENT + BAR] > on_bar)
        packed |= word << STEP_BITS * taken
        die = next_die
    differences = 0
    for place in range(HALF):
        differences += board[MOVER + place] != after[OPPONENT + place]
        differences += board[OPPONENT + place] != after[MOVER + place]
    return NO_ROUTE if differences else packed


def _write_move(steps: list[Step]) -> str:
    """Join the steps of one checker, as in `24/13`, but show each point where it hit."""
    journeys: list[list[tuple[int, bool]]] = []  # for each checker, its stops and whether it hit
    for source, target, hit in steps:
        journey = next((stops for stops in journeys if stops[-1][0] == source), None)
        if journey is None:
            journeys.append([(source, False), (target, hit)])
        elif journey[-1][1]:
            journey.append((target, hit))
        else:
            journey[-1] = (target, hit)
    journeys.sort(key=lambda stops: [-point for point, _ in stops])
    # Of the checkers that travel together only the first hits, and `13/11*(2)` says so.
    places = [tuple(point for point, _ in stops) for stops in journeys]
    words = []
    for route, checkers in Counter(places).items():
        stops = journeys[places.index(route)]
        word = "/".join(_write_place(point) + ("*" if hit else "") for point, hit in stops)
        words.append(word if checkers == 1 else f"{word}({checkers})")
    return " ".join(words) or "pass"


def _write_place(point: int) -> str:
    return {BAR: "bar", OFF: "off"}.get(point, str(point))
