"""Where a clip style's simulation stands after one step."""

from dataclasses import astuple, dataclass

import numpy as np
from PIL import Image

from .fields import COARSE, Field
from .shot import Pose
from .stage import Stage
from .window import Window


@dataclass(frozen=True)
class Plane:
    """(1, height, width) on the coarse grid of a stage."""

    window: Window
    scale: float
    values: Field

    @classmethod
    def of(cls, stage: Stage, values: Field) -> "Plane":
        return cls(stage.window, stage.scale, values)

    def on(self, stage: Stage, fill: float = 0) -> Field:
        """As another stage sees it: in the same place on the canvas, and with `fill` where it has no values."""
        if (self.window, self.scale) == (stage.window, stage.scale):
            return self.values
        target, source = (Window(*(side // COARSE for side in astuple(each))) for each in (stage.window, self.window))
        moved = target.turn(Image.fromarray(self.values[0] - fill), source, 0, stage.scale / self.scale)
        values: Field = np.asarray(moved)[None] + np.float32(fill)
        return values


@dataclass(frozen=True, eq=False)
class State:
    step: int
    given: tuple[Pose, float]  # The pose and the deformation that the step was given.
    shape: Plane
    offset: Plane
    history: tuple[Plane, ...]  # The last structures, oldest first.
    lead_in: tuple[Plane, ...] = ()  # In a loop, the offsets up to step 0, which its last steps must meet.

    @property
    def size(self) -> int:
        return sum(plane.values.nbytes for plane in (self.shape, self.offset, *self.history))
