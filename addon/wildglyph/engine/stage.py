"""The working canvas: a shape with room around it, at the styles' own scale."""

import numpy as np

from .fields import ALIGN, REACH, ROOM, Field, coarsen, signed_distance, smoothstep
from .shape import Shape

_TAPER = 30  # Style pixels over which a style dies down before it runs out of room,
_FADE = 20  # and over which whatever is left turns transparent.


class Stage:
    """Planes are (1, height, width), in style pixels."""

    def __init__(self, shape: Shape) -> None:
        height, width = shape.coverage.shape
        rows, columns = (
            (room, room + -(length + 2 * room) % ALIGN) for length, room in ((height, ROOM[1]), (width, ROOM[0]))
        )
        self.coverage: Field = np.pad(shape.coverage, (rows, columns))[None] / np.float32(255)
        self.distance = signed_distance(self.coverage[0])[None]
        self.coarse_distance = coarsen(self.distance[0])[None]
        self.size = (self.coverage.shape[2], self.coverage.shape[1])
        self.centre = (ROOM[0] + width / 2, ROOM[1] + height / 2)

    def limits(self, visible: tuple[float, float]) -> tuple[Field, Field]:
        """Weights for the outline's offset and for opacity, which keep a style inside a canvas of the `visible` size.

        Shrinking the offset lets flames end in tips, where clipping would cut them off flat.
        """
        x, y = (
            (min(centre, seen / 2) - np.abs(np.arange(count) + 0.5 - centre)).astype(np.float32)
            for centre, seen, count in zip(self.centre, visible, self.size, strict=True)
        )
        room = np.minimum(np.minimum(x, y[:, None]), REACH + self.distance) - 2
        return smoothstep(room / _TAPER), np.maximum(smoothstep(room / _FADE), self.coverage)
