"""Trains frame prediction (the paper's section 5.3), on the clip and on the network's own long rollouts."""

import torch
from torch import Tensor

from wildglyph.engine.fields import HISTORY, displace

from .features import Features
from .glyph import GlyphLesson, Material, area_loss, flare, legibility_loss, rebuild_loss
from .loop import Losses
from .networks import PredictNet
from .pairs import CROP
from .planes import choose

_ROLL = 3  # Steps that gradients run through.
_POOL = 8  # Running rollouts for each one in a batch.
_HEED = (0, 0.3, 0.3, 0.2)
_LIFE = 96  # Steps before a rollout starts afresh.
NOISE_FRAMES = _LIFE + 40


class PredictLesson(GlyphLesson):
    """Errors that build up over a hundred steps never show in the clip, so a pool of rollouts is kept running."""

    turn: Tensor
    age: Tensor
    level: Tensor
    place: Tensor
    noise_place: Tensor
    history: Tensor

    def __init__(
        self, network: PredictNet, material: Material, features: Features, batch: int, warm: bool = False
    ) -> None:
        super().__init__(network, material, features, batch, warm, seen=2 + _ROLL)
        self._count = max(1, batch // 2)
        self.levels += len(self.levels) - 1
        size = _POOL * self._count
        for name, value in self._newborn(size).items():
            self.register_buffer(name, value)
        self.age.random_(_LIFE)
        self.register_buffer("turn", self.levels.new_zeros(()))

    def losses(self) -> Losses:
        known, noise = self.known(max(1, self.batch // 8))
        offset = self.generator(known.shape, known.frames[:, :-1], noise, known.deformation)
        rebuilt = displace(known.shape, offset, known.deformation)

        members = torch.arange(self._count, device=self.turn.device) + self.turn * self._count
        batch = self.material.examples.at(self.place[members], self.level[members])
        frames = self.history[members]
        for step in range(_ROLL):
            noise = self.material.noise.at(self.noise_place[members], CROP, self.age[members, None] + step)
            offset = self.generator(batch.shape, frames[:, -HISTORY:], noise, batch.deformation)
            frames = torch.cat([frames, displace(batch.shape, offset, batch.deformation)], 1)
        self._keep(members, frames.detach())

        fooling, judging = self.judge(batch, frames)
        return Losses(
            {
                "rebuild": rebuild_loss(rebuilt, known.frames[:, -1:]),
                "fool": fooling,
                "heed": self.material.noise.heeding(*flare(frames[:, -1:], batch.shape), noise, _HEED),
                "area": area_loss(frames[:, -1:], batch.frames[:, -1:]),
                "legible": legibility_loss(frames[:, -1:], batch, self.material.reach),
            },
            judging,
        )

    def seen(self, frames: Tensor) -> Tensor:
        """The last frame, and the changes that led to it."""
        recent = torch.tanh(frames[:, -_ROLL - 1 :] / 4)
        return torch.cat([super().seen(frames), 2 * recent.diff(dim=1)], 1)

    def _newborn(self, count: int) -> dict[str, Tensor]:
        place, level = self.material.examples.places(count), choose(self.levels, count)
        return {
            "age": torch.zeros_like(level),
            "level": level,
            "place": place,
            "noise_place": self.material.noise.places(count, CROP, NOISE_FRAMES - _LIFE - _ROLL),
            "history": self.material.examples.at(place, level).frames[:, :HISTORY].contiguous(),
        }

    def _keep(self, members: Tensor, frames: Tensor) -> None:
        count, device = len(members), members.device
        # Always keeping _ROLL steps would let the motion strobe with that period unseen.
        kept = torch.randint(1, _ROLL + 1, (count,), device=device)
        window = kept[:, None] + torch.arange(HISTORY, device=device)
        jump = torch.rand(count, device=device) < 0.06  # Deformation may change on any frame.
        grown = {
            "age": self.age[members] + kept,
            "level": torch.where(jump, choose(self.levels, count), self.level[members]),
            "place": self.place[members],
            "noise_place": self.noise_place[members],
            "history": frames[torch.arange(count, device=device)[:, None], window],
        }
        old = grown["age"] >= _LIFE
        for name, fresh in self._newborn(count).items():
            chosen = torch.where(old.view(-1, *[1] * (fresh.ndim - 1)), fresh, grown[name])
            self.get_buffer(name).index_copy_(0, members, chosen)
        self.turn.add_(1).remainder_(_POOL)
