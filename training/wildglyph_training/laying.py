"""Lays real pieces of the footage along strokes, which shows the networks what styled *text* should look like.

Footage alone shows them blobs, and a discriminator that asks for blobs fills the letters in.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine.fields import COARSE, CREASE, DEPTH, HISTORY

from .lettering import SIZE
from .planes import blur, coarsen, gaps, outline, signs, turned_windows, uniform
from .recipe import Laying, Source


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
        usual = ((frames > 0).float().mean(0) > 0.45).nonzero().float()
        top, bottom = usual[:, 0].min(), usual[:, 0].max()
        root = torch.stack([bottom, usual[usual[:, 0] > (top + 2 * bottom) / 3, 1].mean()])
        return cls(frames, root, float(bottom - top) * COARSE, laying)

    def lay(self, shape: Tensor, deformation: float) -> Tensor:
        """HISTORY + 1 consecutive structures on the coarse grid, for a (height, width) shape in style pixels."""
        size = 0.6 + 0.4 * deformation
        places = _scatter(_trunk(shape, 9), self.laying.spacing * size)
        count = len(places)
        within, gap = _runs(shape, places, shape.new_zeros(count))
        # Most of a gap stays open, so that counters and the bars of an E do too.
        past = torch.minimum(0.4 * gap, self.laying.reach * uniform(count, 0.4, 1.1, shape)) * deformation**0.85
        down = size * uniform(count, 0.8, 1.1, shape)
        across = (0.35 + 0.55 * deformation) * uniform(count, 0.8, 1.1, shape)
        start = torch.randint(len(self.frames) - HISTORY, (count, 1), device=shape.device)
        side = 2 * math.ceil(0.85 * self.length / COARSE)
        pieces = turned_windows(
            self.frames[start + torch.arange(HISTORY + 1, device=shape.device)],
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
        canvas = coarsen(_core(shape, self.laying, deformation)[None]).repeat(HISTORY + 1, 1, 1)
        plain = coarsen(shape[None, None])
        crowded = 14 * blur(gaps(plain), 2.5)[0] + 9 * (plain[0] / self.laying.reach) ** 4
        for under, piece in _overlaps(canvas, pieces, middles / COARSE):
            torch.maximum(under, piece, out=under)
        return (canvas - crowded * (-plain[0] / 4).clamp(0, 1)).clamp(-DEPTH, DEPTH)


class Sprigs:
    """Parts of a photo that radiate from a point, such as single leaves."""

    def __init__(self, picture: Tensor, source: Source, laying: Laying) -> None:
        """`picture` is the cut-out photo at the file's own scale."""
        self.laying = laying
        marks = picture.new_tensor(laying.sprigs).view(-1, 2, 2) - picture.new_tensor((source.crop or (0, 0))[:2])
        across, down = (marks[:, 1] - marks[:, 0]).unbind(1)
        upright = turned_windows(
            picture.expand(len(marks), -1, -1, -1),
            marks[:, 0].flip(1),
            -torch.atan2(across, -down),
            (laying.radius / torch.hypot(across, down))[:, None].expand(-1, 2),
            2 * math.ceil(1.4 * laying.radius),
            "zeros",
        ).clamp(0, 1)
        inside = _star(outline(upright[:, 3:], source.threshold, source.smoothing), laying.radius)
        # Edges follow the smoothed outline, in the colour just within it: the photo's own are ragged once enlarged.
        within = upright * (inside - 0.5).clamp(0, 1)
        within = within + 0.05 * blur(within, 2)
        alpha = (inside / 1.4 + 0.5).clamp(0, 1)
        self._planes = torch.cat(
            [within / within[:, 3:].clamp_min(1e-5) * alpha, inside], 1
        )  # Premultiplied RGBA, and distance.
        self._carpet = self._weave()

    def lay(self, shape: Tensor, deformation: float) -> Tensor:
        """One structure on the coarse grid, for a (height, width) shape in style pixels."""
        return coarsen(self.paint(shape, deformation)[4:]).clamp(-DEPTH, DEPTH)

    def paint(self, shape: Tensor, deformation: float) -> Tensor:
        """Premultiplied RGBA, then the structure, in style pixels."""
        size = 0.65 + 0.35 * deformation
        reach = self.laying.reach * deformation**0.9
        places = _scatter(_trunk(shape, size * self.laying.radius - reach), self.laying.spacing * size)
        places = places[torch.randperm(len(places), device=shape.device)]
        angle = _facing(blur(shape[None, None], 2)[0, 0], places) + uniform(len(places), -1, 1, shape)
        # A sprig that faces another stroke shrinks, which keeps counters open.
        within, gap = _runs(shape, places, angle)
        past = torch.minimum(0.4 * gap, reach * uniform(len(places), 0.7, 1.2, shape))
        scale = ((within + past) / self.laying.radius).clamp(0.6 * size, 1.1 * size)
        core = _core(shape, self.laying, deformation)[None]
        carpet = self._carpet.roll(torch.randint(min(SIZE), (2,)).tolist(), (1, 2))
        return self._drop(torch.cat([carpet * (core + 0.5).clamp(0, 1), core]), places, angle, scale)

    def _weave(self) -> Tensor:
        """Opaque foliage, which shows between the sprigs."""
        colour = self._planes[:, :4].sum((0, 2, 3))
        canvas = F.pad(colour / colour[3], (0, 1))[:, None, None].repeat(1, *SIZE)
        places = _scatter(canvas[3] > 0, 0.45 * self.laying.radius)
        places = places[torch.randperm(len(places), device=canvas.device)]
        angle, scale = (uniform(len(places), low, high, canvas) for low, high in ((0, math.tau), (0.6, 0.9)))
        return self._drop(canvas, places, angle, scale)[:4]

    def _drop(self, canvas: Tensor, places: Tensor, angle: Tensor, scale: Tensor) -> Tensor:
        count, side = len(places), self._planes.shape[-1]
        pieces = turned_windows(
            self._planes[torch.randint(len(self._planes), (count,), device=canvas.device)],
            canvas.new_full((count, 2), side // 2),
            angle,
            torch.stack([scale * signs(count, canvas), scale], 1),
            side,
            "border",
        )
        pieces[:, :4].clamp_(0, 1)
        pieces[:, 4] *= scale[:, None, None]
        # Shade and a soft shadow tell one sprig from the next.
        pieces[:, :3] *= uniform(count, 0.86, 1, canvas)[:, None, None, None]
        hue = self._planes[:, :3].mean((0, 2, 3), keepdim=True)
        hue = hue / hue.max()  # Light that has passed through the subject keeps its colour.
        shadow = 1 - 0.5 * torch.sigmoid((pieces[:, 4:] + 2.5) / 1.5)
        kept = torch.cat([shadow ** (1.6 - hue), torch.ones_like(shadow)], 1) * (1 - pieces[:, 3:4])
        for under, piece in _overlaps(canvas, torch.cat([pieces, kept], 1), places):
            torch.addcmul(piece[:4], under[:4], piece[5:], out=under[:4])
            # A crease in the field where one sprig lies on another lets the glyph network draw whole ones.
            beside = torch.maximum(piece[4], torch.minimum(under[4], CREASE * (1 - piece[4])))
            under[4] = torch.where(piece[4] > 0, piece[4] + under[4].clamp(0, CREASE), beside)
        return canvas


def _star(inside: Tensor, radius: float) -> Tensor:
    """Keep the subject that is in plain sight of each window's centre: all of it ahead, and less behind."""
    count, _, side, _ = inside.shape
    centre, angle = inside.new_full((count, 2), side // 2), inside.new_zeros(count)
    seen = inside
    for share in torch.linspace(0.15, 0.95, 17).tolist():
        nearer = turned_windows(inside, centre, angle, inside.new_full((count, 2), 1 / share), side, "border")
        seen = torch.minimum(seen, nearer + 0.5)
    span = torch.arange(side, device=inside.device) - side // 2.0
    away = torch.hypot(span[:, None], span)
    forward = (1 - span[:, None] / away.clamp_min(1)) / 2
    kept = torch.minimum(seen, radius * (0.2 + 1.0 * forward**0.9) - away) > 0
    return outline(kept.float(), 0.45, 1.0)


def _core(shape: Tensor, laying: Laying, deformation: float) -> Tensor:
    """The trunk of each stroke, which always stays. Eroding by a share of the local width spares hairlines."""
    half_width = blur(F.max_pool2d(shape[None, None], 25, 1, 12), 4)[0, 0]
    return shape - laying.erosion * deformation * (half_width - 3).clamp(0, 16)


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


def _facing(field: Tensor, places: Tensor) -> Tensor:
    """The direction in which a field falls, clockwise from up."""
    down, across = (_at(slope, places) for slope in torch.gradient(field))
    return torch.atan2(-across, down)


def _runs(shape: Tensor, places: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    """Along a ray from each place: how far the ink goes, and how long the gap after it is."""
    steps = torch.arange(1, 300, device=shape.device)[:, None]
    ink = _at(shape, places[:, None] + torch.stack([-angle.cos(), angle.sin()], 1)[:, None] * steps) > 0
    left = (~ink).cumsum(1) > 0
    met_again = (ink & left).cumsum(1) > 0
    return (~left).sum(1).float(), torch.where(met_again[:, -1], (left & ~met_again).sum(1), 1000).float()


def _overlaps(canvas: Tensor, pieces: Tensor, centres: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """For each square piece, a view of the canvas under it and the part of the piece that lies on the canvas."""
    side = pieces.shape[-1]
    for piece, (top, left) in zip(pieces, (centres.round().long() - side // 2).tolist(), strict=True):
        under = canvas[:, max(top, 0) : top + side, max(left, 0) : left + side]
        yield under, piece[:, max(-top, 0) :, max(-left, 0) :][:, : under.shape[1], : under.shape[2]]
