"""Reads the command line's values: ranges, sizes, keys, times and colours."""

import re
from argparse import ArgumentTypeError

from PIL import ImageColor

from .engine import Control
from .engine.colour import Colour
from .engine.shot import check_length

Keys = tuple[list[int], list[float]]  # Frames in order, and their values.


def frames(text: str) -> range:
    match = re.fullmatch(r"\s*(-?\d{1,9})\s*(?:-\s*(-?\d{1,9})\s*)?", text)
    numbers = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
    if not numbers:
        raise ArgumentTypeError(f"{text!r} is not a frame or a rising range such as 1-48")
    check_length(len(numbers))
    return numbers


def frame(text: str) -> int:
    if not re.fullmatch(r"\s*-?\d{1,9}\s*", text):
        raise ArgumentTypeError(f"{text!r} is not a frame")
    return int(text)


def markers(text: str) -> tuple[int, ...]:
    return tuple(map(frame, text.split(",")))


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not a size such as 1920x1080")
    return int(match[1]), int(match[2])


def keys(control: Control, text: str) -> Keys:
    parts = [part.split(":") for part in text.split(",")] if ":" in text else [["0", text]]
    try:
        values = {frame(at): float(value) for at, value in parts}
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a value such as 0.6, or keys such as 1:0,48:1") from None
    if len(values) < len(parts):
        raise ArgumentTypeError(f"{text!r} has two keys on one frame")
    if not all(control.low <= value <= control.high for value in values.values()):
        raise ArgumentTypeError(f"{text!r} goes outside {control.low:g} to {control.high:g}")
    return sorted(values), [values[at] for at in sorted(values)]


def count(text: str) -> tuple[int, bool]:
    """A number, or a time in seconds; and whether it was a time."""
    if match := re.fullmatch(r"\s*(\d{1,9}):([0-5]\d)\s*", text):
        return 60 * int(match[1]) + int(match[2]), True
    if re.fullmatch(r"\s*-?\d{1,30}\s*", text):
        return int(text), False
    raise ArgumentTypeError(f"{text!r} is not a whole number, or a time such as 1:30")


def colour(text: str) -> Colour:
    try:
        red, green, blue, *_ = (level / 255 for level in ImageColor.getrgb(text))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a colour such as white or #ff8800") from None
    return red, green, blue
