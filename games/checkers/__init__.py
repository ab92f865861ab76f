"""American checkers, which is also called English draughts."""

from games.checkers import (
    block_features,
    features,
    mobility_features,
    moves,
    notation,
    pdn_reader,
    pdn_writer,
    samuel_features,
)
from games.checkers.ballots import BALLOTS
from games.checkers.board import mask_of, new_board
from games.checkers.drawing import draw
from games.checkers.endgames import EndgameTables
from games.checkers.material import material
from games.checkers.move_parser import read_move
from games.core.game import Game
from games.core.records import RecordFormat
from games.world import Recipe

CHECKERS = Game(
    name="checkers",
    summary="American rules, on 8 by 8",
    board=new_board((mask_of(*range(1, 13)), mask_of(*range(21, 33)), 0)),
    moves=moves.moves,
    result=moves.result,
    max_moves=moves.MAX_MOVES,
    # The draw rules end every game sooner: men have 7 steps each, and 23 pieces can be taken.
    max_plies=(24 * 7 + 23 + 1) * 80,
    repetitions=3,
    quiet_plies=80,
    irreversible=moves.irreversible,
    forcing=moves.must_capture,
    features={
        "squares": features.SQUARE_BY_SQUARE,
        "freedom": mobility_features.FREEDOM,
        "blocks": block_features.BLOCK_BY_BLOCK,
        "mitchell": features.MITCHELL,
        "samuel": samuel_features.SAMUEL,
    },
    material=material,
    endgames=EndgameTables,
    baselines=("material", "random"),
    openings=BALLOTS,
    read_position=notation.read_position,
    write_position=notation.write_position,
    name_move=notation.name_move,
    read_move=read_move,
    draw=draw,
    sides=notation.COLOUR_NAMES,
    ending="the other side has no move left",
    record_format=RecordFormat(pdn_writer.write, pdn_reader.read, ".pdn"),
    recipes={
        "network": Recipe(
            500_000,
            {
                "features": "blocks",
                "depth": "1:2",
                "lambda": "0.7:0.3",
                "gamma": 0.995,
                "rivals": 1,
                "batch": 1024,
            },
        ),
        "linear": Recipe(10_000, {"features": "samuel", "depth": 2}),
        "samuel": Recipe(5_000, {"epsilon": 0, "features": "samuel"}),
        "imitation": Recipe(20_000, {"teacher": "material@depth=3"}),
    },
)
