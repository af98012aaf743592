"""The centre lines of strokes, by Zhang and Suen's thinning."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

_RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))  # Clockwise from the north.


def _removable() -> Mask:
    """For each of the two passes, and each of the 256 neighbourhoods: whether its centre goes."""
    ring = np.arange(256)[:, None] >> np.arange(8) & 1
    north, east, south, west = ring.T[::2]
    count, runs = ring.sum(1), (ring < np.roll(ring, -1, 1)).sum(1)
    # With three neighbours at least, not two: or diagonal strokes are eaten from their ends.
    simple = (count >= 3) & (count <= 6) & (runs == 1)
    return np.stack(
        [simple & ~(east & south & (north | west)).astype(bool), simple & ~(north & west & (east | south)).astype(bool)]
    )


_REMOVABLE = _removable()


def skeleton(ink: Mask) -> Mask:
    """Of one mask, or of a stack of them."""
    padded = np.pad(ink, [(0, 0)] * (ink.ndim - 2) + [(1, 1), (1, 1)]).astype(np.uint8, order="C")
    pixels, width = padded.reshape(-1), padded.shape[-1]
    left = np.flatnonzero(pixels)
    while True:
        before = len(left)
        for removable in _REMOVABLE:
            ring = sum(pixels[left + (down * width + right)] << bit for bit, (down, right) in enumerate(_RING))
            goes = removable[ring]
            pixels[left[goes]] = 0
            left = left[~goes]
        if len(left) == before:
            return padded[..., 1:-1, 1:-1].astype(bool)
