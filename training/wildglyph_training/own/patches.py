"""Finds pieces in a subject that has none of its own: wisps of a vapour, and tufts of a material."""

import math
from dataclasses import dataclass

import numpy as np

from ..frames import Mask, Picture
from .imaging import SURVEY, blurred, depth, parts, slope, surveyed
from .things import Thing

_TUFT, _SPRIG = 32, 23  # Survey pixels of radius: within a material, and on its outline.
_TUFTS = 9
_ROOTED = 0.2  # The share of its radius by which a tongue's centre lies within the subject.
_FEATURELESS = 0.004


@dataclass(frozen=True)
class Patch:
    """In survey pixels."""

    x: float
    y: float
    angle: float  # Of its tip, clockwise from up.

    def mark(self, radius: float, zoom: float) -> tuple[int, ...]:
        tip = self.x + radius * math.sin(self.angle), self.y - radius * math.cos(self.angle)
        return tuple(round(zoom * value) for value in (self.x, self.y, *tip))


def streaks(picture: Picture, radius: float, count: int) -> list[Patch]:
    """Where a premultiplied subject is richest in detail, each pointing along its grain."""
    plane = surveyed(picture).mean(2)
    down, across = np.gradient(blurred(plane, 1))
    doubled = blurred(across**2 - down**2, radius / 2) + 2j * blurred(across * down, radius / 2)
    merit = blurred(_detail(plane), radius / 2.5) * blurred(surveyed(picture[..., 3]) > 0.1, radius / 2)
    return [Patch(x, y, float(np.angle(doubled[y, x])) / 2) for x, y in _peaks(merit, radius, count)]


def tongues(picture: Picture, radius: float, count: int, rise: float = 0) -> list[Patch]:
    """Where it ends in open space, each pointing out. With a `rise`, only at the end toward which it flows."""
    small = surveyed(picture)
    around = blurred(small[..., 3] > 0.15, radius / 1.6)
    down, across = np.gradient(around)
    merit = blurred(_detail(small.mean(2)), radius / 2.5) * np.hypot(down, across) * (1 - around).clip(0) ** 2
    if rise:
        merit = blurred(_detail(small.mean(2)), radius / 2.5) ** 0.5 * (np.sign(rise) * down).clip(0) * around
    ends = [(x, y, math.atan2(-across[y, x], down[y, x])) for x, y in _peaks(merit, radius, count)]
    back = _ROOTED * radius
    return [Patch(x - back * math.sin(angle), y + back * math.cos(angle), angle) for x, y, angle in ends]


def tufts(colour: Picture, body: Mask | None = None) -> list[Thing]:
    """Ragged discs of a material, whose edges run through its crevices. They stand out of its `body`, if it has one."""
    light = surveyed(colour).mean(2)
    if (detail := _detail(light)).mean() < _FEATURELESS and body is None:
        return []
    within = np.ones(light.shape, bool) if body is None else body
    radius = min(_TUFT if body is None else _SPRIG, min(light.shape) / 4, 0.3 * within.sum() ** 0.5)
    share = blurred(within, radius / 2)
    down, across = np.gradient(blurred(within, radius))
    merit = blurred((detail + 1e-3) * within, radius / 2) * blurred(within, 2)
    merit *= 1 if body is None else share * (1.02 - share)
    relief = blurred(light, 0.8) - blurred(light, 3) + blurred(light, 2.5) - blurred(light, 10)
    relief = 0.25 * np.tanh(relief / (relief[within].std() + 1e-3)) * (share > 0.75)
    (rows, columns), found = np.indices(light.shape), []
    for x, y in _peaks(merit, 2 * radius, _TUFTS):
        # Toward open space a tuft runs on, so that the body's own outline ends it.
        ragged = 1 + relief + 0.9 * (0.7 - share).clip(0) - np.hypot(columns - x, rows - y) / radius
        angle = 0 if body is None else math.atan2(-across[y, x], down[y, x])
        found += [Thing(mask, angle=angle) for mask in parts((ragged > 0) & within, 40)[:1]]
    return found


def extent(alpha: Picture) -> tuple[float, float]:
    """In survey pixels: the root of the area that a subject ranges over, and its greatest thickness."""
    small = surveyed(alpha)
    spread = blurred(small > 0.15 * small.max(), SURVEY / 60)
    body = np.pad(blurred(small, 2) > 0.3 * blurred(small, 2).max(), 1)
    return float((spread > 0.2 * spread.max()).sum() ** 0.5), 2 * float(depth(body).max())


def edge_width(alpha: Picture) -> float:
    """The pixels over which a subject's outline goes from clear to full."""
    full = np.percentile(alpha[alpha > 0.1 * alpha.max()], 90)
    steep = slope(alpha)[np.abs(alpha / full - 0.35) < 0.15]
    return float(full / np.percentile(steep, 70)) if steep.any() else 1.0


def _detail(plane: Picture) -> Picture:
    return slope(plane - blurred(plane, 3))


def _peaks(merit: Picture, apart: float, count: int) -> list[tuple[int, int]]:
    """(x, y) of the best places, clear of the picture's edges where there is room for that."""
    rows, columns = np.indices(merit.shape)
    edge = np.minimum(np.minimum(rows, len(merit) - 1 - rows), np.minimum(columns, merit.shape[1] - 1 - columns))
    left, found = merit * (edge / (0.6 * apart)).clip(max=1) ** 4, list[tuple[int, int]]()
    least = 0.25 * left.max()
    while len(found) < count and (left.max() > least or not found):
        y, x = divmod(int(left.argmax()), left.shape[1])
        found.append((x, y))
        left = left * (np.hypot(columns - x, rows - y) > 0.9 * apart)
    return found
