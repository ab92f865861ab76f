import numpy as np
import pytest
import torch
from scipy.optimize import isotonic_regression

import selfplay
from games.compiled import kernel
from games.compiled.arrays import Vector
from games.core.position import Position
from learners.evaluator import FunctionEvaluator
from learners.learner import TrainingSlice
from learners.network.fitting.model import SoapState, new_soap_state
from learners.network.fitting.soap import WARM_UP_STEPS, Soap
from learners.network.fitting.trainer import logits, return_loss
from learners.network.inference import RELU, SQUARED_RELU, Network, sigmoid
from learners.network.learner import NetworkLearner, new_actor
from learners.network.td_gammon import TdGammon
from learners.network.weights import Weights
from learners.rounds.experience import Experience
from learners.schedule import Budget
from learners.self_play import SelfPlay, lambda_returns
from learners.workers import Workers

torch.set_num_threads(1)
BACKGAMMON = selfplay.world("backgammon")
TIC_TAC_TOE = selfplay.world("tic-tac-toe")
PLAIN = {"features": "", "activation": "relu"}  # as `random_network` makes them


def features_of(features, board):
    out = np.zeros(len(features.names), np.float32)
    features.write(board, out)
    return torch.from_numpy(out)


def in_order(chances, game):
    return isotonic_regression(chances, weights=np.diff(game.results), increasing=False).x


def random_network(game, hidden, activation=RELU):
    features = next(iter(game.features.values()))
    weights = Weights([len(features.names), *hidden, len(game.results) - 1])
    rng = np.random.default_rng(1)
    weights.assign([rng.normal(0, 0.1, array.shape) for array in weights.arrays().values()])
    return Network(game, features, weights, activation), features, weights


@pytest.mark.parametrize("activation", [RELU, SQUARED_RELU])
@pytest.mark.parametrize("hidden", [[1], [128, 64], [65, 200, 7]])
@pytest.mark.parametrize(("game", "dice"), [(BACKGAMMON, (2, 2)), (TIC_TAC_TOE, None)])
def test_compiled_inference_agrees_with_torch_over_a_run_of_boards(game, dice, hidden, activation):
    network, features, weights = random_network(game, hidden, activation)
    parameters = [torch.tensor(array) for array in weights.arrays().values()]
    for move in game.start.moves(dice):
        board = move.position.board
        outputs = logits(parameters, features_of(features, board)[None], activation)
        chances = outputs.sigmoid()[0].numpy()
        points = game.results[0] + chances @ np.diff(game.results)
        assert network.value(board) == pytest.approx(points, abs=1e-4)
        assert network.outputs == pytest.approx(chances, abs=1e-4)
        assert network.chances == pytest.approx(in_order(chances, game), abs=1e-4)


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
    lambda_returns(values, values, [0, 1, 0, 0], [0, 1, 0, 1], 0.5, 1)
    assert values + 0.5 == pytest.approx(np.array([[0.85, 0.25], [0.6, 0.2], [0.4, 0.2], [1, 1]]))


def test_gamma_shrinks_a_result_once_for_each_turn():
    values = np.array([[0.0], [0.0], [1.0]])
    seats = [0, 1, 1]  # the second side takes an extra turn
    lambda_returns(values, values, [0, 0, 0], seats, 1, 0.5)
    assert values.ravel() == pytest.approx([-0.125, 0.25, 0.5])


@pytest.mark.parametrize("game", [BACKGAMMON, TIC_TAC_TOE])
def test_with_lambda_one_each_seat_learns_its_own_result(game):
    greedy = {"epsilon": 0, "random_plies": 0, "depth": 1, "features": next(iter(game.features))}
    settings = NetworkLearner.resolve(game, PLAIN | greedy)
    actor = new_actor(game, settings, 1, random_network(game, [8])[2:])
    referee = actor.self_play.referee
    for number in range(10):
        targets = actor.gather(
            range(number, number + 1), np.zeros(1), np.ones(1), np.ones(1)
        ).targets[:, :-1]
        points = targets @ np.diff(game.results) + game.results[0]
        assert len(points) == referee.history.ply
        assert points[::-2] == pytest.approx(-referee.points, abs=1e-5)
        assert points[-2::-2] == pytest.approx(referee.points, abs=1e-5)


