"""The torch half of a network learner: the model, its losses and its gradient steps."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from games.compiled.arrays import Matrix
from learners import torch_setup
from learners.network.fitting.model import SoapState, TrainingState
from learners.network.fitting.pattern_rows import PatternRows
from learners.network.fitting.soap import Soap, Whitener
from learners.network.inference import ACTIVATIONS, SQUARED_RELU
from learners.network.pattern_network import PatternWeights
from learners.network.settings import DenseSettings
from learners.patterns.layout import Patterns

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # from the logits and the targets
# In bfloat16, torch keeps code for the last 1,024 sizes of batch. Ours vary, and it takes
# gigabytes.
KERNEL_CACHE_SIZES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")


def activated(rectified: torch.Tensor, activation: int) -> torch.Tensor:
    return rectified * rectified if activation == SQUARED_RELU else rectified


def logits(
    parameters: Sequence[torch.Tensor],
    features: torch.Tensor,
    activation: int,
    bfloat16: bool = False,
) -> torch.Tensor:
    """The network's outputs before their sigmoids. Weights and biases alternate in `parameters`."""
    *hidden, (weights, biases) = zip(parameters[::2], parameters[1::2], strict=True)
    units = features
    with torch.autocast(features.device.type, torch.bfloat16, enabled=bfloat16):
        for hidden_weights, hidden_biases in hidden:
            units = activated(torch.addmm(hidden_biases, units, hidden_weights).relu_(), activation)
    return torch.addmm(biases, units.float(), weights)


def return_loss(results: Sequence[int], gap_weight: float) -> Loss:
    """The cross-entropy with the target chances, and the squared error in the gaps to rivals.

    The last column of the targets is 1 if the board is a rival of the one in the row before.
    """

    def loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        chances, is_rival = targets[:, :-1], targets[:, -1]
        total = functional.binary_cross_entropy_with_logits(outputs, chances)
        if is_rival[1:].any():
            errors = (outputs.sigmoid() - chances) @ outputs.new_tensor(np.diff(results))
            total = total + gap_weight * (is_rival[1:] * errors.diff().square()).mean()
        return total

    return loss


def comparison_loss(results: Sequence[int], sharpness: float) -> Loss:
    """For pairs of rows, each a board after a move: the first should be better for the mover.

    The targets are each board's result, or NaN if it has none, and then its sign for the mover.
    """

    def loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        known, signs = targets[:, :2], targets[:, 2:]
        expected = results[0] + outputs.sigmoid() @ outputs.new_tensor(np.diff(results))
        values = signs * torch.where(known.isnan(), expected.view(-1, 2), known)
        chosen, other = values.unbind(dim=1)
        return functional.softplus(sharpness * (other - chosen)).mean()

    return loss


class Trainer:
    """Trains a copy of the weights on a device, and hands back the result after each round."""

    def __init__(self, model: TrainingState, settings: DenseSettings) -> None:
        self.model, self.settings = model, settings
        for variable in KERNEL_CACHE_SIZES if settings.bfloat16 else ():
            os.environ.setdefault(variable, "16")
        self.parameters = [self._copy(array).requires_grad_() for array in self.dense_arrays()]
        self.optimisers = [Soap(SoapState(*map(self._copy, state))) for state in model.soap]
        self.activation = ACTIVATIONS[settings.activation]

    def dense_arrays(self) -> list[Matrix]:
        return list(self.model.weights.arrays().values())

    def _copy(self, array: Matrix) -> torch.Tensor:
        return torch.tensor(np.ascontiguousarray(array), device=self.settings.device)

    @contextlib.contextmanager
    def round(self) -> Iterator[None]:
        with torch_setup.training(self.settings.threads):
            yield
        for array, parameter in zip(self.dense_arrays(), self.parameters, strict=True):
            np.copyto(array, parameter.numpy(force=True))
        for state, optimiser in zip(self.model.soap, self.optimisers, strict=True):
            for array, tensor in zip(state, optimiser.state, strict=True):
                np.copyto(array, tensor.numpy(force=True))

    def step(self, loss_of: Loss, inputs: np.ndarray, targets: Matrix, rate: float) -> float:
        """One step on one batch of features. Returns the loss before it."""
        outputs = logits(
            self.parameters, self.to_device(inputs), self.activation, self.settings.bfloat16
        )
        loss = loss_of(outputs, self.to_device(targets))
        self.descend(torch.autograd.grad(loss, self.parameters), rate)
        return loss.item()

    def to_device(self, array: Matrix) -> torch.Tensor:
        return torch.from_numpy(array).to(self.settings.device)

    def descend(self, gradients: Sequence[torch.Tensor], rate: float) -> None:
        self.model.steps[0] += 1
        with torch.no_grad():
            for layer, optimiser in enumerate(self.optimisers):
                weights, biases = self.parameters[2 * layer : 2 * layer + 2]
                gradient = torch.vstack(tuple(gradients[2 * layer : 2 * layer + 2]))
                change = optimiser.direction(gradient, int(self.model.steps[0])).mul_(rate)
                weights.mul_(1 - rate * self.settings.decay).sub_(change[:-1])
                biases -= change[-1]


class PatternTrainer(Trainer):
    """Compiled code trains the first layer where it lies, and torch the layers after it."""

    def __init__(self, model: TrainingState, settings: DenseSettings, patterns: Patterns) -> None:
        super().__init__(model, settings)
        assert isinstance(model.weights, PatternWeights) and model.rows is not None
        self.rows = PatternRows(patterns, model.weights, model.rows.squares, 2 * settings.batch)
        self.whitener = Whitener(*map(torch.from_numpy, model.rows[1:]))

    def dense_arrays(self) -> list[Matrix]:
        return super().dense_arrays()[2:]

    def step(self, loss_of: Loss, inputs: np.ndarray, targets: Matrix, rate: float) -> float:
        """One step on one batch of boards."""
        self.rows.forward(inputs)
        block = self.rows.sums[: len(inputs)]
        sums = self.to_device(block[:, : self.model.weights.sizes[1]]).requires_grad_()
        units = activated(sums.relu(), self.activation)
        outputs = logits(self.parameters, units, self.activation, self.settings.bfloat16)
        loss = loss_of(outputs, self.to_device(targets))
        of_sums, *gradients = torch.autograd.grad(loss, [sums, *self.parameters])
        self.descend(gradients, rate)
        whitened = self.whitener.whitened(of_sums.cpu(), int(self.model.steps[0]))
        block[:, : whitened.shape[1]] = whitened.numpy()
        self.rows.backward(block, rate)
        return loss.item()
