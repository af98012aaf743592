"""The first layers of VGG-16, and the style loss on them."""

import sys
from pathlib import Path

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open
from torch import Tensor

from wildglyph.engine import WildglyphError

MODEL = "timm/vgg16.tv_in1k"
BLOCKS = ((0, 2), (5, 7), (10, 12))  # Indices of the convolutions that end in relu1_2, relu2_2 and relu3_2.
WIDTHS = (64, 128, 256)
_NORMS = (1.7, 2.6, 2.4)  # About the root mean square of each of those layers on a photo.


class Features:
    def __init__(self, weights: Path | None, device: torch.device) -> None:
        """`weights` is a safetensors file with torchvision's names; without one, MODEL is downloaded."""
        try:
            if weights is None:
                print(f"Using {MODEL} from huggingface.co (550 MB, downloaded on first use).", file=sys.stderr)
                weights = Path(hf_hub_download(MODEL, "model.safetensors"))
            with safe_open(weights, "pt") as file:
                self._blocks = [
                    [
                        [file.get_tensor(f"features.{index}.{part}").float().to(device) for part in ("weight", "bias")]
                        for index in block
                    ]
                    for block in BLOCKS
                ]
        except (OSError, SafetensorError) as error:
            raise WildglyphError(f"The VGG-16 weights cannot be read: {error}") from error

    def __call__(self, picture: Tensor, ground: Tensor) -> list[Tensor]:
        """Features of premultiplied RGBA laid over a grey ground."""
        planes = (picture[:, :3] + ground * (1 - picture[:, 3:]) - 0.45) / 0.226
        planes = planes.contiguous(memory_format=torch.channels_last)
        layers: list[Tensor] = []
        for block in self._blocks:
            planes = F.avg_pool2d(planes, 2) if layers else planes
            for weight, bias in block:
                planes = F.conv2d(planes, weight, bias, padding=1).relu_()
            layers.append(planes)
        return [layer / norm for layer, norm in zip(layers, _NORMS, strict=True)]


def style_loss(made: list[Tensor], made_mask: Tensor, real: list[Tensor], real_mask: Tensor) -> Tensor:
    """Sliced Wasserstein distance between the features that lie within each mask, summed over layers."""
    return torch.stack(
        [_sliced(ours, made_mask, theirs, real_mask) for ours, theirs in zip(made, real, strict=True)]
    ).sum()


def _sliced(made: Tensor, made_mask: Tensor, real: Tensor, real_mask: Tensor) -> Tensor:
    directions = F.normalize(torch.randn(made.shape[1], 64, device=made.device), dim=0)
    count = min(4096, made[:, 0].numel() // 8, real[:, 0].numel() // 8)

    def quantiles(features: Tensor, mask: Tensor) -> Tensor:
        inside = F.adaptive_avg_pool2d(mask, (features.shape[2], features.shape[3])).flatten()
        chosen = (inside + torch.rand_like(inside)).topk(count).indices
        return (features.permute(0, 2, 3, 1).flatten(0, 2).index_select(0, chosen) @ directions).float().T.sort().values

    return F.l1_loss(quantiles(made, made_mask), quantiles(real, real_mask))
