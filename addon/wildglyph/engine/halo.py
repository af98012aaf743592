"""A frame's light, blurred ahead of time. A material cannot blur, so this is what Blender's Glow control shows."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .colour import to_srgb

# In shorter sides of the frame.
RADII = (0.017, 0.03, 0.052, 0.085, 0.13)
MARGIN = 0.4  # On every side, for the light to die away in.

_SIDE = 80  # Pixels to the shorter side.
_LONGEST = 4096
_GAMMA = 2.2  # Near enough to sRGB for a blur.


def halo(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """From straight sRGB RGBA to RGB on black: the frame and its margin once for each radius, tightest at the bottom.

    Each keeps some of the tighter ones, so that a fade from one to the next looks like a single glow growing.
    """
    height, width = pixels.shape[:2]
    shorter = min(height, width)
    stride = max(1, shorter // (2 * _SIDE))
    sample = pixels[stride // 2 :: stride, stride // 2 :: stride].astype(np.float32) / 255
    # Contiguous, or numpy multiplies the matrices in a slow loop of its own.
    light = np.ascontiguousarray((sample[..., :3] ** _GAMMA * sample[..., 3:]).transpose(2, 0, 1))
    levels: list[NDArray[np.float32]] = []
    for radius in RADII:
        down = _blur(light.shape[1], height / shorter, radius)
        across = _blur(light.shape[2], width / shorter, radius)
        blurred = down @ light @ across.T
        levels.append(0.5 * (levels[-1] + blurred) if levels else blurred)
    atlas = np.concatenate(levels[::-1], axis=1).transpose(1, 2, 0)
    return np.asarray(np.rint(to_srgb(atlas).clip(0, 1) * 255), np.uint8)


@lru_cache(2 * len(RADII))
def _blur(count: int, length: float, radius: float) -> NDArray[np.float32]:
    """The matrix that takes `count` pixels along a side to a blurred row of the halo, which ends in black."""
    whole = length + 2 * MARGIN
    cells = min(round(whole * _SIDE), _LONGEST)
    source = (np.arange(count) + 0.5) / count * length + MARGIN
    target = (np.arange(cells) + 0.5) / cells * whole
    radius = max(radius, length / count)
    weights = np.exp(-0.5 * ((target[:, None] - source) / radius) ** 2) * length / count / (radius * np.sqrt(2 * np.pi))
    inside = (np.minimum(target, whole - target) / MARGIN * 1.1 - 0.1).clip(0, 1)
    window = inside**2 * (3 - 2 * inside)
    return np.asarray(np.where(weights > 1e-6, weights, 0) * window[:, None], np.float32)
