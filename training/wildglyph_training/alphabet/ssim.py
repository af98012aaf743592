"""Structural similarity."""

import torch
from torch import Tensor

_WINDOW = 7


def ssim(one: Tensor, other: Tensor, dimensions: int) -> Tensor:
    """scikit-image's default, over the last so many dimensions. The authors' window spans letters too, which is 3."""
    one, other = 1 - one, 1 - other  # Black on white, as the files are.
    means = torch.stack([one, other, one * one + other * other, one * other])
    for _ in range(dimensions):
        side = means.shape[-1]
        band = torch.ones(side, side - _WINDOW + 1, device=one.device).tril().triu(1 - _WINDOW) / _WINDOW
        means = (means @ band).movedim(-1, -dimensions)
    first, second, squares, product = means
    unbiased = _WINDOW**dimensions / (_WINDOW**dimensions - 1)
    light = (2 * first * second + 0.01**2) / (first**2 + second**2 + 0.01**2)
    contrast = (2 * unbiased * (product - first * second) + 0.03**2) / (
        unbiased * (squares - first**2 - second**2) + 0.03**2
    )
    return torch.flatten(light * contrast, -dimensions).mean(-1)
