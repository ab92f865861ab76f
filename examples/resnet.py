"""A network of your own for the `alphazero` learner. Try:

selfplay train connect_four.py --learner alphazero --set model=resnet.py --out run
selfplay play connect_four.py run@model=resnet.py
"""

import torch
from torch import nn

BLOCKS, CHANNELS = 2, 32


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1),
        )

    def forward(self, planes):
        return (planes + self.layers(planes)).relu_()


class Network(nn.Module):
    def __init__(self, inputs, policy):
        super().__init__()
        planes, rows, columns = inputs
        self.tower = nn.Sequential(
            nn.Conv2d(planes, CHANNELS, 3, padding=1),
            nn.ReLU(inplace=True),
            *(Block() for _ in range(BLOCKS)),
        )
        self.policy = nn.Conv2d(CHANNELS, policy[0], 1)
        self.value = nn.Sequential(
            nn.Flatten(),
            nn.Linear(CHANNELS * rows * columns, 64),
            nn.ReLU(),
            nn.Linear(64, 1),
            nn.Tanh(),  # from -1, the worst result for the side to move, to 1
        )
        # Convolutions are faster with each cell's channels side by side in memory.
        self.to(memory_format=torch.channels_last)

    def forward(self, planes):
        planes = self.tower(planes.contiguous(memory_format=torch.channels_last))
        return self.policy(planes), self.value(planes)


def model(inputs, policy):
    """Each argument is the shape for one position: planes, rows and columns."""
    return Network(inputs, policy)
