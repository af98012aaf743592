"""Setting other words in a Text object's font, without touching the object."""

from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import TextCurve, VectorFont
from PIL import ImageFont

from ..engine import WildglyphError
from .geometry import Points, read_faces

TYPOGRAPHY = (
    *("font", "size", "offset", "bevel_depth", "resolution_u", "shear"),
    *("space_character", "space_word", "space_line"),
)
_USUAL_CAP_HEIGHT = 0.7  # Of the font size, for fonts whose H is blank.


def set_words(curve: TextCurve, words: str, **settings: object) -> Points:
    """(count, 3 corners, xy), in centred lines whose first baseline is at 0."""
    settings = {name: getattr(curve, name) for name in TYPOGRAPHY} | {"align_x": "CENTER"} | settings
    font = cast("VectorFont | None", settings.pop("font"))
    return _set(words, font and (font.session_uid, font.filepath), tuple(settings.items()))


def cap_line(curve: TextCurve, **settings: object) -> tuple[float, float]:
    """The bottom and the height of an H in the text's font and size, whichever letters the text itself has."""
    heights = set_words(curve, "H", offset=0.0, bevel_depth=0.0, **settings)[..., 1]
    return (float(heights.min()), float(np.ptp(heights))) if len(heights) else (0.0, _USUAL_CAP_HEIGHT * curve.size)


def fonts_in_use(curve: TextCurve) -> set[VectorFont | None]:
    faces = ((curve.font, curve.font_italic), (curve.font_bold, curve.font_bold_italic))
    return {faces[character.use_bold][character.use_italic] for character in curve.body_format}


def check_font(font: VectorFont | None) -> None:
    """Blender silently draws its own font in place of one that it cannot read."""
    if font is None or font.filepath == "<builtin>" or font.packed_file:
        return
    path = Path(bpy.path.abspath(font.filepath, library=font.library))
    try:
        ImageFont.FreeTypeFont(path)
    except OSError as error:
        cause = "cannot be read" if path.exists() else "is missing"
        raise WildglyphError(f'The font "{font.name}" {cause} ({path}). Find it, or choose another.') from error


@lru_cache(256)  # Each scratch object makes Blender rebuild its dependency graph, which a drag cannot afford.
def _set(words: str, font: tuple[int, str] | None, settings: tuple[tuple[str, Any], ...]) -> Points:
    sample = cast("TextCurve", bpy.data.curves.new("Sample", "FONT"))
    try:
        sample.body = words
        if font:
            sample.font = next(each for each in bpy.data.fonts if each.session_uid == font[0])
        for name, value in settings:
            setattr(sample, name, value)
        faces = read_faces(bpy.data.objects.new("Sample", sample))
    finally:
        bpy.data.curves.remove(sample)  # Takes its object with it.
    return faces[0].triangles[..., :2] if faces else np.empty((0, 3, 2), np.float32)
