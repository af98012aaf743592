"""Keeps a shape readable where it is finer than a style: hairlines stay, and narrow gaps stay open."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .fields import (
    COARSE,
    DEPTH,
    REACH,
    Field,
    coarsen,
    dilate,
    distance_to,
    resample,
    signed_distance,
    smoothstep,
    strength,
)

_THIN = 8  # Strokes that are nowhere this deep
_SPINE = 3.2  # keep a line of this half-width along their middle, even if they were thinner still.
_TIP = 22  # Thin parts that are this near a thick one are only its corners.
_NARROW = 0.55  # The share of a narrow gap that a style may fill at full deformation,
_TAME = 0.5  # the part of that share which it has at the least,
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
        middle = (coverage > 0.1) & (plain > dilate(plain, 1) - 0.6)
        middle &= dilate(middle & ~dilate(plain >= _THIN, _TIP), _TIP)
        spine = np.full_like(plain, -REACH)
        if middle.any():
            away = distance_to(middle.astype(np.float32), DEPTH + 4)
            spine = np.where(away < DEPTH + 4, _SPINE - away, spine)
        distance = np.maximum(plain, spine)
        gap = np.maximum(_half_gaps(distance), 2)
        return cls(distance, distance - plain, spine, gap * (_NARROW + (gap / _OPEN / 1.2) ** 4))

    @cached_property
    def slope(self) -> Field:
        """(2, height / 4, width / 4): across and down, toward the middle of each stroke."""
        small = coarsen(coarsen(self.distance))
        return np.stack(np.gradient(resample(coarsen(small)[None], (small.shape[1], len(small)))[0], 4)[::-1])

    @cached_property
    def above(self) -> Field:
        """From 0 under a stroke to 1 over it."""
        return smoothstep(0.3 + 0.9 * resample(self.slope[1:], (self.distance.shape[1], len(self.distance)))[0])

    def allowance(self, deformation: float) -> Field:
        return self.leeway * np.float32(_TAME + (1 - _TAME) * deformation**2)

    @property
    def clearing(self) -> Field:
        """An opacity that falls to nothing along the middle of a narrow gap, which a glow or a haze would fill."""
        return 1 - smoothstep((-self.distance * _NARROW / self.leeway - 0.3) / 0.6)

    def guard(self, structure: Field, deformation: float) -> Field:
        grown = np.maximum(structure - self.distance, 0)
        # Squeezed and not clipped, so that flames and leaves keep their tips.
        leeway = self.allowance(deformation)
        held = structure - grown + leeway * np.tanh(grown / leeway)
        held = np.minimum(structure, np.maximum(held, -DEPTH))
        kept = np.maximum(held, self.spine)
        guarded: Field = kept - self.lift * np.float32(1 - min(1, 1.5 * strength(deformation)))
        return guarded


def _half_gaps(distance: Field) -> Field:
    """The way from the nearest stroke, through each pixel, to the line that runs down the middle of its gap."""
    coarse = coarsen(distance)
    slope = np.hypot(*np.gradient(coarse, COARSE))  # It is 1, except where two strokes are equally near.
    middle = (slope < 0.8) & (coarse < -1) & (coarse > -_OPEN)
    away = COARSE * distance_to(middle.astype(np.float32), REACH // COARSE)
    gaps: Field = resample((away - coarse)[None], (distance.shape[1], len(distance)))[0]
    return gaps
