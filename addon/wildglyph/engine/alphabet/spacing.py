"""The room between letters. The network gives side bearings; these follow from the outlines."""

from itertools import pairwise

import numpy as np

from ..fields import Field
from .frame import Measure
from .letter import Letter
from .outline import Points, evenly
from .samples import Sample

_ROWS = np.arange(-0.5, 1.3, 0.04)
_TRACKING = (-0.04, 0.12)  # Capital heights.
_TIGHTEST_KERN = -0.16
_LEAST_KERN = 0.012


def tracking(word: list[Sample], measures: dict[str, Field]) -> float:
    """How much further apart a word's letters stand than the network would have them."""
    extra = [
        (second.outline.low[0] - first.outline.high[0])
        - (measures[first.character][Measure.RIGHT] + measures[second.character][Measure.LEFT])
        for first, second in pairwise(word)
        if first.character in measures and second.character in measures
    ]
    # Samples that stand far apart were written as a list, not as a word.
    return max(_TRACKING[0], found) if extra and (found := float(np.median(extra))) < _TRACKING[1] else 0


def kerning(letters: dict[str, Letter]) -> dict[tuple[str, str], float]:
    """Pairs that leave a hole, as A and V do, close up; and pairs that collide part. Digits keep their columns."""
    left, right = np.array([_profile(letter) for letter in letters.values()]).transpose(1, 0, 2)
    gaps = (right[:, None] + left).min(2)
    kinds = np.array([each.isalpha() for each in letters])
    usual = float(np.median(gaps[np.ix_(kinds, kinds)]))
    closer = (-0.65 * (gaps - 1.1 * max(usual, 0.08))).clip(_TIGHTEST_KERN, 0)
    kerns = closer + (min(0.03, usual / 2) - gaps).clip(0, 0.12)
    names = list(letters)
    return {
        (names[first], names[second]): float(kerns[first, second])
        for first, second in np.argwhere(np.abs(kerns) > _LEAST_KERN)
        if (kinds[first] or kinds[second]) and not (names[first].isdigit() or names[second].isdigit())
    }


def _profile(letter: Letter) -> Points:
    """The white at its left and at its right, row by row. White near ink, above or below it, counts for less."""
    x, y = np.concatenate([evenly(ring, 0.03) for ring in letter.outline.rings]).T
    beyond = 0.6 * (np.abs(y - _ROWS[:, None]) - 0.02).clip(0)
    return np.stack([(x + beyond).min(1), (letter.advance - x + beyond).min(1)])
