"""Patch discriminators, and the adversarial loss."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from .features import WIDTHS
from .networks import convolution, leaky

_GAIN = 2  # Layers of unit spectral norm shrink a signal, and leave the critic too weak to teach shapes.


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
            features.append(leaky(_GAIN * layer(features[-1])))
        return [head(each).float() for head, each in zip(self.heads, features[-len(self.heads) :], strict=True)]


class Jury(nn.Module):
    """A critic of pixels, and small ones of VGG features, which know shapes and textures from the first step."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.critics = nn.ModuleList(
            [Critic(inputs, (32, 64, 96, 96)), *(Critic(width, (64, 64), 2) for width in WIDTHS[1:])]
        )

    def forward(self, planes: Tensor, layers: list[Tensor]) -> list[Tensor]:
        return [
            logits for critic, view in zip(self.critics, [planes, *layers[1:]], strict=True) for logits in critic(view)
        ]


def contest(real: Sequence[Tensor], fake: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The generator's and the critic's non-saturating losses, from maps of logits."""

    def mean(logits: Sequence[Tensor], sign: int) -> Tensor:
        return torch.stack([F.softplus(sign * each).mean() for each in logits]).mean()

    return mean(fake, -1), mean(real, -1) + mean(fake, 1)
