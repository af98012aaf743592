"""Letters that are drawn as their outlines. The network gets them filled, and what it draws is emptied again."""

import math
from dataclasses import replace

import numpy as np

from ..fields import distance_to
from .outline import Outline, Points, ring_area, smoothed, steps, trace
from .samples import Sample

_COUNTERS = dict.fromkeys("ADOPQRabdegopq0469", 1) | dict.fromkeys("B8", 2)
_PIXELS = 240  # To a capital height.


def are_hollow(samples: list[Sample]) -> bool:
    """Whether nearly all have an inner line for each outer one, about as long."""

    def hollow(sample: Sample) -> bool:
        rings = [ring for ring in sample.outline.rings if abs(ring_area(ring)) > sample.outline.thickness**2]
        inner, outer = (sum(steps(ring).sum() for ring in rings if ring_area(ring) * side > 0) for side in (-1, 1))
        return len(rings) >= 2 + 2 * _COUNTERS.get(sample.character, 0) and inner > 0.8 * outer

    return sum(map(hollow, samples)) >= 0.7 * len(samples)


def filled(sample: Sample) -> Sample:
    """Its outermost rings, and the holes that lie within other holes."""
    holes = [ring for ring in sample.outline.rings if ring_area(ring) < 0]
    rings = (
        ring for ring in sample.outline.rings if any(_within(ring, hole) for hole in holes) == (ring_area(ring) < 0)
    )
    return replace(sample, outline=Outline(tuple(rings)))


def lining(outline: Outline, width: float) -> Outline:
    """The holes that leave a line of this width along the inside of an outline. Lengths are in capital heights."""
    corner = outline.low - 2 / _PIXELS
    across, up = np.ceil(outline.size * _PIXELS).astype(int) + 4
    solid = outline.moved(-corner).scaled(_PIXELS).paint(across, up, 3)
    depth = distance_to((solid < 0.5).astype(np.float32), math.ceil(width * _PIXELS) + 3) - 0.5
    pieces = [piece for piece in trace(depth, max(1.5, width * _PIXELS)) if piece.area > 30]
    return (
        Outline(tuple(smoothed(ring, 1.5)[::-1] for ring in Outline.joined(pieces).rings))
        .scaled(1 / _PIXELS)
        .moved(corner)
    )


def _within(ring: Points, other: Points) -> bool:
    """By the number of times that the other winds round it."""
    places = (other - ring[0]) @ np.array([1, 1j])
    return ring is not other and abs(np.angle(np.roll(places, 1) * places.conj()).sum()) > math.pi
