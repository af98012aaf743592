"""Trains the detail network to undo a loss of resolution in the reference itself."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wildglyph.engine.enlarge import MAX_SOFTNESS

from .loop import Lesson, Losses
from .networks import DetailNet
from .planes import blur, centres, choose, resize, windows

_CROP = 48


class DetailLesson(Lesson):
    generator: DetailNet
    learning_rate = 3e-3
    mixed_precision = False  # The corrections are smaller than 16 bits can hold.

    def __init__(self, network: DetailNet, pictures: Tensor, batch: int) -> None:
        """`pictures` are premultiplied RGBA, with sides that are even."""
        super().__init__(network)
        self._batch = batch
        softness = torch.linspace(1, MAX_SOFTNESS, 5).tolist()
        self._softness = pictures.new_tensor(softness).repeat_interleave(len(pictures))
        sharp = F.pixel_unshuffle(pictures, 2)
        self._bank = torch.cat([torch.cat([_soften(pictures.nan_to_num(), amount), sharp], 1) for amount in softness])
        self._places = centres(F.max_pool2d(self._bank[:, -1:], 5, 1, 2) - 0.15, _CROP)  # Thin lines count too.
        self._bank.nan_to_num_()

    def losses(self) -> Losses:
        soft, softness, sharp = self._draw(self._batch)
        error = (F.pixel_shuffle(self.generator.quads(soft, softness), 2) - sharp)[..., 6:-6, 6:-6]
        edges = error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
        return Losses({"rebuild": 10 * error.abs().mean(), "edges": 10 * edges})

    def preview(self, generator: nn.Module) -> list[Tensor]:
        soft, softness, sharp = self._draw(8)
        return [torch.cat([resize(soft, 2, 2), sharp], 2), generator(soft, softness)]

    def _draw(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        places = choose(self._places, count)
        crops = windows(self._bank, places, _CROP)
        return crops[:, :4], self._softness[places[:, 0]].view(-1, 1, 1, 1), F.pixel_shuffle(crops[:, 4:], 2)


def _soften(pictures: Tensor, softness: float) -> Tensor:
    """As the engine hands them over: painted small, a little softer than a photo, then enlarged to half the size."""
    small = blur(resize(pictures, 0.5 / softness, 0.5 / softness), 0.65).clamp(0, 1)
    small = small * (1 + 0.03 * torch.randn_like(small[:, :1]))  # Grain, which must not be sharpened.
    return F.interpolate(small, [side // 2 for side in pictures.shape[2:]], mode="bicubic", antialias=True)
