"""The style picker's entries and thumbnails."""

import io
from functools import cache
from pathlib import Path

import bpy.utils.previews
import numpy as np
from PIL import Image

from ..engine import Style, WildglyphError, bundled_styles

Entry = tuple[str, str, str, int | str, int]  # Identifier, label, tooltip, icon, number.

_ICON_SIZE = (32, 32)
_thumbnails: bpy.utils.previews.ImagePreviewCollection


def register() -> None:
    global _thumbnails  # noqa: PLW0603
    _thumbnails = bpy.utils.previews.new()


def unregister() -> None:
    _describe.cache_clear()
    bpy.utils.previews.remove(_thumbnails)


def names(chosen: str, *first: str) -> list[str]:
    """Any that go `first`, the bundled styles, then the chosen one if it is not among them."""
    return list(dict.fromkeys([*first, *bundled_styles(), chosen]))


def entries(chosen: str, *first: str) -> list[Entry]:
    return [(*_describe(name), number) for number, name in enumerate(names(chosen, *first))]


def locate(name_or_path: str) -> str:
    """What the engine should open: a name as it is, a path with Blender's // resolved."""
    return bpy.path.abspath(name_or_path)


@cache  # Blender keeps pointers into an entry's strings, so they must stay alive.
def _describe(name: str) -> tuple[str, str, str, int | str]:
    if not name:
        return "OWN", "Style's Own", "No mash-up", "NONE"
    label = bpy.path.display_name(Path(name).name)
    try:
        style = Style.open(locate(name))
        picture = Image.open(io.BytesIO(style.thumbnail)).convert("RGBA").convert("RGBa")  # Icons are premultiplied.
    except (WildglyphError, OSError) as error:
        return name, label, str(error), "ERROR"
    thumbnail = _thumbnails.new(name)
    for kind, pixels in {"image": picture, "icon": picture.resize(_ICON_SIZE)}.items():
        setattr(thumbnail, f"{kind}_size", pixels.size)
        getattr(thumbnail, f"{kind}_pixels_float").foreach_set(np.asarray(pixels, np.float32)[::-1].ravel() / 255)
    return name, label, style.card.description, thumbnail.icon_id
