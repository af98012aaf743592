"""How the alphabet network sees a glyph. The trainer shares all of this.

A glyph is a signed distance field in a square frame, stretched so that its ink fills the frame both ways: stems then
lie in the same place in every face, which leaves a small network less to learn. Distances are those of the unstretched
glyph, in cells: its longer side is SPAN of them. Size and place are kept apart from the picture, as measures.
"""

import string
from enum import IntEnum

import numpy as np

from ..fields import Field, Values
from .skeleton import skeleton

CHARACTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + ".,:;!?'\"-/()&@#$%+=*"
SIDE = 64
SPAN = 56
HAIR = 0.5  # Strokes are this much thicker on each side while the network has them, so none slips between cells.
OUTSIDE = 5  # Distances are known this far from the ink.
_SLIMMEST = 0.6  # An I is not stretched into a square: a frame's shorter side is at least this share of its longer.


class Measure(IntEnum):
    """Lengths are in capital heights. The first three are logarithms."""

    WIDTH = 0
    HEIGHT = 1
    WEIGHT = 2  # The thickness of its strokes.
    BOTTOM = 3  # Above the baseline.
    LEFT = 4  # Side bearings.
    RIGHT = 5


def reach(size: Values) -> Values:
    """The width and height that the frame covers around a glyph of this (width, height), along the last axis."""
    covered: Values = size.clip(min=_SLIMMEST * size[..., [1, 0]]) * (SIDE / SPAN)
    return covered


def weight(fields: Values) -> Values:
    """The thickness of the strokes in cells, with their HAIR. Exact for a strip, and smooth in the field."""
    inside = (fields + HAIR).clip(min=0)
    thickness: Values = 3 * ((inside * inside).sum((-2, -1)) + 1e-3) / (inside.sum((-2, -1)) + 1e-2)
    return thickness


def bones(fields: Field) -> Field:
    """Skeletons, at half the frame's resolution."""
    rows = fields[..., ::2, :] + fields[..., 1::2, :]
    return skeleton((rows[..., ::2] + rows[..., 1::2]) / 4 > -1.5 * HAIR).astype(np.float32)
