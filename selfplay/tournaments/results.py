"""What a tournament found."""

import collections
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from games.compiled.arrays import Ints, Reals
from selfplay.matches.match import MatchResult
from selfplay.matches.pairs import PairResults, adjusted_scores, pair_scores
from selfplay.support.notebooks import Displayed
from selfplay.tournaments.entrants import Entrant
from selfplay.tournaments.ratings import Ratings, fit

Games = Mapping[tuple[int, int], PairResults]


@dataclass(frozen=True)
class Standing:
    agent: str
    elo: float
    elo_interval: tuple[float | None, float | None]
    """95%, for the distance from the anchor. An unbounded end is None."""
    games: int
    score: float | None
    points_per_game: float | None
    run: str | None
    episodes: int | None


@dataclass(frozen=True)
class TournamentResult(Displayed):
    standings: list[Standing]
    """The best first. The final's games are not in these."""
    anchor: str
    scores_points: bool
    """Whether a win can be worth more than one point."""
    matches: list[MatchResult]
    games: int
    distinct_games: int
    void_pairs: int
    final: list[Standing]
    """The leaders after playing one another again."""
    fresh_final: bool
    """False if the game has too few openings, so that the final reused the main stage's."""
    best: str
    """The winner of the final, as a name or a path that other commands take."""
    best_label: str
    indistinguishable: list[str]
    """The names or paths of the agents that the winner is not clearly better than."""


def rate(players: Sequence[int], games: Games, anchor: int) -> Ratings:
    """Ratings in the order of `players`, which are numbers of entrants."""
    place = {player: place for place, player in enumerate(players)}
    scores, openings = {}, []
    for (first, second), played in games.items():
        pairs, copies = played.independent()
        scores[place[first], place[second]] = _steadier_scores(pairs), copies
        openings.append(pairs["opening"].tolist())
    return fit(len(players), scores, place[anchor], labels=_label_by_opening(openings))


def _steadier_scores(pairs: np.ndarray) -> Reals:
    """With any luck taken out, unless the match is so lopsided that this only adds scatter."""
    raw, adjusted = pair_scores(pairs), adjusted_scores(pairs)
    is_steadier = len(pairs) and adjusted.var() < raw.var() and 0 < adjusted.mean() < 1
    return adjusted if is_steadier else raw


def _label_by_opening(pairings: Sequence[Sequence[int]]) -> Ints | None:
    """Each opening gets a label, and a new one each time that a pairing comes back to it."""
    numbers: dict[tuple[int, int], int] = {}
    labels = []
    for openings in pairings:
        times = collections.Counter[int]()
        for opening in openings:
            times[opening] += 1
            labels.append(numbers.setdefault((opening, times[opening]), len(numbers)))
    return np.array(labels) if len({opening for opening, _ in numbers}) > 1 else None


def standings(
    entrants: Sequence[Entrant], players: Sequence[int], games: Games, ratings: Ratings, anchor: int
) -> list[Standing]:
    points: dict[int, list[np.ndarray]] = {player: [] for player in players}
    for (first, second), played in games.items():
        points[first].append(played.valid()["points"])
        points[second].append(-points[first][-1])
    table, for_money = [], any(played.pairs["for_money"].any() for played in games.values())
    for place in np.argsort(-ratings.elo, kind="stable").tolist():
        entrant, own = entrants[players[place]], np.concatenate(points[players[place]])
        counted = own if for_money else np.sign(own)
        stake = max(float(np.abs(counted).mean()), 1) if own.size else 1
        table.append(
            Standing(
                agent=entrant.label,
                elo=float(ratings.elo[place]),
                elo_interval=ratings.interval(place, players.index(anchor)),
                games=own.size,
                score=float(counted.mean() / stake + 1) / 2 if own.size else None,
                points_per_game=float(own.mean()) if own.size else None,
                run=entrant.run,
                episodes=entrant.episodes,
            )
        )
    return table
