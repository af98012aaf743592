"""Reveal and burn-away. They cut the shape before the style sees it, so the style itself forms the front."""

from dataclasses import dataclass

import numpy as np

from .fields import DEPTH, REACH, Field, ease, smoothstep
from .guards import Outline

_KINDLING = 0.05  # The progress over which the first flames grow from nothing, and the last die away.
_RAGGED = 0.3  # How far a front strays to either side at a softness of 1, as a share of its whole way.
_STEEPEST = 40  # Style pixels of straying beyond which it breaks into patches, whose edges must keep their slope.
_TAIL = 2.5 * DEPTH  # How far behind a front a style is still free to fill the gaps.


@dataclass(frozen=True)
class Front:
    reveal: float
    burn: float
    direction: float
    softness: float

    @property
    def opacity(self) -> float:
        return ease((self.reveal - self.burn) / _KINDLING)

    def cut(self, outline: Outline, place: Field, length: float, grain: Field) -> tuple[Outline, Field]:
        """What shows of an outline, and how much of its artwork shows at each pixel.

        `place` runs from 0 to `length` across the ink, in style pixels. `grain` is noise of unit variance.
        """
        stray = _RAGGED * self.softness * length
        ragged = place.clip(-stray, length + stray) + stray * np.tanh(0.8 * grain)
        reached, burnt = (np.float32(-stray + each * (length + 2 * stray)) for each in (self.reveal, self.burn))
        # A front that has reached its end melts away, or the picture would jump as it is switched off.
        ends = (np.float32(REACH * (1 - ease(left / _KINDLING)) ** 2) for left in (1 - self.reveal, self.burn))
        slope = np.float32(1 / max(1, stray / _STEEPEST))
        depth = np.minimum((reached - ragged) * slope + next(ends), (ragged - burnt) * slope + next(ends))
        near = 1 - smoothstep(depth / _TAIL)
        distance = np.minimum(outline.distance, depth).clip(min=-REACH)
        cut = Outline(distance, outline.lift, np.minimum(outline.spine, depth), outline.leeway + REACH * near)
        return cut, smoothstep(0.5 + depth / np.float32(1 + stray * slope / 2))
