"""One letter over ten seconds, of which only the frames that the measures need are drawn."""

from dataclasses import dataclass

import numpy as np

from ..frames import Mask, Pixels, Plane, Scores, grown, premultiplied, ratio, solid
from .artists import Artist, Take
from .words import Word

LETTER, LEVEL = Word("S", "LiberationSans-Bold.ttf"), 0.5
_EARLY, _LATE = 40, 20  # Frames in a row.
_LATER = 9.0  # Seconds at which the late ones start.
_PROBES = 5  # One early frame in so many is compared with those
_NEAR, _FAR = 1 / 24, 2.0  # this many seconds after it.
_INSET = 6  # Style pixels from the plain letter's edge to its inside.


@dataclass(frozen=True)
class Film:
    early: Pixels
    late: Pixels
    near: Pixels
    far: Pixels
    inside: Mask

    @classmethod
    def draw(cls, artist: Artist, rate: float) -> "Film":
        early = np.arange(_EARLY) / rate
        parts = [early, _LATER + early[:_LATE], early[::_PROBES] + _NEAR, early[::_PROBES] + _FAR]
        take = Take(LETTER, LEVEL, tuple(np.concatenate(parts).tolist()))
        first, late, near, far = np.split(artist(take), np.cumsum([len(part) for part in parts[:-1]]))
        return cls(first, late, near, far, grown(take.ink > 127, -_INSET))

    def scores(self) -> Scores:
        probes = self.early[::_PROBES]
        early, late = (_change(frames[:-1], frames[1:]) for frames in (self.early, self.late))
        masks = solid(np.concatenate([self.early, self.late]))
        areas, edge = masks.sum((1, 2)), masks.any(0) & ~self.inside
        return {
            "flicker": ratio(_change(probes, self.near).sum(), _change(probes, self.far).sum()),
            "area_drift": _drift(areas[: len(self.early)].mean(), areas[len(self.early) :].mean()),
            "pace_drift": _drift(early.sum(), late.sum()),
            "inside_motion": ratio(early[self.inside].mean(), ratio(early[edge].sum(), edge.sum())),
        }


def _change(before: Pixels, after: Pixels) -> Plane:
    """The mean at each pixel."""
    change: Plane = np.abs(premultiplied(after) - premultiplied(before)).mean(0).mean(-1)
    return change


def _drift(early: float, late: float) -> float:
    return ratio(abs(late - early), (early + late) / 2)
