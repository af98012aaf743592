"""A rectangle of style pixels. All windows lie on one grid about the canvas's middle, so that motion carries over."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .drawing import Box
from .fields import ALIGN, Field


@dataclass(frozen=True)
class Window:
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def around(cls, box: Box) -> "Window":
        left, top = (math.floor(edge / ALIGN) * ALIGN for edge in box[:2])
        right, bottom = (math.ceil(edge / ALIGN) * ALIGN for edge in box[2:])
        return cls(left, top, max(ALIGN, right - left), max(ALIGN, bottom - top))

    @property
    def corner(self) -> tuple[int, int]:
        return self.left, self.top

    @property
    def origin(self) -> tuple[int, int]:
        """Where (0, 0) lies in the window."""
        return -self.left, -self.top

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def box(self) -> Box:
        return self.left, self.top, self.left + self.width, self.top + self.height

    def along(self, degrees: float) -> Field:
        """Each pixel's position in a direction, anticlockwise from the right. It broadcasts to (height, width)."""
        x, y = (
            np.arange(count, dtype=np.float32) + (at + 0.5) for count, at in zip(self.size, self.corner, strict=True)
        )
        across, down = heading(degrees)
        return np.asarray((x[None] * across if across else 0) + (y[:, None] * down if down else 0), np.float32)

    def turn(self, image: Image.Image, source: "Window", degrees: float, zoom: float = 1) -> Image.Image:
        """An image that covers `source`, turned anticlockwise and enlarged about (0, 0), as this window sees it."""
        cos, sin = (each / zoom for each in heading(-degrees))
        x, y = (self.left * cos - self.top * sin - source.left, self.left * sin + self.top * cos - source.top)
        return image.transform(self.size, Image.Transform.AFFINE, (cos, -sin, x, sin, cos, y), Image.Resampling.BICUBIC)


def heading(degrees: float) -> tuple[float, float]:
    """A unit vector, with y down; exact at right angles."""
    return round(math.cos(math.radians(degrees)), 12), round(-math.sin(math.radians(degrees)), 12)


def corners(box: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(box, np.float64)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def turned(box: ArrayLike, degrees: float) -> Box:
    """The box around a box that is turned anticlockwise about (0, 0)."""
    points = corners(box) @ np.array([heading(degrees), heading(degrees - 90)])
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top, right, bottom
