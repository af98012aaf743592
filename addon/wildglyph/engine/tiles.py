"""Runs a convolutional network on the occupied parts of a canvas, in bounded memory and without seams."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from .fields import ALIGN, Field

Slices = tuple[slice, slice]
HALO = 160  # Style pixels; the glyph and texture networks see no further.
SIDE = 1536


@dataclass(frozen=True)
class Tile:
    core: Slices  # The part of the canvas that this tile decides,
    window: Slices  # and the larger part that the network must see to do so.

    def cut(self, planes: Field) -> Field:
        return planes[:, self.window[0], self.window[1]]

    def trim(self, result: Field, zoom: int = 1) -> Field:
        """The core of a result computed on the window, at `zoom` times its size."""
        rows, columns = (
            slice((core.start - window.start) * zoom, (core.stop - window.start) * zoom)
            for core, window in zip(self.core, self.window, strict=True)
        )
        return result[:, rows, columns]

    def target(self, zoom: int = 1) -> Slices:
        rows, columns = (slice(core.start * zoom, core.stop * zoom) for core in self.core)
        return rows, columns


def tiles(occupied: NDArray[np.bool_], side: int, halo: int) -> Iterator[Tile]:
    """Even tiles of at most about `side` pixels, leaving out those with nothing occupied."""
    for rows, columns in product(*(_spans(length, side, halo) for length in occupied.shape)):
        if occupied[rows[0], columns[0]].any():
            yield Tile((rows[0], columns[0]), (rows[1], columns[1]))


def _spans(length: int, side: int, halo: int) -> list[tuple[slice, slice]]:
    count = -(-length // side)
    step = -(-length // (count * ALIGN)) * ALIGN  # Strided layers agree only on a common grid.
    return [
        (slice(start, min(start + step, length)), slice(max(start - halo, 0), min(start + step + halo, length)))
        for start in range(0, length, step)
    ]


def run_tiled(network: Callable[..., Field], parts: list[Tile], channels: int, **inputs: Field) -> Field:
    """The network's output on each part, and zero elsewhere."""
    result = np.zeros((channels, *next(iter(inputs.values())).shape[1:]), np.float32)
    for tile in parts:
        rows, columns = tile.core
        result[:, rows, columns] = tile.trim(network(**{name: tile.cut(planes) for name, planes in inputs.items()}))
    return result
