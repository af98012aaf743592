"""Motion for a photo style with no pieces: a breeze that sways the painted picture, which so never boils."""

from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .fields import Field, dilate, smoothstep
from .noise import CELLS, lattice_noise, periodic
from .stage import Stage

_MESH = 16  # Style pixels between the points that move.
_LAYERS = ((90, 0.7, 0.8), (26, 1.8, 0.55))  # Gusts, then flutter: cell size, renewals a second, weight.
_WIND = 30  # Style pixels a second at which they cross the letters.


def stir(picture: Field, stage: Stage, seed: int, seconds: float, period: float, amount: float) -> Field:
    """Warp (4, height, width) planes by about `amount` style pixels at the tips, and less within the strokes."""
    x, y = (np.arange(0, length + 1, _MESH, dtype=np.float64) for length in stage.window.size)
    sway = periodic(partial(_gusts, seed, y + stage.window.top, x + stage.window.left), seconds, period)
    depth = np.pad(stage.distance[0], (0, 1), "edge")[::_MESH, ::_MESH]
    source = np.stack(np.meshgrid(x, y) + amount * (0.35 + 0.65 * smoothstep((8 - depth) / 28)) * sway, -1)
    corners = np.concatenate([source[:-1, :-1], source[1:, :-1], source[1:, 1:], source[:-1, 1:]], -1).tolist()
    near = dilate(picture[3].reshape(len(y) - 1, _MESH, -1, _MESH).any((1, 3)), 1)
    mesh = [
        ((column * _MESH, row * _MESH, (column + 1) * _MESH, (row + 1) * _MESH), corners[row][column])
        for row, column in np.argwhere(near).tolist()
    ]
    warp = stage.window.size, Image.Transform.MESH, mesh, Image.Resampling.BICUBIC
    return np.array([Image.fromarray(plane).transform(*warp) for plane in picture])


def _gusts(seed: int, y: NDArray[np.float64], x: NDArray[np.float64], seconds: float) -> Field:
    """(2, rows, columns): across and down."""
    sway = np.zeros((2, len(y), len(x)), np.float32)
    for (layer, (cell, churn, weight)), axis in product(enumerate(_LAYERS), range(2)):
        channel = len(CELLS) + 2 * layer + axis
        sway[axis] += weight * lattice_noise(seed, channel, seconds * churn, y / cell, (x - _WIND * seconds) / cell)
    return sway
