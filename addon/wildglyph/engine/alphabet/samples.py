"""The letters that a user gives."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fontTools.ttLib import TTFont

from .frame import CHARACTERS
from .outline import Outline

MAX_SAMPLES = 200
HANGING = "fgjpqyzJQ,;()/@$'\"-+=*"  # These may not stand on the baseline.


@dataclass(frozen=True)
class Sample:
    character: str
    outline: Outline
    grain: float = 1.0  # The size of the pixels that it was traced from.


@dataclass(frozen=True)
class Samples:
    """`layout` says what is known of their sizes and places.

    Of "loose" letters, nothing. A "word" is level, in one scale, and spaced as its author likes it. The glyphs of a
    "font" stand on y = 0, and `font` is the file that they are from.
    """

    letters: tuple[Sample, ...]
    layout: Literal["loose", "word", "font"] = "loose"
    font: TTFont | None = None
    source: Path | None = None


def base_of(character: str) -> str | None:
    """The character of the network's that this is, or that this is made of."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base in CHARACTERS else None
