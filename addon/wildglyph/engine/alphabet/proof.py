"""A proof sheet, set in the finished font."""

import io
from collections.abc import Container

from PIL import Image, ImageDraw, ImageFont

from .frame import CHARACTERS

_CELL, _COLUMNS, _MARGIN = 120, 13, 40
_CAP = 60
_GIVEN = "#ffd98a"
_ROWS = (
    CHARACTERS[:13],
    CHARACTERS[13:26],
    CHARACTERS[26:39],
    CHARACTERS[39:52],
    CHARACTERS[52:65],
    CHARACTERS[65:78],
    CHARACTERS[78:] + "ÉÅÑéüçšőą",
)
_LINES = (
    "HAPPY NEW YEAR! 10 9 8 7 6 5 4 3 2 1",
    "Five or six big jet planes, quickly? Wow.",
    "Déjà vu: mañana, Zürich, 23:59",
)


def proof_sheet(font: bytes, given: Container[str], em: float) -> Image.Image:
    """`em` is in capital heights."""
    width = 2 * _MARGIN + _COLUMNS * _CELL
    sheet = Image.new("RGB", (width, 3 * _MARGIN + (len(_ROWS) + len(_LINES)) * _CELL), "white")
    draw, label = ImageDraw.Draw(sheet), ImageFont.load_default(20)
    face = ImageFont.FreeTypeFont(io.BytesIO(font), _CAP * em, layout_engine=ImageFont.Layout.BASIC)
    draw.rectangle((_MARGIN, 28, _MARGIN + 24, 52), _GIVEN)
    draw.text((_MARGIN + 34, 40), "Given. The others were drawn to match.", "black", label, "lm")
    for row, characters in enumerate(_ROWS):
        for column, character in enumerate(characters):
            x, y = _MARGIN + column * _CELL, 2 * _MARGIN + row * _CELL
            draw.rectangle((x, y, x + _CELL, y + _CELL), _GIVEN if character in given else None, "#dddddd")
            draw.text((x + _CELL / 2, y + 0.72 * _CELL), character, "black", face, "ms")
    for row, line in enumerate(_LINES, len(_ROWS)):
        fitted = face.font_variant(size=face.size * min(1, _COLUMNS * _CELL / face.getlength(line)))
        draw.text((_MARGIN, 2 * _MARGIN + (row + 0.85) * _CELL), line, "black", fitted, "ls")
    return sheet
