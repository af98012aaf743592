"""The last pass: a style's layers of pieces, over the picture that its texture network painted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from .bed import Bed
from .fields import DEPTH, FADE, REACH, Field, coarsen, ease, resample, signed_distance, smoothstep
from .pieces import Pieces
from .scatter import place
from .view import View

_FREE = 0.45  # The deformation by which solid pieces have come free of the clean outline,
_SHARP = 0.12  # and the one below which a vapour's veil turns sharp.
_HANGING = 0.3  # The share of its spread that a rising vapour has below a stroke.


@dataclass(frozen=True)
class Strewing:
    layers: Sequence[Pieces]
    seed: int
    period: float = 0.0

    def draw(self, canvas: Field, view: View, bed: Bed, deformation: float, seconds: float) -> None:
        veil = cache(lambda spread, rising: view.plane(_ramp(bed, spread, rising, deformation, view.zoom)).clip(0, 1))
        for index, pieces in enumerate(self.layers):
            layer = pieces.layer
            places = place(layer, 64 * self.seed + 2 * index, bed, deformation, seconds, self.period)
            free = layer.stray or (not layer.spread and deformation > _FREE)
            whole = np.broadcast_to(np.float32(1), canvas.shape[1:])
            pieces.draw(canvas, view.places(places), whole if free else veil(layer.spread, layer.rise > 0))

    def silhouette(self, bed: Bed, deformation: float, seconds: float) -> Field:
        """The signed distance to what the pieces cover, on the bed."""
        left, top, right, bottom = map(int, bed.window.box)
        across, down = max(-left, right), max(-top, bottom)  # A view is centred.
        canvas = np.zeros((4, 2 * down, 2 * across), np.float32)
        self.draw(canvas, View(bed.window, (2 * across, 2 * down)), bed, deformation, seconds)
        return signed_distance(canvas[3, down + top : down + bottom, across + left : across + right], DEPTH)


def _ramp(bed: Bed, spread: float, rising: bool, deformation: float, zoom: float) -> Field:
    """From 0 where a layer may not show to 1 where it may, and on past both, so that it enlarges to a sharp edge."""
    distance, pixel = bed.outline.distance, np.float32(1 / max(1, zoom))
    # A structure levels off not far outside its outline, and its holes would be too sudden.
    bulges = bed.structure - np.maximum(-8 - bed.structure, 0) ** 2
    lifted = bed.outline.guard(distance, deformation)
    depth = np.maximum(lifted - np.float32(6 * deformation), bulges) - np.float32(0.2 + 0.8 / zoom)  # Within the edge.
    if not spread:
        return np.asarray(0.5 + (depth + np.float32(REACH * (deformation / _FREE) ** 2)) / pixel).clip(-8, 9)
    reach = np.minimum(np.float32(spread * deformation), 1.3 * bed.outline.allowance(deformation))
    if rising:  # What rises does not hang below its stroke.
        reach *= _HANGING + (1 - _HANGING) * bed.outline.above
    blur = np.float32(ease(deformation / _SHARP))
    ramp = ((depth - 2.5 * blur + reach + pixel / 2) / (1.15 * reach + pixel)).clip(-8, 9)
    soft = smoothstep(resample(coarsen(coarsen(ramp.clip(0, 1)))[None], ramp.shape[::-1])[0])
    ramp += (soft - ramp) * blur
    return np.minimum(ramp, np.maximum((bed.room - 4) / FADE, distance + 1))
