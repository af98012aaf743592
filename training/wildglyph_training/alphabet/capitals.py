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
        fields = field_of(self.ink[torch.randint(len(self.ink), (fonts, 1)), letters] / 255)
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
