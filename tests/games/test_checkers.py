import random

import draughts
import numpy as np
import pytest

import selfplay
from games.checkers.board import mask_of, rotated, unpack
from games.checkers.moves import all_victims
from games.checkers.samuel_features import TERMS, add_terms
from games.checking.perft import perft
from games.core.referee import Referee

GAME = selfplay.world("checkers")


def names(fen):
    return sorted(map(str, GAME.position(fen).moves()))


def test_perft():
    assert perft(GAME.start, 9) == [7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680]


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("B:W14,23,30:B9,12", ["9x18x27"]),  # compulsory, and finished
        ("B:W14,16,23:B9,12", ["12x19x26", "9x18x27"]),
        ("B:W14,16,22,32:B9,12", ["12x19", "9x18x25"]),  # the shorter one may be chosen
        ("B:W26,27:B22", ["22x31"]),  # crowning ends the move
        ("B:W26,27:BK22", ["22x31x24"]),
        ("B:W14,15,22,23,32:BK10", ["10x17x26x19x10", "10x19x26x17x10"]),
        ("B:W10:B14", ["14-17", "14-18"]),  # men do not capture backwards
        ("W:W14:B10", ["14x7"]),
        ("W:WK5:B28,K4", ["5-1", "5-9"]),
    ],
)
def test_rules_on_positions_worked_out_by_hand(fen, expected):
    assert names(fen) == expected


def test_only_the_side_to_move_can_lose_by_being_blocked():
    assert GAME.position("W:W5:B1").result == -1
    assert GAME.position("B:W5:B1").result is None
    assert GAME.position("W:W:B1").result == -1


def test_moves_agree_with_the_reference_cases(cases):
    for case in cases("checkers_moves.jsonl"):
        assert names(case["fen"]) == sorted(case["moves"]), case


@pytest.mark.parametrize("seed", range(4))
def test_random_games_agree_with_pydraughts(seed):
    rng, peer, position = random.Random(seed), draughts.Board("english"), GAME.start
    for _ in range(90):
        theirs = {tuple(move.steps_move): move for move in peer.legal_moves()}
        ours = {tuple(map(int, str(m).replace("x", "-").split("-"))): m for m in position.moves()}
        assert ours.keys() == theirs.keys()
        if not ours:
            break
        path = rng.choice(sorted(ours))
        peer.push(theirs[path])
        position = ours[path].position
        assert position == GAME.position(peer.fen)


def test_crowded_positions_fit_the_buffer_and_every_path_has_its_own_name():
    rng, lattice = random.Random(1), [6, 7, 8, 14, 15, 16, 22, 23, 24]
    for _ in range(60):
        kings = rng.sample(
            [1, 2, 3, 4, 9, 10, 11, 12, 17, 18, 19, 20, 25, 26, 27, 28], rng.randint(1, 6)
        )
        found = names(f"B:W{','.join(map(str, lattice))}:B{','.join(f'K{at}' for at in kings)}")
        assert len(set(found)) == len(found) < GAME.max_moves / 4


def play(fen, choose):
    referee, position = Referee(GAME.rules, seed=0), GAME.position(fen)
    referee.begin(position.board, 0)
    while not referee.over:
        move = choose(position, referee.history.ply)
        referee.play(move.number)
        position = move.position
    return referee.history.ply, referee.points


def test_the_third_occurrence_of_a_position_is_a_draw():
    shuffle = ["1-5", "32-28", "5-1", "28-32"]
    assert play("B:WK32:BK1", lambda position, ply: position.move(shuffle[ply % 4])) == (8, 0)


@pytest.mark.parametrize(("man_moves_at", "length"), [(None, 80), (10, 91)])
def test_forty_moves_each_without_a_capture_or_a_man_moving_are_a_draw(man_moves_at, length):
    seen = set()

    def choose(position, ply):
        if ply == man_moves_at:
            return position.move("4-8")
        for move in sorted(
            position.moves(), key=lambda move: random.Random(f"{ply}{move}").random()
        ):
            source, target = map(int, str(move).split("-"))
            stays_home = (target <= 12) if position.seat == 0 else (target >= 21)
            if source not in (4, 8) and target != 8 and stays_home and move.position not in seen:
                seen.add(move.position)
                return move
        raise AssertionError("no fresh move")

    assert play("B:WK30,K31,K32:BK1,K2,K3,4", choose) == (length, 0)


