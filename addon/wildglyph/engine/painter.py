"""The texture pass: from a structure to premultiplied RGBA planes on the stage."""

from functools import cached_property, partial

import numpy as np

from .fields import CREASE, LEAST, REACH, Field, displace, resample, smoothstep
from .runtime import Runtime
from .shot import Shot
from .stage import Stage
from .structure import stage_noise
from .thicket import Thicket, breadth
from .tiles import HALO, SIDE, run_tiled, tiles


class Painter:
    def __init__(self, shot: Shot, runtime: Runtime, borrowed: bool) -> None:
        """`borrowed`: the structures will be another style's."""
        self._shot, self._runtime, self._borrowed = shot, runtime, borrowed

    def paint(self, stage: Stage, offset: Field, frame: int) -> Field:
        deformation = self._shot.wildness(frame)
        offset = resample(offset, stage.window.size) * stage.limits[0]
        structure = displace(stage.distance, offset, deformation)
        if deformation < LEAST:  # The outline turns clean, but the pattern within it stays.
            structure = np.minimum(structure, np.maximum(displace(stage.distance, offset, LEAST), CREASE))
        structure = stage.outline.guard(structure, deformation)
        picture = run_tiled(
            partial(self._runtime.run, "texture", deformation=deformation),
            list(tiles(stage.distance[0] > -REACH, SIDE, HALO)),
            4,
            structure=structure,
            shape=stage.distance,
            noise=stage_noise(self._shot, self._runtime, stage, self._shot.seconds(frame)),
        )
        if self._runtime.style.card.source == "clip":
            return picture
        # A photo style paints its leaves along the creases in its own structure, and another style's has none.
        if self._borrowed:
            bare = smoothstep((structure + 2) / 4)
        else:
            bare = breadth(stage.distance) * smoothstep((stage.distance - 2) / 8)
        return self._thicket.over(picture, stage.window, bare) if bare.any() else picture

    @cached_property
    def _thicket(self) -> Thicket:
        return Thicket(self._runtime, self._shot.seed)
