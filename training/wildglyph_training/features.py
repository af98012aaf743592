"""The first layers of VGG-16, pruned to a sixth of their cost, and the style loss on them."""

from collections.abc import Iterator
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import SafetensorError, safe_open
from torch import Tensor

from wildglyph.engine import WildglyphError

from .hub import Hub

MODEL = "timm/vgg16.tv_in1k", 550  # And its megabytes.
BLOCKS = ((0, 2), (5, 7), (10, 12))  # Indices of the convolutions that end in relu1_2, relu2_2 and relu3_2.
WIDTHS = (32, 48, 96)  # The channels kept of their 64, 128 and 256.
Layer = tuple[Tensor, Tensor]  # Weight and bias.


class Features:
    def __init__(self, weights: Path | None, device: torch.device) -> None:
        """`weights` is a safetensors file with torchvision's names; without one, MODEL is downloaded."""
        try:
            with safe_open(weights or Hub().fetch(*MODEL), "pt") as file:
                whole = {
                    index: (file.get_tensor(f"features.{index}.weight"), file.get_tensor(f"features.{index}.bias"))
                    for block in BLOCKS
                    for index in block
                }
        except (OSError, SafetensorError) as error:
            raise WildglyphError(f"The VGG-16 weights cannot be read: {error}") from error
        self._layers = {index: (weight.to(device), bias.to(device)) for index, (weight, bias) in _pruned(whole)}

    def __call__(self, picture: Tensor, ground: Tensor) -> list[Tensor]:
        """Features of premultiplied RGBA laid over a grey ground."""
        planes = (picture[:, :3] + ground * (1 - picture[:, 3:]) - 0.45) / 0.226
        planes = planes.contiguous(memory_format=torch.channels_last)
        layers: list[Tensor] = []
        for block in BLOCKS:
            planes = F.avg_pool2d(planes, 2) if layers else planes
            for index in block:
                planes = F.conv2d(planes, *self._layers[index], padding=1).relu_()
            layers.append(planes)
        return layers


def _pruned(whole: dict[int, Layer]) -> Iterator[tuple[int, Layer]]:
    """Each layer keeps the channels that explain most of the others, and is refitted to what the last one kept."""
    full = slim = _confetti()
    for block, width in zip(BLOCKS, WIDTHS, strict=True):
        for index in block:
            weight, bias = whole[index]
            full = F.conv2d(full, weight.float(), bias.float(), padding=1)
            wanted = full.permute(0, 2, 3, 1).flatten(0, 2)
            wanted = wanted[:, _telling(wanted.relu(), width)]
            seen = F.pad(F.unfold(slim, 3, padding=1).mT.flatten(0, 1), (0, 1), value=1)
            spread = (seen.T @ seen).double() + 1e-4 * len(seen) * torch.eye(seen.shape[1])
            fit = torch.linalg.solve(spread, (seen.T @ wanted).double()).T.float()
            fit = fit / wanted.relu().square().mean().sqrt()
            layer = fit[:, :-1].reshape(width, -1, 3, 3), fit[:, -1].contiguous()
            full, slim = full.relu(), F.conv2d(slim, *layer, padding=1).relu()
            yield index, layer
        full, slim = F.avg_pool2d(full, 2), F.avg_pool2d(slim, 2)


def _telling(samples: Tensor, count: int) -> list[int]:
    """Columns, chosen one by one for how much of the remaining variance they account for."""
    left, chosen = samples.T.cov().double(), []
    for _ in range(count):
        best = int((left.square().sum(0) / (left.diagonal() + 1e-6)).argmax())
        left = left - left[best].outer(left[best]) / (left[best, best] + 1e-6)
        chosen.append(best)
    return chosen


def _confetti() -> Tensor:
    """Overlapping shaded patches of every size, which have about the statistics of photos."""
    chance = torch.Generator().manual_seed(0)

    def smooth(channels: int, cells: int) -> Tensor:
        return F.interpolate(torch.randn(24, channels, cells, cells, generator=chance), 64, mode="bicubic")

    picture = smooth(3, 2)
    for cells in (3, 4, 6, 9, 14, 22):
        cover = torch.sigmoid((smooth(1, cells) - 0.8) * 80 / cells)
        picture = picture.lerp(smooth(1, 2) + 0.6 * smooth(3, 2) + 0.3 * smooth(1, 2 * cells), cover)
    return picture.clamp(-2, 2.4)


def style_loss(made: list[Tensor], made_mask: Tensor, real: list[Tensor], real_mask: Tensor) -> Tensor:
    """Sliced Wasserstein distance between the features that lie within each mask, summed over layers."""
    return torch.stack(
        [_sliced(ours, made_mask, theirs, real_mask) for ours, theirs in zip(made, real, strict=True)]
    ).sum()


def _sliced(made: Tensor, made_mask: Tensor, real: Tensor, real_mask: Tensor) -> Tensor:
    directions = F.normalize(torch.randn(made.shape[1], 64, device=made.device), dim=0)
    count = min(2048, made[:, 0].numel() // 8, real[:, 0].numel() // 8)

    def quantiles(features: Tensor, mask: Tensor) -> Tensor:
        inside = F.adaptive_avg_pool2d(mask, (features.shape[2], features.shape[3])).flatten()
        chosen = (inside + torch.rand_like(inside)).topk(count).indices
        return (features.permute(0, 2, 3, 1).flatten(0, 2).index_select(0, chosen) @ directions).float().T.sort().values

    return F.l1_loss(quantiles(made, made_mask), quantiles(real, real_mask))
