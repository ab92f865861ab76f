"""The default network: a small residual one."""

import torch
from torch import nn

from learners.alphazero.encoding import Shape

VALUE_PLANES, VALUE_UNITS = 8, 64


class ResidualBlock(nn.Module):
    def __init__(self, channels: int, side: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, side, padding=side // 2)
        self.second = nn.Conv2d(channels, channels, side, padding=side // 2)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        change: torch.Tensor = self.second(self.first(planes).relu_())
        return change.add_(planes).relu_()


class ResNet(nn.Module):
    """On planes of one cell, its convolutions are dense layers."""

    def __init__(self, inputs: Shape, policy: Shape, blocks: int, channels: int) -> None:
        super().__init__()
        planes, rows, columns = inputs
        side, value_planes = (3, VALUE_PLANES) if rows * columns > 1 else (1, channels)
        self.stem = nn.Conv2d(planes, channels, side, padding=side // 2)
        # A convolution treats all cells alike, and games seldom do.
        self.cell_biases = nn.Parameter(torch.zeros(1, channels, rows, columns))
        self.tower = nn.Sequential(*(ResidualBlock(channels, side) for _ in range(blocks)))
        self.policy = nn.Conv2d(channels, policy[0], 1)
        self.value = nn.Sequential(
            nn.Conv2d(channels, value_planes, 1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(value_planes * rows * columns, VALUE_UNITS),
            nn.ReLU(),
            nn.Linear(VALUE_UNITS, 1),
            nn.Tanh(),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        planes = self.stem(planes.contiguous(memory_format=torch.channels_last))
        planes = self.tower(planes.add_(self.cell_biases.to(planes.dtype)).relu_())
        return self.policy(planes), self.value(planes)
