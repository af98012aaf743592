"""Capitals64, the paper's data: a strip of 26 capitals for each font, black on white."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from wildglyph.engine import WildglyphError
from wildglyph.engine.alphabet.frame import SIDE, Measure

from .lesson import Batch
from .ssim import ssim

LETTERS = 26


def field_of(coverage: Tensor) -> Tensor:
    """Grey pictures have no outline to measure from, so their coverage stands in for distance, zero at a half."""
    return 4 * coverage - 2


def _varied(ink: Tensor) -> Tensor:
    """Each font wider, slanted or bolder; and each glyph centred again, with a longer side of 60."""
    fonts = len(ink)
    wider, slant = (
        (0.2 * torch.randn(fonts, 1, 1)).exp(),
        0.15 * torch.randn(fonts, 1, 1) * (torch.rand(fonts, 1, 1) < 0.4),
    )
    ink = ink.lerp(F.max_pool2d(ink, 3, 1, 1), (2 * torch.rand(fonts, 1, 1, 1) - 1).relu())
    line, solid = (torch.arange(SIDE) + 0.5) * 2 / SIDE - 1, ink > 0.3
    rows = solid.any(3)
    left, right = line[solid.byte().argmax(3)], -line[solid.flip(3).byte().argmax(3)]
    low = torch.stack([wider * left + slant * line, line.expand_as(left)], 2).where(rows[:, :, None], 2).amin(3)
    high = torch.stack([wider * right + slant * line, line.expand_as(left)], 2).where(rows[:, :, None], -2).amax(3)
    zoom, (x, y) = ((high - low).amax(2).clamp(min=0.5) + 2 / SIDE) * SIDE / 120, ((high + low) / 2).unbind(2)
    wider, slant = wider[..., 0], slant[..., 0]
    theta = torch.stack([zoom / wider, -slant * zoom / wider, (x - slant * y) / wider, 0 * zoom, zoom, y], 2)
    grid = F.affine_grid(theta.view(-1, 2, 3), [theta.numel() // 6, 1, SIDE, SIDE], align_corners=False)
    return F.grid_sample(ink.flatten(0, 1)[:, None], grid, "bicubic", align_corners=False).clamp(0, 1).view_as(ink)


class Capitals:
    def __init__(self, folder: Path) -> None:
        paths = sorted(folder.glob("*.png"))
        if not paths:
            raise WildglyphError(f"{folder} has no PNG files. Give the folder that holds Capitals64's train and test.")
        self.names = [path.name for path in paths]
        strips = np.stack([np.asarray(Image.open(path).convert("L")) for path in paths])
        self.ink = (255 - torch.from_numpy(strips)).view(-1, SIDE, LETTERS, SIDE).transpose(1, 2).contiguous()

    def batch(self, fonts: int, glyphs: int) -> Batch:
        letters = torch.rand(fonts, LETTERS).argsort(1)[:, :glyphs].sort(1).values
        ink = self.ink[torch.randint(len(self.ink), (fonts, 1)), letters] / 255
        fields = field_of(torch.cat([ink[: fonts // 3], _varied(ink[fonts // 3 :])]))
        return Batch(letters, fields, fields, torch.zeros(fonts, glyphs, len(Measure)))

    def fields(self, drawn: Tensor) -> Tensor:
        return field_of(drawn.sigmoid())

    def errors(self, drawn: Tensor, wanted: Tensor) -> Tensor:
        coverage = (wanted + 2) / 4
        entropy = F.binary_cross_entropy_with_logits(drawn, coverage, reduction="none")
        # Pixel losses are content to let a thin face fade away, and SSIM is not.
        with torch.autocast(drawn.device.type, enabled=False):
            unlike = 1 - ssim((2 * drawn).sigmoid(), coverage, 3)
        return (0.3 * entropy + (drawn.sigmoid() - coverage).abs()).mean((2, 3)) + unlike[:, None]
