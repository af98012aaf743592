"""Smooth noise of unit variance that is a pure function of seed, place and time. The networks take it as an input."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .fields import Field

CELLS = (4, 8, 16, 32)  # One channel for each lattice spacing, in style pixels.
_ODD = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93], np.uint64)


@dataclass(frozen=True)
class Flow:
    """How a style's noise moves. The default stands still."""

    rise: float = 0.0  # Style pixels a second, upward.
    churn: float = 0.0  # How many times a second the coarsest channel is renewed; finer ones go faster.
    stretch: float = 1.0  # A cell's height over its width.

    @property
    def moves(self) -> bool:
        return bool(self.rise or self.churn)


def noise(
    seed: int, seconds: float, size: tuple[int, int], flow: Flow, step: int = 1, corner: tuple[int, int] = (0, 0)
) -> Field:
    """(len(CELLS), height, width) samples, `step` style pixels apart from `corner` on, for `size` = (width, height)."""
    x, y = ((np.arange(count, dtype=np.float64) + 0.5) * step + at for count, at in zip(size, corner, strict=True))
    risen = (y + flow.rise * seconds) / flow.stretch
    return np.stack(
        [
            lattice_noise(seed, channel, seconds * flow.churn * (CELLS[-1] / cell) ** 0.4, risen / cell, x / cell)
            for channel, cell in enumerate(CELLS)
        ]
    )


def periodic(sample: Callable[[float], Field], seconds: float, period: float) -> Field:
    """(channels, height, width) noise that repeats every `period` seconds, or never if that is 0.

    All through the period the noise gives way to that of one period earlier. A sum of two such noises is one more of
    the same kind, moving the same way, so nothing doubles or runs backward.
    """
    if not period:
        return sample(seconds)
    seconds %= period
    now, earlier = sample(seconds), sample(seconds - period)
    cos, sin = (np.float32(turn(seconds / period * math.pi / 2)) for turn in (math.cos, math.sin))
    both, first, second = (np.einsum("cyx,cyx->c", *pair) for pair in ((now, earlier), (now, now), (earlier, earlier)))
    likeness = (both / np.sqrt(first * second)).clip(0, 1)[:, None, None]  # In a short loop they are still alike.
    blend: Field = (cos * now + sin * earlier) / np.sqrt(1 + 2 * cos * sin * likeness)
    return blend


def lattice_noise(seed: int, channel: int, time: float, y: NDArray[np.float64], x: NDArray[np.float64]) -> Field:
    """One channel on the grid of ascending coordinates `y` by `x`. Time and coordinates count lattice cells."""
    axes = [_taps(np.array([time])), _taps(y), _taps(x)]
    knots = [np.arange(first[0], first[-1] + 4) for first, _ in axes]
    values = _random((seed * 64 + channel) % 2**64, *knots)
    for axis in (0, 2, 1):  # Rows last: gathering whole rows is the cheapest way to fill the large result.
        first, weights = axes[axis]
        spread = [-1 if other == axis else 1 for other in range(3)]
        total = values.take(first - first[0], axis) * weights[0].reshape(spread)
        for tap in (1, 2, 3):
            total += values.take(first - first[0] + tap, axis) * weights[tap].reshape(spread)
        values = total
    plane: Field = values[0]
    return plane


def _taps(position: NDArray[np.float64]) -> tuple[NDArray[np.int64], Field]:
    """The first of four knots, and their cubic B-spline weights, scaled so that variance does not pulse."""
    first = np.floor(position)
    t = position - first
    weights = np.stack([(1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, 3 * (1 - t) ** 3 - 6 * (1 - t) ** 2 + 4, t**3])
    return first.astype(np.int64), (weights / np.linalg.norm(weights, axis=0)).astype(np.float32)


def lots(key: int, count: int, *indices: NDArray[np.int64]) -> NDArray[np.float64]:
    """(count, places): numbers from 0 to 1 that depend only on the key and on each place's indices."""
    return (_hashed(key % 2**64, np.arange(count)[:, None], *indices) >> np.uint64(11)) / 2.0**53


def _hashed(key: int, *indices: NDArray[np.int64]) -> NDArray[np.uint64]:
    bits: NDArray[np.uint64] = np.array([key], np.uint64) * _ODD[3]
    for index, odd in zip(indices, _ODD, strict=False):
        bits = (bits ^ (bits >> np.uint64(29))) * _ODD[3] + index.astype(np.uint64) * odd
    for odd in _ODD[:2]:
        bits = (bits ^ (bits >> np.uint64(31))) * odd
    return bits


def _random(key: int, *knots: NDArray[np.int64]) -> Field:
    # The sum of two uniform numbers is near enough to normal once interpolated.
    halves = _hashed(key, *np.ix_(*knots)).view(np.int32).astype(np.float32)
    values: Field = (halves[..., 0::2] + halves[..., 1::2]) * np.float32(1.5**0.5 / 2**31)
    return values
