"""A frame's shape, as a style's pieces sense it. Places are in style pixels about the canvas's middle."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .fields import Field
from .guards import Outline
from .stage import Stage
from .window import Window

Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Bed:
    """Planes are (height, width)."""

    window: Window
    outline: Outline
    structure: Field  # The glyph network's. It adds to the shape: wherever it bulges, pieces grow.
    room: Field  # As a stage's.
    opacity: float = 1.0

    @classmethod
    def of(cls, stage: Stage, structure: Field) -> "Bed":
        return cls(stage.window, stage.outline, structure[0], stage.room[0], stage.opacity)

    def at(self, plane: Field, x: Values, y: Values) -> Values:
        """Bilinear samples of a plane that covers the bed, at any resolution."""
        rows, columns = plane.shape
        u = ((x - self.window.corner[0]) * columns / self.window.size[0] - 0.5).clip(0, columns - 1.001)
        v = ((y - self.window.corner[1]) * rows / self.window.size[1] - 0.5).clip(0, rows - 1.001)
        column, row = u.astype(int), v.astype(int)
        upper, lower = (
            plane[each, column] + (plane[each, column + 1] - plane[each, column]) * (u - column)
            for each in (row, row + 1)
        )
        return np.asarray(upper + (lower - upper) * (v - row))

    def slope(self, x: Values, y: Values) -> tuple[Values, Values]:
        """Toward the middle of the stroke, where it vanishes."""
        return self.at(self.outline.slope[0], x, y), self.at(self.outline.slope[1], x, y)

    def heading(self, x: Values, y: Values) -> Values:
        """Along the stroke, clockwise from up and within half a turn. Slopes on both sides agree once doubled."""
        around = [self.slope(x + dx, y + dy) for dx, dy in ((-7, -7), (7, -7), (-7, 7), (7, 7))]
        return np.asarray(np.angle(sum((across + 1j * down) ** 2 for across, down in around)) / 2)

    def cells(self, spacing: float) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The columns and rows of the cells of a lattice that lie on the bed."""
        spans = (
            np.arange(math.floor(at / spacing), (at + side) // spacing + 1, dtype=np.int64)
            for at, side in zip(self.window.corner, self.window.size, strict=True)
        )
        columns, rows = (each.ravel() for each in np.meshgrid(*spans))
        return columns, rows
