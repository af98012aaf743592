"""Turns a field that the network drew into an outline that is whole."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from PIL import Image

from ..fields import Field, dilate
from .frame import HAIR, SPAN, Measure, reach, weight
from .outline import Outline, Points, ring_area, trace
from .pen import beside, centre_lines, penned
from .samples import Sample

_FINENESS = 2  # Pixels to a cell.
_PIECES = dict.fromkeys('ij:;!?"=', 2) | {"%": 3}
_FLOORS = (-0.4, -0.8, -1.2)  # How faint a ridge may be and still be a stroke, when a letter is broken.
_NECK = 0.15  # Cells. Where a stroke is nowhere this deep, it is as good as broken.
_HAIRLINE = 0.048  # Capital heights. Even strokes that are thinner are drawn with a pen,
_LEGIBLE = 0.055  # along the middle of strokes that the network draws this thick.


@dataclass(frozen=True)
class Inking:
    """How the samples use their ink. Lengths are in capital heights."""

    whole: bool  # They are not stencils.
    pen: float  # The width of their line if they are hairlines, or else 0.
    bolder: float = 0  # What the network's strokes lack on each side.

    @classmethod
    def of(cls, samples: list[Sample], fields: Field) -> "Inking":
        counts = [sum(piece.area > 8 for piece in trace(field, -HAIR)) for field in fields]
        whole = np.mean([count <= _PIECES.get(each.character, 1) for each, count in zip(samples, counts, strict=True)])
        mean = np.array([sample.outline.thickness for sample in samples])
        heaviest = (weight(fields) - 2 * HAIR) * _cells(samples)
        thin = np.median(mean) < _HAIRLINE and np.median(heaviest - 1.2 * mean) < 0.008
        return cls(bool(whole >= 0.5), float(np.median(mean)) * bool(thin))

    def shown(self, samples: list[Sample], fields: Field) -> Field:
        """The samples' fields as the network should see them."""
        growth = (_LEGIBLE - self.pen) / 2 / _cells(samples) * bool(self.pen)
        return np.asarray(fields + growth[:, None, None].clip(max=2), np.float32)

    def outline(self, character: str, field: Field, measures: Field) -> tuple[Outline, float]:
        """With its bottom and left where they are measured; and how many cells of it had to be bridged."""
        size = np.exp(measures[:2]).astype(float)
        cell = size.max() / SPAN
        thickness = float(np.exp(measures[Measure.WEIGHT]) / cell)
        # Letters must match in weight, and the network measures that more surely than it draws it.
        field = field + np.float32(np.clip((thickness - weight(field)) / 2, -0.3, 0.3) + self.bolder / cell)
        fine, pixel = _unstretched(field, size)
        most = _PIECES.get(character, 1) if self.whole else np.inf
        fine, gaps = self._mended(fine, thickness, most)
        pieces = _cleaned(trace(fine, 0), thickness) or trace(fine, float(np.percentile(fine, 85)))
        pieces.sort(key=lambda piece: -piece.area)
        outline = Outline.joined(each for at, each in enumerate(pieces) if at < most or each.area > pieces[0].area / 20)
        if self.pen and character not in ".,:;'\"":
            paths = centre_lines(outline.paint(*fine.shape[::-1]) > 0.5, _LEGIBLE / pixel[1])
            outline = self._with_pen([path * pixel for path in paths], size[1])
        else:
            outline = outline.scaled(pixel)
            # The frame promises where the ink ends, and lines of text need that to the hair.
            outline = outline.scaled((1, np.clip(size[1] / outline.size[1], 0.96, 1.04)))
        return outline.moved(size / 2 - outline.centre + measures[[Measure.LEFT, Measure.BOTTOM]]), gaps

    def _mended(self, fine: Field, thickness: float, most: float) -> tuple[Field, float]:
        """In no more than `most` pieces; and the length in cells of the gaps that were bridged."""
        ridge = _blurred(dilate(fine, 2 * _FINENESS), 3)
        for floor in _FLOORS:
            # A stroke that is thinner than a cell is drawn as a ridge, which may not reach zero: lift it until it does.
            lifted = fine + ((0.7 if self.pen else 0.3) - ridge.clip(min=floor)).clip(min=0)
            pieces = [piece.points @ np.array([1, 1j]) for piece in _cleaned(trace(lifted, _NECK), thickness, 0.5)]
            if 0 < len(pieces) <= most:
                break
        places, gaps = np.arange(fine.shape[1]) + 0.5 + 1j * (np.arange(len(fine))[:, None] + 0.5), 0.0
        while len(pieces) > most:
            apart = {(a, b): np.abs(pieces[a][:, None] - pieces[b]) for a, b in combinations(range(len(pieces)), 2)}
            (a, b), lengths = min(apart.items(), key=lambda pair: pair[1].min())
            here, there = np.unravel_index(lengths.argmin(), lengths.shape)
            bridge = (
                np.clip(0.2 * thickness, 0.55, 1) - beside(places, pieces[a][here], pieces[b][there])[0] / _FINENESS
            )
            lifted, gaps = np.maximum(lifted, bridge.astype(np.float32)), gaps + 1 + lengths.min() / _FINENESS
            pieces[a] = np.concatenate([pieces[a], pieces.pop(b)])
        return lifted, float(gaps)

    def _with_pen(self, paths: list[Points], height: float) -> Outline:
        stretch = np.clip((height - self.pen) / (np.ptp(np.concatenate(paths)[:, 1]) + 1e-9), 0.95, 1.15)
        lines = [path * (1, stretch) for path in paths]
        ends = np.concatenate([line[[0, -1]] for line in lines])
        strokes = []
        for line in lines:
            alone = (
                np.ptp(line, axis=0).max() < _LEGIBLE and (np.abs(ends - line[0]).max(1) < 1.2 * _LEGIBLE).sum() <= 2
            )
            points = np.repeat(line.mean(0, keepdims=True), 2, 0) if alone or len(line) == 1 else line
            strokes.append(np.pad(points, ((0, 0), (0, 1)), constant_values=max(self.pen, 0.007) + 0.035 * alone))
        return penned(strokes)


