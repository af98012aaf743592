"""Batches of a corpus, in which each font is a variation that no one has drawn: slanted, fattened, rounded, shaky."""

import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine.alphabet.frame import CHARACTERS, HAIR, OUTSIDE, SIDE, SPAN, Measure, reach, weight

from .corpus import Corpus
from .faces import LEVELS
from .lesson import Batch

_FAVOUR = torch.tensor([1.5 if each.isdigit() else 1 if each.isalpha() else 0.4 for each in CHARACTERS])


class Variations:
    def __init__(self, corpus: Corpus, faces: Tensor, amount: float = 1) -> None:
        """Of the `faces` that are marked. With an `amount` of 0 they are as they were drawn."""
        self._corpus, self._amount = corpus, amount
        kin = (corpus.families == corpus.families[:, None]).sum(1)
        self._chances = faces * kin**-0.5 * corpus.legibility.mean(1)

    def batch(self, fonts: int, glyphs: int) -> Batch:
        faces = torch.multinomial(self._chances, fonts, replacement=True)[:, None]
        letters = torch.multinomial(self._corpus.legibility[faces[:, 0]] ** 0.25 * _FAVOUR + 1e-12, glyphs)
        return self.of(faces, letters)

    def of(self, faces: Tensor, letters: Tensor) -> Batch:
        """(fonts, 1) faces, and (fonts, glyphs) letters."""
        fonts, glyphs = letters.shape

        def chance(share: float, low: float, high: float) -> Tensor:
            return (torch.rand(fonts, 1) < share * self._amount) * torch.empty(fonts, 1).uniform_(low, high)

        before = self._corpus.measures[faces, letters]
        cell = before[..., :2].amax(2).exp() / SPAN  # In capital heights.
        stored = self._corpus.fields[faces, letters] / LEVELS - OUTSIDE
        fatter = (chance(0.4, 0, 1) ** 2 * 0.04 / cell).clamp(max=2.5)
        shaky = chance(0.25, 0.3, 1)
        # From stored cells to varied ones, with y down.
        turn = 0.04 * shaky * torch.randn(fonts, glyphs)
        slant = chance(0.3, -0.08, 0.3) * (before[..., Measure.RIGHT].mean(1, keepdim=True) > 0)  # Not twice.
        wider = chance(0.7, -0.22, 0.22).exp().expand_as(turn)
        matrix = torch.stack([wider, turn - slant, -turn, torch.ones_like(turn)], 2).view(fonts, glyphs, 2, 2)

        low, high = _extent(stored, matrix, fatter)
        size, centre = high - low, (high + low) / 2
        longer = size.amax(2)
        inverse = torch.linalg.inv(matrix) * (2 / SIDE)
        theta = torch.cat([inverse * reach(size)[..., None, :] / 2, inverse @ centre[..., None]], 3)
        grid = F.affine_grid(theta.flatten(0, 1), [fonts * glyphs, 1, SIDE, SIDE], align_corners=False)
        grid += (_noise(fonts, 2 * glyphs, 5) * 0.02 * shaky[..., None, None]).view(-1, 2, SIDE, SIDE).movedim(1, 3)
        fields = F.grid_sample(stored.flatten(0, 1)[:, None], grid, padding_mode="border", align_corners=False)
        fields = (fields.view(fonts, glyphs, SIDE, SIDE) + fatter[..., None, None]) * (SPAN / longer)[..., None, None]
        rounded = chance(0.2, 1, 1)[:, 0] > 0
        if rounded.any():
            fields[rounded] = _rounded(fields[rounded])

        # The pen slants about half the height of lower case.
        width, height = before[..., :2].exp().unbind(2)
        middle = before[..., Measure.BOTTOM] + height / 2
        shift = slant * (middle - 0.35)
        after = torch.empty_like(before)
        after[..., :2] = (size * cell[..., None]).log()
        after[..., Measure.WEIGHT] = (weight(fields) * longer * cell / SPAN).log()
        after[..., Measure.BOTTOM] = middle - high[..., 1] * cell
        after[..., Measure.LEFT] = (
            wider * (before[..., Measure.LEFT] + width / 2) + shift + (low[..., 0] + fatter) * cell
        )
        after[..., Measure.RIGHT] = (
            wider * (before[..., Measure.RIGHT] + width / 2) - shift - (high[..., 0] - fatter) * cell
        )
        # Rough ink, which samples have and a drawn letter should not copy.
        shown = fields + _noise(fonts, glyphs, 24) * chance(0.3, 0.05, 0.35)[..., None, None]
        return Batch(letters, fields, shown, after)

    def fields(self, drawn: Tensor) -> Tensor:
        return drawn

    def errors(self, drawn: Tensor, wanted: Tensor) -> Tensor:
        """Of the outline, of the field near it, of the field's slope, which keeps outlines smooth, and of lost ink."""
        drawn, wanted = drawn + HAIR, wanted + HAIR
        outline = (drawn.tanh() - wanted.tanh()).abs().mean((2, 3))
        near = F.hardtanh(wanted, 1 - OUTSIDE, 6)
        apart = torch.where((near != wanted) & (F.hardtanh(drawn, 1 - OUTSIDE, 6) == near), 0, drawn - near)
        slope = apart.diff(dim=2).abs().mean((2, 3)) + apart.diff(dim=3).abs().mean((2, 3))
        ink = (wanted > 0).float()  # A lost hairline is few pixels, but all of its letter.
        lost = (ink * (wanted.clamp(max=0.7) - drawn).relu()).sum((2, 3)) / (ink.sum((2, 3)) + 1)
        return outline + 0.1 * apart.abs().mean((2, 3)) + 0.2 * slope + 0.1 * lost


def _extent(stored: Tensor, matrix: Tensor, fatter: Tensor) -> tuple[Tensor, Tensor]:
    """The least and greatest (x, y) of the ink, once varied. A point at depth d has ink d further on, every way."""
    depth = stored[..., 1::2, 1::2].flatten(2)
    depth = torch.where(depth > -2, depth, -100)[:, :, None] * matrix.norm(dim=3, keepdim=True)
    line = (torch.arange(1, stored.shape[-1], 2) + 0.5) * SIDE / stored.shape[-1] - SIDE / 2
    places = matrix @ torch.cartesian_prod(line, line).flip(1).T
    return (places - depth).amin(3) - fatter[..., None], (places + depth).amax(3) + fatter[..., None]


def _rounded(fields: Tensor) -> Tensor:
    """Corners as a felt pen leaves them. Thin strokes, which blurring would erase, stay."""
    blurred = fields
    for _ in range(2):
        padded = F.pad(blurred, (2, 2, 2, 2), "replicate")
        blurred = padded.unfold(2, 5, 1).mean(4).unfold(3, 5, 1).mean(4)
    share = ((weight(fields) - 5) / 3).clamp(0, 1)[..., None, None]
    return fields.lerp(blurred + 0.15, share)


def stretching(before: int, after: int) -> Tensor:
    """The (before, after) matrix of bicubic resizing, which is far faster than resizing many small pictures."""
    return F.interpolate(torch.eye(before)[None, :, :, None], (after, 1), mode="bicubic")[0, :, :, 0]


def _noise(fonts: int, count: int, cells: int) -> Tensor:
    stretch = stretching(cells, SIDE)
    return stretch.T @ torch.randn(fonts, count, cells, cells) @ stretch
