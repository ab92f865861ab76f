"""Varied, fair starts for matches. Without dice, two agents would replay the same game for ever."""

import functools
import itertools
import random
from collections.abc import Iterator, Sequence

import numpy as np

from games.game import Game
from games.referee import Referee
from learners.evaluator import Formula, no_opinion
from learners.search import new_search

Opening = tuple[int, ...]  # the numbers of its moves

MAX_OPENINGS = 20_000
SHARE_OF_A_GAME = 3  # an opening takes at most a third of the longest game
BALANCE_DEPTH = 6
SHORT_GAME = 12  # a game of no more turns than this is searched to its end


class Openings:
    """The opening of each pair of games. They are found as needed, and repeat if they run out."""

    def __init__(self, game: Game, seed: int) -> None:
        self._found: list[Opening] = []
        more = () if game.has_dice else _all_openings(game, random.Random(seed))
        self._more = itertools.islice(more, MAX_OPENINGS)

    def __getitem__(self, number: int) -> Opening:
        if number >= len(self._found):
            self._found += itertools.islice(self._more, number + 1 - len(self._found))
        return self._found[number % len(self._found)] if self._found else ()

    def __len__(self) -> int:
        """How many have been found so far."""
        return len(self._found)


def _all_openings(game: Game, luck: random.Random) -> Iterator[Opening]:
    """The game's own deck, then those a turn longer that are still balanced, and so on."""
    level = list(_deck(game))
    luck.shuffle(level)
    yield from level
    level = level or [()]
    while level and len(level[0]) < game.max_plies // SHARE_OF_A_GAME:
        longer = [
            ((*opening, number), board)
            for opening in level
            for number, board in enumerate(_boards_after(game, opening))
        ]
        luck.shuffle(longer)
        level, seen = [], set()
        for opening, board in longer:
            if board not in seen and _is_balanced(game, board):
                level.append(opening)
                yield opening
            seen.add(board)


@functools.cache
def _deck(game: Game) -> list[Opening]:
    def numbered(names: Sequence[str]) -> Iterator[int]:
        position = game.start
        for name in names:
            move = next(move for move in position.moves() if str(move) == name)
            position = move.position
            yield move.number

    return [tuple(numbered(names)) for names in game.openings]


@functools.lru_cache(MAX_OPENINGS)
def _boards_after(game: Game, opening: Opening) -> list[bytes]:
    """The boards that can follow an opening."""
    position = game.start
    for number in opening:
        position = position.moves()[number].position
    return [move.position.board.tobytes() for move in position.moves()]


@functools.lru_cache(4 * MAX_OPENINGS)
def _is_balanced(game: Game, board: bytes) -> bool:
    """Whether a search finds it level in material or, without that, finds no forced win."""
    referee = Referee(game.rules, seed=0)
    referee.begin(np.frombuffer(board, np.int8).copy(), 0)
    if referee.over:
        return False
    depth = game.max_plies if game.max_plies <= SHORT_GAME else BALANCE_DEPTH
    search = new_search(game, Formula(game.material or no_opinion), depth)
    search.choose(referee)
    return search.value == 0
