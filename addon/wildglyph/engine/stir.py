"""Motion for photo styles: a breeze that sways the finished picture, so that leaves move and never boil."""

from functools import partial
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .fields import Field, dilate, smoothstep
from .noise import CELLS, lattice_noise, periodic
from .pacing import progress
from .stage import Stage

_MESH = 16  # Style pixels between the points that move.
_LAYERS = ((90, 0.7, 0.8), (26, 1.8, 0.55))  # Gusts, then flutter: cell size, renewals a second, weight.
_WIND = 30  # Style pixels a second at which they cross the letters.
_SAMPLES = (64, 12, 1500)  # Of a loop's pace: the fewest, how many a second, and the most.


class Breeze:
    def __init__(self, seed: int, period: float, stage: Stage) -> None:
        """A loop of `period` seconds is paced evenly over `stage`."""
        self._seed, self._period = seed, period
        if period:
            least, rate, most = _SAMPLES
            self._times = np.linspace(0, period, min(max(least, round(rate * period)), most))
            weight = _looseness(stage) * smoothstep(1 + _depth(stage) / _MESH)
            sways = (self._sway(stage, seconds) for seconds in self._times.tolist())
            steps = [(np.hypot(*(after - before)) * weight).sum() for before, after in pairwise(sways)]
            self._paced = progress(steps) * period

    def stir(self, picture: Field, stage: Stage, seconds: float, amount: float) -> Field:
        """Warp (4, height, width) planes by about `amount` style pixels at the tips, and less within the strokes."""
        if self._period:
            seconds = float(np.interp(seconds, self._paced, self._times))
        y, x = _points(stage)
        source = np.stack(np.meshgrid(x, y) + amount * _looseness(stage) * self._sway(stage, seconds), -1)
        corners = np.concatenate([source[:-1, :-1], source[1:, :-1], source[1:, 1:], source[:-1, 1:]], -1).tolist()
        near = dilate(picture[3].reshape(len(y) - 1, _MESH, -1, _MESH).any((1, 3)), 1)
        mesh = [
            ((column * _MESH, row * _MESH, (column + 1) * _MESH, (row + 1) * _MESH), corners[row][column])
            for row, column in np.argwhere(near).tolist()
        ]
        warp = stage.window.size, Image.Transform.MESH, mesh, Image.Resampling.BICUBIC
        return np.array([Image.fromarray(plane).transform(*warp) for plane in picture])

    def _sway(self, stage: Stage, seconds: float) -> Field:
        """(2, rows, columns): across and down."""
        y, x = _points(stage)
        return periodic(partial(_gusts, self._seed, y + stage.window.top, x + stage.window.left), seconds, self._period)


def _points(stage: Stage) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    x, y = (np.arange(0, length + 1, _MESH, dtype=np.float64) for length in stage.window.size)
    return y, x


def _depth(stage: Stage) -> Field:
    return np.pad(stage.distance[0], (0, 1), "edge")[::_MESH, ::_MESH]


def _looseness(stage: Stage) -> Field:
    return 0.35 + 0.65 * smoothstep((8 - _depth(stage)) / 28)


def _gusts(seed: int, y: NDArray[np.float64], x: NDArray[np.float64], seconds: float) -> Field:
    sway = np.zeros((2, len(y), len(x)), np.float32)
    for (layer, (cell, churn, weight)), axis in product(enumerate(_LAYERS), range(2)):
        channel = len(CELLS) + 2 * layer + axis
        sway[axis] += weight * lattice_noise(seed, channel, seconds * churn, y / cell, (x - _WIND * seconds) / cell)
    return sway
