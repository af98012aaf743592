"""Reveal and burn-away. They cut the shape, before the style sees it, so the style itself forms the front."""

from dataclasses import dataclass

import numpy as np

from .fields import DEPTH, REACH, Field, ease, smoothstep

_KINDLING = 0.06  # The progress over which the first flames grow from nothing, and the last die away.
_LEAD = 4  # Style pixels before the ink at which a front sets out.
_WIDEST = 0.6  # Of the way across the shape, at a softness of 1.
_RAGGED = 0.3  # Of the front's width, to either side.


@dataclass(frozen=True)
class Front:
    reveal: float
    burn: float
    direction: float
    softness: float

    @property
    def opacity(self) -> float:
        return ease((self.reveal - self.burn) / _KINDLING)

    def cut(self, distance: Field, place: Field, length: float, grain: Field) -> tuple[Field, Field]:
        """The distance to what shows of a shape, and how much of it shows at each pixel.

        `place` runs from 0 to `length` across the ink, in style pixels. `grain` is noise of unit variance.
        """
        width = _WIDEST * self.softness * length + 1
        stray = _RAGGED * width
        place = place.clip(0, length) + stray * np.tanh(grain)
        first, last = -stray - _LEAD, length + stray + width + _LEAD
        behind, ahead = (np.float32(first + progress * (last - first)) - place for progress in (self.reveal, self.burn))
        depth = np.minimum(behind if self.reveal < 1 else np.inf, width - ahead if self.burn > 0 else np.inf)
        shown = smoothstep(depth / width)
        # Within a soft front the strokes thin out to nothing, and beyond it the distance goes on falling.
        thinned = distance - (1 - shown) * min(DEPTH, max(float(distance.max()), 0) + 1)
        return np.maximum(
            np.minimum(thinned, np.where(depth < 0, np.minimum(thinned, 0) + depth, DEPTH)), -REACH
        ), shown
