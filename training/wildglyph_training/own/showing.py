"""The pictures that a designer judges a run by."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from wildglyph.engine import Renderer, Shape, Shot
from wildglyph.engine.files import replacing

_PANEL = 640
_CHECK = 16


def save_matte(original: NDArray[np.uint8], cut: NDArray[np.uint8], folder: Path) -> Path:
    """The matte alone, which can be painted on and given back; and the picture beside what was cut out of it."""
    Image.fromarray(cut[..., 3]).save(folder / "matte.png")
    panels = [ImageOps.contain(Image.fromarray(pixels), (_PANEL, _PANEL)) for pixels in (original, cut)]
    width, height = panels[0].size
    across, down = (width, 0) if width < height else (0, height)
    y, x = np.indices((height + down, width + across)) // _CHECK
    sheet = Image.fromarray(np.where((x + y) % 2, 96, 128).astype(np.uint8)).convert("RGBA")
    for index, panel in enumerate(panels):
        sheet.alpha_composite(panel, (index * across, index * down))
    return _save(sheet, folder / "cut-out.png")


def save_preview(style: Path, folder: Path) -> Path:
    """On black and on white."""
    shot = Shot(shape=Shape.from_text("Wild"), style=str(style), size=(_PANEL, 300), deformation=(0.6,))
    word, sheet = Image.fromarray(Renderer(shot, "cpu").frame(1)), Image.new("RGBA", (_PANEL, 600), "black")
    sheet.paste("white", (0, 300, _PANEL, 600))
    for top in (0, 300):
        sheet.alpha_composite(word, (0, top))
    return _save(sheet, folder / "preview.png")


def _save(sheet: Image.Image, path: Path) -> Path:
    with replacing(path) as partial:
        sheet.convert("RGB").save(partial, "PNG", compress_level=1)
    return path
