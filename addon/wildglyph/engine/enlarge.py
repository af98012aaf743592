"""The light last stage: from the styles' own scale to straight-alpha pixels on the output canvas."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .fields import Field, resample
from .runtime import Runtime
from .tiles import Slices, tiles

Pixels = NDArray[Any]  # (height, width, 4) sRGB with straight alpha, as 8 or 16-bit integers.
MAX_SOFTNESS = 2  # The detail network doubles a picture that was already enlarged by up to this much.
_PLAIN_ZOOM = 1.2  # Up to here, resampling alone is sharp.
_TILE, _HALO = 192, 4  # Small tiles skip more of the emptiness, and stay in the processor's cache.


def enlarge(
    runtime: Runtime,
    picture: Field,
    centre: tuple[float, float],
    zoom: float,
    size: tuple[int, int],
    bits: int = 8,
    finish: Callable[[Field], None] | None = None,
) -> Pixels:
    """Scale premultiplied (4, height, width) planes by `zoom`, with `centre` at the middle of a canvas of `size`.

    `finish` draws on the enlarged planes.
    """
    pixels = np.zeros((size[1], size[0], 4), f"uint{bits}")
    patches = _patches(runtime, picture, centre, zoom, size)
    if finish:
        canvas = np.zeros((4, size[1], size[0]), np.float32)
        for (rows, columns), planes in patches:
            canvas[:, rows, columns] = planes
        finish(canvas)
        patches = ((tile.core, tile.cut(canvas)) for tile in tiles(canvas[3] > 0, _TILE, 0))
    for window, planes in patches:
        store(planes, pixels[window])
    return pixels


def stretch(plane: Field, centre: tuple[float, float], zoom: float, size: tuple[int, int]) -> Field:
    """One plane where `enlarge` would put it, by resampling alone."""
    canvas = np.zeros(size[::-1], np.float32)
    if covered := _resampled(plane[None], centre, zoom, size, 1):
        left, top, (part,) = covered
        canvas[top : top + len(part), left : left + part.shape[1]] = part
    return canvas


def _patches(
    runtime: Runtime, picture: Field, centre: tuple[float, float], zoom: float, size: tuple[int, int]
) -> Iterator[tuple[Slices, Field]]:
    while zoom > 2 * MAX_SOFTNESS or _PLAIN_ZOOM < zoom < 2:
        doubled = np.zeros((4, 2 * picture.shape[1], 2 * picture.shape[2]), np.float32)
        for (rows, columns), planes in _doubled(runtime, picture, 1):
            doubled[:, rows, columns] = planes
        picture, centre, zoom = doubled, (2 * centre[0], 2 * centre[1]), zoom / 2

    step = 2 if zoom >= 2 else 1
    if covered := _resampled(picture, centre, zoom, size, step):
        left, top, picture = covered
        whole = (slice(0, None), slice(0, None))
        for (rows, columns), planes in _doubled(runtime, picture, zoom / 2) if step == 2 else [(whole, picture)]:
            y, x = top + rows.start, left + columns.start
            part = planes[:, : size[1] - y, : size[0] - x]  # Pairs of pixels may overhang an odd side.
            yield (slice(y, y + part.shape[1]), slice(x, x + part.shape[2])), part


def _resampled(
    picture: Field, centre: tuple[float, float], zoom: float, size: tuple[int, int], step: int
) -> tuple[int, int, Field] | None:
    """The left and top of what the picture covers, and the picture there, with one pixel for every `step`."""
    (left, width, x0, x1), (top, height, y0, y1) = (
        _cover(length, middle, zoom, side, step)
        for length, middle, side in zip(picture.shape[:0:-1], centre, size, strict=True)
    )
    return (left, top, resample(picture, (width, height), (x0, y0, x1, y1))) if width and height else None


def _cover(length: int, centre: float, zoom: float, side: int, step: int) -> tuple[int, int, float, float]:
    """Along one axis: the first canvas pixel that the picture covers, how many steps it covers, and their source."""
    origin = side / 2 - centre * zoom
    start = max(0, math.ceil(origin))
    count = max(0, math.floor((min(side + step - 1, origin + length * zoom) - start) / step))
    return start, count, (start - origin) / zoom, min(length, (start + count * step - origin) / zoom)


def _doubled(runtime: Runtime, picture: Field, softness: float) -> Iterator[tuple[Slices, Field]]:
    for tile in tiles(picture[3] > 0, _TILE, _HALO):
        yield tile.target(2), tile.trim(runtime.run("detail", picture=tile.cut(picture), softness=softness), 2)


def store(planes: Field, pixels: Pixels) -> None:
    """Premultiplied planes to straight pixels; those that round to transparent are all zeros."""
    full = np.float32(np.iinfo(pixels.dtype).max)
    alpha = planes[3] * full
    scale = (alpha >= 1) * (full * full) / np.maximum(alpha, 1)
    for channel in range(3):
        pixels[..., channel] = (planes[channel] * scale + np.float32(0.5)).clip(0, full)
    pixels[..., 3] = (alpha + np.float32(0.5) * (alpha >= 1)).clip(0, full)


def premultiplied(pixels: Pixels) -> Field:
    planes: Field = pixels.T.astype(np.float32, order="C") / np.float32(np.iinfo(pixels.dtype).max)
    planes[:3] *= planes[3]
    return planes
