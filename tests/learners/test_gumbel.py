"""Gumbel search and its inputs. The worked cases are what mctx 0.0.71 gives."""

import weakref
from pathlib import Path

import numpy as np
import pytest
import torch

import selfplay
from games.core.game import FeatureSet
from learners.alphazero.actor import draw_evenly
from learners.alphazero.encoding import new_encoding
from learners.alphazero.gumbel import visits_due
from learners.alphazero.network import PolicyValueNetwork
from learners.alphazero.search import GumbelSearch
from learners.alphazero.trainer import MoveLogits, Positions
from selfplay.agents.deciding import referee_at

EXAMPLES = Path(__file__).parents[2] / "examples"
CODES, WIDTH = 101, 5


def moves(board, roll, after):
    for move in range(WIDTH):
        after[move, 0] = (board[0] * WIDTH + move + 1) % CODES
    return WIDTH


def result(board):
    return 0 if board[0] < 0 else None


def one_hot(board, out):
    for code in range(CODES):
        out[code] = code == board[0]


ENDLESS = selfplay.Game(
    name="endless",
    board=[0],
    moves=moves,
    result=result,
    max_moves=WIDTH,
    features={"code": FeatureSet(list(map(str, range(CODES))), one_hot)},
)


def arbitrary_network(inputs):
    codes, move = inputs.argmax(axis=1, keepdims=True), np.arange(WIDTH)
    policy, logits = np.zeros_like(inputs), (codes * 7 + move * 13 + codes * move % 5) % 17 / 8
    np.put_along_axis(policy, (codes * WIDTH + move + 1) % CODES, logits, axis=1)
    return policy, (codes[:, 0] * 37 % 41 - 20) / 25


def knowing_nothing(game):
    size = np.prod(new_encoding(game).policy_shape)
    return PolicyValueNetwork(game, lambda rows: (np.zeros((len(rows), size)), np.zeros(len(rows))))


@pytest.mark.parametrize(
    ("code", "simulations", "move", "visits", "policy"),
    [
        (0, 3, 3, [0, 1, 1, 1, 0], [0.0034, 0.01437, 0.11159, 0.86679, 0.00386]),
        (0, 16, 3, [1, 1, 1, 7, 6], [0.00151, 0.02073, 0.03387, 0.8456, 0.09829]),
        (9, 32, 4, [2, 2, 13, 2, 13], [0.0026, 0.06071, 0.19091, 0.4059, 0.33988]),
        (40, 50, 0, [21, 3, 3, 20, 3], [0.40225, 0.34742, 0.00017, 0.24644, 0.00371]),
    ],
)
def test_the_move_the_visits_and_the_policy_target_agree_with_mctx(
    code, simulations, move, visits, policy
):
    search = GumbelSearch(PolicyValueNetwork(ENDLESS, arbitrary_network), simulations)
    assert search.choose(referee_at(ENDLESS.position(f"first:{code}"), None)) == move
    assert search.visits[1 : 1 + WIDTH].tolist() == visits
    assert search.policy == pytest.approx(policy, abs=2e-5)
    assert search.nodes == simulations + 1


@pytest.mark.parametrize(
    ("considered", "survivors"),
    [
        (16, [16, 8, 4, 4]),
        (7, [7, 3, 3, 3, *[2] * 8]),
        (3, [3, 2, 2, 2, 1]),
        (2, [2, 2, 1]),
        (16, [*[16] * 3, *[8] * 6, *[4] * 12, *[2] * 28]),
    ],
)
def test_sequential_halving_agrees_with_mctx(considered, survivors):
    due = [visits_due(number, sum(survivors), considered) for number in range(sum(survivors))]
    assert due == np.repeat(range(len(survivors)), survivors).tolist()


def test_searches_in_one_batch_choose_as_they_do_alone():
    sizes = []

    def forward(inputs):
        sizes.append(len(inputs))
        return arbitrary_network(inputs)

    referees = [referee_at(ENDLESS.position(f"first:{code}"), None) for code in range(0, CODES, 5)]
    together = GumbelSearch(PolicyValueNetwork(ENDLESS, forward), 20).choose_all(referees)
    alone = GumbelSearch(PolicyValueNetwork(ENDLESS, arbitrary_network), 20)
    assert together == list(map(alone.choose, referees))
    assert sizes[0] >= len(referees) and len(sizes) <= 21


