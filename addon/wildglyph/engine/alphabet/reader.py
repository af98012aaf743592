"""A small network that says how much a scrap of ink looks like each letter."""

import math
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from ..devices import open_session
from ..fields import Field
from ..style import models_folder
from .frame import CHARACTERS

GLANCE = 18


def glance(ink: Image.Image, wider: float = 1) -> Field:
    """What the reader takes: the ink stretched to a square, and its proportions. Pixels may be `wider` than high."""
    left, top, right, bottom = box = ink.getbbox() or (0, 0, 1, 1)
    square = np.asarray(ink.resize((GLANCE, GLANCE), Image.Resampling.BILINEAR, box), np.float32) / 255
    square = square / (2 * square.mean() + 0.1) - 0.45  # So that a hairline counts as much as a black face.
    return np.append(square, np.float32(4 * math.log(wider * (right - left) / (bottom - top))))


def doubts(glances: list[Field]) -> Field:
    """For each glance, minus the log probability of each of CHARACTERS, and last of its being no letter at all."""
    beliefs: Field = _session().run(None, {"glances": np.stack(glances)})[0]
    return -beliefs


def doubt_of(read: Field, character: str) -> Field:
    """From `doubts`. Either case will do, since the reader is not told sizes. It knows no accents."""
    kinds = [CHARACTERS.index(each) for each in {character, character.swapcase()} if each in set(CHARACTERS)]
    return np.asarray(read[..., kinds].min(-1)) if kinds else np.full(read.shape[:-1], 2, np.float32)


@cache
def _session() -> Any:
    return open_session((models_folder() / "alphabet-reader.onnx").read_bytes())
