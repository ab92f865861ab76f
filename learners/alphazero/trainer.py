"""The gradient steps of AlphaZero."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from games.compiled import Compiled, kernel
from games.compiled.arrays import Boards, Ints, Matrix
from games.core.game import Game
from games.core.rules import legal_moves
from games.errors import InputError
from learners import torch_setup
from learners.alphazero.actor import FIRST_MOVE, MOVES_DRAWN, ROLL, VALUE
from learners.alphazero.encoding import Encoding, new_encoding
from learners.alphazero.model import Model, ModelError, as_array, explaining, seeded
from learners.network.fitting.model import SoapState, new_soap_state
from learners.network.fitting.soap import Soap
from learners.rounds.experience import Experience
from learners.rounds.learner import RoundSettings
from learners.state import Arrays

NO_MOVE = -1e4  # the logit that pads a row. It is finite, so that 0 times its logarithm is 0


class Positions(Compiled):
    """A batch, with each position seen through a symmetry. Its moves are listed when needed."""

    encoding: Encoding
    boards: Boards
    rolls: Ints
    symmetries: Ints
    moves: Boards

    def __init__(self, game: Game) -> None:
        self.encoding, self.moves = new_encoding(game), game.rules.new_boards(game.max_moves)

    @kernel
    def list_moves(self, row: int) -> int:
        return legal_moves(self.encoding.rules, self.boards[row], self.rolls[row], self.moves)

    @kernel
    def write_inputs(self, inputs: Matrix) -> int:
        """Returns the most moves that any position has."""
        most = 0
        for row in range(len(self.boards)):
            board, symmetry = self.boards[row], self.symmetries[row]
            self.encoding.write_inputs(board, self.rolls[row], symmetry, inputs[row])
            most = max(most, self.list_moves(row))
        return most

    @kernel
    def write_logits(self, policies: Matrix, logits: Matrix) -> None:
        for row in range(len(self.boards)):
            board, moves = self.boards[row], self.moves[: self.list_moves(row)]
            self.encoding.write_logits(
                board, moves, self.symmetries[row], policies[row], logits[row]
            )

    @kernel
    def add_gradients(self, of_logits: Matrix, of_policies: Matrix) -> None:
        for row in range(len(self.boards)):
            board, moves = self.boards[row], self.moves[: self.list_moves(row)]
            symmetry = self.symmetries[row]
            self.encoding.add_gradient(board, moves, symmetry, of_logits[row], of_policies[row])


class MoveLogits(torch.autograd.Function):
    """From the policy's planes to a logit for each legal move, as a step that torch can train."""

    @staticmethod
    def forward(
        context: Any, policy: torch.Tensor, positions: Positions, most: int
    ) -> torch.Tensor:
        context.positions, context.shape = positions, policy.shape
        logits = np.full((len(policy), most), NO_MOVE, np.float32)
        positions.write_logits(as_array(policy), logits)
        return torch.from_numpy(logits).to(policy.device)

    @staticmethod
    def backward(context: Any, *of_logits: torch.Tensor) -> Any:
        of_policy = np.zeros(context.shape, np.float32)
        context.positions.add_gradients(as_array(of_logits[0]), of_policy)
        return torch.from_numpy(of_policy).to(of_logits[0].device), None, None


def usual_loss(
    logits: torch.Tensor, values: torch.Tensor, policy: torch.Tensor, returns: torch.Tensor
) -> torch.Tensor:
    return functional.cross_entropy(logits, policy) + functional.mse_loss(values, returns)


