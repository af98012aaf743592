"""The room that a style needs around its letters, and the limit on both together."""

import math

from .errors import WildglyphError
from .fields import CAP, REACH, ROOM

MAX_AREA = 600  # Square cap heights, room included: about 350 letters.


def room(direction: float = 0) -> tuple[float, float]:
    """Cap heights to leave at each side, and above and below, for a style turned by `direction` degrees."""
    cos, sin = abs(math.cos(math.radians(direction))), abs(math.sin(math.radians(direction)))
    across, down = (min(REACH, round(ROOM[0] * a + ROOM[1] * b, 6)) / CAP for a, b in ((cos, sin), (sin, cos)))
    return across, down


def area(width: float, height: float) -> float:
    """Of ink that is so many cap heights wide and high, with its room."""
    across, down = room()
    return (width + 2 * across) * (height + 2 * down)


def check_area(width: float, height: float, advice: str = "Split it up.") -> None:
    if (covered := area(width, height)) > MAX_AREA:
        raise WildglyphError(
            f"The shape covers {covered:.0f} square cap heights; the limit is {MAX_AREA}, about 350 letters. {advice}"
        )
