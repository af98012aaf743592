"""Measures how a clip flows, and brings it to the way and pace at which a style can learn it."""

from dataclasses import dataclass

import numpy as np

from wildglyph.engine.fields import HISTORY

from ..evaluation.flow import Movement
from ..frames import Pixels, premultiplied, resized, straight

LEAST_FRAMES = HISTORY + 3
_MEASURED = 24  # Frames.
_FASTEST = 175  # Style pixels a second. Faster, a stroke is crossed in a few frames and only flickers.
_STEP = 3.0  # Style pixels from frame to frame, below which frames are left out.
_SLOWEST_RATE = 10
_COHERENT = 0.35


@dataclass(frozen=True)
class Motion:
    frames: Pixels  # Turned so that they flow up or down.
    rate: float
    rise: float  # Style pixels a second.
    notes: list[str]

    @classmethod
    def of(cls, frames: Pixels, rate: float, scale: float) -> "Motion":
        """`scale` is style pixels for each of the frames'."""
        start = max(0, len(frames) - _MEASURED) // 2
        scaled = [resized(premultiplied(frame), scale, scale) for frame in frames[start : start + _MEASURED]]
        movement = Movement.of(straight(np.stack(scaled)), rate, streaming=True)
        (right, down), pace, notes = movement.velocities.mean(0).tolist(), movement.pace, []
        if np.hypot(right, down) < _COHERENT * pace:
            pace = pace / 2  # It swirls. A slow rise keeps it alive.
        elif abs(right) > 1.3 * abs(down):
            frames = np.rot90(frames, 1 if right > 0 else -1, (1, 2))
            notes.append(
                f"The clip flows to the {'right' if right > 0 else 'left'}. The style rises; Direction turns it."
            )
        elif down > 0:
            pace = -pace
        if (slowing := abs(pace) / _FASTEST) > 1.1:
            rate, pace = max(1, rate / slowing), pace / slowing
            notes.append(f"The clip is played at {1 / slowing:.0%} of its speed, or the letters would flicker.")
        stride = min(_STEP * rate / max(abs(pace), 1), rate / _SLOWEST_RATE, len(frames) / (3 * LEAST_FRAMES))
        stride = max(1, int(stride))
        return cls(frames[::stride], max(1, rate / stride), float(np.copysign(max(abs(pace), 12), pace)), notes)
