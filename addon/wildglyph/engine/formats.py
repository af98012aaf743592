"""The kinds of file that frames are written as. Each writer takes RGBA pixels, or (height, width) for a matte."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import png
from numpy.typing import NDArray
from PIL import Image

from .colour import to_linear
from .enlarge import Pixels


@dataclass(frozen=True)
class Format:
    suffix: str
    bits: int  # Of the pixels that `write` takes.
    write: Callable[[Pixels, Path], None]


def _write_png(pixels: Pixels, path: Path) -> None:
    Image.fromarray(pixels).save(path, "PNG", compress_level=1, compress_type=zlib.Z_RLE)


def _write_png16(pixels: Pixels, path: Path) -> None:
    """Pillow has no 16-bit colour."""
    height, width, *colour = pixels.shape
    writer = png.Writer(width, height, greyscale=not colour, alpha=bool(colour), bitdepth=16, compression=1)
    with path.open("wb") as file:
        writer.write_packed(file, (row.tobytes() for row in pixels.astype(">u2")))


def _write_exr(pixels: Pixels, path: Path) -> None:
    """Half floats, linear with sRGB's primaries, premultiplied."""
    import OpenEXR  # Only where it is used: Blender's own process has another build of it loaded.

    if pixels.ndim == 2:
        channels = {"Y": (pixels / np.float32(65535)).astype(np.float16)}
    else:
        inked, values = pixels[..., 3] > 0, np.zeros(pixels.shape, np.float16)
        ink = pixels[inked]
        alpha = ink[:, 3:] / np.float32(65535)
        values[inked] = np.hstack([_linear()[ink[:, :3]] * alpha, alpha])
        channels = {"RGBA": values}
    with path.open("wb") as file:  # Python opens any path, and says why a write fails.
        OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}, channels).write(file)


@cache
def _linear() -> NDArray[np.float32]:
    return to_linear(np.linspace(0, 1, 65536, dtype=np.float32))


FILE_FORMATS = {
    "png": Format(".png", 8, _write_png),
    "png16": Format(".png", 16, _write_png16),
    "exr": Format(".exr", 16, _write_exr),
}
FORMATS = tuple(FILE_FORMATS)
