"""Lays real pieces of the footage along strokes, which shows the networks what styled *text* should look like.

Footage alone shows them blobs, and a discriminator that asks for blobs fills the letters in.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine.bed import Bed
from wildglyph.engine.fields import COARSE, DEPTH, HISTORY, REACH
from wildglyph.engine.guards import Outline
from wildglyph.engine.pieces import Pieces
from wildglyph.engine.strewing import Strewing
from wildglyph.engine.view import View
from wildglyph.engine.window import Window

from .lettering import SIZE
from .planes import blur, coarsen, gaps, outline, signs, turned_windows, uniform
from .recipe import Laying

_HIDDEN = 4  # Style pixels by which the painted undergrowth stays behind the pieces in front of it.


@dataclass(frozen=True)
class Plumes:
    """A clip of one subject that rises from a root, such as a flame."""

    frames: Tensor  # (frames, height, width) distances on the coarse grid.
    root: Tensor  # Its (y, x) there.
    length: float  # From the root to the usual tip, in style pixels.
    laying: Laying

    @classmethod
    def cut(cls, structure: Tensor, laying: Laying) -> "Plumes":
        frames = coarsen(structure)[:, 0]
        covered = (frames > 0).float().mean(0)
        usual = (covered > 0.45 * covered.max()).nonzero().float()
        top, bottom = usual[:, 0].min(), usual[:, 0].max()
        root = torch.stack([bottom, usual[usual[:, 0] >= (top + 2 * bottom) / 3, 1].mean()])
        return cls(frames, root, float(bottom - top) * COARSE, laying)

    def lay(self, shape: Tensor, deformation: float) -> Tensor:
        """HISTORY + 1 consecutive structures on the coarse grid, for a (height, width) shape in style pixels."""
        size = 0.6 + 0.4 * deformation
        places = _scatter(_trunk(shape, 9), self.laying.spacing * size)
        count = len(places)
        within, gap = _runs(shape, places)
        # Most of a gap stays open, so that counters and the bars of an E do too.
        past = torch.minimum(0.4 * gap, self.laying.reach * uniform(count, 0.4, 1.1, shape)) * deformation**0.85
        down = size * uniform(count, 0.8, 1.1, shape)
        across = (0.35 + 0.55 * deformation) * uniform(count, 0.8, 1.1, shape)
        side = 2 * math.ceil(0.85 * self.length / COARSE)
        pieces = turned_windows(
            _excerpts(self.frames, count),
            torch.stack([self.root[0] - self.length / COARSE / 2, self.root[1]]).expand(count, 2),
            uniform(count, -0.1, 0.1, shape),
            torch.stack([across * signs(count, shape), down], 1),
            side,
            "border",
        )
        # Where there is no room for a whole plume, it sinks into the stroke and is rounded off below its place.
        lift = torch.minimum(within + past, down * self.length) - down * self.length / 2
        span = (torch.arange(side, device=shape.device) - side // 2) * COARSE
        above = lift[:, None, None, None] - span[:, None] - span.square() / 30 + 8
        too_far = above - 8 - (within + 0.6 * past)[:, None, None, None] + span.square() / 30
        pieces = torch.minimum(pieces, 0.6 * above) - too_far.relu() * 7 / (past + 5)[:, None, None, None]
        middles = places - torch.stack([lift, torch.zeros_like(lift)], 1)
        canvas = coarsen(_core(shape, self.laying.erosion, deformation)[None]).repeat(HISTORY + 1, 1, 1)
        for under, piece in _overlaps(canvas, pieces, middles / COARSE):
            torch.maximum(under, piece, out=under)
        return _cleared(canvas, shape, self.laying)


@dataclass(frozen=True)
class Hanging:
    """Plumes that fall, as ink does in water."""

    upturned: Plumes

    def lay(self, shape: Tensor, deformation: float) -> Tensor:
        return self.upturned.lay(shape.flip(0), deformation).flip(1)


@dataclass(frozen=True)
class Drips:
    """A clip of a liquid that hangs at the top and falls in drops."""

    frames: Tensor  # (frames, height, width) distances on the coarse grid.
    laying: Laying

    def lay(self, shape: Tensor, deformation: float) -> Tensor:
        """As `Plumes.lay`. Drops that run down a stroke's side make it bulge."""
        size = 0.6 + 0.4 * deformation
        rim = (shape > 1) & (shape < 4 + 9 * (1 - deformation))
        hanging = rim & (shape.roll(-8, 0) < shape - 5)
        places = torch.cat([_scatter(mask, self.laying.spacing) for mask in (rim, hanging)])
        count, side = len(places), 2 * math.ceil(0.75 * self.laying.reach / COARSE)
        scale = size * uniform(count, 0.75, 1.15, shape)
        pieces = turned_windows(
            _excerpts(self.frames, count),
            torch.stack([side / 2 / scale, torch.full_like(scale, self.frames.shape[2] / 2)], 1),
            torch.zeros_like(scale),
            torch.stack([scale * signs(count, shape), scale], 1),
            side,
            "border",
        )
        # Each is rounded off at its root, and dwindles before it has fallen too far.
        fallen = torch.arange(side, device=shape.device)[:, None] * COARSE
        fall = 18 + self.laying.reach * deformation * uniform(count, 0.4, 1.1, shape)[:, None, None, None]
        pieces = (
            pieces * scale[:, None, None, None] - 0.1 * (12 - fallen).relu().square() - 0.3 * (fallen - fall).relu()
        )
        middles = places + places.new_tensor([side * COARSE // 2 - 8, 0])
        core = _core(shape, self.laying.erosion, deformation)[None, None]
        canvas = coarsen(torch.maximum(blur(core, 1 + 5 * deformation), core - 2.5)[0]).repeat(HISTORY + 1, 1, 1)
        for under, piece in _overlaps(canvas, pieces, middles / COARSE):
            under.copy_(
                torch.maximum(under, piece) + (1 - (under - piece).abs() / 7).relu().square() * 1.75
            )  # A fillet.
        return _cleared(canvas, shape, self.laying)


@dataclass(frozen=True)
class Undergrowth:
    """A photo style's hindmost layer of pieces. The networks learn it, and so fill the chinks between the real ones."""

    pieces: Pieces
    threshold: float

    def lay(self, shape: Tensor, deformation: float) -> Tensor:
        """One structure on the coarse grid, for a (height, width) shape in style pixels."""
        return coarsen(self.paint(shape, deformation)[4:]).clamp(-DEPTH, DEPTH)

    def paint(self, shape: Tensor, deformation: float) -> Tensor:
        """Premultiplied RGBA, then the structure, in style pixels."""
        plain, core = shape.cpu().numpy(), _core(shape, 0.6, deformation).cpu().numpy()
        window = Window(-SIZE[1] // 2, -SIZE[0] // 2, SIZE[1], SIZE[0])
        bed = Bed(window, Outline.of((plain + 0.5).clip(0, 1)), plain, plain + REACH)
        canvas = np.zeros((4, *plain.shape), np.float32)
        view = View(window, window.size)
        for _ in range(2):
            Strewing([self.pieces], int(torch.randint(2**31, ()))).draw(canvas, view, bed, deformation, 0)
        picture = torch.from_numpy(canvas)[None].to(shape.device)
        if self.pieces.layer.glow:
            picture = blur(picture, 5)
        mean = picture.sum((2, 3), keepdim=True) / picture[:, 3].sum().clamp_min(1)
        filled = torch.maximum(picture[:, 3:], shape.new_tensor(core + 0.5).clamp(0, 1))
        if not self.pieces.layer.glow:
            picture = picture + mean * (filled - picture[:, 3:])
        return torch.cat([picture, outline(filled, self.threshold, 1.5) - _HIDDEN * deformation], 1)[0]


def _excerpts(frames: Tensor, count: int) -> Tensor:
    """So many runs of HISTORY + 1 frames, from anywhere in a clip."""
    start = torch.randint(len(frames) - HISTORY, (count, 1), device=frames.device)
    return frames[start + torch.arange(HISTORY + 1, device=frames.device)]


def _cleared(canvas: Tensor, shape: Tensor, laying: Laying) -> Tensor:
    """Worn away in the middle of gaps, and far from the letters."""
    plain = coarsen(shape[None, None])
    crowded = 14 * blur(gaps(plain), 2.5)[0] + 9 * (plain[0] / laying.reach) ** 4
    return (canvas - crowded * (-plain[0] / 4).clamp(0, 1)).clamp(-DEPTH, DEPTH)


def _core(shape: Tensor, erosion: float, deformation: float) -> Tensor:
    """The trunk of each stroke, which always stays. Eroding by a share of the local width spares hairlines."""
    half_width = blur(F.max_pool2d(shape[None, None], 25, 1, 12), 4)[0, 0]
    return shape - erosion * deformation * (half_width - 3).clamp(0, 16)


def _trunk(shape: Tensor, depth: float) -> Tensor:
    """Ink that is at least `depth` inside its stroke, or in the middle of a thinner one."""
    return (shape > 0) & (shape > (F.max_pool2d(shape[None], 9, 1, 4)[0] - 1.5).clamp(max=depth))


def _scatter(allowed: Tensor, spacing: float) -> Tensor:
    """Random (y, x) places within a mask, about `spacing` apart."""
    lots = torch.rand(allowed.shape, device=allowed.device) * allowed
    radius = max(1, round(spacing / 2))
    best = F.max_pool2d(lots[None], (2 * radius + 1, 1), 1, (radius, 0))
    return (allowed & (lots == F.max_pool2d(best, (1, 2 * radius + 1), 1, (0, radius))[0])).nonzero()


def _at(plane: Tensor, places: Tensor) -> Tensor:
    y, x = places.round().long().unbind(-1)
    return plane[y.clamp(0, plane.shape[0] - 1), x.clamp(0, plane.shape[1] - 1)]


def _runs(shape: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
    """Straight up from each place: how far the ink goes, and how long the gap after it is."""
    steps = torch.arange(1, 300, device=shape.device)[:, None]
    ink = _at(shape, places[:, None] - steps * places.new_tensor([1, 0])) > 0
    left = (~ink).cumsum(1) > 0
    met_again = (ink & left).cumsum(1) > 0
    return (~left).sum(1).float(), torch.where(met_again[:, -1], (left & ~met_again).sum(1), 1000).float()


def _overlaps(canvas: Tensor, pieces: Tensor, centres: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """For each square piece, a view of the canvas under it and the part of the piece that lies on the canvas."""
    side = pieces.shape[-1]
    for piece, (top, left) in zip(pieces, (centres.round().long() - side // 2).tolist(), strict=True):
        under = canvas[:, max(top, 0) : top + side, max(left, 0) : left + side]
        yield under, piece[:, max(-top, 0) :, max(-left, 0) :][:, : under.shape[1], : under.shape[2]]
