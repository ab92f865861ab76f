"""The match equity table: the chance to win a match from each score, between equal players.

A game begins with even chances, so a score is worth what Janowski's formulas give there. That
needs only the scores that are nearer the end.
"""

import dataclasses
import functools

import numpy as np

from games.backgammon.cube.janowski import (
    MOST_STATES,
    Payoffs,
    act_on_cube,
    new_bends,
    write_equities,
)
from games.backgammon.cube.stakes import Stakes

# As shares of the wins, by the shipped network at the start. The first includes the second.
GAMMONS, BACKGAMMONS = 0.272, 0.0135
EFFICIENCY = 0.8  # of the cube, with a whole game to come. This agrees best with rolled-out tables
# After the Crawford game, a trailer who needs an even number of points doubles at once, and a
# leader who has started badly can pass for next to nothing. By the points needed, that costs this.
FREE_DROP = {2: 0.012, 4: 0.003}


def match_equity(away: int, opponent_away: int, post_crawford: bool = False) -> float:
    """Before a game, the chance of the player who needs `away` more points."""
    stakes = Stakes.at_score(away, opponent_away, post_crawford)
    return _chance_to_win(*stakes.away, stakes.crawford)


@functools.cache
def _chance_to_win(away: int, opponent_away: int, is_crawford: bool) -> float:
    if away <= opponent_away:
        return (
            0.5 if away == opponent_away else 1 - _chance_to_win(opponent_away, away, is_crawford)
        )
    payoffs = payoffs_of(Stakes.at_score(away, opponent_away, not is_crawford))
    wins = np.array([1, GAMMONS, BACKGAMMONS]) / 2
    chances, equities = (
        np.concatenate([1 - wins[:0:-1], wins], dtype=np.float32),
        np.empty(MOST_STATES),
    )
    write_equities(payoffs, chances, EFFICIENCY, new_bends(), equities)
    act_on_cube(payoffs, equities, 0)
    free_drop = FREE_DROP.get(away, 0) if opponent_away == 1 and not is_crawford else 0
    return float(1 + payoffs.middle + payoffs.unit * equities[0]) / 2 - free_drop


def payoffs_of(stakes: Stakes) -> Payoffs:
    """Their `unit` is in points or, in a match, on a scale from -1 to 1 for its result."""
    return _payoffs(stakes if stakes.length else dataclasses.replace(stakes, score=(0, 0)))


@functools.lru_cache(4096)
def _payoffs(stakes: Stakes) -> Payoffs:
    return Payoffs(stakes, functools.cache(functools.partial(_worth, stakes)))


def _worth(stakes: Stakes, points: int) -> float:
    if not stakes.length:
        return points
    if (after := stakes.next_game(points)) is None:
        return 1 if points > 0 else -1
    return 2 * _chance_to_win(*after.away, after.crawford) - 1
