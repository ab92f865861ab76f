"""A tournament's configuration: all that decides its games."""

import itertools
from dataclasses import dataclass

from games.backgammon.cube.stakes import Stakes
from selfplay.tournaments.entrants import Entrant

MAIN, FINAL = "main", "final"

Key = tuple[str, int, int]  # a stage, and the numbers of two entrants


@dataclass(frozen=True)
class TournamentConfig:
    game: str
    rules_version: int
    named: list[str]
    """The agents as the user named them."""
    entrants: list[Entrant]
    challengers: int
    """In a gauntlet, so many entrants at the head of the list meet the rest. Otherwise 0."""
    anchor: int
    pairs: int
    """Of games, for each pairing."""
    seed: int
    judge: Entrant | None = None
    """Of the luck."""
    stakes: Stakes | None = None

    @property
    def games_each(self) -> int:
        """Roughly, for each that is counted: a match has about as many games as points."""
        return max(self.stakes.length, 1) if self.stakes else 1

    def with_judge(self) -> list[Entrant]:
        return [*self.entrants, *filter(None, [self.judge])]

    def pairings(self) -> list[tuple[int, int]]:
        everyone = range(len(self.entrants))
        if self.challengers:
            return list(
                itertools.product(everyone[: self.challengers], everyone[self.challengers :])
            )
        return list(itertools.combinations(everyone, 2))

    def candidates(self) -> list[int]:
        """Who can be named the best: the user's checkpoints if there are several, or anyone."""
        trained = [
            number for number, entrant in enumerate(self.entrants) if entrant.episodes is not None
        ]
        return trained if len(trained) > 1 else list(range(len(self.entrants)))