def test_a_search_frees_its_buffers_without_waiting_for_the_garbage_collector():
    search = GumbelSearch(PolicyValueNetwork(ENDLESS, arbitrary_network), 2)
    search.choose_all([referee_at(ENDLESS.start, None)])
    cache = weakref.ref(search.network.cache)
    del search
    assert cache() is None


def test_proofs_alone_solve_tic_tac_toe():
    game = selfplay.world("tic-tac-toe")
    search = GumbelSearch(knowing_nothing(game), 20_000)
    position = (
        game.start.moves()[0].position.moves()[0].position
    )  # a corner, and the edge beside it
    move = position.moves()[search.choose(referee_at(position, None))]
    worth = {one.move: one.value for one in selfplay.rate_moves("perfect", position)}
    assert search.value == round(worth[move]) == 1 and search.simulation < 20_000


def test_rolls_are_drawn_by_their_chances():
    game = selfplay.world("hypergammon-1")
    board = np.zeros(64, np.int8)
    board[[12, 32 + 9]] = 1  # a race of 12 pips against 9
    position = selfplay.Position(game, board, 0)
    (exact,) = selfplay.rate_moves("perfect", position, (1, 1))
    search = GumbelSearch(knowing_nothing(game), 20_000)
    search.multi_pv = True
    search.choose(referee_at(position, (1, 1)))
    assert abs(exact.value) < 0.95 and search.values[0] == pytest.approx(exact.value, abs=0.05)


@pytest.mark.parametrize("name", ["connect_four.py", "hex.py"])
def test_a_move_that_places_a_piece_has_the_logit_of_its_cell_under_each_symmetry(name):
    game = selfplay.world(str(EXAMPLES / name))
    encoding, position = new_encoding(game), game.start.moves()[1].position
    policy = np.zeros(encoding.policy_shape, np.float32)
    policy[2].flat = range(policy[2].size)  # the planes are the opponent's, empty, and the mover's
    after = np.array([move.position.board for move in position.moves()])
    placed = (game.turning(after) != position.board[: policy[2].size]).argmax(axis=1)
    logits = np.empty(len(after), np.float32)
    assert len(game.all_symmetries) == 2
    for number, symmetry in enumerate(game.all_symmetries):
        encoding.write_logits(position.board.copy(), after, number, policy.ravel(), logits)
        assert symmetry[logits.astype(int)].tolist() == placed.tolist()


@pytest.mark.parametrize("name", ["othello.py", "kalah.py", "pig.py"])
def test_the_gradient_of_the_logits_is_that_of_a_linear_map(name):
    game, rng = selfplay.world(str(EXAMPLES / name)), np.random.default_rng(0)
    positions, turns = Positions(game), game.survey.spread(20)
    positions.boards, positions.rolls = game.survey.before[turns], game.survey.rolls[turns]
    positions.symmetries = rng.integers(len(positions.encoding.symmetries), size=20)
    shapes = positions.encoding.input_shape, positions.encoding.policy_shape
    inputs, policy = (rng.normal(size=(20, np.prod(shape))).astype("f") for shape in shapes)
    policy = torch.tensor(policy, requires_grad=True)
    logits = MoveLogits.apply(policy, positions, positions.write_inputs(inputs))
    total = (logits * (logits > -1000) * torch.tensor(rng.normal(size=logits.shape))).sum()
    total.backward()
    assert (policy.grad * policy).sum().item() == pytest.approx(total.item(), rel=1e-3)


def test_the_drawn_moves_keep_the_policy_on_average():
    chances, drawn, counts = np.array([0.5, 0, 0.01, 0.49]), np.empty(32, np.float32), np.zeros(4)
    for offset in np.arange(0.005, 1, 0.01):
        draw_evenly(chances, offset, drawn)
        counts += np.bincount(drawn.astype(int), minlength=4)
    assert counts / counts.sum() == pytest.approx(chances, abs=1e-3)
