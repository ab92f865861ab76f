"""The files of a tournament.

tournament.json    the config, with each checkpoint's digest
entrants/          a copy of each checkpoint, named by that digest
games.jsonl        the result of every game, added as it arrives
matches.csv        each pairing so far
results.json, standings.csv, ratings.png    written at the end
"""

import dataclasses
import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from games.backgammon.cube.stakes import Stakes
from games.errors import InputError
from games.loading.text_files import read_text
from selfplay.matches.match import MatchResult
from selfplay.matches.pairs import PAIR, PairResults
from selfplay.storage.output_folder import Folder
from selfplay.support.files import append, write_atomically, write_csv
from selfplay.support.quantities import read_count, read_seed
from selfplay.tournaments.config import Key, TournamentConfig
from selfplay.tournaments.entrants import Entrant, file_digest
from selfplay.tournaments.results import Standing, TournamentResult

FORMAT = 1


class TournamentFolder(Folder):
    kind = "tournament"
    prepared = ("entrants",)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.plan = path / "tournament.json"
        self.games = path / "games.jsonl"

    @property
    def is_begun(self) -> bool:
        return self.plan.is_file()

    def copy_of(self, entrant: Entrant) -> Path:
        return self.path / "entrants" / f"{entrant.digest}.safetensors"

    def begin(self, plan: TournamentConfig, files: Sequence[Path | None]) -> None:
        """Keep the config, and the checkpoint of each entrant that has one."""
        for entrant, file in zip(plan.with_judge(), files, strict=True):
            if file is not None:
                self.copy_of(entrant).parent.mkdir(exist_ok=True)
                write_atomically(self.copy_of(entrant), file.read_bytes())
                if file_digest(self.copy_of(entrant)) != entrant.digest:
                    raise InputError(f"{file} changed while it was being entered: try again")
        table = {"format": FORMAT, **dataclasses.asdict(plan)}
        write_atomically(self.plan, json.dumps(table, indent=1).encode())

    def read_config(self) -> TournamentConfig:
        if not self.plan.is_file():
            raise InputError(f"{self.path} holds no tournament to resume: start it with --out")
        text = read_text(self.plan)
        try:
            table = json.loads(text)
            if (version := table.pop("format")) <= FORMAT:
                entrants = [Entrant(**entrant) for entrant in table.pop("entrants")]
                judge, stakes = table.pop("judge", None), table.pop("stakes", None)
                table["stakes"] = stakes and Stakes(**stakes | {"score": tuple(stakes["score"])})
                plan = TournamentConfig(
                    entrants=entrants, judge=judge and Entrant(**judge), **table
                )
                read_count(plan.anchor, "anchor", 0, len(entrants) - 1)
                read_count(plan.challengers, "challengers", 0, len(entrants) - 1)
                return dataclasses.replace(
                    plan, pairs=read_count(plan.pairs, "pairs"), seed=read_seed(plan.seed)
                )
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{self.plan} is damaged") from None
        raise InputError(f"{self.plan} has the newer format {version}, which needs a later release")

    def add(self, key: Key, played: PairResults) -> None:
        columns = {name: played.pairs[name].tolist() for name in PAIR.names or ()}
        line = json.dumps({"pairing": key, **columns, "faults": played.faults})
        self.check_in_place()
        append(self.games, f"{line}\n".encode())

    def read_games(self) -> dict[Key, list[PairResults]]:
        """The games so far. A last line that a kill cut short is removed, and played again."""
        games: dict[Key, list[PairResults]] = {}
        data = self.games.read_bytes() if self.games.exists() else b""
        whole = data[: data.rfind(b"\n") + 1]
        for number, line in enumerate(whole.splitlines(), 1):
            try:
                row = {"luck": 0, "for_money": False, **json.loads(line)}
                pairs = np.zeros(len(row["void"]), PAIR)
                for name in PAIR.names or ():
                    pairs[name] = row[name]
                games.setdefault(tuple(row["pairing"]), []).append(
                    PairResults(pairs, row["faults"])
                )
            except (ValueError, KeyError, TypeError, OverflowError):
                cure = "delete it and all the lines after it"
                raise InputError(f"line {number} of {self.games} is damaged: {cure}") from None
        if whole != data:
            os.truncate(self.games, len(whole))
        return games


COUNTS = ("games", "wins", "draws", "losses")
MATCH_FIGURES = (
    *COUNTS,
    "score",
    "points_per_game",
    "distinct_games",
    "void_pairs",
    "adjusted_points_per_game",
)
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
