"""Pictures for panels and menus. They belong to no .blend file, so they outlast opening another."""

import io

import bpy.utils.previews
import numpy as np
from PIL import Image

_ICON_SIZE = (32, 32)
_LARGEST = (768, 768)
_previews: bpy.utils.previews.ImagePreviewCollection


def register() -> None:
    global _previews  # noqa: PLW0603
    _previews = bpy.utils.previews.new()


def unregister() -> None:
    bpy.utils.previews.remove(_previews)


def decode(png: bytes) -> Image.Image | None:
    """Premultiplied, as icons are. None if it is not a whole picture."""
    try:
        picture = Image.open(io.BytesIO(png)).convert("RGBA").convert("RGBa")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None
    picture.thumbnail(_LARGEST)
    return picture


def show(key: str, png: bytes) -> int | None:
    """Make or repaint the icon of this name, and return its number. One that cannot be read changes nothing."""
    if not (picture := decode(png)):
        return None
    preview = _previews[key] if key in _previews else _previews.new(key)
    for kind, pixels in {"image": picture, "icon": picture.resize(_ICON_SIZE)}.items():
        setattr(preview, f"{kind}_size", pixels.size)
        getattr(preview, f"{kind}_pixels_float").foreach_set(np.asarray(pixels, np.float32)[::-1].ravel() / 255)
    return int(preview.icon_id)
