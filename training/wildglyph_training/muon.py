"""Muon: momentum that is made orthogonal before it is applied. In short runs it learns far more per step than Adam."""

from collections import defaultdict

import torch
from torch import Tensor, nn

from .loop import halves

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.775, 2.0315)  # Drives singular values towards 1 in few rounds.
_DECAY = 0.05


class Muon(torch.optim.Adam):
    """For the weights of linear and convolutional layers, with Adam for all else. PyTorch's own takes no kernels."""

    def __init__(self, network: nn.Module, rate: Tensor) -> None:
        super().__init__(network.parameters(), rate, (0.9, 0.99), fused=True, capturable=rate.is_cuda)
        self._matrices = [each.weight for each in network.modules() if isinstance(each, nn.Linear | nn.Conv2d)]

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        alike: dict[torch.Size, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        for weight in self._matrices:
            if weight.grad is not None:
                state = self.state[weight]
                if not state:
                    state.update(step=torch.zeros((), device=weight.device), momentum=torch.zeros_like(weight))
                state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
                alike[weight.shape].append((weight, weight.grad.lerp_(state["momentum"], _MOMENTUM)))
                weight.grad = None  # Adam passes it by.
        for group in alike.values():
            updates = _orthogonal(torch.stack([update.movedim(1, -1).flatten(1) for _, update in group]))
            size = 0.2 * max(updates.shape[1:]) ** 0.5  # As long as a step of Adam's.
            for (weight, _), update in zip(group, updates, strict=True):
                rows = weight.movedim(1, -1)
                rows.mul_(1 - _DECAY * rate).addcmul_(update.reshape(rows.shape), -size * rate)
        super().step()


def _orthogonal(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    first, third, fifth = _QUINTIC
    matrices = matrices / (torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True) + 1e-12)
    matrices = matrices.to(torch.bfloat16 if halves(matrices.device) else torch.float32)
    for _ in range(4):
        square = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, torch.baddbmm(square, square, square, beta=third, alpha=fifth), matrices, beta=first
        )
    return matrices.float()
