"""Fits polygons with TrueType's lines and quadratic splines."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .outline import Outline, Points, evenly, smoothed, turning

Contour = NDArray[np.float64]  # (count, 3): x, y, and 1 for a point on the curve or 0 for a control point.

_SPAN = 4  # Steps in a corner's radius.
_CORNER = math.radians(42)
_HAIRPIN = math.radians(155)  # The end of a thin stroke, which must not be drawn out to a point.
_LEVEL = math.tan(math.radians(2.5))  # A line this near to level or upright is made so.
_CONTROLS = (1, 2, 3, 4, 6, 9, 13, 19, 28)


@dataclass(frozen=True)
class Fitting:
    tolerance: float
    radius: float  # A sharp corner has been rounded this much by the pixels that it went through.
    sharp: tuple[bool, bool] = (True, True)  # Whether to restore concave corners, and convex ones.
    straight: float = 0.0  # An edge that strays no further than this from a line is one.


def fit(outline: Outline, fitting: Fitting) -> list[Contour]:
    return [_fit_ring(evenly(ring, fitting.radius / _SPAN), fitting) for ring in outline.rings]


def flattened(contours: list[Contour], pieces: int = 6) -> Outline:
    rings, share = [], np.linspace(0, 1, pieces, endpoint=False)[:, None]
    for contour in contours:
        here = contour[:, None, :2]
        before, after = (np.roll(contour, side, 0)[:, None] for side in (1, -1))
        start, end = (
            np.where(each[..., 2:] > 0, each[..., :2], (each[..., :2] + here) / 2) for each in (before, after)
        )
        curve = (1 - share) ** 2 * start + 2 * share * (1 - share) * here + share**2 * end
        on = contour[:, 2, None] > 0
        rings.append(np.where(on[..., None], here, curve)[~on | (share.T == 0)])
    return Outline(tuple(rings))


def corners(ring: Points) -> tuple[NDArray[np.intp], Points]:
    """Where a ring with even steps turns sharply, and by how much."""
    angles, beyond = turning(ring, _SPAN), turning(ring, _SPAN, _SPAN)
    size = np.abs(angles)
    nearby = size[(np.arange(len(ring))[:, None] + np.arange(-_SPAN, _SPAN + 1)) % len(ring)]
    # A tight curve goes on turning, and a corner is soon over; unless another follows, as at the end of a serif.
    peaked = (np.abs(beyond) < 2.4 * size) | (size > 1.3 * _CORNER)
    found = np.flatnonzero((size > _CORNER * 0.75) & (nearby.argmax(1) == _SPAN) & peaked)
    return found, angles[found]


def _fit_ring(ring: Points, fitting: Fitting) -> Contour:
    found, angles = corners(ring)
    hairpins = turning(ring, _SPAN, _SPAN)[found] * np.sign(angles) % (2 * math.pi) > _HAIRPIN
    found = found[np.array(fitting.sharp)[(angles > 0).astype(int)] & ~(hairpins & (angles > _CORNER * 2.4))]
    pace = _pace(ring)
    if not len(found) or len(ring) < 6 * _SPAN:
        return _loop(ring, pace, fitting.tolerance)
    ends = np.append(found[1:], found[0] + len(ring))
    runs = [np.arange(start, end + 1) % len(ring) for start, end in zip(found, ends, strict=True)]
    trims = [min(_SPAN, (len(run) - 2) // 2) for run in runs]  # What is rounded belongs to neither side.
    runs = [run[trim : len(run) - trim] for run, trim in zip(runs, trims, strict=True)]
    edges = [ring[run] for run in runs]
    lines = [_line(edge, max(fitting.straight, fitting.tolerance)) for edge in edges]
    edges = [edge if line is None else line for edge, line in zip(edges, lines, strict=True)]
    tips = [_tip(edges[at - 1], edges[at], ring[corner], fitting.radius) for at, corner in enumerate(found)]
    parts = []
    for at, (run, edge, line) in enumerate(zip(runs, edges, lines, strict=True)):
        parts.append(np.array([[*tips[at], 1]]))
        if line is None:
            # With points all the way to its tips: a spline would be free to fly off between.
            lead = np.linspace(tips[at], edge[0], _SPAN, endpoint=False)
            tail = np.linspace(tips[(at + 1) % len(tips)], edge[-1], _SPAN, endpoint=False)[::-1]
            parts.append(_arc(np.vstack([lead, edge, tail]), np.pad(pace[run], _SPAN, "edge"), fitting.tolerance))
    contour = np.concatenate(parts)
    return contour if len(contour) > 2 else _loop(ring, pace, fitting.tolerance)


def _pace(ring: Points) -> Points:
    """How densely each part wants control points: a straight run wants few, and then stays straight."""
    bend = np.abs(turning(smoothed(ring, 1.5), 2))[:, None]
    return np.asarray(0.06 + np.sqrt(smoothed(bend, 2)[:, 0].clip(0)))


def _line(edge: Points, tolerance: float) -> Points | None:
    """The ends of the line that the edge follows, if it does."""
    centre = edge.mean(0)
    angle = np.angle((((edge - centre) @ np.array([1, 1j])) ** 2).sum()) / 2
    along = np.array([math.cos(angle), math.sin(angle)])
    length = math.dist(edge[0], edge[-1])
    if np.abs((edge - centre) @ (along[::-1] * (1, -1))).max() > min(tolerance, 0.02 * length):
        return None
    if np.abs(along).min() < min(_LEVEL, 2 * tolerance / (length + 1e-12)):
        along = along.round()
    return np.asarray(centre + ((edge[[0, -1]] - centre) @ along)[:, None] * along)


def _tip(before: Points, after: Points, rounded: Points, radius: float) -> Points:
    """Where two edges would meet, if that is near the rounded corner between them."""
    inward, outward = before[-1] - before[max(-len(before), -1 - _SPAN)], after[min(len(after) - 1, _SPAN)] - after[0]
    cross, gap = inward[0] * outward[1] - inward[1] * outward[0], after[0] - before[-1]
    if abs(cross) < 1e-12:
        return rounded
    tip: Points = before[-1] + inward * (gap[0] * outward[1] - gap[1] * outward[0]) / cross
    return tip if math.dist(tip, rounded) < 0.75 * radius else rounded


def _arc(points: Points, pace: Points, tolerance: float) -> Contour:
    """What lies between the first point and the last: as few control points as will do."""
    places = np.concatenate([[0], (np.hypot(*np.diff(points, axis=0).T) * pace[1:]).cumsum()])
    places /= places[-1] + 1e-12
    for count in _CONTROLS:
        if count == _CONTROLS[-1] and len(points) > 4 * count:
            break
        basis = _basis(places, count, closed=False)
        pinned = points - basis[:, [0, -1]] @ points[[0, -1]]
        controls, error = _solve(basis[:, 1:-1], pinned, points)
        if error < tolerance or 3 * count > len(points) or count == _CONTROLS[-1]:
            return np.pad(controls, ((0, 0), (0, 1)))
    middle = len(points) // 2
    first, second = (_arc(points[half], pace[half], tolerance) for half in (slice(middle + 1), slice(middle, None)))
    return np.vstack([first, [*points[middle], 1], second])


def _loop(ring: Points, pace: Points, tolerance: float) -> Contour:
    places, count = (pace.cumsum() - pace) / pace.sum(), max(4, round(pace.sum() / 9))
    while count < 160:
        controls, error = _solve(_basis(places, count, closed=True), ring, ring)
        if error < tolerance or 3 * count > len(ring):
            return np.pad(controls, ((0, 0), (0, 1)))
        count = math.ceil(1.3 * count)
    return np.vstack([[*ring[0], 1], _arc(np.vstack([ring, ring[0]]), np.append(pace, pace[0]), tolerance)])


def _solve(basis: Points, targets: Points, points: Points) -> tuple[Points, float]:
    """Least squares in which sliding along the outline costs little, and the furthest that the curve strays from it."""
    along = np.gradient(points, axis=0)
    along /= np.hypot(*along.T)[:, None] + 1e-12
    gram = basis.T @ basis + 1e-9 * np.eye(basis.shape[1])
    inverse, slid = np.linalg.solve(gram, basis.T), targets
    for _ in range(3):
        controls = inverse @ slid
        miss = basis @ controls - targets
        slide = (miss * along).sum(1, keepdims=True)
        slid = targets + 0.9 * slide * along
    return controls, float(np.hypot(*(miss - 0.85 * slide * along).T).max())


def _basis(places: Points, count: int, closed: bool) -> Points:
    """The share of each control point at places from 0 to 1. An open spline has its two ends as well."""
    piece = np.minimum((places * count).astype(int), count - 1)
    share = places * count - piece
    starts, middles, ends = _pieces(count, closed)
    shares = ((1 - share) ** 2, 2 * share * (1 - share), share**2)
    return np.asarray(
        sum(each[:, None] * rows[piece] for each, rows in zip(shares, (starts, middles, ends), strict=True))
    )


@lru_cache(128)
def _pieces(count: int, closed: bool) -> tuple[Points, Points, Points]:
    """TrueType implies a point on the curve half-way between two control points."""
    if closed:
        middles = np.eye(count)
        return (middles + np.roll(middles, 1, 0)) / 2, middles, (middles + np.roll(middles, -1, 0)) / 2
    points = np.eye(count + 2)
    joints = np.vstack([points[0], (points[1:-2] + points[2:-1]) / 2, points[-1]])
    return joints[:-1], points[1:-1], joints[1:]
