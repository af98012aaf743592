"""The sketch module (the paper's sections 4.1 and 5.1): it simplifies footage until its contours look like type."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wildglyph.engine.fields import LEAST

from .critics import Critic, contest
from .loop import Lesson, Losses
from .networks import SketchNet
from .planes import blur, choose, coarsen, windows

LEVELS = tuple(torch.linspace(LEAST, 1, 8).tolist())  # The deformations trained on.
FUSED_FRAMES = 16  # The paper's m.
_CROP, _BATCH = 64, 16


def smooth(masks: Tensor, deformation: float) -> Tensor:
    """The smoothness block, on the coarse grid: the paper's 8 + 16ℓ, scaled to the size of these letters."""
    return blur(masks, 3 + 6 * deformation)


@torch.no_grad()
def sketch(
    network: Callable[[Tensor, Tensor], Tensor], masks: Tensor, deformation: float, fused: int = FUSED_FRAMES
) -> Tensor:
    """Simplify consecutive frames, each fused with its neighbours, whose own motion the glyph network must add."""
    reach = int(fused * deformation) // 2
    mean = torch.stack([masks[max(0, index - reach) : index + reach + 1].mean(0) for index in range(len(masks))])
    level = masks.new_full((1, 1, 1, 1), deformation)
    # A whole clip at once would take a gigabyte.
    return torch.cat([network(smooth(few, deformation), level) for few in torch.split(mean, 8)])


class SketchLesson(Lesson):
    """Restore blurred lettering (the paper's equations 2 to 4)."""

    learning_rate = 1e-3

    def __init__(self, network: SketchNet, words: Tensor) -> None:
        super().__init__(network, Critic(3, (16, 32, 48)))
        masks = coarsen((words + 0.5).clamp(0, 1))
        self._bank = torch.cat([masks, *(smooth(masks, level) for level in LEVELS)], 1)
        self._places = (coarsen(words)[:, 0].abs() < 2).nonzero()
        self._levels = words.new_tensor(LEVELS)

    def losses(self) -> Losses:
        text, blurred, deformation = self._batch()
        made = self.generator(blurred, deformation)
        label = deformation.expand_as(text)
        fooling, judging = contest(*(self.critic(torch.cat([mask, blurred, label], 1)) for mask in (text, made)))
        return Losses({"rebuild": 10 * F.l1_loss(made, text), "fool": 0.2 * fooling}, judging)

    def preview(self, generator: nn.Module) -> list[Tensor]:
        text, blurred, deformation = self._batch()
        return [text, blurred, generator(blurred, deformation)]

    def _batch(self) -> tuple[Tensor, Tensor, Tensor]:
        crops = windows(self._bank, choose(self._places, _BATCH), _CROP)
        level = torch.randint(len(LEVELS), (_BATCH,), device=crops.device)
        blurred = crops[torch.arange(_BATCH, device=crops.device), level + 1][:, None]
        return crops[:, :1], blurred, self._levels[level].view(-1, 1, 1, 1)
