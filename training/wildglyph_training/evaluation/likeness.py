"""Distance to the reference in ResNet-18's features. Training sees only VGG-16's."""

from collections.abc import Iterable

import numpy as np
import torch
import torch.nn.functional as F
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from wildglyph.engine import WildglyphError

from ..frames import Picture, bounds, grown, over, subject
from ..hub import Hub
from .distributions import Samples, drawn, sliced_wasserstein

MODEL = "timm/resnet18.a1_in1k"
COARSE_LAYERS, FINE_LAYERS = (1, 2, 3), (0, 1)  # 0 is the stem.
_MEAN, _DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
_EDGE, _MARGIN = 4, 16  # Pixels outside the subject that count, and that the network sees.
_SAMPLES = 8192


class ResNet:
    def __init__(self) -> None:
        try:
            self._weights = load_file(Hub().fetch(MODEL, 47))
        except (OSError, SafetensorError) as error:
            raise WildglyphError(f"{MODEL} cannot be read: {error}") from error

    def describe(self, pictures: Iterable[Picture], layers: tuple[int, ...]) -> list[Samples]:
        """For each layer, the features over the subjects and their edges, on black and on white."""
        found: list[list[Tensor]] = [[] for _ in layers]
        for picture in pictures:
            mask = grown(subject(picture), _EDGE)
            window = bounds(mask, _MARGIN)
            both = torch.from_numpy(np.stack([over(picture[window], ground) for ground in (0, 1)]))
            features = self._forward(both.permute(0, 3, 1, 2), max(layers))
            for samples, layer in zip(found, layers, strict=True):
                _, _, height, width = features[layer].shape
                share = F.adaptive_avg_pool2d(torch.from_numpy(mask[window])[None].float(), (height, width))[0]
                samples.append(features[layer].permute(0, 2, 3, 1)[:, share >= share.max() / 2].flatten(0, 1))
        return [drawn(torch.cat(samples).numpy(), _SAMPLES) for samples in found]

    def _forward(self, rgb: Tensor, depth: int) -> list[Tensor]:
        layers = [self._unit((rgb - _MEAN) / _DEVIATION, "conv1", "bn1", 2).relu_()]
        planes = F.max_pool2d(layers[0], 3, 2, 1)
        for layer in range(1, depth + 1):
            for block, stride in ((f"layer{layer}.0", min(layer, 2)), (f"layer{layer}.1", 1)):
                inner = self._unit(planes, f"{block}.conv1", f"{block}.bn1", stride).relu_()
                if stride > 1:
                    planes = self._unit(planes, f"{block}.downsample.0", f"{block}.downsample.1", stride)
                planes = (planes + self._unit(inner, f"{block}.conv2", f"{block}.bn2", 1)).relu_()
            layers.append(planes)
        return layers

    def _unit(self, planes: Tensor, convolution: str, norm: str, stride: int) -> Tensor:
        kernel = self._weights[f"{convolution}.weight"]
        mean, variance, gain, bias = (
            self._weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias")
        )
        return F.batch_norm(F.conv2d(planes, kernel, None, stride, kernel.shape[2] // 2), mean, variance, gain, bias)


def distance(made: list[Samples], real: list[Samples]) -> float:
    """The mean over layers, each in units of the reference's own spread."""
    pairs = zip(made, real, strict=True)
    return float(np.mean([sliced_wasserstein(ours, theirs) / np.sqrt(theirs.var(0).mean()) for ours, theirs in pairs]))
