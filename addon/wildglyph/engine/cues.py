"""Shapes that follow one another: the numbers of a countdown, a list of words, or an animation's frames."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise

from .errors import WildglyphError
from .fields import ease
from .shape import Shape

MORPH = 0.35  # Seconds, by default.
_MOST_MORPH = 0.4  # Of the time between two cues, so that each shape is whole in the middle of its own.
_SWELL = 0.45  # The share of that time in which a swell dies down,
_LONGEST_SWELL = 0.9  # and the most seconds.


@dataclass(frozen=True)
class Figure:
    """A shape, or a stage on the way from one to the next. None is nothing."""

    shape: Shape | None
    next_shape: Shape | None = None
    blend: float = 0.0

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape in (self.shape, self.next_shape) if shape]


@dataclass(frozen=True)
class Cues:
    """The first shape also shows before its start, and the last one stays."""

    shapes: tuple[Shape | None, ...]
    starts: tuple[int, ...]  # The frame on which each is whole.
    morph: float = 0.0  # Seconds, ending on each start; 0 cuts.

    def __post_init__(self) -> None:
        if len(self.shapes) != len(self.starts) or not self.starts:
            raise WildglyphError(f"There are {len(self.shapes)} shapes for {len(self.starts)} start frames.")
        if any(later <= earlier for earlier, later in pairwise(self.starts)):
            raise WildglyphError("Each number or word needs a frame of its own, later than the one before.")
        if not 0 <= self.morph < math.inf:
            raise WildglyphError(f"A morph cannot last {self.morph:g} seconds.")

    def closed(self, frames: range) -> "Cues":
        """For a loop: the last shape within `frames` turns back into the first."""
        count = max(1, bisect_left(self.starts, frames.stop))
        starts = (min(self.starts[0], frames.stop - 1), *self.starts[1:count], frames.stop)
        return Cues((*self.shapes[:count], self.shapes[self._index(frames.start)]), starts, self.morph)

    def figure(self, frame: int, fps: float) -> Figure:
        index, blend = self._index(frame), self._blend(frame, fps)
        if blend and self.shapes[index] != self.shapes[index + 1]:
            return Figure(self.shapes[index], self.shapes[index + 1], blend)
        return Figure(self.shapes[index])

    def pulse(self, frame: int, fps: float) -> float:
        """Rises to 1 as a shape arrives, and is back at 0 before the middle of its time."""
        index = self._index(frame)
        if len(self.starts) < 2 or frame < self.starts[0]:
            return 0.0
        length = min(_SWELL * self._gap(min(index, len(self.starts) - 2)), _LONGEST_SWELL * fps)
        return max(self._blend(frame, fps), 1 - ease((frame - self.starts[index]) / length))

    def _index(self, frame: int) -> int:
        return max(0, bisect_right(self.starts, frame) - 1)

    def _gap(self, index: int) -> int:
        return self.starts[index + 1] - self.starts[index]

    def _blend(self, frame: int, fps: float) -> float:
        index = self._index(frame)
        if not self.morph or index + 1 == len(self.starts):
            return 0.0
        return ease(1 - (self.starts[index + 1] - frame) / min(self.morph * fps, _MOST_MORPH * self._gap(index)))
