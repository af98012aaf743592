"""Evens the pace of a loop. A gust that came round every time would give it away."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .fields import CAP
from .shot import Shot
from .stage import Stage

_SMALL = 6 * CAP**2  # Style pixels of stage: two or three letters. Over more, the gusts average out.


@dataclass(frozen=True, kw_only=True)
class PacedShot(Shot):
    """The same motion, sampled at other times."""

    times: tuple[float, ...]

    @cached_property
    def clock(self) -> NDArray[np.float64]:
        return np.array(self.times)


def needs_pacing(shot: Shot, stage: Stage) -> bool:
    """Whether this is a small loop in which nothing but the style moves."""
    if not shot.period or isinstance(shot, PacedShot) or stage.distance.size > _SMALL:
        return False
    return len({(shot.pose(frame), shot.wildness(frame), shot.value("speed", frame)) for frame in shot.frames}) == 1


def paced(shot: Shot, steps: Sequence[float]) -> PacedShot:
    """`steps`: how much the picture changes from each frame to the next, the seam last."""
    times = np.interp(shot.clock, progress(steps) * shot.period, shot.clock)
    return PacedShot(times=tuple(times.tolist()), **{each.name: getattr(shot, each.name) for each in fields(shot)})


def progress(steps: Sequence[float]) -> NDArray[np.float64]:
    """The share of all change that has happened before each step, and after the last."""
    total = np.cumsum([0, *np.add(steps, 1e-9)], dtype=np.float64)
    return np.asarray(total / total[-1])
