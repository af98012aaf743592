"""Writes letters as a TrueType font, alone or after the glyphs of a font that lacked them."""

import io
import re
import unicodedata
import zlib

import numpy as np
from fontTools import agl
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphCoordinates
from fontTools.ttLib.tables._k_e_r_n import KernTable_format_0
from fontTools.ttLib.tables.ttProgram import Program

from .base_font import LAYOUT, redrawn
from .letter import Letter

EM, CAP = 2048, 1434
_NOTICES = {0: "copyright", 13: "licenseDescription", 14: "licenseInfoURL"}
_MADE = 3_881_520_000  # A fixed date, so that the same samples give the same bytes and bakes stay fresh.


def font_bytes(
    letters: dict[str, Letter], kerns: dict[tuple[str, str], float], name: str, cap: float, base: TTFont | None
) -> bytes:
    """`cap` is a capital's height in the font's units."""
    builder = FontBuilder(base["head"].unitsPerEm if base else EM, isTTF=True)
    glyphs = {each: redrawn(base, each) for each in base.getGlyphOrder()} if base else {".notdef": _glyph(_BOX, cap)}
    advances = {each: base["hmtx"][each][0] if base else round(_BOX.advance * cap) for each in glyphs}
    names = dict(base.getBestCmap()) if base else {}
    for character, letter in letters.items():
        called = agl.UV2AGL.get(ord(character), f"u{ord(character):04X}")
        while called in glyphs:
            called += ".new"
        names[ord(character)], glyphs[called] = called, _glyph(letter, cap)
        advances[called] = max(0, round(letter.advance * cap))
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({each: (advances[each], glyph.xMin) for each, glyph in glyphs.items()})
    top, bottom = max(each.yMax for each in glyphs.values()), min(0, *(each.yMin for each in glyphs.values()))
    ascent, descent = (base["hhea"].ascent, base["hhea"].descent) if base else (top, bottom)
    builder.setupHorizontalHeader(ascent=ascent, descent=descent, lineGap=max(0, base["hhea"].lineGap) if base else 0)
    builder.setupNameTable(_names(name, base), mac=False)
    builder.setupOS2(
        version=4,
        fsType=base["OS/2"].fsType if base and "OS/2" in base else 0,
        fsSelection=0x40,
        sTypoAscender=ascent,
        sTypoDescender=min(descent, 0),
        usWinAscent=top,
        usWinDescent=-bottom,
        sCapHeight=round(cap),
        sxHeight=glyphs[names[ord("x")]].yMax,
        ulCodePageRange1=1,
    )
    builder.setupPost()
    builder.updateHead(created=_MADE, modified=_MADE)
    if base:
        for tag in filter(base.has_key, LAYOUT):
            builder.font[tag] = base[tag]
    elif kerns:
        pairs = {(names[ord(first)], names[ord(second)]): round(kern * cap) for (first, second), kern in kerns.items()}
        builder.font["kern"] = _kern_table(pairs)
    file = io.BytesIO()
    builder.font.recalcTimestamp = False
    builder.save(file)
    return file.getvalue()


_BOX = Letter([np.array([(0.1, 0, 1), (0.1, 1, 1), (0.6, 1, 1), (0.6, 0, 1)])], 0.7)


def _glyph(letter: Letter, cap: float) -> Glyph:
    glyph = Glyph()
    glyph.numberOfContours = len(letter.contours)
    if letter.contours:
        points = np.concatenate(letter.contours)
        glyph.coordinates = GlyphCoordinates(np.rint(points[:, :2] * cap).astype(int).tolist())
        glyph.flags = bytearray(points[:, 2].astype(np.uint8))
        glyph.endPtsOfContours = (np.cumsum([len(contour) for contour in letter.contours]) - 1).tolist()
        glyph.program = Program()
        glyph.program.fromBytecode(b"")
    return glyph


def _names(name: str, base: TTFont | None) -> dict[str, str]:
    plain = re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", name))[:40]
    postscript = f"{plain or f'Font{zlib.crc32(name.encode()):08X}'}-Regular"
    notices = {key: base["name"].getDebugName(number) for number, key in _NOTICES.items() if base and "name" in base}
    return {key: text for key, text in notices.items() if text} | {
        "familyName": name,
        "styleName": "Regular",
        "uniqueFontIdentifier": f"Wildglyph:{postscript}",
        "fullName": name,
        "psName": postscript,
        "version": "Version 1.000",
    }


def _kern_table(pairs: dict[tuple[str, str], int]) -> object:
    """The old kind, which FreeType reads with no shaper, and shapers read too."""
    table, pairs_table = newTable("kern"), KernTable_format_0()
    pairs_table.coverage, pairs_table.kernTable = 1, pairs
    table.version, table.kernTables = 0, [pairs_table]
    return table
