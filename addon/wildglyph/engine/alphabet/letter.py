"""A finished glyph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .curves import Contour, flattened
from .outline import Outline


@dataclass(frozen=True)
class Letter:
    """In capital heights, from the pen."""

    contours: list[Contour]
    advance: float

    @cached_property
    def outline(self) -> Outline:
        return flattened(self.contours)

    def moved(self, shift: ArrayLike) -> "Letter":
        return replace(self, contours=[contour + np.append(shift, 0) for contour in self.contours])

    def scaled(self, x: float, y: float) -> "Letter":
        """Both of one sign, or the contours would run the wrong way."""
        return replace(self, contours=[contour * (x, y, 1) for contour in self.contours])

    def spaced(self, left: float, right: float) -> "Letter":
        """With these side bearings."""
        return replace(self.moved((left - self.outline.low[0], 0)), advance=left + self.outline.size[0] + right)

    def plus(self, other: "Letter") -> "Letter":
        return replace(self, contours=self.contours + other.contours)
