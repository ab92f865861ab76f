"""The torch half of the `network` learner: Adam steps on the cross-entropy of the chances."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.optim.adam import adam

from games.compiled.arrays import Matrix
from games.errors import InputError, quote
from learners.learner import Arrays

USUAL: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}


def check_device(name: str) -> None:
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"torch cannot use device {quote(name)} here: set device=cpu") from None


def logits(parameters: list[torch.Tensor], features: torch.Tensor) -> torch.Tensor:
    """The network's outputs before their sigmoids. Weights and biases alternate in `parameters`."""
    *hidden, (weights, biases) = zip(parameters[::2], parameters[1::2], strict=True)
    for hidden_weights, hidden_biases in hidden:
        features = torch.addmm(hidden_biases, features, hidden_weights).relu_()
    return torch.addmm(biases, features, weights)


class Adam:
    """Trains a copy of the weights on a device.

    `moments` is its state, as a checkpoint holds it.
    """

    def __init__(self, weights: Arrays, moments: Arrays, device: str, threads: int) -> None:
        self.device, self.threads = device, threads
        self.parameters = [self._tensor(array).requires_grad_() for array in weights.values()]
        self.moments = {name: self._tensor(array) for name, array in moments.items()}
        self.means = [self.moments[f"adam.mean.{name}"] for name in weights]
        self.squares = [self.moments[f"adam.square.{name}"] for name in weights]
        self.steps = list(self.moments["adam.steps"])

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(np.ascontiguousarray(array), device=self.device)

    def __enter__(self) -> None:
        # Both of these belong to the thread. Moments of unused weights decay into denormal
        # numbers, which are many times slower to compute with.
        torch.set_num_threads(self.threads)
        torch.set_flush_denormal(True)

    def __exit__(self, *exception: object) -> None:
        torch.set_flush_denormal(False)

    def step(self, features: Matrix, targets: Matrix, rate: float) -> float:
        """One step on one batch. Returns the loss before it."""
        inputs, wanted = (torch.from_numpy(array).to(self.device) for array in (features, targets))
        loss = functional.binary_cross_entropy_with_logits(logits(self.parameters, inputs), wanted)
        gradients = list(torch.autograd.grad(loss, self.parameters))
        with torch.no_grad():
            adam(
                self.parameters, gradients, self.means, self.squares, [], self.steps,
                lr=rate, **USUAL, amsgrad=False, maximize=False, fused=True,
            )  # fmt: skip
        return loss.item()

    def weights(self) -> list[np.ndarray]:
        return [parameter.detach().cpu().numpy() for parameter in self.parameters]

    def save_moments(self, moments: Arrays) -> None:
        for name, array in moments.items():
            np.copyto(array, self.moments[name].cpu().numpy())
