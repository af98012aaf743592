"""Judges a completed font against the face that its samples came from."""

from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from wildglyph.engine.alphabet.outline import trace

from ..evaluation.reading import read_lines

LINES = {
    "capitals": ("PACK MY BOX WITH FIVE", "DOZEN LIQUOR JUGS"),
    "lower case": ("sphinx of black quartz", "judge my vow"),
    "digits": ("1984 2027 3650", "59 38 47 60 12"),
    "punctuation": (
        "Wait, who? Go! It's (so) odd: red; blue.",
        'Tom & Ann say "hi" 50% #1 $9 3+4=7 a/b x-ray me@home 2*3',
    ),
}


def picture(font: Path | str, text: str, cap: int) -> Image.Image:
    """Black on white, with capitals so many pixels high."""
    face = ImageFont.truetype(font, 1000, layout_engine=ImageFont.Layout.BASIC)
    face = face.font_variant(size=1000 * cap / -face.getbbox("H", anchor="ls")[1])
    left, top, right, bottom = map(int, face.getbbox(text))
    sheet = Image.new("L", (right - left, bottom - top), 255)
    ImageDraw.Draw(sheet).text((-left, -top), text, 0, face)
    return ImageOps.expand(sheet, cap // 3, 255)


def readings(font: Path | str) -> dict[str, list[tuple[str, bool]]]:
    """For each kind of character, each one in the test's lines, and whether Tesseract read it."""
    lines = [(kind, text) for kind, texts in LINES.items() for text in texts]
    found: dict[str, list[tuple[str, bool]]] = {kind: [] for kind in LINES}
    for (kind, text), seen in zip(
        lines, read_lines([picture(font, text, 120).reduce(4) for _, text in lines]), strict=True
    ):
        wanted, plain = text.replace(" ", ""), seen.translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
        blocks = SequenceMatcher(None, wanted, plain, autojunk=False).get_matching_blocks()
        read = {at for block in blocks for at in range(block.a, block.a + block.size)}
        found[kind] += [
            (each, at in read) for at, each in enumerate(wanted) if kind != "punctuation" or not each.isalnum()
        ]
    return found


def broken(font: Path | str, characters: str) -> str:
    """The letters and digits that are in more pieces than they need be."""
    counts = (len(trace(255 - np.asarray(picture(font, each, 400), np.float32), 60)) for each in characters)
    return "".join(each for each, count in zip(characters, counts, strict=True) if count > 1 + (each in "ij"))
