"""Noise for training: the engine's own, and noise that has been made to describe a target."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine.noise import CELLS, Flow, noise

from .planes import blur, signs, windows

_TELLS = (0.6, 0.8, 0.8, 0.8)  # How closely each channel of a described noise follows its target.
_SIDE = 336


class NoiseBank:
    """A stretch of the engine's noise. Each channel of a sample comes from its own place and time in it."""

    def __init__(self, flow: Flow, step: int, frames: int, rate: float | None, device: torch.device) -> None:
        """With a `rate`, frames are consecutive steps of a motion; without one they are unrelated."""
        self.frames, self.flow, self._step = frames, flow, step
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
        spares = self.fresh(len(signal), signal.shape[2]).chunk(len(CELLS), 1)
        return torch.cat(
            [
                tells * mask * band.clamp(-3, 3) + (1 - (tells * mask).square()).sqrt() * spare
                for tells, band, spare in zip(_TELLS, self._bands(signal, mask), spares, strict=True)
            ],
            1,
        )

    def heeding(self, signal: Tensor, mask: Tensor, given: Tensor, least: tuple[float, ...]) -> Tensor:
        """How far the signal's bands fall short of the `least` correlation with the noise that it was made from.

        A network that ignores its noise can satisfy a critic, and then stands still or repeats itself.
        """
        bands = zip(self._bands(signal, mask), given.chunk(len(CELLS), 1), least, strict=True)
        return torch.stack([(goal - _mean(band * channel, mask)).relu() for band, channel, goal in bands if goal]).sum()

    def _bands(self, signal: Tensor, mask: Tensor) -> list[Tensor]:
        """The signal at each channel's scale, with unit variance within the mask."""
        side, bands = signal.shape[2], []
        for cell in CELLS:
            lattice = (max(2, round(side * self._step / (cell * self.flow.stretch))), side * self._step // cell)
            knots = F.interpolate(signal * mask, lattice, mode="area")
            band = F.interpolate(knots - blur(knots, 1.2), (side, side), mode="bilinear")
            band = blur(band, 0.4 * cell / self._step).float()
            bands.append(band / (_mean(band.square(), mask) + 1e-8).sqrt())
        return bands


def _mean(planes: Tensor, mask: Tensor) -> Tensor:
    return (planes * mask).sum() / (mask.sum() + 1)
