"""The texture pass: from a structure to premultiplied RGBA planes on the stage."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from .fields import (
    COARSE,
    DEPTH,
    LEAST,
    REACH,
    Field,
    coarsen,
    dilate,
    displace,
    distance_to,
    resample,
    smoothstep,
)
from .runtime import Runtime
from .shot import Shot
from .stage import Stage
from .structure import stage_noise
from .tiles import HALO, SIDE, run_tiled, tiles

_BROAD = (28, 34)  # The depths between which a stroke comes to count as an area; heavy type stays short.
_VEIN = 3  # Style pixels.
_CREASE = 1.5  # The depth to which the pattern within a clean letter may dip.


class Painting(NamedTuple):
    picture: Field
    structure: Field


class Painter:
    def __init__(self, shot: Shot, runtime: Runtime) -> None:
        self._shot, self._runtime = shot, runtime
        self._broad = lru_cache(1)(_breadth)

    def paint(self, stage: Stage, offset: Field, frame: int, also: Field | None = None) -> Painting:
        """`also` is a structure to join to the one that `offset` makes."""
        deformation = self._shot.wildness(frame)
        inset = np.float32(self._runtime.style.card.inset * deformation**0.5)
        offset = resample(offset, stage.window.size) * stage.limits[0] - inset
        structure = displace(stage.distance, offset, deformation)
        if deformation < LEAST:  # The outline turns clean, but the pattern within it stays.
            structure = np.minimum(structure, np.maximum(displace(stage.distance, offset, LEAST), _CREASE))
        structure = stage.outline.guard(structure, deformation)
        if also is not None:
            structure = np.maximum(structure, also)
        noise = stage_noise(self._shot, self._runtime, stage, self._shot.seconds(frame))
        shape = stage.distance
        if self._runtime.style.card.source == "clip" and (broad := self._broad(stage)).any():
            # The network paints brightest within the shape, and a whole area of that is a flat mesh. Shown only veins
            # that flow with its noise, it paints flames.
            shape = shape + (_VEIN - 9 * np.abs(noise[1] + noise[2]) - shape) * broad
        picture = run_tiled(
            partial(self._runtime.run, "texture", deformation=deformation),
            list(tiles(stage.distance[0] > -REACH, SIDE, HALO)),
            4,
            structure=structure,
            shape=shape,
            noise=noise,
        )
        return Painting(picture, structure)


def _breadth(stage: Stage) -> Field:
    """From 0 in strokes and along edges to 1 within areas, such as a logo has."""
    shape = stage.coarse_distance[0]
    depth = np.minimum(shape, DEPTH - 1) + COARSE * distance_to((shape < DEPTH - 1).astype(np.float32), 8)
    broad = smoothstep((dilate(depth, _BROAD[0] // COARSE) - _BROAD[0]) / (_BROAD[1] - _BROAD[0]))
    if not broad.any():
        return np.zeros_like(stage.distance)
    smooth = resample(coarsen(coarsen(coarsen(broad)))[None], stage.window.size).clip(0, 1)
    breadth: Field = smooth * smoothstep((stage.distance - 2) / 8)
    return breadth
