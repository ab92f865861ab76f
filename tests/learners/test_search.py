import math
import random
import subprocess
import sys

import numpy as np
import pytest

import selfplay
from games.core.referee import Referee
from learners.evaluator import FunctionEvaluator
from learners.linear.model import Linear
from learners.search import new_search
from selfplay.agents.deciding import referee_at

CHECKERS = selfplay.world("checkers")
TIC_TAC_TOE = selfplay.world("tic-tac-toe")


def random_evaluator(game, seed=1):
    features = next(iter(game.features.values()))
    return Linear(features, np.random.default_rng(seed).normal(0, 0.05, len(features.names)))


def random_line(game, rng, plies):
    """Some moves from the start that leave the game unfinished."""
    line, position = [], game.start
    for _ in range(plies):
        move = rng.choice(position.moves(rng.choice(list(game.rolls))))
        if move.position.result is not None:
            break
        line.append(move)
        position = move.position
    return line, position


def minimax(position, depth, evaluator, seen):
    if position.result is not None:
        return position.result * 100
    if position in seen:
        return 0
    if depth <= 0 and not position.game.rules.forcing(position.board):
        return evaluator.value(position.board)
    after = (move.position for move in position.moves())
    return max(-minimax(next_one, depth - 1, evaluator, seen | {position}) for next_one in after)


def alpha_beta_cases():
    rng = random.Random(1)
    for plies in (0, 6, 12, 20, 30, 40, 50, 60):
        yield *random_line(CHECKERS, rng, plies), 4
    for fen in ("B:WK32,K20:BK1,K9", "W:WK10,24:BK18,5,K3"):
        yield [], CHECKERS.position(fen), 6
    for plies in range(2, 6):
        yield *random_line(TIC_TAC_TOE, rng, plies), 5


@pytest.mark.parametrize("case", range(14))
def test_alpha_beta_returns_plain_minimaxs_value_and_the_leaf_that_it_came_from(case):
    past, position, depth = list(alpha_beta_cases())[case]
    game, seen = position.game, {move.before for move in past} | {position}
    evaluator = random_evaluator(game)
    exact = [-minimax(move.position, depth - 1, evaluator, seen) for move in position.moves()]
    search = new_search(game, evaluator, depth)
    assert exact[search.choose(referee_at(position, None, past))] == pytest.approx(max(exact))
    assert search.value == pytest.approx(np.clip(max(exact), -1, 1))
    at_leaf = evaluator.value(search.leaf) if math.isnan(search.leaf_result) else search.leaf_result
    assert search.leaf_sign * at_leaf == pytest.approx(search.value)
    search.multi_pv = True
    search.choose(referee_at(position, None, past))
    assert np.clip(search.values[: len(exact)], -100, 100) == pytest.approx(exact)


def expectimax(move, depth, evaluator):
    after = move.position
    if after.result is not None or depth == 1:
        return -(evaluator.value(after.board) if after.result is None else after.result)
    rolls = after.game.rolls.items()
    return -sum(
        p * max(expectimax(m, depth - 1, evaluator) for m in after.moves(r)) for r, p in rolls
    )


@pytest.mark.parametrize(
    ("name", "plies", "depth"),
    [("backgammon", 30, 1), ("backgammon", 9, 2), ("hypergammon-2", 9, 3)],
)
def test_expectimax_without_its_filter_returns_the_brute_force_value(name, plies, depth):
    game = selfplay.world(name)
    position, evaluator = random_line(game, random.Random(2), plies)[1], random_evaluator(game)
    exact = [expectimax(move, depth, evaluator) for move in position.moves((4, 2))]
    search = new_search(game, evaluator, depth, candidates=10**6, margin=math.inf)
    assert exact[search.choose(referee_at(position, (4, 2)))] == pytest.approx(max(exact))
    assert search.values[: len(exact)] == pytest.approx(exact)


def test_the_filter_follows_only_the_best_looking_moves():
    game = selfplay.world("backgammon")
    evaluator, moves = random_evaluator(game), game.start.moves((4, 2))
    search = new_search(game, evaluator, 2, candidates=3, margin=math.inf)
    search.choose(referee_at(game.start, (4, 2)))
    static_values = np.argsort([evaluator.value(move.position.board) for move in moves])
    assert set(np.flatnonzero(np.isfinite(search.values[: len(moves)]))) == set(static_values[:3])


@pytest.mark.parametrize(("margin", "depth"), [(math.inf, 3), (0, 1)])
def test_the_filter_narrows_with_depth_and_a_clear_move_ends_the_search(margin, depth):
    game = selfplay.world("hypergammon")
    search = new_search(game, random_evaluator(game), 3, margin=margin)
    search.choose(referee_at(game.start, (1, 1)))
    count = len(game.start.moves((1, 1)))
    assert count > 6 and search.depth_reached == depth
    assert np.isfinite(search.values[:count]).sum() == (3 if depth > 1 else count)


