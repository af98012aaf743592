"""A font that lacks glyphs: its letters as samples, and its glyphs to keep."""

import io
from pathlib import Path

import numpy as np
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph

from ..errors import WildglyphError
from .curves import Contour, flattened
from .frame import CHARACTERS
from .letter import Letter
from .outline import Outline, ring_area
from .samples import Sample, Samples

SUFFIXES = (".ttf", ".otf", ".ttc", ".woff", ".woff2")
MAX_GLYPHS = 10_000
LAYOUT = ("GDEF", "GPOS", "GSUB", "kern")  # Tables that still hold when glyphs are added at the end.


def read_font(path: Path) -> Samples:
    try:
        font = TTFont(io.BytesIO(path.read_bytes()), fontNumber=0)
        if (count := font["maxp"].numGlyphs) > MAX_GLYPHS:
            raise WildglyphError(f"The font {path} has {count} glyphs; the limit is {MAX_GLYPHS}.")
        if "fvar" in font:
            from fontTools.varLib.instancer import instantiateVariableFont  # Slow to import.

            font = instantiateVariableFont(font, {axis.axisTag: None for axis in font["fvar"].axes}, inplace=True)
        names = font.getBestCmap() or {}
        outlines = {each: outline_of(font, names[ord(each)]) for each in CHARACTERS if ord(each) in names}
    except WildglyphError:
        raise
    except Exception as error:  # fontTools raises whatever a damaged table leads it to.
        raise WildglyphError(f"{path} is not a font that can be read: {error}") from error

    def own(character: str, outline: Outline) -> bool:
        """Not blank, and not a capital in the place of its lower case."""
        capital = outlines.get(character.upper()) if character.islower() else None
        return bool(outline.rings) and not (capital and capital.rings and np.allclose(capital.size, outline.size))

    letters = (Sample(character, outline) for character, outline in outlines.items() if own(character, outline))
    return Samples(tuple(letters), "font", font)


def drawn_characters(font: TTFont) -> set[str]:
    """Those that it has, but for any that it leaves blank and should not. We add none past U+2030."""
    names = {chr(code): name for code, name in font.getBestCmap().items()}
    unseen = {each for each in names if each.isspace() or not each.isprintable()}
    return unseen | {each for each, name in names.items() if each > "\u2030" or redrawn(font, name).numberOfContours}


def kept_letters(font: TTFont, cap: float) -> dict[str, Letter]:
    """Those of CHARACTERS that it has, for its accented letters to be made of. `cap` is in the font's units."""
    names = {each: name for each in CHARACTERS if (name := font.getBestCmap().get(ord(each)))}
    letters = {each: Letter(_contours(font, name), font["hmtx"][name][0] / cap) for each, name in names.items()}
    return {each: letter.scaled(1 / cap, 1 / cap) for each, letter in letters.items() if letter.contours}


def outline_of(font: TTFont, name: str) -> Outline:
    return flattened(_contours(font, name))


def _contours(font: TTFont, name: str) -> list[Contour]:
    glyph = redrawn(font, name)
    if not glyph.numberOfContours:
        return []
    points = np.column_stack([np.array(glyph.coordinates.array).reshape(-1, 2), np.array(glyph.flags) & 1])
    contours = [each for each in np.split(points, np.array(glyph.endPtsOfContours[:-1], int) + 1) if len(each) > 2]
    return [each[::-1] for each in contours] if sum(map(ring_area, contours)) < 0 else contours


def redrawn(font: TTFont, name: str) -> Glyph:
    """As plain TrueType contours, whatever it was made of."""
    if "glyf" in font and (glyph := font["glyf"][name]).numberOfContours > 0 and glyph.xMin == font["hmtx"][name][1]:
        glyph.removeHinting()
        return glyph
    glyphs, pen = font.getGlyphSet(), TTGlyphPen(None)
    recording = DecomposingRecordingPen(glyphs)
    glyphs[name].draw(recording)
    recording.replay(pen if "glyf" in font else Cu2QuPen(pen, 0.5, reverse_direction=True))
    return pen.glyph()
