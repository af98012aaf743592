"""Which way strokes lean."""

import math

import numpy as np

from .outline import Outline, Points, evenly

_STEP = math.radians(0.25)


def slant_of(outline: Outline) -> float:
    """How far its stems go to the right for each unit that they rise."""
    angles, lengths = _leaning(outline, math.radians(32), math.radians(3))
    return math.tan(angles[lengths.argmax()])


def rotation_of(outline: Outline) -> float | None:
    """The angle by which ruled letters have been turned. None unless their bars and their stems both say so."""
    angles, stems = _leaning(outline, math.radians(10), math.radians(0.6))
    _, bars = _leaning(outline.turned(math.pi / 2), math.radians(10), math.radians(0.6))
    stem, bar = stems.argmax(), bars.argmax()
    if abs(angles[stem] - angles[bar]) > math.radians(1) or min(stems[stem], bars[bar]) < 0.07:
        return None
    return -float(angles[(stems + bars).argmax()])


def _leaning(outline: Outline, limit: float, blur: float) -> tuple[Points, Points]:
    """Angles clockwise from upright, and the share of the outline that runs at about each."""
    rings = [evenly(ring, outline.size[1] / 60) for ring in outline.rings]
    rings = [ring for ring in rings if len(ring) > 40] or rings  # Grain has no direction that matters.
    x, y = np.concatenate([np.roll(ring, -6, 0) - ring for ring in rings]).T
    found = (np.arctan2(x, y) + math.pi / 2) % math.pi - math.pi / 2
    angles = np.arange(-round(limit / _STEP), round(limit / _STEP) + 1) * _STEP
    near = found[np.abs(found) < limit + 2 * blur]
    return angles, np.exp(-(((near - angles[:, None]) / blur) ** 2) / 2).sum(1) / len(found)
