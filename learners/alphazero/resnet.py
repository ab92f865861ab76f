"""The built-in networks: small residual ones, of convolutions or of dense layers."""

import functools
import math
from collections.abc import Callable

import torch
from torch import nn

from learners.alphazero.encoding import Shape

VALUE_PLANES, VALUE_UNITS = 8, 64
Layer = Callable[[int, int], nn.Module]


class ResidualBlock(nn.Module):
    def __init__(self, layer: Layer, channels: int) -> None:
        super().__init__()
        self.first, self.second = layer(channels, channels), layer(channels, channels)

    def forward(self, units: torch.Tensor) -> torch.Tensor:
        change: torch.Tensor = self.second(self.first(units).relu_())
        return change.add_(units).relu_()


def tower(layer: Layer, blocks: int, channels: int) -> nn.Module:
    return nn.Sequential(*(ResidualBlock(layer, channels) for _ in range(blocks)))


class GridResNet(nn.Module):
    def __init__(self, inputs: Shape, policy: Shape, blocks: int, channels: int) -> None:
        super().__init__()
        planes, rows, columns = inputs
        convolution = functools.partial(nn.Conv2d, kernel_size=3, padding=1)
        self.stem, self.tower = convolution(planes, channels), tower(convolution, blocks, channels)
        # A convolution treats all cells alike, and games seldom do.
        self.cell_biases = nn.Parameter(torch.zeros(1, channels, rows, columns))
        self.policy = nn.Conv2d(channels, policy[0], 1)
        self.value = nn.Sequential(
            nn.Conv2d(channels, VALUE_PLANES, 1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(VALUE_PLANES * rows * columns, VALUE_UNITS),
            nn.ReLU(),
            nn.Linear(VALUE_UNITS, 1),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        planes = self.stem(planes.contiguous(memory_format=torch.channels_last))
        planes = self.tower(planes.add_(self.cell_biases.to(planes.dtype)).relu_())
        return self.policy(planes), self.value(planes).float().tanh()


class DenseResNet(nn.Module):
    def __init__(self, inputs: Shape, policy: Shape, blocks: int, channels: int) -> None:
        super().__init__()
        self.stem, self.tower = nn.Linear(inputs[0], channels), tower(nn.Linear, blocks, channels)
        self.policy, self.value = nn.Linear(channels, policy[0]), nn.Linear(channels, 1)

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        units = self.tower(self.stem(planes.flatten(1)).relu_())
        return self.policy(units), self.value(units).tanh()


def resnet(inputs: Shape, policy: Shape, blocks: int, channels: int) -> nn.Module:
    kind = GridResNet if math.prod(inputs[1:]) > 1 else DenseResNet
    return kind(inputs, policy, blocks, channels)
