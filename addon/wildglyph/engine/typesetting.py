"""Sets text in a font file, for the command line and Python. Blender sets its own."""

import math
import unicodedata
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .drawing import Bitmap, Point
from .errors import WildglyphError
from .fields import CAP
from .room import check_area

MAX_CHARACTERS = 1000
_LINE_PITCH = 1.6  # Cap heights from one baseline to the next.
_BOLD = 1 / 32  # Cap heights by which the default font's strokes grow on each side.
_MAX_CAP, _MAX_PIXELS = 8 * CAP, 10e6  # Of the bitmap, which is also the clean artwork: enough for UHD.
_NO_GLYPH = "\U0010ffff"  # A noncharacter: every font draws its missing-glyph sign.

Run = tuple[float, float, str]  # Text, after the left end of its baseline.


def typeset(text: str, font: Path | str | None) -> tuple[Bitmap, int, Point]:
    """Centred lines, cropped to their ink; their cap height; and the middle of the first baseline. All in pixels."""
    if len(text) > MAX_CHARACTERS:
        raise WildglyphError(f"The text has {len(text)} characters; the limit is {MAX_CHARACTERS}.")
    lines = _lines(text)
    if not any(lines):
        raise WildglyphError("The text is empty: there is nothing to draw.")
    face, bold = _open_font(font, CAP)
    _check_glyphs(face, "".join(lines))
    _, (width, height) = _frame(face, _runs(face, lines, CAP, bold), bold)
    check_area(width / CAP, height / CAP)

    cap = CAP * max(1, min(_MAX_CAP // CAP, int(math.sqrt(_MAX_PIXELS / (width * height)))))
    face, bold = _open_font(font, cap)
    runs = _runs(face, lines, cap, bold)
    (left, top), size = _frame(face, runs, bold)
    image = Image.new("L", size)
    draw = ImageDraw.Draw(image)
    for x, y, part in runs:
        draw.text((x - left, y - top), part, 255, face, "ls", stroke_width=bold)
    ink = image.getbbox()
    if not ink:
        raise WildglyphError("The text is empty: its font draws nothing for it.")
    return Bitmap(np.asarray(image.crop(ink))), cap, (-left - ink[0], bold - top - ink[1])


def _lines(text: str) -> list[str]:
    """The lines as they look: accents composed, every kind of space a plain one, and invisible marks dropped."""
    plain = {"Zs": " ", "Cf": ""}
    text = "".join(plain.get(unicodedata.category(each), each) for each in unicodedata.normalize("NFC", text))
    return [line.expandtabs(4).strip() for line in text.splitlines()]


def _runs(face: ImageFont.FreeTypeFont, lines: list[str], cap: int, bold: int) -> list[Run]:
    # Thickened letters need their spacing back.
    rows = [_tracked(face, line, 2 * bold) if bold else [(-face.getlength(line) / 2, line)] for line in lines]
    return [(x, row * _LINE_PITCH * cap, part) for row, run in enumerate(rows) for x, part in run if part.strip()]


def _frame(face: ImageFont.FreeTypeFont, runs: list[Run], bold: int) -> tuple[Point, tuple[int, int]]:
    """The top left corner and the size of a picture that holds the runs."""
    boxes = np.array([np.add(face.getbbox(part, anchor="ls"), (x, y, x, y)) for x, y, part in runs])
    left, top = (boxes[:, :2].min(0) - bold - 2).tolist()
    width, height = (math.ceil(side) for side in boxes[:, 2:].max(0) + bold + 2 - (left, top))
    return (left, top), (width, height)


def _open_font(font: Path | str | None, cap: int) -> tuple[ImageFont.FreeTypeFont, int]:
    """The face, and the pixels by which to thicken it so that its capitals are `cap` high."""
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
    capital, bold = -face.getbbox("H", anchor="ls")[1], 0 if font else round(cap * _BOLD)
    return face.font_variant(size=1000 * (cap - 2 * bold) / (capital if capital > 100 else 700)), bold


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
