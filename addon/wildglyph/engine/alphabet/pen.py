"""Draws with a round pen: accents, and the letters of hairline faces along their skeletons."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .outline import Outline, Points, trace
from .skeleton import Mask, skeleton

Pixel = tuple[int, int]

_PIXELS = 256  # To a capital height.
_ELBOW = 0.85  # Radians.


def penned(strokes: list[Points]) -> Outline:
    """Each stroke is rows of x, y and the pen's width, in capital heights."""
    strokes = [stroke * _PIXELS for stroke in strokes]
    everything = np.concatenate(strokes)
    margin = everything[:, 2].max() / 2 + 3
    corner = everything[:, :2].min(0) - margin
    width, height = np.ceil(everything[:, :2].max(0) + margin - corner).astype(int)
    places = (np.arange(width) + 0.5 + 1j * (np.arange(height)[:, None] + 0.5)).astype(np.complex64)
    field = np.full(places.shape, -2, np.float32)
    for stroke in strokes:
        points = ((stroke[:, :2] - corner) @ np.array([1, 1j])).tolist()
        for (start, end), (first, last) in zip(pairwise(points), pairwise((stroke[:, 2] / 2).tolist()), strict=True):
            near = tuple(
                slice(max(0, int(min(ends) - margin)), int(max(ends) + margin) + 1)
                for ends in ((start.imag, end.imag), (start.real, end.real))
            )
            away, share = beside(places[near], start, end)
            field[near] = np.maximum(field[near], first + share * (last - first) - away)
    return Outline.joined(trace(field, 0)).moved(corner).scaled(1 / _PIXELS)


def beside(places: NDArray[Any], start: complex, end: complex) -> tuple[Points, Points]:
    """How far complex places are from a line, and how far along it from 0 to 1."""
    share = ((places - start) / (end - start or 1e-6)).real.clip(0, 1)
    return np.abs(places - start - share * (end - start)), share


def centre_lines(ink: Mask, stroke: float) -> list[Points]:
    """Smooth paths through strokes that are about so many pixels thick. A dot is a path of one point."""
    pixels = {(x, y) for y, x in np.argwhere(skeleton(ink)).tolist()}
    paths = list(_paths(pixels))
    spurs = [
        path
        for path in paths
        if len(path) < 1.3 * stroke
        and sorted(min(len(_neighbours(end, pixels)), 3) for end in (path[0], path[-1])) == [1, 3]
    ]
    pixels -= {pixel for path in spurs for pixel in path if len(_neighbours(pixel, pixels)) < 3}
    span = max(2, round(1.2 * stroke))
    return _trued([part for path in _paths(pixels) for part in _faired(np.array(path) + 0.5, span)], stroke)


def _trued(paths: list[Points], stroke: float) -> list[Points]:
    """Lines that are nearly level or upright become so, and free ends get back what thinning took from them."""
    ends, which, uses = np.unique([path[at] for path in paths for at in (0, -1)], False, True, True, axis=0)
    pairs, moved = which.reshape(-1, 2), ends.copy()
    for path, pair in 20 * list(zip(paths, pairs, strict=True)):
        size = np.abs(path[-1] - path[0])
        if len(path) == 2 and size.max() < 0.8 * stroke and uses[pair].min() > 2:  # Two forks that are one crossing.
            moved[pair] = moved[pair].mean(0)
        elif len(path) == 2 and size.min() < min(0.03 * size.max() + 1, 0.2 * size.max()):
            moved[pair, size.argmin()] = moved[pair, size.argmin()].mean()
    trued = []
    for path, pair in zip(paths, pairs, strict=True):
        first, last = (moved - ends)[pair]
        line = path + np.linspace(first, last, len(path))
        for end, inner in ((0, 1), (-1, -2)):
            if uses[pair[end]] == 1 and (length := np.hypot(*(line[end] - line[inner]))):
                line[end] += (line[end] - line[inner]) / length * 0.4 * stroke
        trued.append(line)
    return trued


def _neighbours(pixel: Pixel, pixels: set[Pixel]) -> list[Pixel]:
    """A diagonal counts only where there is no way round by the sides."""
    x, y = pixel
    sides = [each for each in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if each in pixels]
    across = ((u, v) for u in (x - 1, x + 1) for v in (y - 1, y + 1) if (u, y) not in pixels and (x, v) not in pixels)
    return sides + [each for each in across if each in pixels]


def _paths(pixels: set[Pixel]) -> Iterator[list[Pixel]]:
    """From each end or fork to the next; and then round what is left, which is loops."""
    links = {pixel: _neighbours(pixel, pixels) for pixel in sorted(pixels)}
    stops = {pixel for pixel, around in links.items() if len(around) != 2}
    yield from ([pixel] for pixel, around in links.items() if not around)
    for start in (*sorted(stops), *links):
        while links[start]:
            path = [start]
            while links[path[-1]] and (len(path) == 1 or path[-1] not in stops):
                path.append(links[path[-1]].pop())
                links[path[-1]].remove(path[-2])
            yield path


def _faired(path: Points, span: int) -> Iterator[Points]:
    """Broken at its elbows, and each part straight or smooth."""
    places = path @ np.array([1, 1j])
    at = np.arange(span, len(path) - span)
    turns = np.abs(np.angle((places[at + span] - places[at]) * (places[at] - places[at - span]).conj()))
    elbows = [
        int(at[i])
        for i in np.flatnonzero(turns > _ELBOW)
        if turns[max(0, i - span) : i + span].argmax() == min(i, span)
    ]
    for start, end in pairwise([0, *elbows, len(path) - 1]):
        part = path[start : end + 1]
        chord = part[-1] - part[0]
        astray = np.abs((part - part[0]) @ (chord[::-1] * (1, -1))).max() / (np.hypot(*chord) + 1e-9)
        if len(part) < 4 or (chord.any() and astray < min(0.3 * span, 0.06 * len(part) + 0.7)):
            yield part[[0, -1]] if len(part) > 1 else part
        else:
            yield _smooth(part, span)


def _smooth(path: Points, span: int) -> Points:
    """Its ends stay. Slow waves pass whole, so that bowls do not shrink."""
    line = np.linspace(path[0], path[-1], len(path))
    wave: NDArray[np.float64] = np.concatenate([path - line, (line - path)[-2:0:-1]])
    response = 1 / (1 + (np.fft.rfftfreq(len(wave)) * 7 * span) ** 4)
    smooth = line + np.fft.irfft(np.fft.rfft(wave, axis=0) * response[:, None], len(wave), axis=0)[: len(path)]
    return np.asarray(smooth[np.linspace(0, len(path) - 1, len(path) // 3 + 2).round().astype(int)])
