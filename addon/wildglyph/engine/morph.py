"""One shape flowing into another."""

import numpy as np

from .fields import Field


def morph(first: Field, second: Field, blend: float) -> Field:
    """A distance field between two. What they share stays still, and the area changes evenly.

    A plain blend loses both shapes half-way, wherever they do not overlap. So what is leaving and what is arriving
    each get a blend of their own: the one at which that share of its area has gone, or come.
    """
    change = second - first
    leaving, arriving = (
        _blend_that_turns(first[region], change[region], blend)
        for region in ((first > 0) & (second <= 0), (first <= 0) & (second > 0))
    )
    between: Field = first + change * np.where(change < 0, leaving, arriving)
    return between


def _blend_that_turns(start: Field, change: Field, share: float) -> np.float32:
    turns = np.concatenate([[0, 1], -start / change])  # The blend at which each pixel crosses the outline.
    # The plain blend takes over toward both ends, where no pixel crosses but the field around them still changes.
    plain = abs(2 * share - 1) ** 4
    return np.float32(plain * share + (1 - plain) * np.quantile(turns, share))