@pytest.mark.parametrize(
    "text", ["B:W21-32:B1-12", "b:b1-12:w21-32.", " B: W21, 22,23-32 : B12,1-11, "]
)
def test_fens_as_people_write_them(text):
    assert GAME.position(text) == GAME.start


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "side to move"),
        ("B:W21", "side to move"),
        ("B:W21:W22", "side to move"),
        ("B:W33:B1", "'33' is not a square"),
        ("B:W9-5:B1", "not a square"),
        ("B:W9:B9", "listed twice"),
        ("B:W2:B9", "write K2"),
        ("B:W20-32:B1", "more than 12"),
        ("B:W:B1", "White has no pieces"),
    ],
)
def test_impossible_positions_are_refused(text, cause):
    with pytest.raises(selfplay.InputError, match=cause):
        GAME.position(text)


def test_the_deck_is_the_federations(cases):
    ballots = cases("checkers_ballots.jsonl")
    assert set(GAME.openings) == {tuple(b["moves"]) for b in ballots if b["class"] != "barred"}


def features_of(fen, name):
    features = GAME.features[name]
    out = np.full(len(features.names), np.nan, np.float32)
    features.write(GAME.position(fen).board, out)
    return {name: value for name, value in zip(features.names, out.tolist(), strict=True) if value}


def test_mitchells_features():
    assert features_of("B:W14,K17,30:B9,10,K4,K1", "mitchell") == {
        "bias": 1,
        "own pieces": 4,
        "opposing pieces": 3,
        "own kings": 2,
        "opposing kings": 1,
        "own threatened": 2,
        "opposing threatened": 1,
    }


def test_square_features_are_seen_from_the_side_to_move():
    assert features_of("W:W30,K9:B1,K17", "squares").keys() == {
        *("own man on 3", "own king on 24", "opposing man on 32", "opposing king on 16")
    }


# Black is the active side, and White the passive.
TERM_CASES = [
    ("ADV", "B:W9,15,18,30:B1", 1),
    ("APEX", "B:W30:B7", -1),
    ("APEX", "B:W26:B7", 0),
    ("BACK", "B:W30,32:B1", 1),
    ("BACK", "B:W30,32:BK1", 0),
    ("CENT", "B:W10,23,20,K18:B1", 2),
    ("CNTR", "B:W30:B6,19", 3),  # stands on 19, and reaches 10 and 23
    ("CORN", "B:WK4,K3:BK9", 1),
    ("CORN", "B:WK4:BK9", 0),
    ("CRAMP", "B:W20,24:B8,11,12,16", 2),
    ("DENY", "B:W18:B9", 1),  # on 14 it is taken for nothing
    ("DENY", "B:W18:B5,9", 0),  # there 5 takes back
    ("DIA", "B:W32,19,20:B1", 2),
    ("DIAV", "B:W32,20,21,29:B1", 3),
    ("DYKE", "B:W29,25,22,18:B1", 2),
    ("EXCH", "B:W18:B5,9", 1),
    ("EXPOS", "B:W18,29:B1", 1),
    ("FORK", "B:W18,19:B1", 1),  # a man on 15 attacks both
    ("FORK", "B:W18,19,22:B1", 0),
    ("GAP", "B:W10,19:B4", 1),
    ("GAP", "B:W25:B4", 3),  # 21, 29 and 30 lie between it and an edge
    ("GUARD", "B:W26,30,31:B1", 1),
    ("HOLE", "B:W14,15,22:B1", 1),
    ("KCENT", "B:WK10,K20,11:B1", 1),
    ("MOB", "B:W30:B9,10", 3),
    ("MOBIL", "B:W18:B9", 1),
    ("MOVE", "B:W30:B1", 1),
    ("MOVE", "B:W30:B5", 0),
    ("NODE", "B:W18,22,29:B1", 2),
    ("OREO", "B:W26,30,31:BK1", 1),
    ("POLE", "B:W18,22,32,K10:B1", 1),
    ("RECAP", "B:W18:B5,9", 1),
    ("THRET", "B:W18:B9", 1),
]


