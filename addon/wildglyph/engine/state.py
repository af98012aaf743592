"""Where a clip style's simulation stands after one step."""

from dataclasses import dataclass

from .fields import Field
from .shot import Pose
from .window import Window


@dataclass(frozen=True)
class Plane:
    """(1, height, width) on the coarse grid of a window."""

    window: Window
    values: Field


@dataclass(frozen=True, eq=False)
class State:
    step: int
    given: tuple[Pose, float]  # The pose and the deformation that the step was given.
    offset: Plane
    history: tuple[Plane, ...]  # The last structures, oldest first.
    lead_in: tuple[Plane, ...] = ()  # In a loop, the offsets up to step 0, which its last steps must meet.

    @property
    def size(self) -> int:
        return sum(plane.values.nbytes for plane in (self.offset, *self.history))
