"""Ink as closed polygons, with y up and the ink on their right, as TrueType has it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import contourpy
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from ..fields import Field

Points = NDArray[np.float64]  # (count, xy)


@dataclass(frozen=True, eq=False)
class Outline:
    rings: tuple[Points, ...]

    @classmethod
    def joined(cls, outlines: Iterable["Outline"]) -> "Outline":
        return cls(tuple(ring for outline in outlines for ring in outline.rings))

    @cached_property
    def points(self) -> Points:
        return np.concatenate(self.rings)

    @cached_property
    def low(self) -> Points:
        return np.asarray(self.points.min(0))

    @cached_property
    def high(self) -> Points:
        return np.asarray(self.points.max(0))

    @property
    def size(self) -> Points:
        return self.high - self.low

    @property
    def centre(self) -> Points:
        return (self.low + self.high) / 2

    @cached_property
    def area(self) -> float:
        return sum(map(ring_area, self.rings))

    @cached_property
    def thickness(self) -> float:
        """Of its strokes, on average."""
        return 2 * abs(self.area) / sum(float(steps(ring).sum()) for ring in self.rings)

    def moved(self, shift: ArrayLike) -> "Outline":
        return Outline(tuple(ring + np.asarray(shift) for ring in self.rings))

    def scaled(self, scale: ArrayLike) -> "Outline":
        return Outline(tuple(ring * np.asarray(scale) for ring in self.rings))

    def turned(self, angle: float) -> "Outline":
        """Anticlockwise, in radians."""
        cos, sin = math.cos(angle), math.sin(angle)
        return Outline(tuple(ring @ np.array([[cos, sin], [-sin, cos]]) for ring in self.rings))

    def slanted(self, slant: float) -> "Outline":
        return Outline(tuple(ring @ np.array([[1, 0], [slant, 1]]) for ring in self.rings))

    def paint(self, width: int, height: int, fineness: int = 2) -> Field:
        """The coverage of the unit squares from (0, 0) to (width, height). Row 0 is the lowest, as `trace` takes it."""
        winding = np.zeros((height * fineness, width * fineness), np.int8)
        for ring in self.rings:
            area = ring_area(ring)
            # Pillow fills every pixel that an edge touches, which would fatten the ring by half a pixel.
            corners = np.floor(ring * fineness - math.copysign(0.5, area) * normals(ring))
            left, top = corners.min(0).clip(0).astype(int)
            within = winding[top : max(0, int(corners[:, 1].max()) + 1), left : max(0, int(corners[:, 0].max()) + 1)]
            if within.size:
                mask = Image.new("L", (within.shape[1], within.shape[0]))
                ImageDraw.Draw(mask).polygon((corners - (left, top)).ravel().tolist(), 1)
                within += np.asarray(mask).view(np.int8) * (1 if area > 0 else -1)
        return np.asarray(Image.fromarray((winding != 0).astype(np.float32)).reduce(fineness))


def trace(field: Field, level: float) -> list[Outline]:
    """Each connected piece that is above the level, with its holes. Pixel (0, 0) has its centre at (0.5, 0.5)."""
    rows, columns = (np.flatnonzero((field > level).any(axis)) for axis in (1, 0))
    if not len(rows):
        return []
    left, bottom = max(0, columns[0] - 1), max(0, rows[0] - 1)
    field, corner = field[bottom : rows[-1] + 2, left : columns[-1] + 2], np.array([left, bottom]) - 0.5
    padded = np.pad(field, 1, constant_values=min(float(field.min()), level - 0.5))
    points, offsets = contourpy.contour_generator(z=padded, fill_type="OuterOffset").filled(level, np.inf)[:2]
    return [
        Outline(tuple(ring[:0:-1] + corner for ring in np.split(np.asarray(piece), np.asarray(starts)[1:-1])))
        for piece, starts in zip(points, offsets, strict=True)
    ]


def ring_area(ring: Points) -> float:
    """Negative for a hole."""
    following = np.roll(ring, -1, 0)
    return float(ring[:, 1] @ following[:, 0] - ring[:, 0] @ following[:, 1]) / 2


def steps(ring: Points) -> Points:
    """The length from each point to the next."""
    return np.asarray(np.hypot(*(np.roll(ring, -1, 0) - ring).T))


def normals(ring: Points) -> Points:
    """Away from the ink."""
    along = np.roll(ring, -1, 0) - np.roll(ring, 1, 0)
    return np.asarray(along[:, ::-1] * (-1, 1) / (np.hypot(*along.T)[:, None] + 1e-12))


def evenly(ring: Points, step: float) -> Points:
    """With its points about a step apart, and eight of them at least."""
    lengths = np.concatenate([[0], steps(ring).cumsum()])
    places = np.linspace(0, lengths[-1], max(8, round(lengths[-1] / step)), endpoint=False)
    return np.stack([np.interp(places, lengths, np.append(axis, axis[0])) for axis in ring.T], 1)


def smoothed(ring: Points, deviation: float) -> Points:
    """By a Gaussian along the ring, whose deviation is counted in points."""
    response = np.exp(-2 * (np.pi * deviation * np.fft.rfftfreq(len(ring))) ** 2)
    return np.fft.irfft(np.fft.rfft(ring, axis=0) * response[:, None], len(ring), axis=0)


def turning(ring: Points, span: int, gap: int = 0) -> Points:
    """At each point, the angle between the `span` steps before it and those after it, `gap` steps away on each side.

    It is positive where the ink is convex.
    """
    places = ring @ np.array([1, 1j])
    before = np.roll(places, gap) - np.roll(places, gap + span)
    after = np.roll(places, -gap - span) - np.roll(places, -gap)
    return np.asarray(np.angle(before * after.conj()))
