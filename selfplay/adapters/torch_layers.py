"""The one activation of ours that torch lacks."""

import torch


class SquaredReLU(torch.nn.Module):
    def forward(self, sums: torch.Tensor) -> torch.Tensor:
        return sums.relu().square()
