"""The torch half of a network learner: the model, its losses and its gradient steps."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from games.compiled.arrays import Ints, Matrix
from games.errors import InputError, quote
from learners.network.soap import Soap
from learners.network.weights import SoapState, Weights

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # from the logits and the targets


def check_device(name: str) -> None:
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"torch cannot use device {quote(name)} here: set device=cpu") from None


def logits(parameters: Sequence[torch.Tensor], features: torch.Tensor) -> torch.Tensor:
    """The network's outputs before their sigmoids. Weights and biases alternate in `parameters`."""
    *hidden, (weights, biases) = zip(parameters[::2], parameters[1::2], strict=True)
    for hidden_weights, hidden_biases in hidden:
        features = torch.addmm(hidden_biases, features, hidden_weights).relu_()
    return torch.addmm(biases, features, weights)


cross_entropy: Loss = functional.binary_cross_entropy_with_logits


def comparison_loss(results: Sequence[int], sharpness: float) -> Loss:
    """For pairs of rows, each a board after a move: the first should be worse for the opponent.

    A target is the board's result if the game is over, and otherwise NaN.
    """

    def loss(outputs: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
        expected = results[0] + outputs.sigmoid() @ outputs.new_tensor(np.diff(results))
        chosen, other = torch.where(known.isnan(), expected.view(-1, 2), known).unbind(dim=1)
        return functional.softplus(sharpness * (chosen - other)).mean()

    return loss


class Trainer:
    """Trains a copy of the weights on a device, and hands back the result after each round."""

    def __init__(
        self,
        weights: Weights,
        states: list[SoapState[Matrix]],
        steps: Ints,
        device: str,
        threads: int,
    ) -> None:
        self.weights, self.states, self.steps = weights, states, steps
        self.device, self.threads = device, threads
        self.parameters = [
            self._copy(array).requires_grad_() for array in weights.arrays().values()
        ]
        self.optimisers = [Soap(SoapState(*map(self._copy, state))) for state in states]

    def _copy(self, array: Matrix) -> torch.Tensor:
        return torch.tensor(np.ascontiguousarray(array), device=self.device)

    @contextlib.contextmanager
    def round(self) -> Iterator[None]:
        # Both of these belong to the thread. The averages of unused weights decay into denormal
        # numbers, which are many times slower to compute with.
        torch.set_num_threads(self.threads)
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(False)
        self.weights.assign([parameter.numpy(force=True) for parameter in self.parameters])
        for state, optimiser in zip(self.states, self.optimisers, strict=True):
            for array, tensor in zip(state, optimiser.state, strict=True):
                np.copyto(array, tensor.numpy(force=True))

    def step(self, loss_of: Loss, features: Matrix, targets: Matrix, rate: float) -> float:
        """One step on one batch. Returns the loss before it."""
        inputs, wanted = (torch.from_numpy(array).to(self.device) for array in (features, targets))
        loss = loss_of(logits(self.parameters, inputs), wanted)
        gradients = torch.autograd.grad(loss, self.parameters)
        self.steps[0] += 1
        with torch.no_grad():
            for layer, optimiser in enumerate(self.optimisers):
                weights, biases = self.parameters[2 * layer : 2 * layer + 2]
                gradient = torch.vstack(gradients[2 * layer : 2 * layer + 2])
                change = optimiser.direction(gradient, int(self.steps[0])).mul_(rate)
                weights -= change[:-1]
                biases -= change[-1]
        return loss.item()