def averaged_targets(rolls, lambda_, games=1):
    """The boards of seeded games, their targets in points, and the network that played."""
    network, _, weights = random_network(BACKGAMMON, [8])
    actor = new_actor(BACKGAMMON, NetworkLearner.resolve(BACKGAMMON, PLAIN), 1, (weights,))
    found = actor.gather(range(games), *np.array([[0.0], [lambda_], [rolls]]).repeat(games, 1))
    return found.boards, found.targets[:, :-1] @ np.diff(BACKGAMMON.results) - 3, network


def test_a_target_over_all_the_rolls_is_the_value_one_turn_deeper():
    boards, targets, network = averaged_targets(21, 0)
    position = Position(BACKGAMMON, boards[5], 0)
    best = [
        max(-network.value(move.position.board) for move in position.moves(roll))
        for roll in BACKGAMMON.rolls
    ]
    assert targets[5] == pytest.approx(np.dot(best, [*BACKGAMMON.rolls.values()]), abs=1e-4)
    # With lambda = 1, each later turn adds only the network's error there, and none of its luck.
    errors = [target - network.value(board) for board, target in zip(boards, targets, strict=True)]
    signed = np.array(errors[6:]) * (-1) ** np.arange(1, len(errors) - 5)
    assert averaged_targets(21, 1)[1][5] == pytest.approx(targets[5] + signed.sum(), abs=1e-3)


def test_a_few_rolls_give_the_same_target_on_average_with_less_scatter():
    exact, one, four = (averaged_targets(rolls, 0, games=30)[1] for rolls in (21, 1, 4))
    errors = four - exact
    assert abs(errors.mean()) < 3 * errors.std() / np.sqrt(len(errors))
    assert errors.var() < (one - exact).var() / 3


def test_a_poor_pruning_network_adds_no_bias_to_a_target_over_all_the_rolls():
    boards, exact, network = averaged_targets(21, 0, games=10)
    settings = NetworkLearner.resolve(BACKGAMMON, PLAIN | {"rolls": 21, "shortlist": 1})
    poor = network.weights.blank()
    poor.randomise(5)
    actor = new_actor(BACKGAMMON, settings, 1, (network.weights, poor))
    found = actor.gather(range(10), *np.array([[0.0], [0], [21]]).repeat(10, 1))
    errors = found.targets[:, :-1] @ np.diff(BACKGAMMON.results) - 3 - exact
    assert (found.boards == boards).all()
    assert abs(errors.mean()) < 3 * errors.std() / np.sqrt(len(errors))


def checkers_games(count, **settings):
    """Self-play on material alone. Yields it after each game."""
    game = selfplay.world("checkers")
    resolved = NetworkLearner.resolve(game, settings)
    self_play = SelfPlay(game, resolved, 1, FunctionEvaluator(game.material))
    self_play.resign, self_play.patience = resolved.resign, resolved.patience
    self_play.schedule(np.zeros(count))
    for number in range(count):
        self_play.play(0, number)
        yield self_play


def test_a_random_move_must_be_within_the_tolerance():
    def explored(tolerance):
        games = checkers_games(30, epsilon=1, random_plies=0, tolerance=tolerance, resign=0)
        return np.concatenate([game.explored[: game.referee.history.ply].copy() for game in games])

    assert explored(0).mean() > explored(1e-9).mean() + 0.05 > 0.1


