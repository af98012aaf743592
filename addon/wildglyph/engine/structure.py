"""The structure pass: how far the style moves the outline, as an offset to the shape's distance field."""

import math
from functools import partial

import numpy as np

from .fields import COARSE, HISTORY, LEAST, REACH, Field, displace
from .noise import noise
from .runtime import Runtime
from .shot import Shot
from .stage import Stage
from .style import Card
from .tiles import HALO, SIDE, run_tiled, tiles

PRE_ROLL = 20  # Steps before the first frame, so that the shot opens on a fire that is already burning.
_MEMORY = 0.98  # Of each offset, as the predictor sees it. With all of it, plumes linger and the area wanders.
_FLARE = 0.12  # How much the shown offset is exaggerated at full deformation, where the predictor holds back.


class Structure:
    """The glyph network alone, which serves photo styles."""

    def __init__(self, shot: Shot, card: Card, stage: Stage, runtime: Runtime) -> None:
        self._shot, self._card, self._runtime = shot, card, runtime
        self._shape = stage.coarse_distance
        self._tiles = list(tiles(self._shape[0] > 1 - REACH, SIDE // COARSE, HALO // COARSE))

    def offset(self, seconds: float) -> Field:
        """(1, height, width) on the coarse grid, in style pixels."""
        return self._run("glyph", seconds, noise=self._noise(seconds))

    def _deformation(self, seconds: float) -> float:
        values = self._shot.deformation
        position = min(max(seconds * self._shot.fps, 0), len(values) - 1)
        before, after = values[math.floor(position)], values[math.ceil(position)]
        # The rollout is chaotic: rounding keeps two frame rates from parting over a last digit.
        return max(round(before + (after - before) * (position % 1), 6), LEAST)

    def _noise(self, seconds: float) -> Field:
        _, height, width = self._shape.shape
        return noise(self._shot.seed, seconds, (width, height), self._card.flow, COARSE)

    def _run(self, network: str, seconds: float, **inputs: Field) -> Field:
        run = partial(self._runtime.run, network, deformation=self._deformation(seconds))
        return run_tiled(run, self._tiles, 1, shape=self._shape, **inputs)


class Rollout(Structure):
    """Frame initialisation and prediction (the paper's Algorithm 1), stepping at the style's own rate.

    Only the last few steps are kept, so going forward is cheap and going back starts again.
    """

    def __init__(self, shot: Shot, card: Card, stage: Stage, runtime: Runtime) -> None:
        super().__init__(shot, card, stage, runtime)
        self._step = 0
        self._offsets: list[Field] = []  # Of the HISTORY steps up to self._step,
        self._history: list[Field] = []  # and the structures that they gave.

    def offset(self, seconds: float) -> Field:
        position = round(seconds * self._card.rate, 6)
        step = math.ceil(position)
        if not self._offsets or step <= self._step - HISTORY + 1:
            self._initialise()
        while self._step < step:
            now = (self._step + 1) / self._card.rate
            self._push(self._run("predict", now, history=np.concatenate(self._history), noise=self._noise(now)))
        before, after = self._offsets[step - self._step - 2], self._offsets[step - self._step - 1]
        flare = 1 + _FLARE * self._deformation(seconds) ** 4
        return (after + (before - after) * np.float32(step - position)) * np.float32(flare)

    def _initialise(self) -> None:
        self._step = -PRE_ROLL - HISTORY
        first, last = (self._noise((self._step + index) / self._card.rate) for index in (1, HISTORY))
        for share in np.linspace(0, 1, HISTORY, dtype=np.float32):
            self._push(self._run("glyph", 0, noise=first + (last - first) * share))

    def _push(self, offset: Field) -> None:
        self._step += 1
        structure = displace(self._shape, _MEMORY * offset, self._deformation(self._step / self._card.rate))
        self._offsets = [*self._offsets[1 - HISTORY :], offset]
        self._history = [*self._history[1 - HISTORY :], structure]