@pytest.mark.parametrize(("term", "fen", "expected"), TERM_CASES)
def test_samuels_terms_on_positions_worked_out_by_hand(term, fen, expected):
    out = np.zeros(len(TERMS), np.float32)
    add_terms(unpack(GAME.position(fen).board), 1, out)
    assert out[TERMS.index(term)] == expected


def test_every_term_has_a_case():
    assert {case[0] for case in TERM_CASES} == set(TERMS) and len(TERMS) == 26


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        # The comments give the mover's DENY, MOB, MOBIL and CENT, less the opponent's.
        ("B:W18:B9,4", {"DDEMO", "MODE2", "MOC1"}),  # 0, 1, 1, 1
        ("B:W32:B1", {"DDMM", "MODE4", "MOC4"}),  # 0, 0, 0, 0
        ("B:W23:B1", {"DDMM", "MODE4", "MOC3"}),  # 0, 0, 0, 1
        ("B:WK4:B3,12", {"DEMO", "MODE1", "MOC2"}),  # 1, 2, 1, 0
        ("B:WK4,30:B3,12", {"DEMMO", "MODE3", "MOC4"}),  # 1, 0, -1, 0
    ],
)
def test_samuels_connectives(fen, expected):
    assert set(features_of(fen, "samuel")) - {*TERMS, "material"} == expected


def test_a_term_enters_as_the_difference_between_the_sides():
    black, white = (features_of(f"{side}:W18,22,30,32,K10:B1,5,12", "samuel") for side in "BW")
    assert black["CENT"] == 2 and black["material"] < -2
    for term in (*TERMS, "material"):
        assert black.get(term, 0) == -white.get(term, 0)


def test_freedom_features_of_a_position_worked_out_by_hand():
    row = selfplay.features(GAME.position("B:W19,K32:B10,25,K4"), "freedom")
    found = dict(zip(GAME.features["freedom"].names, row, strict=True))
    expected = {
        "own moves": 5 / 12,
        "own safe moves": 4 / 4,  # all but 10-15
        "own runaways": 1 / 2,  # the man on 25
        "own lead": 8 / 5,
        "opposing moves": 4 / 12,
        "opposing safe moves": 3 / 4,  # all but 19-15
        "opposing trapped kings": 0,
        "opposing lead": 0,
        "the move": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_safe_move_is_one_after_which_the_piece_cannot_be_jumped():
    rng, here = random.Random(1), GAME.start
    column = GAME.features["freedom"].names.index("own safe moves")
    for _ in range(300):
        moves = here.moves()
        if "-" in str(moves[0]):
            safe = 0
            for move in moves:
                after = unpack(move.position.board)
                target = after[1] & ~rotated(unpack(here.board)[0])
                safe += not all_victims(after, after[0]) & target
            assert selfplay.features(here, "freedom")[column] * 4 == min(safe, 8)
        here = rng.choice(moves).position
        here = here if here.result is None else GAME.start


def test_a_pattern_has_a_state_for_each_way_to_fill_its_own_squares():
    rows = selfplay.generate(GAME, "random", 30, features="blocks")
    masks = [unpack(board) for board in rows["board"]]
    for name, states in zip(GAME.features["blocks"].names, rows["features"].T, strict=True):
        numbers = [int(word) for word in name.split() if word.isdigit()]
        is_row = name.startswith("row")
        if numbers:
            squares = mask_of(
                *(range(4 * numbers[0] - 3, 4 * numbers[0] + 1) if is_row else numbers)
            )
            fillings = [tuple(mask & squares for mask in each[: 2 + is_row]) for each in masks]
            pairs = set(zip(fillings, states, strict=True))
            assert len(pairs) == len(set(fillings)) == len(set(states)) > 10
    assert {"block 10 11 14 15 18 19 22 23", "diagonal 2 6 9 13"} < {*GAME.features["blocks"].names}
