"""Patch discriminators, and the adversarial loss."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from .networks import convolution, leaky


class Critic(nn.Module):
    """Strided layers, the last `heads` of which each give a map of logits, so that it judges several patch sizes."""

    def __init__(self, inputs: int, widths: tuple[int, ...], heads: int = 3) -> None:
        super().__init__()
        sizes = zip((inputs, *widths), widths, strict=False)
        self.layers = nn.ModuleList(spectral_norm(convolution(before, after, 4, 2)) for before, after in sizes)
        self.heads = nn.ModuleList(convolution(width, 1, gain=0.3) for width in widths[-heads:])

    def forward(self, planes: Tensor) -> list[Tensor]:
        features = [planes]
        for layer in self.layers:
            features.append(leaky(layer(features[-1])))
        return [head(each).float() for head, each in zip(self.heads, features[-len(self.heads) :], strict=True)]


def contest(real: Sequence[Tensor], fake: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The generator's and the critic's non-saturating losses, from maps of logits."""

    def mean(logits: Sequence[Tensor], sign: int) -> Tensor:
        return torch.stack([F.softplus(sign * each).mean() for each in logits]).mean()

    return mean(fake, -1), mean(real, -1) + mean(fake, 1)
