"""Fills broad areas in a photo style. Its networks grow leaves along strokes and edges, and leave the rest bare."""

import numpy as np

from .fields import COARSE, Field, coarsen, displace, resample
from .noise import noise
from .runtime import Runtime
from .window import Window

_SIDE, _CELL = 512, 128  # Style pixels: the tile, and the square in which each sprig grows.
_SPRIG = (24, 11)  # Half the length and half the width of the stroke that it grows from.
_WILDNESS = 0.85
_LAYERS = 28
_SHADE = 0.5  # The light on the hindmost layer.


class Thicket:
    """Sprigs that the style's own networks grew, heaped in layers on a tile that repeats."""

    def __init__(self, runtime: Runtime, seed: int) -> None:
        chance = np.random.default_rng(seed % 2**64)
        sprigs = _grow(runtime, _strokes(chance), seed)
        self._tile = sprigs[:3].sum((1, 2), keepdims=True) / max(sprigs[3].sum(), 1) * _SHADE**1.5
        for light in np.linspace(_SHADE, 1.1, _LAYERS, dtype=np.float32).clip(max=1):
            layer = np.roll(np.rot90(sprigs, chance.integers(4), (1, 2)), chance.integers(_SIDE, size=2), (1, 2))
            self._tile = layer[:3] * light + self._tile * (1 - layer[3])

    def over(self, picture: Field, window: Window, weight: Field) -> Field:
        columns, rows = (np.arange(at, at + count) for at, count in zip(window.corner, window.size, strict=True))
        colour = self._tile.take(rows, 1, mode="wrap").take(columns, 2, mode="wrap")
        return np.concatenate([picture[:3] + (colour * picture[3] - picture[:3]) * weight, picture[3:]])


def _strokes(chance: np.random.Generator) -> Field:
    """The distance to a short stroke at a random angle in each cell."""
    angle = np.kron(chance.uniform(0, np.pi, (_SIDE // _CELL,) * 2), np.ones((_CELL, _CELL)))
    y, x = np.mgrid[:_SIDE, :_SIDE] % _CELL - _CELL / 2
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return np.asarray(_SPRIG[1] - np.hypot(np.maximum(np.abs(along) - _SPRIG[0], 0), across), np.float32)


def _grow(runtime: Runtime, shape: Field, seed: int) -> Field:
    flow, coarse = runtime.style.card.flow, coarsen(shape)[None]
    grain = noise(seed, 0, (_SIDE // COARSE,) * 2, flow, COARSE)
    offset = resample(runtime.run("glyph", shape=coarse, noise=grain, deformation=_WILDNESS), (_SIDE, _SIDE))
    structure, grain = displace(shape[None], offset, _WILDNESS), noise(seed, 0, (_SIDE, _SIDE), flow)
    return runtime.run("texture", structure=structure, shape=shape[None], noise=grain, deformation=_WILDNESS)
