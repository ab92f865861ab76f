"""The features of many boards at once."""

from collections.abc import Callable

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Board, Boards, Matrix, Vector
from games.core.game import FeatureSet, Game
from games.errors import find_name
from learners.patterns.indexer import states_on
from learners.patterns.layout import PATTERNS, patterns_named


def find_features(game: Game, name: str | None) -> str:
    """`patterns`, or the name of one of the game's feature sets, by default its first."""
    if name == PATTERNS:
        return name
    return find_name(name or next(iter(game.features)), game.features, f"{game.name} feature set")


def network_inputs(game: Game, name: str, boards: Boards) -> Matrix:
    """A row for each board: its features or, of patterns, the place of each one's state."""
    if patterns := patterns_named(game, name):
        places = states_on(patterns, np.ascontiguousarray(boards))
        return places.astype(np.float32)  # exact, up to 2**24
    return feature_rows(game.features[name], boards)


class _Writer(Compiled):
    write: Callable[[Board, Vector], None]

    @kernel
    def write_rows(self, boards: Boards, rows: Matrix) -> None:
        for row in range(len(boards)):
            self.write(boards[row], rows[row])


def feature_rows(features: FeatureSet, boards: Boards) -> Matrix:
    writer, rows = _Writer(), np.empty((len(boards), len(features.names)), np.float32)
    writer.write = features.write
    writer.write_rows(np.ascontiguousarray(boards), rows)
    return rows