def plain_outline(field: Field, size: Points) -> Outline:
    """Of a sample's field, which needs no mending."""
    fine, pixel = _unstretched(field, size)
    return Outline.joined(trace(fine, min(0, float(fine.max()) - 0.2))).scaled(pixel)


def _cells(samples: list[Sample]) -> Points:
    return np.array([sample.outline.size.max() / SPAN for sample in samples])


def _unstretched(field: Field, size: Points) -> tuple[Field, Points]:
    """Finer, and with its lowest row first; and the size of its pixels."""
    covered = reach(size)
    width, height = np.maximum(8, np.round(covered / size.max() * SPAN * _FINENESS)).astype(int)
    fine = np.asarray(Image.fromarray(field[::-1]).resize((width, height), Image.Resampling.BICUBIC))
    return _blurred(fine, 1), covered / (width, height)


def _cleaned(pieces: list[Outline], thickness: float, strictness: float = 1) -> list[Outline]:
    """Without specks and pinholes."""
    speck = strictness * (_FINENESS * np.clip(0.45 * thickness, 1, 2.5)) ** 2
    pinhole = (1.6 * _FINENESS) ** 2
    kept = [piece for piece in pieces if piece.area > speck]
    return [Outline(tuple(ring for ring in piece.rings if not -pinhole < ring_area(ring) < 0)) for piece in kept]


def _blurred(field: Field, rounds: int) -> Field:
    for _ in range(2 * rounds):
        padded = np.concatenate([field[:1], field, field[-1:]])
        field = ((padded[:-2] + padded[2:]) / 4 + field / 2).T
    return field
