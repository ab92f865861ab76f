"""A torch module, ours or a user's: how it is made, stored as arrays, and run with checks."""

import contextlib
import copy
import math
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from games.compiled.arrays import Matrix, Vector
from games.core.game import Game
from games.errors import InputError, SelfplayError, quote
from games.loading.user_code import explain
from learners import torch_setup
from learners.alphazero.encoding import Shape, new_encoding
from learners.state import Arrays

Factory = Callable[[Shape, Shape], Any]
"""From the shapes of one position's inputs and of its policy, to a module."""
MAX_PARAMETERS = 40_000_000  # with the optimiser's state, a checkpoint must stay under 1 GB
_drawing = threading.RLock()


class ModelError(SelfplayError):
    """A module raised an exception, or gave an answer that cannot be used."""


@contextlib.contextmanager
def explaining(what: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"{what} failed: {explain(error)}") from error


@contextlib.contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """torch has one generator for all threads, so they take turns with it."""
    place = torch.device(device)
    gpus = [place] if place.type == "cuda" else []
    with _drawing, torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            torch.cuda.default_generators[gpu.index or 0].manual_seed(seed)
        yield


def as_array(tensor: torch.Tensor) -> np.ndarray:
    """A copy, in a type that numpy has, and with the one axis or more that a checkpoint gives."""
    tensor = tensor.float() if tensor.dtype == torch.bfloat16 else tensor
    return np.array(tensor.numpy(force=True), order="C", ndmin=1)


class Model:
    def __init__(self, game: Game, factory: Factory, seed: int) -> None:
        encoding = new_encoding(game)
        self.input_shape, self.policy_shape = encoding.input_shape, encoding.policy_shape
        self.device, self.bfloat16 = "cpu", False
        with explaining("making the model"), seeded(seed):
            self.module = factory(self.input_shape, self.policy_shape)
        if not isinstance(self.module, torch.nn.Module):
            kind = type(self.module).__name__
            raise ModelError(f"model(inputs, policy) must return a torch.nn.Module, not {kind}")
        self.module.eval()
        inputs = np.random.default_rng(0).random((2, math.prod(self.input_shape)), np.float32)
        with seeded(seed):  # a lazy layer draws its weights now
            answers = self(inputs), self(inputs)
        if not all(map(np.array_equal, *answers)):
            raise ModelError("the model must not be random in eval mode: use nn.Dropout as a layer")
        for name, tensor in self.module.state_dict().items():
            if not (torch.is_tensor(tensor) and tensor.isfinite().all()):
                raise ModelError(
                    f"a checkpoint holds only finite tensors, and the model's {quote(name)}"
                    " is not one: make a constant a buffer with persistent=False"
                )
        if not 0 < self.parameters <= MAX_PARAMETERS:
            raise ModelError(f"the model must have from 1 to {MAX_PARAMETERS:,} parameters")

    @property
    def parameters(self) -> int:
        return sum(parameter.numel() for parameter in self.module.parameters())

    def copy_with(self, weights: Arrays, device: str = "cpu", bfloat16: bool = False) -> "Model":
        with explaining("copying the model"):
            twin = copy.deepcopy(self)
            twin.module.to(device)
        twin.device, twin.bfloat16 = device, bfloat16
        twin.load(weights)
        return twin

    def arrays(self) -> Arrays:
        return {name: as_array(tensor) for name, tensor in self.module.state_dict().items()}

    def load(self, arrays: Arrays) -> None:
        own = self.module.state_dict()
        for name in {**own, **arrays}:
            if name not in own or name not in arrays:
                lacking = "the checkpoint" if name in own else "the model"
                raise InputError(f"the model does not fit: {lacking} has no {quote(name)}")
            if (tuple(own[name].shape) or (1,)) != arrays[name].shape:
                raise InputError(
                    f"the model does not fit: its {quote(name)} has the shape"
                    f" {tuple(own[name].shape)}, and the checkpoint's has {arrays[name].shape}"
                )
        self.module.load_state_dict(
            {name: torch.tensor(arrays[name]).reshape(own[name].shape) for name in own}
        )

    def outputs(self, inputs: Matrix) -> tuple[torch.Tensor, torch.Tensor]:
        """A row of policy and a value for each row of inputs."""
        planes = torch.from_numpy(inputs).view(-1, *self.input_shape).to(self.device)
        precision = torch.autocast(planes.device.type, torch.bfloat16, enabled=self.bfloat16)
        with explaining("the model"), precision:
            answer = self.module(planes)
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2
        if not (is_pair and all(map(torch.is_tensor, answer))):
            raise ModelError("the model must return two tensors: the policy and the value")
        (policy, values), rows = answer, len(inputs)
        for name, tensor, shapes in (
            ("policy", policy, [(rows, *self.policy_shape), (rows, math.prod(self.policy_shape))]),
            ("value", values, [(rows,), (rows, 1)]),
        ):
            # `squeeze` drops the axis of a batch of one.
            if tensor.shape not in shapes and not (rows == 1 and tensor.shape == shapes[0][1:]):
                raise ModelError(
                    f"the model's {name} has the shape {tuple(tensor.shape)}, but for inputs of"
                    f" {tuple(planes.shape)} it must be {shapes[0]} or {shapes[1]}"
                )
        return policy.float().reshape(rows, -1), values.float().reshape(rows)

    def __call__(self, inputs: Matrix) -> tuple[Matrix, Vector]:
        with torch.inference_mode():
            policy, values = (tensor.numpy(force=True) for tensor in self.outputs(inputs))
        if not (np.isfinite(policy).all() and np.isfinite(values).all()):
            raise ModelError("the model gave NaN or infinity: check it, or try a lower rate")
        return policy, values.clip(-1, 1)

    def on_one_thread(self, inputs: Matrix) -> tuple[Matrix, Vector]:
        """For play, where the cores are better spent on games side by side."""
        with torch_setup.training(threads=1):
            return self(inputs)
