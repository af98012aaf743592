"""Chooses the things that a photo is of, such as beans or blossoms: whole, sharp and alike."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..frames import Mask, Picture, bounds
from .imaging import SURVEY, blurred, depth, sized, slope, snapped, surveyed
from .segments import Segment

_MOST = 10
_LEAST_LENGTH = 14  # Survey pixels.


@dataclass(frozen=True, eq=False)
class Thing:
    mask: Mask
    merit: float = 1.0
    tint: tuple[float, ...] = (0, 0, 0)  # Its mean colour, in Lab.
    angle: float | None = None  # Clockwise from up: the way that it grows out of something.

    @property
    def size(self) -> float:
        return float(self.mask.sum() ** 0.5)


@dataclass(frozen=True, eq=False)
class CutOut:
    picture: Picture  # A thing's `window`, in straight RGBA.
    angle: float | None


def interest(colour: Picture) -> Picture:
    """At the survey's size: what is in focus, and vivid or unlike the picture as a whole."""
    lab = _lab(colour)
    focus = blurred(slope(lab[..., 0]), 9)
    smooth = blurred(lab, 2)
    striking = np.linalg.norm((smooth - np.median(lab, (0, 1))) * (0.5, 1, 1), axis=2)
    striking += 0.4 * np.hypot(smooth[..., 1], smooth[..., 2]) + 0.15 * smooth[..., 0] + 4
    return np.asarray((focus / (focus + np.percentile(focus, 80) + 1e-6)) * striking, np.float32)


def choose(found: list[Segment], colour: Picture) -> list[Thing]:
    """The best first."""
    lab, wanted = _lab(colour), interest(colour)
    edges = slope(lab[..., 0]) + 0.5 * (slope(lab[..., 1]) + slope(lab[..., 2]))
    fine, coarse = (blurred(np.abs(lab[..., 0] - blurred(lab[..., 0], sigma)), 2) for sigma in (1, 4))  # Focus.
    things = [
        Thing(each.mask, merit, tuple(lab[each.mask].mean(0)))
        for each in found
        if (merit := _merit(each, edges, wanted) * (fine[each.mask].sum() / (coarse[each.mask].sum() + 1)) ** 2) > 0
    ]
    things = _apart(things)
    if not things:
        return []
    # One odd thing may outshine the subject, so the leader is the one with the best company.
    leader = max(things, key=lambda one: sum(sorted(other.merit * _kinship(one, other) for other in things)[-4:]))
    ranked = sorted(things, key=lambda thing: -thing.merit * _kinship(leader, thing))
    return [thing for thing in ranked if thing.merit * _kinship(leader, thing) > 0.33 * leader.merit][:_MOST]


def hardness(mask: Mask, alpha: Picture) -> float:
    """How much of its opacity a subject gains right at its edge: near 1 for a leaf, and far less for a flame."""
    inside, side = depth(mask), np.ones((5, 5), np.uint8)
    edge = (inside > 0) & (inside < 1.5)
    step = cv2.dilate(alpha, side) - cv2.erode(alpha, side)
    return float(np.percentile((step / cv2.dilate(alpha, side, iterations=6).clip(0.05))[edge], 25))


def window(thing: Thing, picture: Picture) -> tuple[slice, slice]:
    """The rows and columns about it in the full-size picture."""
    zoom = max(picture.shape[:2]) / SURVEY
    spans = bounds(thing.mask, round(4 + 0.1 * thing.size))
    rows, columns = (slice(round(span.start * zoom), round(span.stop * zoom)) for span in spans)
    return rows, columns


def cut_out(thing: Thing, picture: Picture, exact: bool) -> CutOut:
    """From the full-size picture. If `exact`, the picture's alpha is the outline."""
    zoom, part = max(picture.shape[:2]) / SURVEY, window(thing, picture)
    inside = sized(blurred(depth(thing.mask), 0.8), (picture.shape[1], len(picture)))[part]
    colour, alpha = picture[part][..., :3], picture[part][..., 3]
    if exact:
        return CutOut(np.dstack([colour, alpha * (inside > -2.5)]), thing.angle)
    rough = (inside * zoom / 2 + 0.5).clip(0, 1)
    alpha = (3 * (snapped(rough, colour, max(1, 1.2 * zoom)) - 0.6) + 0.5).clip(0, 1)
    return CutOut(np.dstack([colour, alpha]), thing.angle)


def _lab(colour: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(surveyed(colour), cv2.COLOR_RGB2Lab), np.float32)


def _merit(segment: Segment, edges: Picture, wanted: Picture) -> float:
    mask = segment.mask
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    if max(width, height) < _LEAST_LENGTH:
        return 0.0
    cut = sum(int(side.sum()) for side in (mask[:2].any(0), mask[-2:].any(0), mask[:, :2].any(1), mask[:, -2:].any(1)))
    if cut > 0.15 * max(width, height):
        return 0.0
    sharp = np.percentile(cv2.dilate(edges, np.ones((3, 3), np.uint8))[np.abs(depth(mask)) < 1.5], 30)
    whole = _symmetry(mask[top : top + height, left : left + width])
    large = min(1, float(mask.sum()) ** 0.5 / 70)
    return float(segment.confidence**2 * min(sharp, 14) ** 0.7 * wanted[mask].mean() * large**0.8 * whole**5)


def _symmetry(mask: Mask) -> float:
    """Its greatest overlap with a mirror image of itself. What is partly hidden has less."""
    y, x = np.nonzero(mask)
    points = (x - x.mean()) + 1j * (y - y.mean())
    mirrored = points[:: 1 + len(points) // 400].conj() * np.exp(2j * np.linspace(0, np.pi, 36))[:, None]
    rows, columns = np.rint(mirrored.imag + y.mean() + 1), np.rint(mirrored.real + x.mean() + 1)
    padded = np.pad(mask, 1)
    hits = padded[rows.clip(0, len(padded) - 1).astype(int), columns.clip(0, padded.shape[1] - 1).astype(int)]
    return float(hits.mean(1).max())


def _apart(things: list[Thing]) -> list[Thing]:
    """Of those that overlap, such as a flower and its petals, the best."""
    kept: list[Thing] = []
    for thing in sorted(things, key=lambda each: -each.merit):
        if all((thing.mask & other.mask).sum() < 0.3 * min(thing.size, other.size) ** 2 for other in kept):
            kept.append(thing)
    return kept


def _kinship(first: Thing, second: Thing) -> float:
    """From 0 to 1. Colour counts for little, because sweets and autumn leaves come in many."""
    sizes = np.exp(-(np.log(first.size / second.size) ** 2) / 0.8)
    return float(sizes * (0.65 + 0.35 * np.exp(-math.dist(first.tint, second.tint) / 30)))
