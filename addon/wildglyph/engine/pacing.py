"""Evens the pace of a loop. A gust that came round every time would give it away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .enlarge import Pixels, premultiplied
from .fields import CAP
from .shot import Pose, Shot
from .stage import Stage

_MINIATURE = 192  # Pixels a side.
_SMALL = 6 * CAP**2  # Style pixels of stage: two or three letters. Over more, the gusts average out.


@dataclass(frozen=True, kw_only=True)
class PacedShot(Shot):
    """The same motion, sampled at other times."""

    times: tuple[float, ...]

    @cached_property
    def clock(self) -> NDArray[np.float64]:
        return np.array(self.times)


def needs_pacing(shot: Shot, staged: Callable[[Pose], Stage]) -> bool:
    return not isinstance(shot, PacedShot) and steady(shot) and staged(shot.opening).distance.size <= _SMALL


def steady(shot: Shot) -> bool:
    """Whether this is a loop in which nothing but the style moves."""
    moments = ((shot.pose(frame), shot.wildness(frame), shot.value("speed", frame)) for frame in shot.frames)
    return bool(shot.period) and len(set(moments)) == 1


def miniature(shot: Shot) -> PacedShot:
    """At its own pace, and on a canvas that is the same whatever the shot's, so that a draft is paced as a bake is."""
    return _retimed(shot, shot.clock, size=(_MINIATURE, _MINIATURE), height=None)


def change(first: Pixels, second: Pixels) -> float:
    return float(np.abs(premultiplied(second) - premultiplied(first)).sum())


def paced(shot: Shot, steps: Sequence[float]) -> PacedShot:
    """`steps`: how much the picture changes from each frame to the next, the seam last."""
    progress = np.cumsum([0, *np.add(steps, 1e-9)], dtype=np.float64)
    return _retimed(shot, np.interp(shot.clock, progress / progress[-1] * shot.period, shot.clock))


def _retimed(shot: Shot, times: NDArray[np.float64], **changes: Any) -> PacedShot:
    values = {each.name: getattr(shot, each.name) for each in fields(shot)}
    return PacedShot(times=tuple(times.tolist()), **values | changes)
