"""Motion for photo styles: a breeze that sways the finished picture, so that leaves move and never boil."""

from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .fields import Field, smoothstep
from .noise import CELLS, lattice_noise, periodic
from .stage import Stage

_MESH = 16  # Style pixels between the points that move.
_LAYERS = ((90, 0.7, 0.8), (26, 1.8, 0.55))  # Gusts, then flutter: cell size, renewals a second, weight.
_WIND = 30  # Style pixels a second at which they cross the letters.


def stir(picture: Field, stage: Stage, seed: int, seconds: float, period: float, amount: float) -> Field:
    """Warp (4, height, width) planes by about `amount` style pixels at the tips, and less within the strokes."""
    _, height, width = picture.shape
    y, x = (np.arange(0, length + 1, _MESH, dtype=np.float64) for length in (height, width))
    depth = np.pad(stage.distance[0], (0, 1), "edge")[::_MESH, ::_MESH]
    looseness = amount * (0.35 + 0.65 * smoothstep((8 - depth) / 28))
    breeze = periodic(partial(_breeze, seed, y + stage.window.top, x + stage.window.left), seconds, period)
    source = np.stack(np.meshgrid(x, y) + looseness * breeze, -1)
    corners = np.concatenate([source[:-1, :-1], source[1:, :-1], source[1:, 1:], source[:-1, 1:]], -1).tolist()
    near = picture[3].reshape(len(y) - 1, _MESH, -1, _MESH).any((1, 3))
    near = np.lib.stride_tricks.sliding_window_view(np.pad(near, 1), (3, 3)).any((2, 3))
    mesh = [
        ((column * _MESH, row * _MESH, (column + 1) * _MESH, (row + 1) * _MESH), corners[row][column])
        for row, column in product(range(len(y) - 1), range(len(x) - 1))
        if near[row, column]
    ]
    return np.stack(
        [
            np.asarray(
                Image.fromarray(plane).transform((width, height), Image.Transform.MESH, mesh, Image.Resampling.BICUBIC)
            )
            for plane in picture
        ]
    )


def _breeze(seed: int, y: NDArray[np.float64], x: NDArray[np.float64], seconds: float) -> Field:
    """(2, rows, columns): the sway across and down."""
    sway = np.zeros((2, len(y), len(x)), np.float32)
    for (layer, (cell, churn, weight)), axis in product(enumerate(_LAYERS), range(2)):
        channel = len(CELLS) + 2 * layer + axis
        sway[axis] += weight * lattice_noise(seed, channel, seconds * churn, y / cell, (x - _WIND * seconds) / cell)
    return sway