@pytest.mark.parametrize(("resign", "patience"), [(0.001, 0), (0, 1)])
def test_most_dull_games_are_adjudicated_and_some_are_played_out(resign, patience):
    games = checkers_games(300, resign=resign, patience=patience, epsilon=0)
    assert 0.05 < np.mean([game.referee.over for game in games]) < 0.8
    assert all(game.referee.over for game in checkers_games(20, resign=0, patience=0))


def test_a_rival_is_the_next_best_move_and_is_given_the_same_roll():
    network, _, weights = random_network(BACKGAMMON, [8])
    settings = NetworkLearner.resolve(BACKGAMMON, {"rivals": 1, **PLAIN})
    actor, rolls = new_actor(BACKGAMMON, settings, 1, (weights,)), list(BACKGAMMON.rolls)
    found = actor.gather(range(1), np.zeros(1), np.full(1, 0.5), np.ones(1))
    dice = [rolls[roll] for roll in actor.self_play.referee.played[:40, 0]]
    points = found.targets[:, :-1] @ np.diff(BACKGAMMON.results)

    def ranked(board, roll):
        after = [move.position.board for move in Position(BACKGAMMON, board, 0).moves(roll)]
        return sorted(after, key=network.value)

    rows = np.flatnonzero(found.targets[:, -1] == 0)
    for ply in range(1, 40):
        row, choices = rows[ply], ranked(found.boards[rows[ply - 1]], dice[ply - 1])
        assert np.array_equal(found.boards[row : rows[ply + 1]], choices[:2])
        if len(choices) > 1:
            played, rival = (-network.value(ranked(each, dice[ply])[0]) for each in choices[:2])
            assert points[row + 1] - points[row] == pytest.approx(rival - played, abs=1e-4)


def test_shuffling_keeps_each_rival_behind_its_board():
    learner = NetworkLearner(BACKGAMMON, NetworkLearner.resolve(BACKGAMMON, {}), 1)
    is_rival = np.array([0, 1, 0, 0, 1] * 20)
    experience = Experience(np.arange(100), is_rival[:, None])
    order = learner.lessons(experience, np.random.default_rng(1)).boards
    assert sorted(order) == list(range(100)) != list(order)
    assert (np.diff(order)[is_rival[order[1:]] == 1] == 1).all()


@pytest.mark.parametrize(("wanted", "gap"), [([0.7, 0.7], 0), ([0.7, 0.6], 0.2)])
def test_the_loss_adds_only_the_error_in_the_gap_to_a_rival(wanted, gap):
    loss, outputs = return_loss([-1, 1], 0.2), torch.zeros(2, 1)
    apart, paired = (torch.tensor([wanted, [0, is_rival]]).T for is_rival in (0, 1))
    extra = loss(outputs, paired) - loss(outputs, apart)
    assert extra.item() == pytest.approx(0.2 * gap**2, abs=1e-6)


@pytest.mark.parametrize(
    ("world", "settings", "cause"),
    [
        ("checkers", {"shortlist": 3}, "for games with dice"),
        ("backgammon", {"hidden": [2048] * 4}, "lower hidden"),
        ("backgammon", {"hidden": [2048], "batch": 65536}, "lower batch"),
    ],
)
def test_settings_that_cannot_work_are_refused(world, settings, cause):
    with pytest.raises(selfplay.InputError, match=cause):
        selfplay.train(world, games=1, settings=settings)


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
            learner.train(TrainingSlice(range(number, number + 1), Budget(2), 0), workers)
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
    run = selfplay.train(BACKGAMMON, games=6000, seed=1)
    assert run.metrics[0]["strength"] < -1
    assert selfplay.match(BACKGAMMON, run.checkpoint, "pubeval", 2000).points_interval[0] > 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_the_learner_trains_and_resumes_on_a_gpu():
    run = selfplay.train(BACKGAMMON, games=4000, settings={"device": "cuda"})
    selfplay.train(resume=run.path, games=8000)
    assert selfplay.match(BACKGAMMON, run.checkpoint, "random", 200, judge="none").score > 0.95
