import numpy as np
import pytest
import torch

import selfplay
from games.compiled import kernel
from games.compiled.arrays import Vector
from learners.learner import Stint
from learners.network.inference import Network, sigmoid
from learners.network.learner import NetworkLearner, new_actor
from learners.network.soap import WARM_UP_STEPS, Soap
from learners.network.td_gammon import TdGammon
from learners.network.trainer import logits
from learners.network.weights import SoapState, Weights, new_soap_state
from learners.schedule import Budget
from learners.self_play import lambda_returns
from learners.workers import Workers

torch.set_num_threads(1)
BACKGAMMON = selfplay.world("backgammon")
TIC_TAC_TOE = selfplay.world("tic-tac-toe")


def features_of(features, board):
    out = np.zeros(len(features.names), np.float32)
    features.write(board, out)
    return torch.from_numpy(out)


def random_network(game, hidden):
    features = next(iter(game.features.values()))
    weights = Weights([len(features.names), *hidden, len(game.results) - 1])
    rng = np.random.default_rng(1)
    weights.assign([rng.normal(0, 0.1, array.shape) for array in weights.arrays().values()])
    return Network(game, features, weights, rectified=True), features, weights


@pytest.mark.parametrize("hidden", [[1], [128, 64], [65, 200, 7]])
def test_compiled_inference_agrees_with_torch_over_a_run_of_boards(hidden):
    network, features, weights = random_network(BACKGAMMON, hidden)
    parameters = [torch.tensor(array) for array in weights.arrays().values()]
    for move in BACKGAMMON.start.moves((2, 2)):
        board = move.position.board
        chances = logits(parameters, features_of(features, board)[None]).sigmoid()[0].numpy()
        assert network.value(board) == pytest.approx(chances @ [1, 1, 2, 1, 1] - 3, abs=1e-5)
        assert network.chances == pytest.approx(chances, abs=1e-5)


@kernel
def apply_sigmoid(numbers: Vector) -> None:
    for index in range(len(numbers)):
        numbers[index] = sigmoid(numbers[index])


def test_the_fast_sigmoid_is_accurate():
    numbers = np.array([*np.linspace(-30, 30, 999), -1e30, 1e30], np.float32)
    expected = torch.tensor(numbers, dtype=torch.float64).sigmoid().numpy()
    apply_sigmoid(numbers)
    assert numbers == pytest.approx(expected, rel=1e-5)


def test_lambda_returns_change_sides_and_stop_at_an_exploring_move():
    chances = np.array([[0.9, 0.1], [0.6, 0.2], [0.8, 0.4], [1, 1]])
    values = chances - 0.5
    lambda_returns(values, [0, 1, 0, 0], 0.5, 1)
    assert values + 0.5 == pytest.approx(np.array([[0.85, 0.25], [0.6, 0.2], [0.4, 0.2], [1, 1]]))


def test_gamma_shrinks_a_result_once_for_each_turn():
    values = np.array([[0.0], [0.0], [1.0]])
    lambda_returns(values, [0, 0, 0], 1, 0.5)
    assert values.ravel() == pytest.approx([0.125, -0.25, 0.5])


@pytest.mark.parametrize("game", [BACKGAMMON, TIC_TAC_TOE])
def test_with_lambda_one_each_seat_learns_its_own_result(game):
    settings = NetworkLearner.resolve(game, {"epsilon": 0, "random_plies": 0, "depth": 1})
    actor = new_actor(game, settings, 1, random_network(game, [8])[2])
    referee = actor.self_play.referee
    for number in range(10):
        targets = actor.gather(range(number, number + 1), np.zeros(1), np.ones(1)).targets
        points = targets @ np.diff(game.results) + game.results[0]
        assert len(points) == referee.history.ply
        assert points[::-2] == pytest.approx(-referee.points, abs=1e-5)
        assert points[-2::-2] == pytest.approx(referee.points, abs=1e-5)


def new_soap(rows, columns):
    return Soap(SoapState(*map(torch.tensor, new_soap_state(rows, columns))))


