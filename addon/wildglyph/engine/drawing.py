"""The two kinds of ink that shapes are made of. Both can be painted at any size; y runs down."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Box = tuple[float, float, float, float]  # Left, top, right, bottom.
Point = tuple[float, float]

_OVERSAMPLE = 4  # Pillow fills polygons without anti-aliasing.
_STRIP = 512  # Rows that are oversampled at a time.


@dataclass(frozen=True, eq=False)
class Polygons:
    data: NDArray[np.float32]  # (count, 3 corners, xy).

    @cached_property
    def box(self) -> Box:
        (left, top), (right, bottom) = self.data.min((0, 1)).tolist(), self.data.max((0, 1)).tolist()
        return left, top, right, bottom

    @cached_property
    def digest(self) -> str:
        return _digest(self.data)

    def ink(self, scale: float, origin: Point, size: tuple[int, int]) -> Image.Image:
        """Coverage on a canvas of `size`, with `scale` pixels to a unit and (0, 0) at `origin`."""
        canvas = Image.new("L", size)
        points = (self.data.astype(np.float64) * scale + origin) * _OVERSAMPLE
        highest, lowest = points[..., 1].min(1), points[..., 1].max(1)
        for top in range(0, size[1], _STRIP):
            rows, start = min(_STRIP, size[1] - top) * _OVERSAMPLE, top * _OVERSAMPLE
            strip = Image.new("L", (size[0] * _OVERSAMPLE, rows))
            draw = ImageDraw.Draw(strip)
            within = np.floor(points[(lowest >= start) & (highest < start + rows)] - (0, start))
            for corners in within.reshape(-1, 6).tolist():
                draw.polygon(corners, fill=255)
            canvas.paste(strip.reduce(_OVERSAMPLE), (0, top))
        return canvas

    def artwork(self, scale: float, origin: Point, size: tuple[int, int]) -> Image.Image:
        return self.ink(scale, origin, size)


@dataclass(frozen=True, eq=False)
class Bitmap:
    """One pixel is one unit."""

    data: NDArray[np.uint8]  # (height, width) coverage, or (height, width, 4) sRGB with straight alpha.

    @property
    def box(self) -> Box:
        return 0, 0, self.data.shape[1], self.data.shape[0]

    @cached_property
    def digest(self) -> str:
        return _digest(self.data)

    def ink(self, scale: float, origin: Point, size: tuple[int, int]) -> Image.Image:
        placed = _place(self._ink, scale, origin, size)
        if scale <= 1:
            return placed
        # Enlarging blurs the edge, and distances are measured from a crisp one.
        return placed.point([round(min(max((level - 100) * scale + 100, 0), 255)) for level in range(256)])

    def artwork(self, scale: float, origin: Point, size: tuple[int, int]) -> Image.Image:
        """In its own colours if it has any, or else as coverage."""
        return _place(Image.fromarray(self.data), scale, origin, size)

    @cached_property
    def _ink(self) -> Image.Image:
        if self.data.ndim == 2:
            return Image.fromarray(self.data)
        alpha = Image.fromarray(self.data).getchannel("A")
        peak = int(self.data[..., 3].max())
        # Faint shadows and glows belong to the artwork, but not to its outline.
        return alpha.point([round(255 * min(max(2 * level / peak - 0.5, 0), 1)) for level in range(256)])


Drawing = Polygons | Bitmap


def _place(image: Image.Image, scale: float, origin: Point, size: tuple[int, int]) -> Image.Image:
    (left, x0), (top, y0) = ((start := max(0, math.floor(at + 1e-6)), (start - at) / scale) for at in origin)
    width, height = (
        min(side, math.ceil(at + length * scale - 1e-6)) - start
        for side, at, length, start in zip(size, origin, image.size, (left, top), strict=True)
    )
    canvas = Image.new(image.mode, size)
    if width > 0 and height > 0:
        margin = math.ceil(2 / scale) + 2  # The filter must find transparency beyond the edge.
        padded = image.crop((-margin, -margin, image.width + margin, image.height + margin))
        x0, y0, x1, y1 = (round(each + margin, 4) for each in (x0, y0, x0 + width / scale, y0 + height / scale))
        kernel = Image.Resampling.HAMMING if scale < 1 else Image.Resampling.BICUBIC
        canvas.paste(padded.resize((width, height), kernel, (x0, y0, x1, y1)), (left, top))
    return canvas


def _digest(data: NDArray[np.generic]) -> str:
    digest = hashlib.sha256(repr(data.shape).encode())
    digest.update(np.ascontiguousarray(data).data)
    return digest.hexdigest()
