"""Cubeless backgammon, and hypergammon: the same rules with three checkers or fewer."""

import functools
import math
from collections.abc import Mapping

from games.backgammon import features, master_features, notation
from games.backgammon.board import BACKGAMMON as THREE_POINTS
from games.backgammon.board import BAR, GAMMON, SINGLE, result, starting_board
from games.backgammon.cube import ids
from games.backgammon.drawing import draw
from games.backgammon.move_parser import read_move
from games.backgammon.moves import moves, rows_needed
from games.backgammon.possible_results import result_range
from games.backgammon.pubeval import pubeval
from games.backgammon.records import mat_reader, mat_writer, sgf_reader, sgf_writer
from games.core.game import Dice, Game
from games.core.records import RecordFormat
from games.world import Recipe

ROLLS: Mapping[Dice, float] = {
    (high, low): (1 if high == low else 2) / 36
    for high in range(1, 7)
    for low in range(1, high + 1)
}
# Each player throws one die to begin, and a tie is thrown again.
FIRST_ROLLS: Mapping[Dice, float] = {roll: 1 / 15 for roll in ROLLS if roll[0] != roll[1]}


def _variant(name: str, summary: str, points: dict[int, int], recipe: Recipe) -> Game:
    checkers = sum(points.values())
    sets = {"expert": features.EXPERT, "master": master_features.MASTER, "raw": features.RAW}
    default = str(recipe.settings.get("features", "expert"))  # the network's comes first
    return Game(
        name=name,
        summary=summary,
        board=starting_board(points),
        moves=moves,
        result=result,
        max_moves=rows_needed(checkers),
        results=(-THREE_POINTS, -GAMMON, -SINGLE, SINGLE, GAMMON, THREE_POINTS),
        result_range=result_range,
        rolls=ROLLS,
        first_rolls=FIRST_ROLLS,
        max_plies=2000,
        positions=math.comb(BAR + checkers, checkers) ** 2,
        features={default: sets[default], **sets},
        heuristics={"pubeval": pubeval},
        baselines=("pubeval", "random"),
        read_position=functools.partial(ids.read_position, checkers=checkers),
        write_position=notation.write_position,
        name_move=notation.name_move,
        read_move=read_move,
        record_format=RecordFormat(mat_writer.write, mat_reader.read, ".mat"),
        other_record_formats=[RecordFormat(sgf_writer.write, sgf_reader.read, ".sgf", r"\(\s*;")],
        draw=draw,
        sides=("Red", "White"),
        ending="every checker is borne off",
        result_names={SINGLE: "win", GAMMON: "gammon", THREE_POINTS: "backgammon"},
        recipes={
            "network": recipe,
            "td-gammon": Recipe(settings={"features": "raw"}),
            "linear": Recipe(settings={"features": "expert"}),
            "imitation": Recipe(20_000, {"teacher": "pubeval", "features": "expert"}),
        },
    )


BACKGAMMON = _variant(
    "backgammon",
    "with gammons, and the cube as an option",
    {24: 2, 13: 5, 8: 3, 6: 5},
    Recipe(
        150_000,
        {"features": "master", "activation": "squared-relu", "rate": "0.002:0", "batch": 1024},
    ),
)
HYPERGAMMON = _variant(
    "hypergammon", "three checkers a side", {24: 1, 23: 1, 22: 1}, Recipe(300_000)
)
HYPERGAMMON_2 = _variant("hypergammon-2", "two checkers a side", {24: 1, 23: 1}, Recipe(200_000))
HYPERGAMMON_1 = _variant("hypergammon-1", "one checker a side", {24: 1}, Recipe(50_000))
