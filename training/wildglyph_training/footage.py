"""Reads a photo or a folder of frames, and cuts the subject from its ground."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from PIL import Image, ImageOps
from torch import Tensor

from wildglyph.engine import WildglyphError

from .recipe import Source


def read_footage(source: Source, folder: Path) -> Tensor:
    """(frames, 4, height, width) premultiplied sRGB, at the file's own scale."""
    path = folder / source.path
    files = sorted(path.glob("[!.]*.png"), key=lambda file: (len(file.name), file.name)) if path.is_dir() else [path]
    try:
        frames = np.stack([_read(file, source) for file in files])
    except (OSError, ValueError) as error:
        raise WildglyphError(f"The footage {path} cannot be read: {error}") from error
    colour = torch.from_numpy(frames).permute(0, 3, 1, 2) / 255
    cut = (
        _opaque(colour, torch.tensor(source.ground).view(1, 3, 1, 1) / 255) if any(source.ground) else _glowing(colour)
    )
    if not 0.005 < (cut[:, 3] > source.threshold).float().mean() < 0.98:
        raise WildglyphError(f"No subject stands out from the ground {list(source.ground)} in {path}.")
    return cut.contiguous()


def _read(file: Path, source: Source) -> NDArray[np.uint8]:
    with Image.open(file) as image:
        upright = ImageOps.exif_transpose(image).convert("RGBA").crop(source.crop)
    return np.array(Image.alpha_composite(Image.new("RGBA", upright.size, (*source.ground, 255)), upright))[..., :3]


def _glowing(colour: Tensor) -> Tensor:
    """Brightness is opacity, so that no black is left in the colour to show on a light background."""
    colour = ((colour - 0.04) / 0.96).clamp_min(0)
    return torch.cat([colour, colour.amax(1, keepdim=True)], 1)


def _opaque(colour: Tensor, ground: Tensor) -> Tensor:
    """An edge pixel is as opaque as it differs from the ground, compared with the subject beside it."""
    contrast = (colour - ground).abs().amax(1, keepdim=True)
    at_edge = F.max_pool2d(-contrast, 5, 1, 2) > -0.2
    solid = torch.where(at_edge, 0.9 * F.max_pool2d(contrast, 3, 1, 1), 0).clamp_min(0.4)
    alpha = (contrast / solid).clamp(0, 1)
    own = ((colour - (1 - alpha) * ground) / alpha.clamp_min(1e-3)).clamp(0, 1)
    alpha = ((alpha - 0.2) / 0.8).clamp_min(0)
    return torch.cat([own * alpha, alpha], 1)
