"""Noise for training: the engine's own, and noise that has been made to describe a target."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine.noise import CELLS, Flow, noise

from .planes import blur, signs, windows

_TELLS = (0.4, 0.7, 0.8, 0.8)  # How closely each channel of a described noise follows its target.
_SIDE = 336


class NoiseBank:
    """A stretch of the engine's noise. Each channel of a sample comes from its own place and time in it."""

    def __init__(self, flow: Flow, step: int, frames: int, rate: float | None, device: torch.device) -> None:
        """With a `rate`, frames are consecutive steps of a motion; without one they are unrelated."""
        self.frames, self._flow, self._step = frames, flow, step
        moments = [(0, index / rate) if rate else (index, 0.0) for index in range(frames)]
        planes = np.stack([noise(*moment, (_SIDE, _SIDE), flow, step) for moment in moments])
        self._bank = torch.from_numpy(planes).flatten(0, 1)[:, None].to(device)

    def places(self, count: int, side: int, latest: int) -> Tensor:
        """(count, channels, 4): frame, y, x and sign."""
        size, device = (count, len(CELLS)), self._bank.device
        y, x = (torch.randint(side // 2, _SIDE - side // 2, size, device=device) for _ in range(2))
        sign = signs(count * len(CELLS), self._bank).view(size).long()
        return torch.stack([torch.randint(latest, size, device=device), y, x, sign], 2)

    def at(self, places: Tensor, side: int, later: Tensor | int = 0) -> Tensor:
        image = (places[..., 0] + later) * len(CELLS) + torch.arange(len(CELLS), device=places.device)
        squares = windows(self._bank, torch.stack([image, places[..., 1], places[..., 2]], 2).flatten(0, 1), side)
        return squares.reshape(len(places), -1, side, side) * places[..., 3, None, None]

    def fresh(self, count: int, side: int) -> Tensor:
        return self.at(self.places(count, side, self.frames), side)

    def describing(self, signal: Tensor, mask: Tensor) -> Tensor:
        """Noise whose channels follow the signal's Laplacian pyramid within the mask.

        A reconstruction loss under unrelated noise averages detail away. Under this noise it teaches what a blob of
        noise should become, so features later travel with the noise.
        """
        count, _, side, _ = signal.shape
        channels = []
        for cell, tells, spare in zip(CELLS, _TELLS, self.fresh(count, side).split(1, 1), strict=True):
            lattice = (max(2, round(side * self._step / (cell * self._flow.stretch))), side * self._step // cell)
            knots = F.interpolate(signal * mask, lattice, mode="area")
            band = F.interpolate(knots - blur(knots, 1.2), (side, side), mode="bilinear")
            band = blur(band, 0.4 * cell / self._step)
            band = band / ((band.square() * mask).sum() / (mask.sum() + 1) + 1e-8).sqrt()
            share = tells * mask
            channels.append(share * band.clamp(-3, 3) + (1 - share.square()).sqrt() * spare)
        return torch.cat(channels, 1)
