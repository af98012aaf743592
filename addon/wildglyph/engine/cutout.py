"""Reads a logo from an image: its ink is its alpha, or whatever stands out from a plain ground."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from .errors import WildglyphError
from .fields import Field, dilate

MAX_PIXELS = 8192**2
_GRAIN = 14  # Levels of 255 by which paper and JPEG stray from the ground.
_LEAST_CONTRAST = 40  # Ink that differs from the ground by this much is opaque.
_PLAIN = 0.6  # The share of an opaque image's border that must be ground.


def cut_out(source: Path | str | Image.Image) -> NDArray[np.uint8]:
    """(height, width, 4) sRGB with straight alpha."""
    pixels, name = read_picture(source), _called(source)
    if pixels[..., 3].min() > 127:
        _lift_from_ground(pixels, name)
    if not pixels[..., 3].any():
        raise WildglyphError(f"{name} is blank: there is nothing to draw.")
    return pixels


def read_picture(source: Path | str | Image.Image) -> NDArray[np.uint8]:
    """Upright, as (height, width, 4) sRGB with straight alpha."""
    name = _called(source)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = source if isinstance(source, Image.Image) else Image.open(source)
        if image.width * image.height > MAX_PIXELS:
            raise WildglyphError(f"{name} is {image.width}x{image.height}; the limit is {MAX_PIXELS >> 20} megapixels.")
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):  # Converting 16-bit grey would clip it.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.array(image.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "was not found" if isinstance(error, FileNotFoundError) else f"cannot be read: {error}"
        raise WildglyphError(f"{name} {cause}.") from error


def _called(source: Path | str | Image.Image) -> str:
    return "The image" if isinstance(source, Image.Image) else f"The image {source}"


def _lift_from_ground(pixels: NDArray[np.uint8], name: str) -> None:
    """Make the border's colour transparent, and take it out of the edges."""
    colour = pixels[..., :3]
    border = np.concatenate([colour[0], colour[-1], colour[:, 0], colour[:, -1]])
    ground = np.median(border, 0).astype(np.int16)
    if (np.abs(border - ground).max(1) <= _GRAIN).mean() < _PLAIN:
        raise WildglyphError(
            f"{name} has no transparency and no plain ground along its border. Give it either, to show what is logo."
        )
    contrast = np.abs(colour - ground).max(2)
    near = dilate(contrast, 2)
    inner = ~dilate(contrast <= _GRAIN, 2)  # Where two colours of ink meet, neither is an edge.
    share: Field = contrast / np.maximum(near, _LEAST_CONTRAST).astype(np.float32)
    share[inner & (contrast >= _LEAST_CONTRAST)] = 1
    share[(contrast <= _GRAIN) | (share < 0.1)] = 0
    edge = (share > 0) & (share < 1)
    colour[edge] = (ground + (colour[edge] - ground) / share[edge, None]).round().clip(0, 255)
    pixels[..., 3] = (share * 255).round()
