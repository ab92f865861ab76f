"""The history heuristic, by continuations: how often each reply to a move has been the best."""

import numpy as np

from games.compiled import Compiled, helper
from games.compiled.arrays import Board, Ints
from games.compiled.bits import WORD_BYTES, read_word
from games.core.history import History
from games.randomness import mix

MAX_BITS = 14


class Replies(Compiled):
    scores: Ints

    def __init__(self, bits: int) -> None:
        self.scores = np.zeros(1 << min(bits, MAX_BITS), np.int64)


@helper
def forget(replies: Replies) -> None:
    scores = replies.scores
    for slot in range(len(scores)):
        scores[slot] = 0


@helper
def history_score(replies: Replies, history: History, after: Board) -> int:
    return int(replies.scores[_slot(replies, history, after)])


@helper
def reward(replies: Replies, history: History, best: Board, depth: int) -> None:
    replies.scores[_slot(replies, history, best)] += max(depth, 1) ** 2


@helper
def _slot(replies: Replies, history: History, after: Board) -> int:
    """Search knows boards, not moves. But two boards that are two plies apart are seen from the
    same side, so their difference names a move and its reply, whatever else is on the board."""
    key, before = 0, history.boards[history.ply - 1]
    whole_words = len(after) - len(after) % WORD_BYTES
    for start in range(0, whole_words, WORD_BYTES):
        key = mix(key, read_word(before, start) ^ read_word(after, start))
    for index in range(whole_words, len(after)):
        key = mix(key, before[index] ^ after[index])
    return key & (len(replies.scores) - 1)
