"""Finds the size and the baseline of the samples, from what the network expects of such letters."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..errors import WildglyphError
from ..fields import Field
from .frame import Measure
from .outline import Points
from .samples import HANGING, Sample, base_of

_ONE_SCALE = 0.16  # Loose letters whose sizes are this near to what is expected, in logarithms, were drawn together.
_LARGEST = 6  # Capital heights.
_BOUNCE = 0.03  # Capital heights by which a letter may keep its place above or below the line.


def measures_of(samples: list[Sample]) -> Field:
    """Those that the network reads."""
    measures = np.zeros((len(samples), len(Measure)), np.float32)
    measures[:, :2] = np.log([sample.outline.size for sample in samples])
    measures[:, Measure.BOTTOM] = [sample.outline.low[1] for sample in samples]
    return measures


def placed(samples: list[Sample], layout: str, expected: dict[str, Field]) -> tuple[list[Sample], float]:
    """The samples in capital heights above the baseline, and how many of their own units that height was."""
    plain = np.array([sample.character in expected for sample in samples])
    usual = np.array([expected.get(base_of(sample.character) or "", np.zeros(len(Measure))) for sample in samples])
    sizes, bottoms = (
        np.array([each.outline.size for each in samples]),
        np.array([each.outline.low[1] for each in samples]),
    )
    # A hyphen's height says little, and an accent adds to a letter's.
    axes = np.where(plain & (usual[:, Measure.HEIGHT] > -1), Measure.HEIGHT, Measure.WIDTH)
    caps = np.take_along_axis(sizes / np.exp(usual[:, :2]), axes[:, None], 1)[:, 0]
    standing = plain & np.array([sample.character not in HANGING for sample in samples])
    capitals = standing & np.array([sample.character.isupper() for sample in samples])
    cap = _median(caps, capitals, standing, plain)
    letters = np.array([sample.character.isalnum() for sample in samples])
    if layout != "loose":
        caps[:] = cap
    elif np.abs(np.log(caps / cap))[plain & letters].max(initial=0) < _ONE_SCALE:
        caps = np.where(np.abs(np.log(caps / cap)) < 3 * _ONE_SCALE, cap, caps)

    wanted = usual[:, Measure.BOTTOM]
    if layout == "loose":
        tops = wanted + np.exp(usual[:, Measure.HEIGHT])
        wanted = np.where(plain & letters & (wanted < -0.1), tops - sizes[:, 1] / caps, wanted)
    elif layout == "word":
        found = (bottoms - _median(bottoms - wanted * cap, standing, plain)) / cap
        wanted = np.where(standing, found.clip(wanted - _BOUNCE, wanted + _BOUNCE), found)
    else:
        wanted = bottoms / cap
    for sample, size in zip(samples, sizes / caps[:, None], strict=True):
        if size.max() > _LARGEST:
            raise WildglyphError(
                f"The sample for {sample.character!r} is far too large or too wide to be that character."
            )
    return [
        replace(each, outline=each.outline.scaled(1 / size).moved((0, to - low / size)), grain=each.grain / size)
        for each, size, low, to in zip(samples, caps, bottoms, wanted, strict=True)
    ], cap


def _median(values: Points, *choices: NDArray[np.bool_]) -> float:
    """Among the first choice that has any."""
    return float(np.median(values[next(choice for choice in choices if choice.any())]))
