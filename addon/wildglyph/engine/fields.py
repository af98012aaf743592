"""Distance fields, and the scale at which every style works. The trainer shares all of this.

Lengths are in style pixels: a capital is CAP of them high whatever the size of the output, so a draft and a final
frame show the same design. Distances are signed, positive inside the shape.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[np.float32]
Values = TypeVar("Values", bound=Any)  # Numbers and arrays here, tensors in the trainer.

CAP = 192
ROOM = (60, 96)  # How far a style may reach past the ink: sideways, and up or down.
REACH = max(ROOM)  # Distances outside a shape are known this far,
DEPTH = 20  # and inside it this far. A structure field is meaningful within +-DEPTH.
FADE = 20  # Over this distance a style turns transparent before it runs out of room.
COARSE = 2  # The glyph networks see one pixel for every COARSE style pixels.
ALIGN = 16  # The networks' coarsest cell: their canvases are multiples of it.
LEAST = 0.125  # The least deformation that networks are trained on. Below it, their offset is only scaled down.
HISTORY = 5  # Frames that the predictor looks back on, the paper's N.


def strength(deformation: Values) -> Values:
    """How much of a glyph network's offset shows: none at 0, so that letters are exactly clean, and soon nearly all."""
    share: Values = 1.2 * deformation / (deformation + 0.2)
    return share


def displace(shape: Values, offset: Values, deformation: Values | float) -> Values:
    """The structure: the distance field of the styled outline."""
    structure: Values = shape.clip(-DEPTH, DEPTH) + strength(deformation) * offset
    return structure


def signed_distance(coverage: Field, reach: int = REACH) -> Field:
    """Distance to the outline of an anti-aliased mask, to a fraction of a pixel, within [-reach, DEPTH]."""
    outside = distance_to(coverage, reach)
    inside = distance_to(1 - coverage, DEPTH)
    return inside - outside


def distance_to(coverage: Field, limit: int) -> Field:
    # A pixel covered by a fraction c lies about 0.5 - c from the edge.
    squared = np.where(coverage > 0.02, np.maximum(0.5 - coverage, 0) ** 2, limit**2).astype(np.float32)
    for _ in range(2):
        nearest = squared.copy()
        for step in range(1, min(limit, len(squared))):
            np.minimum(nearest[step:], squared[:-step] + step**2, out=nearest[step:])
            np.minimum(nearest[:-step], squared[step:] + step**2, out=nearest[:-step])
        squared = np.ascontiguousarray(nearest.T)
    return np.sqrt(squared)


def coarsen(field: Field) -> Field:
    """The field as the glyph networks see it."""
    return np.asarray(Image.fromarray(field).reduce(COARSE))


def resample(planes: Field, size: tuple[int, int], box: tuple[float, float, float, float] | None = None) -> Field:
    """Resize (channels, height, width) planes, or a box within them, to `size` = (width, height)."""
    return np.stack(
        [np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BICUBIC, box)) for plane in planes]
    )


def smoothstep(ramp: Field) -> Field:
    ramp = np.clip(ramp, 0, 1)
    eased: Field = ramp * ramp * (3 - 2 * ramp)
    return eased


def ease(ramp: float) -> float:
    return float(smoothstep(np.array(min(max(ramp, 0), 1), np.float32)))


def dilate(values: Values, radius: int) -> Values:
    """The greatest value within a square about each pixel."""
    for _ in range(2):
        reached = 0
        while reached < radius:  # Each pass about doubles the reach.
            step, widest = min(reached + 1, radius - reached), values.copy(order="K")
            np.maximum(widest[step:], values[:-step], out=widest[step:])
            np.maximum(widest[:-step], values[step:], out=widest[:-step])
            values, reached = widest, reached + step
        values = values.T
    return values