def test_soap_without_its_rotations_is_adam():
    weights = torch.zeros(700, 700, requires_grad=True)
    adam, soap = torch.optim.Adam([weights], lr=1, betas=(0.9, 0.99)), new_soap(700, 700)
    generator = torch.Generator().manual_seed(1)
    for step in range(1, 6):
        weights.grad, before = (
            2 + torch.rand(700, 700, generator=generator),
            weights.detach().clone(),
        )
        direction = soap.direction(weights.grad.clone(), step) * WARM_UP_STEPS / step
        adam.step()
        assert torch.allclose(direction, before - weights, atol=1e-4)


def test_soap_solves_a_problem_with_correlated_inputs_far_sooner_than_adam():
    generator = torch.Generator().manual_seed(1)
    mixing = torch.linalg.qr(torch.randn(20, 20, generator=generator))[0] * torch.logspace(
        0, -2, 20
    )
    wanted = torch.randn(20, 4, generator=generator)

    def error_after_training(soap):
        weights = torch.zeros(20, 4)
        for step in range(1, 600):
            inputs = torch.randn(32, 20, generator=generator) @ mixing.T
            weights -= (
                0.05
                * (1 - step / 600)
                * soap.direction(inputs.T @ inputs @ (weights - wanted), step)
            )
        return (weights - wanted).square().mean()

    empty = torch.zeros(0, 0)
    adam = Soap(SoapState(torch.zeros(20, 4), torch.zeros(20, 4), empty, empty, empty, empty))
    assert error_after_training(new_soap(20, 4)) < error_after_training(adam) / 10


@pytest.mark.parametrize("lambda_", [0, 0.3, 1])
def test_td_gammon_follows_the_update_that_autograd_gives(lambda_):
    """Two whole games of the textbook rule, with the network's values seen from the first seat."""
    game, rate = selfplay.world("hypergammon"), 0.1
    learner = TdGammon(game, TdGammon.resolve(game, {"lambda": lambda_, "hidden": 7}), seed=3)
    assert learner.weights.sizes == (198, 7, 5)
    arrays = learner.weights.arrays().values()
    parameters = [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in arrays]

    def first_seats_chances(board, ply):
        points = game.rules.result(board)
        if points is None:
            w1, b1, w2, b2 = parameters
            hidden = (features_of(learner.features, board).double() @ w1 + b1).sigmoid()
            chances = (hidden @ w2 + b2).sigmoid()
        else:
            chances = (points >= torch.tensor(game.results[1:])).double()
        return 1 - chances.flip(0) if ply % 2 else chances

    learner.prepare()
    for number in range(2):
        with Workers(1) as workers:
            learner.train(Stint(range(number, number + 1), Budget(2), 0), workers)
        history = learner.self_play.referee.history
        traces = [[torch.zeros_like(parameter) for parameter in parameters] for _ in range(5)]
        for ply in range(history.ply):
            now = first_seats_chances(history.boards[ply], ply)
            errors = (first_seats_chances(history.boards[ply + 1], ply + 1) - now).detach()
            for output, trace in enumerate(traces):
                gradients = torch.autograd.grad(now[output], parameters, retain_graph=True)
                trace[:] = [lambda_ * old + new for old, new in zip(trace, gradients, strict=True)]
            with torch.no_grad():
                for error, trace in zip(errors, traces, strict=True):
                    for parameter, eligibility in zip(parameters, trace, strict=True):
                        parameter += rate * error * eligibility
        for ours, theirs in zip(arrays, parameters, strict=True):
            assert ours == pytest.approx(theirs.detach().numpy(), abs=2e-6)


def test_a_short_run_teaches_the_network_backgammon():
    run = selfplay.train(BACKGAMMON, games=8000, seed=1)
    assert run.metrics[0]["strength"] < -1
    assert selfplay.match(BACKGAMMON, run.checkpoint, "pubeval", 2000).points_interval[0] > 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_the_learner_trains_and_resumes_on_a_gpu():
    run = selfplay.train(BACKGAMMON, games=4000, settings={"device": "cuda"})
    selfplay.train(resume=run.path, games=8000)
    assert selfplay.match(BACKGAMMON, run.checkpoint, "random", 200).score > 0.95
