"""A game's patterns, and the place of each of their states in one long table.

A checkpoint's arrays follow this layout, so it must never change for a game that stays the same.
"""

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from games.compiled.arrays import IntTable
from games.compiled.fingerprints import fingerprint
from games.core.game import MAX_STATES, FeatureSet, Game
from games.core.symmetries import MOST_KINDS
from games.errors import InputError
from learners.patterns.groups import Group, count_states, families

PATTERNS = "patterns"  # the name that the setting `features` knows them by
MAX_PATTERNS = 4000
VALUES = np.arange(-128, 128)


@dataclass(frozen=True, eq=False)
class Patterns:
    states: IntTable
    """For each cell, the state that each value from -128 up counts as."""
    groups: list[Group]
    firsts: list[int]
    """For each group, where its states begin. Groups that are images of one another share them."""
    size: int
    """The count of all the states."""
    symmetries: IntTable
    features: FeatureSet | None = None
    """If the game works out the states itself, this stands in place of `states` and `groups`."""
    earlier_versions: tuple[int, ...] = ()

    @functools.cached_property
    def version(self) -> int:
        return fingerprint(self.states, self.groups, self.firsts)


@functools.cache
def patterns_of(game: Game) -> Patterns:
    """On a large board, the kinds of group that would pass the limits are left out."""
    layout = cell_by_cell(game)
    counts = (layout.states.max(axis=1) + 1).tolist()
    for groups in [list(map(tuple, game.patterns))] if game.patterns else families(game, counts):
        larger = _with_groups(layout, groups, counts)
        if larger.size <= MAX_STATES and len(larger.groups) <= MAX_PATTERNS:
            layout = larger
        elif not layout.groups:
            raise InputError(
                f"{game.name} would have {len(larger.groups):,} patterns with {larger.size:,}"
                f" states, and the limits are {MAX_PATTERNS:,} and {MAX_STATES:,}: give it fewer"
                " or smaller patterns, or train with --set features=raw"
            )
    return layout


def patterns_named(game: Game, name: str) -> Patterns | None:
    """Those that the setting `features` stands for, unless it names plain numbers."""
    if name not in game.features:
        return patterns_of(game)
    features = game.features[name]
    if not features.states:
        return None
    *firsts, size = itertools.accumulate(features.states, initial=0)
    nothing = np.zeros((0, 0), np.int64)
    return Patterns(nothing, [], firsts, size, nothing, features)


def _with_groups(layout: Patterns, new: list[Group], counts: list[int]) -> Patterns:
    groups, firsts, size = list(layout.groups), list(layout.firsts), layout.size
    placed = set(map(frozenset, groups))
    for group in new:
        if frozenset(group) not in placed:
            for image in layout.symmetries[:, group].tolist():
                if frozenset(image) not in placed:
                    placed.add(frozenset(image))
                    groups.append(tuple(image))
                    firsts.append(size)
            size += count_states(group, counts)
    return Patterns(layout.states, groups, firsts, size, layout.symmetries)


@functools.cache
def states_of_cells(game: Game) -> IntTable:
    """A cell has a state for each value that random play puts there, or anywhere on its grid.

    Any other value counts as the nearest of those.
    """
    boards = np.vstack([game.survey.before, game.survey.after])
    seen = np.zeros((boards.shape[1], len(VALUES)), bool)
    seen[np.arange(boards.shape[1]), boards.astype(np.int64) - VALUES[0]] = True
    if shape := game.likely_shape:
        on_grid = seen[: shape[0] * shape[1]]
        on_grid[:] = on_grid.any(axis=0)
    seen[:] = seen[game.all_symmetries].any(axis=0)
    pieces = shape[0] * shape[1] if shape and _has_gaps(VALUES[seen[0]]) else 0
    return np.array(
        [
            _nearest(VALUES[row] if cell < pieces else _widened(VALUES[row], game.largest))
            for cell, row in enumerate(seen)
        ]
    )


def _has_gaps(values: np.ndarray) -> bool:
    """Then they are the codes of pieces, and not counts."""
    return 2 * len(values) < int(np.ptp(values))


def _widened(values: np.ndarray, largest: int) -> np.ndarray:
    """A cell with many values is a counter, which good play may take further than random play."""
    if len(values) <= MOST_KINDS:
        return values
    low = min(values[0], -largest) if values[0] < 0 else values[0]
    return np.arange(low, max(values[-1], largest) + 1)


def _nearest(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(VALUES[:, None] - values).argmin(axis=1))


def cell_by_cell(game: Game) -> Patterns:
    """The states of the cells, in no groups as yet."""
    return Patterns(states_of_cells(game), [], [], 0, game.all_symmetries)
