"""The files that say what a tournament found."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

from selfplay.files import write_atomically
from selfplay.matches import MatchResult
from selfplay.spreadsheets import write_csv
from selfplay.tournaments.results import Standing, TournamentResult

COUNTS = ("games", "wins", "draws", "losses")
MATCH_FIGURES = (*COUNTS, "score", "points_per_game", "distinct_games", "void_pairs")
STANDING_FIGURES = ("games", "score", "points_per_game", "episodes")


def save_results(folder: Path, result: TournamentResult) -> None:
    from selfplay.tournaments.plot import plot_ratings  # matplotlib is slow to import

    text = json.dumps(dataclasses.asdict(result), indent=1)
    write_atomically(folder / "results.json", text.encode())
    save_matches(folder, result.matches)
    _save_standings(folder, result.standings)
    plot_ratings(result, folder / "ratings.png")


def save_matches(folder: Path, matches: Sequence[MatchResult]) -> None:
    rows = [[*match.agents, *(getattr(match, name) for name in MATCH_FIGURES)] for match in matches]
    write_csv(folder / "matches.csv", [["first", "second", *MATCH_FIGURES], *rows])


def _save_standings(folder: Path, standings: Sequence[Standing]) -> None:
    header = ["agent", "elo", "elo_low", "elo_high", *STANDING_FIGURES]
    rows = [
        [row.agent, row.elo, *row.elo_interval, *(getattr(row, name) for name in STANDING_FIGURES)]
        for row in standings
    ]
    write_csv(folder / "standings.csv", [header, *rows])
