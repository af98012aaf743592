"""Letters or a logo, placed on a plane of units: x right, y down, and (0, 0) in the middle of the canvas."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageChops

from .colour import WHITE, Colour
from .cutout import cut_out
from .drawing import Bitmap, Box, Drawing, Point, Polygons
from .errors import WildglyphError
from .fields import CAP
from .room import check_area, room
from .typesetting import typeset

_STROKE = 1 / 6  # Cap heights: the stroke width of the type that styles know best.
_LOGO_CAPS = (1.6, 4.5)  # A logo counts as a square of at least and at most this many cap heights a side.
_SURVEY = 768  # Pixels along a logo while its strokes are measured.


@dataclass(frozen=True)
class Layer:
    """A drawing, scaled and then moved."""

    drawing: Drawing
    scale: float = 1.0
    x: float = 0.0
    y: float = 0.0
    colour: Colour = WHITE  # Of the clean artwork, unless the drawing has its own.


@dataclass(frozen=True, eq=False)
class Shape:
    """Shapes that look the same are equal. Nothing is drawn until it is needed."""

    layers: tuple[Layer, ...]  # From the back.
    cap: float = 1.0  # Styles treat this many units as the height of a capital.

    def __post_init__(self) -> None:
        if not (all(map(math.isfinite, self.box)) and 0 < self.cap < math.inf and min(self.extent) > 0):
            raise WildglyphError("The shape's geometry has no usable size.")

    @classmethod
    def from_text(cls, text: str, font: Path | str | None = None, colour: Colour = WHITE) -> "Shape":
        """Centred lines with capitals one unit high, in a font file or in Pillow's own sans serif, made bold."""
        return cls.from_line(text, font, colour).centred()

    @classmethod
    def from_line(cls, text: str, font: Path | str | None = None, colour: Colour = WHITE) -> "Shape":
        """The same, but placed by the font and not by the ink: (0, 0) is half-way up the first line's capitals."""
        bitmap, cap, (x, y) = typeset(text, font)
        return cls((Layer(bitmap, 1 / cap, -x / cap, 0.5 - y / cap, colour),))

    @classmethod
    def from_triangles(
        cls, triangles: ArrayLike, cap_height: float, origin: ArrayLike | None = None, colour: Colour = WHITE
    ) -> "Shape":
        """(count, 3, 2) triangles, y up. `cap_height` becomes one unit; `origin`, or the ink's middle, is (0, 0)."""
        points = np.asarray(triangles, np.float64).reshape(-1, 3, 2)
        if not len(points):
            raise WildglyphError("The shape is empty: there is nothing to draw.")
        if not (np.isfinite(points).all() and 0 < cap_height < math.inf):
            raise WildglyphError("The shape's geometry has no usable size.")
        middle = (points.min((0, 1)) + points.max((0, 1))) / 2 if origin is None else np.asarray(origin, np.float64)
        points = (points - middle) * (1 / cap_height, -1 / cap_height)
        red, green, blue = map(float, colour)
        return cls((Layer(Polygons(points.astype(np.float32)), colour=(red, green, blue)),))

    @classmethod
    def from_image(cls, image: Path | str | Image.Image, height: float | None = None) -> "Shape":
        """A logo whose ink is centred and one unit high; or, given a `height`, whose whole image is that high."""
        pixels = cut_out(image)
        left, top, right, bottom = Image.fromarray(pixels).getbbox() or (0, 0, 0, 0)
        bitmap = Bitmap(pixels[top:bottom, left:right].copy())
        whole = cls((Layer(bitmap, 1, left - pixels.shape[1] / 2, top - pixels.shape[0] / 2),))
        shape = whole.centred().scaled(1 / (bottom - top)) if height is None else whole.scaled(height / len(pixels))
        return shape.with_cap(shape.natural_cap())

    @classmethod
    def joined(cls, shapes: Iterable["Shape"]) -> "Shape":
        """One over another, the first at the back. It also gives the cap."""
        first, *others = shapes
        return cls(tuple(layer for shape in (first, *others) for layer in shape.layers), first.cap)

    @cached_property
    def box(self) -> Box:
        """Around the ink."""
        boxes = np.array([np.multiply(each.drawing.box, each.scale) + (each.x, each.y) * 2 for each in self.layers])
        (left, top), (right, bottom) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
        return left, top, right, bottom

    @property
    def extent(self) -> tuple[float, float]:
        left, top, right, bottom = self.box
        return right - left, bottom - top

    @property
    def centre(self) -> Point:
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2

    @property
    def padded_extent(self) -> tuple[float, float]:
        """The canvas that holds the shape, with room for flames on every side."""
        return canvas_extent([self])

    @cached_property
    def digest(self) -> str:
        layers = [
            (each.drawing.digest, *map(float, (each.scale, each.x, each.y, *each.colour))) for each in self.layers
        ]
        return hashlib.sha256(repr((layers, float(self.cap))).encode()).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def moved(self, x: float, y: float) -> "Shape":
        return replace(self, layers=tuple(replace(each, x=each.x + x, y=each.y + y) for each in self.layers))

    def centred(self) -> "Shape":
        return self.moved(-self.centre[0], -self.centre[1])

    def scaled(self, factor: float) -> "Shape":
        """About (0, 0), flames and all."""
        layers = (
            replace(each, scale=each.scale * factor, x=each.x * factor, y=each.y * factor) for each in self.layers
        )
        return Shape(tuple(layers), self.cap * factor)

    def with_cap(self, cap: float) -> "Shape":
        return replace(self, cap=cap)

    def fitted(self, extent: tuple[float, float], feature_size: float = 1, direction: float = 0) -> "Shape":
        """Centred, and as large as a canvas of `extent` units allows."""
        centred = self.centred()
        width, height = canvas_extent([centred], feature_size, direction)
        return centred.scaled(min(extent[0] / width, extent[1] / height))

    def natural_cap(self) -> float:
        """For a logo: the cap height of type with strokes as thick as its own."""
        scale = _SURVEY / max(self.extent)
        ink = np.pad(self._tight(scale), 1) / np.float32(255)
        outline = np.hypot(np.diff(ink, axis=0)[:, 1:], np.diff(ink, axis=1)[1:]).sum()
        stroke = 2 * float(ink.sum() / max(outline, 1e-6)) / scale
        side = math.sqrt(math.prod(self.extent))
        return max(min(max(stroke / _STROKE, side / _LOGO_CAPS[1]), side / _LOGO_CAPS[0]), max(self.extent) / 40)

    @property
    def coverage(self) -> NDArray[np.uint8]:
        """The ink at the styles' own scale, from 0 to 255."""
        check_area(self.extent[0] / self.cap, self.extent[1] / self.cap)
        return self._tight(CAP / self.cap)

    def ink(self, scale: float, origin: Point, size: tuple[int, int]) -> Image.Image:
        """Coverage on a canvas of `size`, with `scale` pixels to a unit and (0, 0) at `origin`."""
        canvas = Image.new("L", size)
        for layer, window, placing in self._placings(scale, origin, size):
            canvas.paste(ImageChops.add(canvas.crop(window), layer.drawing.ink(*placing)), window)
        return canvas

    def artwork(self, scale: float, origin: Point, size: tuple[int, int]) -> Image.Image:
        """Likewise, the clean artwork in RGBA."""
        canvas = Image.new("RGBA", size)
        for layer, window, placing in self._placings(scale, origin, size):
            picture = layer.drawing.artwork(*placing)
            if picture.mode == "L":
                coverage = picture
                picture = Image.new("RGBA", coverage.size, tuple(round(255 * level) for level in layer.colour))
                picture.putalpha(coverage)
            canvas.alpha_composite(picture, window[:2])
        return canvas

    def _tight(self, scale: float) -> NDArray[np.uint8]:
        width, height = (max(1, math.ceil(side * scale - 1e-3)) for side in self.extent)
        x, y = self.centre
        return np.asarray(self.ink(scale, (width / 2 - x * scale, height / 2 - y * scale), (width, height)))

    def _placings(
        self, scale: float, origin: Point, size: tuple[int, int]
    ) -> Iterator[tuple[Layer, tuple[int, int, int, int], tuple[float, Point, tuple[int, int]]]]:
        """Each layer, the pixels that it touches, and the arguments that paint it into them."""
        for layer in self.layers:
            x, y = origin[0] + layer.x * scale, origin[1] + layer.y * scale
            edges = np.multiply(layer.drawing.box, layer.scale * scale) + (x, y) * 2 + (-1, -1, 2, 2)
            left, top, right, bottom = np.clip(edges, 0, size * 2).astype(int).tolist()
            if left < right and top < bottom:
                placing = layer.scale * scale, (x - left, y - top), (right - left, bottom - top)
                yield layer, (left, top, right, bottom), placing


def canvas_extent(shapes: Iterable[Shape | None], feature_size: float = 1, direction: float = 0) -> tuple[float, float]:
    """Width and height of the least canvas about (0, 0) that holds every shape with its room."""
    margin = np.multiply(room(direction), feature_size)
    halves = [np.abs(shape.box).reshape(2, 2).max(0) + margin * shape.cap for shape in shapes if shape]
    if not halves:
        raise WildglyphError("The shape is empty on every frame: there is nothing to draw.")
    width, height = (2 * np.max(halves, 0)).tolist()
    return width, height
