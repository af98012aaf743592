"""The letters, as an anti-aliased mask at the styles' own scale."""

import math
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from .errors import WildglyphError
from .fields import CAP, ROOM

MAX_AREA = 600  # Square cap heights, room for flames included: about 350 letters.
MAX_CHARACTERS = 1000
_OVERSAMPLE = 4  # Pillow fills polygons without anti-aliasing.
_LINE_PITCH = 1.6  # Cap heights from one baseline to the next.
_NO_GLYPH = "\U0010ffff"  # A noncharacter: every font draws its missing-glyph sign.


@dataclass(frozen=True, eq=False)
class Shape:
    """Coverage from 0 to 255, row 0 at the top, centred on the ink, with capitals CAP pixels high."""

    coverage: NDArray[np.uint8]

    def __post_init__(self) -> None:
        if not self.coverage.any():
            raise WildglyphError("The text is empty: there is nothing to draw.")
        _check_area(*self.coverage.shape[::-1])

    @property
    def extent(self) -> tuple[float, float]:
        """Width and height of the ink, in cap heights."""
        height, width = self.coverage.shape
        return width / CAP, height / CAP

    @property
    def padded_extent(self) -> tuple[float, float]:
        """The extent with room for flames on every side."""
        width, height = self.extent
        return width + 2 * ROOM[0] / CAP, height + 2 * ROOM[1] / CAP

    @classmethod
    def from_triangles(cls, triangles: ArrayLike, cap_height: float) -> "Shape":
        """Fill (count, 3, 2) triangles, y up. `cap_height`, in their unit, sets the size of the flames."""
        points = np.asarray(triangles, np.float64).reshape(-1, 3, 2)
        if not len(points):
            return cls(np.zeros((1, 1), np.uint8))
        if not (np.isfinite(points).all() and 0 < cap_height < math.inf):
            raise WildglyphError("The text's geometry has no usable size.")
        points = points * (CAP / cap_height, -CAP / cap_height)
        low, high = points.min((0, 1)), points.max((0, 1))
        width, height = (max(1, math.ceil(side)) for side in high - low)
        _check_area(width, height)
        points = (points - (low + high) / 2 + (width / 2, height / 2)) * _OVERSAMPLE
        image = Image.new("L", (width * _OVERSAMPLE, height * _OVERSAMPLE))
        draw = ImageDraw.Draw(image)
        for corners in points.reshape(-1, 6).tolist():
            draw.polygon(corners, fill=255)
        return cls(np.asarray(image.reduce(_OVERSAMPLE)))

    @classmethod
    def from_text(cls, text: str, font: Path | str | None = None) -> "Shape":
        """Set centred lines of text in a font file, or in Pillow's own sans serif, made bold."""
        if len(text) > MAX_CHARACTERS:
            raise WildglyphError(f"The text has {len(text)} characters; the limit is {MAX_CHARACTERS}.")
        lines = _lines(text)
        bold = 0 if font else CAP // 32
        face = _open_font(font, CAP - 2 * bold)
        _check_glyphs(face, "".join(lines))
        if bold:  # Thickened letters need their spacing back.
            runs = [_tracked(face, line, 2 * bold) for line in lines]
        else:
            runs = [[(-face.getlength(line) / 2, line)] for line in lines]
        placed = [(x, row * _LINE_PITCH * CAP, part) for row, run in enumerate(runs) for x, part in run if part.strip()]
        if not placed:
            return cls(np.zeros((1, 1), np.uint8))
        boxes = np.array([np.add(face.getbbox(part, anchor="ls"), (x, y, x, y)) for x, y, part in placed])
        origin = boxes[:, :2].min(0) - bold - 2
        width, height = (math.ceil(side) for side in boxes[:, 2:].max(0) + bold + 2 - origin)
        _check_area(width, height)
        image = Image.new("L", (width, height))
        draw = ImageDraw.Draw(image)
        for x, y, part in placed:
            draw.text((x - origin[0], y - origin[1]), part, 255, face, "ls", stroke_width=bold)
        return cls(np.asarray(image.crop(image.getbbox())))


def _lines(text: str) -> list[str]:
    """The lines as they look: accents composed, every kind of space a plain one, and invisible marks dropped."""
    plain = {"Zs": " ", "Cf": ""}
    text = "".join(plain.get(unicodedata.category(each), each) for each in unicodedata.normalize("NFC", text))
    return [line.expandtabs(4).strip() for line in text.splitlines()]


def _check_area(width: int, height: int) -> None:
    area = (width + 2 * ROOM[0]) * (height + 2 * ROOM[1]) / CAP**2
    if area > MAX_AREA:
        raise WildglyphError(
            f"The text covers {area:.0f} square cap heights; the limit is {MAX_AREA}, about 350 letters. Split it up."
        )


def _open_font(font: Path | str | None, cap_pixels: int) -> ImageFont.FreeTypeFont:
    try:
        # The basic layout is the same on every machine; raqm is used only where the system has fribidi.
        face = (
            ImageFont.FreeTypeFont(font, 1000, layout_engine=ImageFont.Layout.BASIC)
            if font
            else ImageFont.load_default(1000)
        )
    except OSError as error:
        cause = "is not a font that can be read" if Path(font or "").is_file() else "was not found"
        raise WildglyphError(f"The font file {font} {cause}.") from error
    assert isinstance(face, ImageFont.FreeTypeFont)
    capital = -face.getbbox("H", anchor="ls")[1]
    return face.font_variant(size=1000 * cap_pixels / (capital if capital > 100 else 700))


def _check_glyphs(face: ImageFont.FreeTypeFont, text: str) -> None:
    def look(character: str) -> tuple[float, bytes]:
        return face.getlength(character), bytes(face.getmask(character))

    sign = look(_NO_GLYPH)
    missing = [character for character in dict.fromkeys(text) if character != " " and look(character) == sign]
    if missing:
        names = ", ".join(f"{character!r} (U+{ord(character):04X})" for character in missing[:5])
        raise WildglyphError(f"The font {face.getname()[0]} has no {names}. Choose a font that does.")


def _tracked(face: ImageFont.FreeTypeFont, line: str, tracking: int) -> list[tuple[float, str]]:
    """Each character of a centred line with its position, kerned, and `tracking` pixels further apart."""
    left = -(face.getlength(line) + tracking * (len(line) - 1)) / 2
    return [
        (left + face.getlength(line[: index + 1]) - face.getlength(character) + tracking * index, character)
        for index, character in enumerate(line)
    ]
