"""Countdowns: which numbers show, how they are set, and when each one lands."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .errors import WildglyphError
from .shape import Shape
from .shot import check_rate

MAX_NUMBERS = 10_000
MAX_DIGITS = 12
_DIGITS = "0123456789"
_TRACKING = 0.16  # Cap heights between the widest digits, so that their flames stay apart.


def number_labels(first: int, last: int, step: int = 1, digits: int = 1, clock: bool = False) -> list[str]:
    """Counting down or up, and always ending on `last`. With `clock`, the numbers are seconds, shown as MM:SS."""
    if step < 1:
        raise WildglyphError(f"The step is {step}; it must be 1 or more, whichever way the count goes.")
    if not 1 <= digits <= MAX_DIGITS or max(abs(first), abs(last)) >= 10**MAX_DIGITS:
        raise WildglyphError(f"Numbers have 1 to {MAX_DIGITS} digits.")
    before = range(first, last, step if last > first else -step)
    if len(before) >= MAX_NUMBERS:
        raise WildglyphError(f"The count has {len(before) + 1:,} numbers; the limit is {MAX_NUMBERS:,}.")

    def label(number: int) -> str:
        size = abs(number)
        return "-" * (number < 0) + (f"{size // 60:0{max(2, digits)}}:{size % 60:02}" if clock else f"{size:0{digits}}")

    return [label(number) for number in (*before, last)]


def set_numbers(labels: Sequence[str], glyph: Callable[[str], Shape]) -> list[Shape]:
    """Each label centred, with every digit in a cell of one width, so that no digit moves when another changes.

    `glyph` gives a character with capitals one unit high, and y = 0 half-way up them.
    """
    glyphs = {character: glyph(character) for character in sorted({*_DIGITS, *"".join(labels)})}
    widest = max(glyphs[digit].extent[0] for digit in _DIGITS)
    cells = {name: _TRACKING + (widest if name in _DIGITS else shape.extent[0]) for name, shape in glyphs.items()}

    def set_label(label: str) -> Shape:
        placed, left = [], -sum(map(cells.__getitem__, label)) / 2
        for character in label:
            shape = glyphs[character]
            lift = -shape.centre[1] if character == ":" else 0  # A font's colon suits lower case, and sits too low.
            placed.append(shape.moved(left + cells[character] / 2 - shape.centre[0], lift))
            left += cells[character]
        return Shape.joined(placed)

    return [set_label(label) for label in labels]


@dataclass(frozen=True, kw_only=True)
class Timing:
    """When numbers or words land: on `markers` if there are any, or else to `bpm`, or else every `seconds`."""

    seconds: float = 1.0
    bpm: float | None = None
    markers: tuple[int, ...] = ()
    anchor: int | None = None  # The frame on which the last number lands. Markers need none.
    hold: float = 4.0  # Seconds of a final message.

    def __post_init__(self) -> None:
        for name, value in {"seconds": self.seconds, "BPM": self.bpm, "hold": self.hold}.items():
            if value is not None and not 1e-3 <= value <= 1e6:
                raise WildglyphError(f"The timing's {name} must be between 0.001 and 1,000,000, not {value:g}.")

    def plan(self, count: int, first_frame: int, fps: float, message: bool = False) -> tuple[tuple[int, ...], int]:
        """The frames on which `count` shapes and then any message land, and the last frame of it all."""
        check_rate(fps)
        beat = (60 / self.bpm if self.bpm else self.seconds) * fps
        if self.markers:
            times: list[float] = [*sorted(set(self.markers))]
            if len(times) < count:
                raise WildglyphError(f"{count} numbers or words need a marker each, and there are {len(times)}.")
            times.append(times[-1] + (times[-1] - times[-2] if len(times) > 1 else beat))
        elif beat < 1:
            raise WildglyphError(f"Each number or word would last less than a frame at {fps:g} fps.")
        else:
            # Every time is reckoned from the start and rounded alone, so no error builds up at 29.97 fps.
            start = first_frame if self.anchor is None else self.anchor - (count - 1) * beat
            times = [start + index * beat for index in range(count + 1)]
        *starts, end = (
            math.floor(time + 0.5) for time in (*times[: count + message], times[count] + message * self.hold * fps)
        )
        return tuple(starts), max(end - 1, starts[-1])
