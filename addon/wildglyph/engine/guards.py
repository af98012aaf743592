"""Keeps a shape readable where it is finer than a style: hairlines stay, and narrow gaps stay open."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from .fields import DEPTH, REACH, Field, dilate, distance_to, resample, signed_distance, strength

_THIN = 8  # Strokes that are nowhere this deep
_SPINE = 3.2  # keep a line of this half-width along their middle, even if they were thinner still.
_SURVEY = 4  # Style pixels to each one at which gaps are measured.
_NARROW = 0.5  # The share of a narrow gap that a style may fill,
_OPEN = 50  # and about the half-width at which a gap is open space.


@dataclass(frozen=True, eq=False)
class Outline:
    """(height, width) planes, in style pixels."""

    distance: Field  # With hairlines thickened,
    lift: Field  # by this much.
    spine: Field  # The distance to what the style may not wear away.
    leeway: Field  # How far the style may grow out of the shape.

    @classmethod
    def of(cls, coverage: Field) -> "Outline":
        plain = signed_distance(coverage)
        middle = (coverage > 0.1) & (plain > dilate(plain, 1) - 0.6) & ~dilate(plain >= _THIN, 3 * _THIN // 2)
        spine = np.full_like(plain, -REACH)
        if middle.any():
            away = distance_to(middle.astype(np.float32), DEPTH + 4)
            spine = np.where(away < DEPTH + 4, _SPINE - away, spine)
        distance = np.maximum(plain, spine)
        gap = _half_gaps(distance)
        return cls(distance, distance - plain, spine, gap * (_NARROW + (gap / _OPEN) ** 3))

    def guard(self, structure: Field, deformation: float) -> Field:
        grown = np.maximum(structure - self.distance, 0)
        # Squeezed and not clipped, so that flames and leaves keep their tips.
        held = structure - grown + self.leeway * np.tanh(grown / self.leeway)
        held = np.minimum(structure, np.maximum(held, -DEPTH))
        kept = np.maximum(held, self.spine)
        guarded: Field = kept - self.lift * np.float32(1 - min(1, 1.5 * strength(deformation)))
        return guarded


def _half_gaps(distance: Field) -> Field:
    """The radius of the largest empty disc that covers each pixel."""
    gap = reach = np.maximum(-np.asarray(Image.fromarray(distance).reduce(_SURVEY)), 2)
    for steps in range(1, _OPEN // _SURVEY + 1):
        # Crosses and squares in turn make an octagon.
        reach = _cross(reach).max(0) if steps % 2 else dilate(reach, 1)
        gap = np.maximum(gap, np.where(reach >= (steps - 0.3) * _SURVEY * 1.05, reach, 0))
    # The geometric mean, so that open space does not wash out the narrow neck beside it.
    smooth = resample(_cross(np.log(gap)).mean(0, keepdims=True), (distance.shape[1], distance.shape[0]))
    half_gaps: Field = np.exp(smooth[0])
    return half_gaps


def _cross(values: Field) -> Field:
    """Each pixel and its four neighbours."""
    padded = np.pad(values, 1, "edge")
    return np.stack([values, padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]])
