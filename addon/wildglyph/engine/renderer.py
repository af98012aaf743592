"""A shot's frames: structure, then texture, then the output size."""

from functools import partial

import numpy as np

from .enlarge import Pixels, enlarge
from .fields import CAP, CREASE, LEAST, REACH, Field, displace, resample, strength
from .noise import noise
from .runtime import Runtime
from .shot import Shot
from .stage import Stage
from .stir import stir
from .structure import Rollout, Structure
from .style import Style
from .tiles import HALO, SIDE, run_tiled, tiles


class Renderer:
    """Gives any frame of a shot, in any order, with the same result. Ascending order is the fast one."""

    def __init__(self, shot: Shot, device: str = "auto") -> None:
        style = Style.open(shot.style)
        self.shot = shot
        self._card = style.card
        self._runtime = Runtime(style, device)
        self._stage = Stage(shot.shape)
        self._zoom = shot.cap_pixels / CAP
        self._taper, self._fade = self._stage.limits((shot.size[0] / self._zoom, shot.size[1] / self._zoom))
        self._tiles = list(tiles(self._stage.distance[0] > -REACH, SIDE, HALO))
        kind = Rollout if style.card.source == "clip" else Structure
        self._structure = kind(shot, style.card, self._stage, self._runtime)
        self._still: tuple[float, Field] | None = None  # A photo style's last picture, by its deformation.

    @property
    def device_note(self) -> str:
        """One line that says which device runs, and why not CUDA."""
        return self._runtime.note

    def frame(self, number: int) -> Pixels:
        """(height, width, 4) sRGB with straight alpha, row 0 at the top."""
        seconds = self.shot.seconds(number)
        deformation = self.shot.deformation[number - self.shot.first_frame]
        if self._card.source == "clip":
            picture = self._paint(seconds, deformation)
        else:
            if self._still is None or self._still[0] != deformation:
                self._still = deformation, self._paint(seconds, deformation)
            amount = self._card.stir * strength(deformation)
            picture = stir(self._still[1], self._stage.distance, self.shot.seed, seconds, amount)
        return enlarge(self._runtime, picture * self._fade, self._stage.centre, self._zoom, self.shot.size)

    def _paint(self, seconds: float, deformation: float) -> Field:
        """Premultiplied RGBA planes on the stage."""
        stage = self._stage
        offset = resample(self._structure.offset(seconds), stage.size) * self._taper
        structure = displace(stage.distance, offset, deformation)
        if deformation < LEAST:  # The outline turns clean, but the pattern within it stays.
            structure = np.minimum(structure, np.maximum(displace(stage.distance, offset, LEAST), CREASE))
        return run_tiled(
            partial(self._runtime.run, "texture", deformation=deformation),
            self._tiles,
            4,
            structure=structure,
            shape=stage.distance,
            noise=noise(self.shot.seed, seconds, stage.size, self._card.flow),
        )
