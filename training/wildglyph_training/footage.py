"""Reads a photo or a folder of frames, and cuts the subject from its ground."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageOps
from torch import Tensor

from wildglyph.engine import WildglyphError

from .planes import blur, outline, resize
from .recipe import Source


def read_footage(source: Source, folder: Path) -> Tensor:
    """(frames, 4, height, width) premultiplied sRGB, at the file's own scale."""
    path = folder / source.path
    files = sorted(path.glob("[!.]*.png"), key=lambda file: (len(file.name), file.name)) if path.is_dir() else [path]
    try:
        frames = np.stack([_read(file, source) for file in files])
    except (OSError, ValueError) as error:
        raise WildglyphError(f"The footage {path} cannot be read: {error}") from error
    pixels = torch.from_numpy(frames).permute(0, 3, 1, 2) / 255
    ground = torch.tensor(source.ground).view(1, 3, 1, 1) / 255
    colour = ground.lerp(pixels[:, :3], pixels[:, 3:])
    if source.key:
        cut = _keyed(pixels, ground, source)
    else:
        cut = _opaque(colour, ground) if any(source.ground) else _glowing(colour)
    if source.ramp:
        cut = _recoloured(cut[:, 3], source.ramp)
    if source.grade:
        colour = torch.einsum("oi,fiyx->foyx", torch.tensor(source.grade).float(), cut[:, :3])
        cut = torch.cat([torch.minimum(colour.relu(), cut[:, 3:]), cut[:, 3:]], 1)
    if source.traced:
        cut = cut * _within(source, cut.shape[3], cut.shape[2])
    if not 0.001 < (cut[:, 3] > source.threshold).float().mean() < 0.98:
        raise WildglyphError(f"No subject stands out from the ground {list(source.ground)} in {path}.")
    return cut.contiguous()


def outlined(frames: Tensor, source: Source, zoom: tuple[float, float] = (1, 1)) -> Tensor:
    """RGBA in style pixels, with its structure as a fifth channel."""
    picture = resize(frames, source.scale[0] * zoom[0], source.scale[1] * zoom[1]).clamp(0, 1)
    return torch.cat([picture, outline(picture[:, 3:], source.threshold, source.smoothing)], 1)


def _read(file: Path, source: Source) -> NDArray[np.uint8]:
    with Image.open(file) as image:
        return np.array(ImageOps.exif_transpose(image).convert("RGBA").crop(source.crop))


def _keyed(pixels: Tensor, ground: Tensor, source: Source) -> Tensor:
    *weights, bias = source.key
    level = (pixels * torch.tensor(weights).view(1, 4, 1, 1)).sum(1, keepdim=True)
    if source.sky:
        small = blur(resize(level, 4 / source.sky, 4 / source.sky), 4)
        level = level - F.interpolate(small, level.shape[2:], mode="bilinear")
    alpha = (level + bias).clamp(0, 1)
    if source.halo:
        alpha = alpha + (1 - alpha) * torch.tanh(1.2 * blur(alpha, source.halo) + 1.8 * blur(alpha, 3.5 * source.halo))
    colour = pixels[:, :3] - (1 - alpha) * ground if any(source.ground) else pixels[:, :3] * alpha
    return torch.cat([torch.minimum(torch.maximum(colour, 0.9 * pixels[:, :3] * alpha), alpha), alpha], 1)


def _recoloured(opacity: Tensor, ramp: tuple[tuple[float, ...], ...]) -> Tensor:
    stops = np.array(ramp)
    planes = torch.from_numpy(np.stack([np.interp(opacity, stops[:, 0], each) for each in stops.T[1:]], 1)).float()
    return torch.cat([planes[:, :3] * planes[:, 3:], planes[:, 3:]], 1)


def _within(source: Source, width: int, height: int) -> Tensor:
    mask = Image.new("F", (width, height))
    for corners in source.traced:
        points = np.reshape(corners, (-1, 2)) - (source.crop or (0, 0))[:2]
        ImageDraw.Draw(mask).polygon(points.ravel().tolist(), 1)
    return torch.tensor(np.asarray(mask))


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