class SoapOptimiser(torch.optim.Optimizer):
    """SOAP for any module. Each tensor counts as a matrix, with a row for each of its outputs."""

    def __init__(self, parameters: Iterable[torch.Tensor], rate: float, decay: float) -> None:
        super().__init__(parameters, {"lr": rate, "weight_decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for parameter in group["params"]:
            if parameter.grad is None:
                continue
            shape = parameter.squeeze().shape
            gradient = parameter.grad.reshape(shape[0] if shape else 1, -1)
            if not (state := self.state[parameter]):
                blank = new_soap_state(*gradient.shape)._asdict()
                state |= {name: gradient.new_tensor(array) for name, array in blank.items()}
                state["step"] = torch.zeros(())
            state["step"] += 1
            soap = Soap(SoapState(*(state[name] for name in SoapState._fields)))
            direction = soap.direction(gradient, int(state["step"])).view(parameter.shape)
            parameter.mul_(1 - group["lr"] * group["weight_decay"])
            parameter.sub_(direction, alpha=group["lr"])


class Trainer:
    """A module may have its own methods `loss` and `optimiser`, in place of the usual ones."""

    def __init__(self, game: Game, model: Model, weights: Arrays, settings: RoundSettings) -> None:
        self.model = model.copy_with(weights, settings.device, settings.bfloat16)
        self.settings = settings
        self.positions, module = Positions(game), self.model.module.train()
        self.loss = getattr(module, "loss", usual_loss)
        self.peak = settings.rate.peak
        own = getattr(module, "optimiser", None) or getattr(module, "optimizer", None)
        with explaining("making the optimiser"):
            self.optimiser = (
                own(self.peak)
                if own
                else SoapOptimiser(module.parameters(), self.peak, settings.decay)
            )
        if not isinstance(self.optimiser, torch.optim.Optimizer):
            raise ModelError("the model's method optimiser(rate) must return one torch optimiser")
        self.peaks = [group["lr"] for group in self.optimiser.param_groups]

    def optimiser_arrays(self) -> Arrays:
        return {
            f"{type(self.optimiser).__name__}.{number}.{name}": as_array(
                torch.as_tensor(value)[None]
            )
            for number, state in self.optimiser.state_dict()["state"].items()
            for name, value in state.items()
            if value is not None
        }

    def load_optimiser(self, arrays: Arrays) -> None:
        state: dict[int, dict[str, torch.Tensor]] = {}
        try:
            for key, array in arrays.items():
                number, name = key.removeprefix(f"{type(self.optimiser).__name__}.").split(".", 1)
                state.setdefault(int(number), {})[name] = torch.tensor(array)[0]
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        except (ValueError, KeyError, IndexError):
            raise InputError(
                "the run had another optimiser: to change it, start a new run with --from"
            ) from None

    def fit(
        self, batches: Sequence[Experience], rate: float, generator: np.random.Generator
    ) -> list[float]:
        """Returns the loss before each step."""
        for group, peak in zip(self.optimiser.param_groups, self.peaks, strict=True):
            group["lr"] = peak * rate / (self.peak or 1)
        seed = int(generator.integers(2**63))  # for layers such as dropout
        with torch_setup.training(self.settings.threads), seeded(seed, self.settings.device):
            return [self._step(batch, generator) for batch in batches]

    def _step(self, batch: Experience, generator: np.random.Generator) -> float:
        positions, device = self.positions, self.settings.device
        positions.boards, positions.rolls = batch.boards, batch.targets[:, ROLL].astype(np.int64)
        positions.symmetries = generator.integers(
            len(positions.encoding.symmetries), size=len(batch)
        )
        inputs = np.empty((len(batch), math.prod(self.model.input_shape)), np.float32)
        most = positions.write_inputs(inputs)
        policy, values = self.model.outputs(inputs)
        logits = MoveLogits.apply(policy, positions, most)  # type: ignore[no-untyped-call]
        targets = torch.from_numpy(batch.targets).to(device)
        with explaining("training the model"):
            drawn = targets[:, FIRST_MOVE:].long()
            improved = torch.zeros_like(logits).scatter_add_(
                1, drawn, torch.ones_like(drawn).float()
            )
            loss = self.loss(logits, values, improved / MOVES_DRAWN, targets[:, VALUE])
            if not (torch.is_tensor(loss) and loss.numel() == 1):
                raise ModelError("the model's method loss must return one number, as a tensor")
            if not math.isfinite(number := loss.item()):
                raise ModelError("the loss is NaN or infinite: check the model, or lower the rate")
            self.optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimiser.step()
        return float(number)
