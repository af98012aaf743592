"""Operations on (batch, channels, height, width) tensors. None waits for the device, so CUDA graphs can hold them."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine import WildglyphError
from wildglyph.engine.fields import COARSE, REACH, signed_distance


def blur(planes: Tensor, sigma: float) -> Tensor:
    radius, channels = math.ceil(2.5 * sigma), planes.shape[0] * planes.shape[1]
    kernel = torch.arange(-radius, radius + 1, device=planes.device).div(sigma).square().div(-2).softmax(0)
    flat = F.pad(planes.flatten(0, 1)[None], (radius,) * 4, "replicate")  # As channels, the CPU does many at once.
    for taps in (kernel[None], kernel[:, None]):
        flat = F.conv2d(flat, taps.expand(channels, 1, -1, -1), groups=channels)
    return flat.reshape(planes.shape)


def resize(planes: Tensor, across: float, down: float) -> Tensor:
    size = (max(1, round(planes.shape[2] * down)), max(1, round(planes.shape[3] * across)))
    return F.interpolate(planes, size, mode="bicubic", antialias=True)


def coarsen(planes: Tensor) -> Tensor:
    return F.avg_pool2d(planes, COARSE)


def refine(planes: Tensor) -> Tensor:
    return F.interpolate(planes, scale_factor=COARSE, mode="bicubic")


def distance(coverage: Tensor, reach: int = REACH) -> Tensor:
    """The engine's signed distance of each mask. Runs on the CPU: for preparing data only."""
    fields = [torch.from_numpy(signed_distance(plane, reach)) for plane in coverage.flatten(0, 1).cpu().numpy()]
    return torch.stack(fields).view(coverage.shape).to(coverage.device)


def outline(alpha: Tensor, threshold: float, smoothing: float) -> Tensor:
    """The structure of a cut-out: distance to where its opacity crosses the threshold."""
    smooth = blur(alpha, smoothing)
    down, across = torch.gradient(smooth, dim=(2, 3))
    return distance(((smooth - threshold) / torch.hypot(down, across).clamp_min(1e-3) + 0.5).clamp(0, 1))


def encode(structure: Tensor) -> Tensor:
    """What networks and losses see of a distance field: its edge, and the slope on either side."""
    return torch.cat([torch.tanh(structure / 2.5), torch.tanh(structure / 10)], 1)


def gaps(shape: Tensor) -> Tensor:
    """Near 1 along the middle of the space between two strokes, for a shape on the coarse grid. Letters stay
    readable while those lines stay clear."""
    step = 7
    around = F.pad(shape, (step,) * 4, "replicate")
    above, below = around[..., : -2 * step, step:-step], around[..., 2 * step :, step:-step]
    left, right = around[..., step:-step, : -2 * step], around[..., step:-step, 2 * step :]
    hollow = torch.maximum(torch.minimum(above, below), torch.minimum(left, right)) - shape
    return (hollow / (COARSE * step)).clamp(0, 1) * (-shape / 4).clamp(0, 1)


def uniform(count: int, low: float, high: float, like: Tensor) -> Tensor:
    return torch.rand(count, device=like.device) * (high - low) + low


def choose(options: Tensor, count: int) -> Tensor:
    return options[torch.randint(len(options), (count,), device=options.device)]


def centres(wanted: Tensor, side: int) -> Tensor:
    """(image, y, x) places where `wanted` is positive, and round which a whole square lies clear of edges and NaNs."""
    sparse, radius = wanted[:, 0, ::4, ::4], side // 8
    blocked = F.max_pool2d(F.pad(sparse.isnan().float(), (radius,) * 4, value=1), 2 * radius + 1, 1)
    places = ((sparse > 0) & (blocked == 0)).nonzero()
    if not len(places):
        raise WildglyphError(f"The footage is too small: at its scale, it must be well over {side} pixels each way.")
    return places * places.new_tensor([1, 4, 4])


def windows(bank: Tensor, places: Tensor, side: int) -> Tensor:
    """Squares from a bank of images, centred on (image, y, x) places. Past its edge, an image repeats its border."""
    span = torch.arange(side, device=bank.device) - side // 2
    rows = (places[:, 1, None] + span).clamp(0, bank.shape[2] - 1)
    columns = (places[:, 2, None] + span).clamp(0, bank.shape[3] - 1)
    return bank[places[:, 0, None, None], :, rows[:, :, None], columns[:, None]].permute(0, 3, 1, 2).float()


def turned_windows(images: Tensor, centres: Tensor, angle: Tensor, scale: Tensor, side: int, edge: str) -> Tensor:
    """One square from each image: about (y, x) centres, scaled by (across, down), then turned clockwise."""
    span = torch.arange(side, device=images.device) - side // 2
    x, y = span[None, None, :], span[None, :, None]
    cos, sin = angle.cos()[:, None, None], angle.sin()[:, None, None]
    across = (cos * x + sin * y) / scale[:, 0, None, None] + centres[:, 1, None, None]
    down = (cos * y - sin * x) / scale[:, 1, None, None] + centres[:, 0, None, None]
    grid = torch.stack([(2 * across + 1) / images.shape[3], (2 * down + 1) / images.shape[2]], -1) - 1
    return F.grid_sample(images, grid, "bicubic", edge, align_corners=False)


def signs(count: int, like: Tensor) -> Tensor:
    return torch.randint(2, (count,), device=like.device) * 2.0 - 1
