"""One shape flowing into another."""

import numpy as np

from .fields import DEPTH, REACH, Field, distance_to, resample
from .guards import Outline

_SURVEY = 8  # Style pixels to each one at which great distances are measured.


def morph(first: Outline, second: Outline, blend: float) -> Outline:
    """What the shapes share stays still. The old strokes draw back into it, while the new ones grow out of it.

    Blending the two distance fields would lose both shapes half-way, wherever they do not overlap.
    """
    staying, come = _within(first.distance, second.distance, 1 - blend), _within(second.distance, first.distance, blend)
    share = np.float32(blend)
    return Outline(
        np.maximum(np.minimum(first.distance, staying), np.minimum(second.distance, come)).clip(min=-REACH),
        first.lift + (second.lift - first.lift) * share,
        np.maximum(np.minimum(first.spine, staying), np.minimum(second.spine, come)),
        first.leeway ** (1 - share) * second.leeway**share,
    )


def _within(shape: Field, other: Field, share: float) -> Field:
    """The other shape, grown until it covers a share of what only this one covers: so the area changes evenly."""
    around = _unbounded(other)
    distances = np.append(-around[(shape > 0) & (other <= 0)], 0)
    # At the last it must clear the shape's depth too, or the picture would jump as the morph ends.
    grown: Field = around + np.float32(np.quantile(distances, share) + 2 * DEPTH * share**12)
    return grown


def _unbounded(distance: Field) -> Field:
    height, width = distance.shape
    ink = (distance > 0).reshape(height // _SURVEY, _SURVEY, -1, _SURVEY).any((1, 3))
    ink[len(ink) // 2, ink.shape[1] // 2] |= not ink.any()  # Out of nothing, a shape grows from its middle.
    far = -_SURVEY * resample(distance_to(ink.astype(np.float32), sum(ink.shape))[None], (width, height))[0]
    return np.where(distance > -REACH, distance, np.minimum(far, -REACH) if distance.max() > 0 else far)
