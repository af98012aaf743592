"""Long runs, too slow for every evaluation. The tests hold the bundled styles to them."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildglyph.engine import Renderer

from ..frames import Mask, difference, solid
from .artists import Take, styled
from .words import Word


@dataclass(frozen=True)
class Motion:
    """Means over each hundred frames at 24 fps."""

    area: NDArray[np.float64]  # Pixels within the outline.
    change: NDArray[np.float64]  # (hundreds, 12): the difference between outlines 1 to 12 frames apart.
    flicker: float  # The mean change in total brightness from frame to frame, as a share of it.


def motion(style: str, deformation: float, frames: int = 1000, text: str = "S8", seed: int = 0) -> Motion:
    renderer = Renderer(Take(Word(text), deformation, seed=seed, cap=96).shot(style, frames + 12, 24))
    recent: deque[Mask] = deque(maxlen=12)
    areas, changes, brightness = [], [], []
    for number in renderer.shot.frames:
        pixels = renderer.frame(number)
        mask = solid(pixels)
        if len(recent) == recent.maxlen:
            areas.append(mask.sum())
            changes.append([difference(mask, earlier) for earlier in recent])
            brightness.append((pixels[..., :3].mean(2) * pixels[..., 3]).sum())
        recent.appendleft(mask)
    flicker = float(np.abs(np.diff(brightness)).mean() / np.mean(brightness))
    return Motion(np.reshape(areas, (-1, 100)).mean(1), np.reshape(changes, (-1, 100, 12)).mean(1), flicker)


def rise(style: str, deformation: float, text: str = "S8") -> tuple[int, int]:
    """The upward shift, in style pixels a frame at 24 fps, that best explains the outline's and the inside's motion."""
    frames = styled(style)(Take(Word(text), deformation, tuple(index / 24 for index in range(24))))
    masks = solid(frames)
    outline, inside = (_best_shift(signal - signal.mean(0)) for signal in (masks, frames[..., 1] * masks.all(0)))
    return outline, inside


def _best_shift(signal: NDArray[np.float64]) -> int:
    return max(range(-12, 13), key=lambda shift: float(np.vdot(np.roll(signal[1:], shift, 1), signal[:-1])))