@pytest.mark.parametrize(("margin", "judged"), [(math.inf, 4), (0, 2)])
def test_only_the_scouts_best_moves_are_judged(margin, judged):
    game = selfplay.world("backgammon")
    evaluator, pruning_net = random_evaluator(game), random_evaluator(game, seed=2)
    boards = [move.position.board for move in game.start.moves((4, 2))]
    evaluator.pruning_net = pruning_net
    search = new_search(game, evaluator, 1, shortlist=4)
    search.prunes_root, search.shortlist_margin = True, margin
    choice = search.choose(referee_at(game.start, (4, 2)))
    shortlist = np.argsort([pruning_net.value(board) for board in boards])[:judged]
    assert set(np.flatnonzero(np.isfinite(search.values[: len(boards)]))) == set(shortlist)
    assert choice == min(shortlist, key=lambda move: evaluator.value(boards[move]))


@pytest.mark.parametrize(
    "fen", ["B:WK32:BK1,K2,K3", "B:WK1:BK30,K31,K32", "W:WK4,K29,K1:BK28", "B:WK18:BK1,K2,K3"]
)
@pytest.mark.parametrize("seed", range(2))
def test_three_kings_beat_one(fen, seed):
    search, referee = (
        new_search(CHECKERS, FunctionEvaluator(CHECKERS.material), 8),
        Referee(CHECKERS.rules, seed),
    )
    referee.begin(CHECKERS.position(fen).board, 0)
    while not referee.over:
        referee.play(search.choose(referee))
    assert (referee.points, referee.history.ply % 2) == (-1, 1)


def test_the_side_ahead_avoids_a_repetition_and_the_side_behind_seeks_it():
    agent, position, past = (
        selfplay.agent("material@depth=2", CHECKERS),
        CHECKERS.position("B:WK32:BK1,K4"),
        [],
    )
    for name in ("1-6", "32-28", "6-1", "28-32"):
        past.append(position.move(name))
        position = past[-1].position
    assert "1-6" not in {str(agent.choose(position, past=past)) for _ in range(30)}
    assert {str(agent.choose(past[-1].before, past=past[:-1])) for _ in range(30)} == {"28-32"}


def test_the_faster_win_is_preferred():
    agent, position = (
        selfplay.agent("perfect@depth=9", TIC_TAC_TOE),
        TIC_TAC_TOE.position("XX.O...O."),
    )
    assert {str(agent.choose(position)) for _ in range(20)} == {"c3"}


def test_equal_moves_are_chosen_between_at_random():
    agent = selfplay.agent("material@depth=3", CHECKERS)
    assert len({str(agent.choose(CHECKERS.start)) for _ in range(100)}) == 7


@pytest.mark.parametrize("name", ["checkers", "backgammon"])
def test_a_search_that_runs_out_of_time_uses_only_finished_work(name):
    game = selfplay.world(name)
    referee = referee_at(game.start, next(iter(game.first_rolls or game.rolls)))
    timed = new_search(game, random_evaluator(game), 6 if game.has_dice else 64, seconds=1e-9)
    choice = timed.choose(referee)
    assert timed.depth_reached < timed.depth and referee.history.ply == 0
    fixed = new_search(game, random_evaluator(game), timed.depth_reached)
    deeper = new_search(game, random_evaluator(game), timed.depth_reached + 1)
    fixed.choose(referee)
    deeper.multi_pv = True
    deeper.choose(referee)
    # Of a depth that was cut short, it uses the moves that were finished.
    assert timed.value in (pytest.approx(fixed.value), pytest.approx(deeper.values[choice]))


def test_mcts_takes_a_win_and_blocks_a_loss_from_either_seat():
    agent = selfplay.agent("mcts", TIC_TAC_TOE)
    assert str(agent.choose(TIC_TAC_TOE.position("XX.OO...."))) == "c3"
    assert str(agent.choose(TIC_TAC_TOE.position("XX..O...."))) == "c3"


def test_mcts_plays_games_with_dice():
    assert (
        selfplay.match("hypergammon-2", "mcts@simulations=100", "random", 300).points_interval[0]
        > 0
    )


def test_recursive_search_works_from_the_cache_in_another_process():
    arguments = "match checkers material@depth=4 random --games 4"
    command = [sys.executable, "-m", "selfplay", *arguments.split()]
    subprocess.run(command, capture_output=True, check=True)  # compiles all that the command needs
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "4, 0, 0" in done.stdout
