"""How a stage lies on the output canvas: turned and enlarged about the canvas's middle."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from .enlarge import stretch
from .fields import Field
from .scatter import Places
from .window import Window, heading, turned


@dataclass(frozen=True)
class View:
    window: Window  # The stage's.
    size: tuple[int, int]  # The canvas's.
    zoom: float = 1.0
    direction: float = 0.0

    @cached_property
    def upright(self) -> Window:
        """The window that holds the stage once it is turned."""
        return Window.around(turned(self.window.box, self.direction))

    def turn(self, plane: Field) -> Field:
        if not self.direction:
            return plane
        return np.asarray(self.upright.turn(Image.fromarray(plane), self.window, self.direction))

    def plane(self, plane: Field) -> Field:
        """One of the stage's, at the canvas's size."""
        return stretch(self.turn(plane), self.upright.origin, self.zoom, self.size)

    def places(self, places: Places) -> Places:
        """In the canvas's pixels."""
        (xx, xy), (yx, yy) = heading(self.direction), heading(self.direction - 90)
        return replace(
            places,
            x=self.size[0] / 2 + self.zoom * (places.x * xx + places.y * yx),
            y=self.size[1] / 2 + self.zoom * (places.x * xy + places.y * yy),
            radius=places.radius * self.zoom,
            angle=places.angle - math.radians(self.direction),
        )
