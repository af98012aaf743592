"""The finish of the samples' edges, which is finer than the network sees: sharp or round corners, and rough ink."""

from dataclasses import dataclass

import numpy as np

from ..fields import dilate
from .curves import Contour, Fitting, corners, fit, flattened
from .frame import SPAN
from .outline import Outline, Points, evenly, normals, ring_area, smoothed, turning
from .samples import Sample

_CELL = 1 / SPAN  # Of a capital.
_STEP = _CELL / 4
_ANGULAR = 0.25
_ROUGH = 0.045 * _CELL  # Edges that typically stray less than this are clean.


@dataclass(frozen=True)
class Finish:
    sharp: tuple[bool, bool]  # Concave corners, and convex ones.
    roughness: Points  # How far the samples' own edges stray, step by step. Empty if they are clean.

    @classmethod
    def of(cls, samples: list[Sample]) -> "Finish":
        """Of samples in capital heights."""
        rings = [
            (evenly(ring, _STEP), sample.grain)
            for sample in samples
            for ring in sample.outline.rings
            if abs(ring_area(ring)) > (6 * _CELL) ** 2 / 4
        ]
        strays = np.concatenate([np.empty(0), *(_strays(ring) for ring, _ in rings)])
        grain = max(sample.grain for sample in samples)
        rough = len(strays) > 100 and np.median(np.abs(strays)) > max(_ROUGH, 0.15 * grain)
        return cls(_sharpness(rings), strays if rough else np.empty(0))

    def curves(self, outline: Outline, seed: int, penned: bool) -> list[Contour]:
        """For an outline that the network drew, or a pen."""
        cell = max(outline.size.max(), 0.5) * _CELL
        straight = 0.3 * cell if self.sharp[1] else 0
        fitting = Fitting(0.15 * cell, 1.25 * cell, self.sharp, straight)
        if penned:
            fitting = Fitting(min(0.07 * outline.thickness, 0.1 * cell), 0.7 * cell, (True, False))
        contours = fit(outline, fitting)
        if not len(self.roughness):
            return contours
        chance, limit = np.random.default_rng(seed), outline.thickness / 5
        roughened = []
        for ring in (evenly(each, _STEP) for each in flattened(contours).rings):
            strays = self.roughness.take(chance.integers(len(self.roughness)) + np.arange(len(ring)), mode="wrap")
            strays = smoothed(limit * np.tanh(strays / limit)[:, None], 0.7)
            roughened.append(np.pad((ring + strays * normals(smoothed(ring, 3)))[::2], ((0, 0), (0, 1))))
        return roughened


def given_curves(sample: Sample) -> list[Contour]:
    """As it was drawn, to within a part of its own pixel."""
    grain = max(sample.grain, 1 / 450)
    # A corner must not reach across a stroke that is only a few pixels thick.
    grain = min(grain, max(sample.outline.thickness / 7, 1 / 400))
    return fit(sample.outline, Fitting(0.35 * grain, 2.5 * grain))


def _strays(ring: Points) -> Points:
    """From a smooth version of the ring, where that is nearly straight."""
    smooth = smoothed(ring, 8)
    smooth += smoothed(ring - smooth, 8)  # Smoothing alone would shrink every curve.
    calm = ~dilate(np.abs(turning(smooth, 8))[:, None] > 0.4, 8)[:, 0]
    return np.asarray(((ring - smooth) * normals(smooth)).sum(1)[calm])


def _sharpness(rings: list[tuple[Points, float]]) -> tuple[bool, bool]:
    """Whether a fair share of all turning, inwards and outwards, is done at true corners."""
    abrupt, total = np.zeros(2), np.full(2, 1e-9)
    for ring, grain in rings:
        found, angles = corners(ring)
        close = turning(ring, max(1, round(min(1.5 * grain / _STEP, 3))), 1)[found]
        abrupt += np.bincount(angles > 0, np.abs(angles) * (close / angles > 0.85), 2)
        turns = turning(smoothed(ring, 3), 1)
        total += np.bincount(turns > 0, np.abs(turns), 2)
    concave, convex = abrupt / total > _ANGULAR
    return bool(concave or convex), bool(convex)
