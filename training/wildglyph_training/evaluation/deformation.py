"""How the outline responds to ℓ."""

from collections.abc import Sequence

import numpy as np

from ..frames import Mask, Scores, difference, ratio, solid
from .artists import Artist, Take, as_artist
from .words import Word

LEVELS = tuple(np.linspace(0, 1, 7).tolist())
PROBE = Word("R", "LiberationSans-Bold.ttf")


def response(
    style: str | Artist, levels: Sequence[float], text: str = "R2D8", face: str | None = None, seed: int = 0
) -> list[Mask]:
    """The outline at each deformation."""
    artist = as_artist(style)
    return [solid(artist(Take(Word(text, face), level, seed=seed))[0]) for level in levels]


def response_scores(masks: Sequence[Mask]) -> Scores:
    """Of outlines at evenly spaced levels from 0 to 1."""
    moved = np.array([difference(masks[0], mask) for mask in masks])
    even = np.linspace(0, moved[-1], len(moved))
    return {
        "response": float(moved[-1]),
        "unevenness": ratio(np.abs(moved - even).max(), moved[-1]),
        "least_step": ratio(np.diff(moved).min(), even[1]),
    }
