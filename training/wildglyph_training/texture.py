"""Trains the texture network (the paper's section 4.2), on the reference and on the glyph network's own lettering."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .critics import Jury, contest
from .features import Features, style_loss
from .loop import Lesson, Losses
from .networks import TextureNet
from .noises import NoiseBank
from .planes import blur, centres, choose, windows

CROP = 128
_SOLID = 0.55  # The least opacity within the letters, so that thin strokes are not painted away.
_SHIFT = 8  # The network's strides show as flicker unless it is taught that a shifted input gives a shifted picture.


class TextureLesson(Lesson):
    generator: TextureNet
    learning_rate = 3e-4

    def __init__(
        self,
        network: TextureNet,
        reference: Tensor,
        lettering: Tensor,
        noise: NoiseBank,
        features: Features,
        batch: int,
    ) -> None:
        """`reference` has premultiplied RGBA and its structure as channels; `lettering` has structure and shape."""
        super().__init__(network, Jury(5))
        self._reference_places = centres(reference[:, 4:], CROP)
        reference = reference.nan_to_num()
        picture, structure = reference[:, :4] * network.gate(reference[:, 4:]), reference[:, 4:]
        self._reference = torch.cat([picture, structure, _tone(picture, structure)], 1).half()
        self._lettering = lettering.half()
        self._steadiness, self._heed = (5, (0, 0.28, 0.42, 0)) if noise.flow.rise else (1.5, (0, 0, 0.15, 0))
        self._lettering_places = centres(lettering[:, :1], CROP)
        self._noise, self._features, self._half = noise, features, max(2, batch // 2)

    def losses(self) -> Losses:
        half, few = self._half, self._half // 2
        real, outline, tone = self._real(half)
        inside = _inside(outline)
        described = self._noise.describing(real[:few, :3].mean(1, keepdim=True) - tone[:few], inside[:few])
        structure, letters = windows(self._lettering, choose(self._lettering_places, half), CROP + _SHIFT).split(1, 1)
        noise = self._noise.fresh(half, CROP + _SHIFT)
        wide = torch.cat([structure, self.generator.tone(letters, noise), noise], 1)
        text = wide[..., :CROP, :CROP]
        y, x = (
            torch.arange(CROP, device=wide.device) + torch.randint(_SHIFT, (), device=wide.device) for _ in range(2)
        )
        shifted = wide[:few].index_select(2, y).index_select(3, x)
        given = torch.cat([torch.cat([outline[:few], tone[:few], described], 1), text, shifted])
        logits = self.generator.logits(given[:, :1], given[:, 1:2], given[:, 2:])
        painted = self.generator.paint(given[:, :1], logits)
        rebuilt, made, moved = painted.split([few, half, few])
        expected = F.pad(made[:few], (0, _SHIFT, 0, _SHIFT)).index_select(2, y).index_select(3, x)

        ground = torch.rand(half, 1, 1, 1, device=real.device).square()
        real_layers = self._features(real, ground)
        layers = self._features(painted[:-few], torch.cat([ground[:few], ground]))
        fooling, judging = contest(
            self._judge(real, outline, real_layers), self._judge(painted[:-few], given[:-few, :1], layers)
        )
        covered = _inside(text[:, :1])
        trunk = (torch.minimum(text[:, :1], letters[..., :CROP, :CROP]) / 2 - 0.5).clamp(0, 1)
        likeness = sum(F.l1_loss(ours[:few], theirs[:few]) for ours, theirs in zip(layers, real_layers, strict=True))
        return Losses(
            {
                "rebuild": 2 * F.l1_loss(rebuilt, real[:few]) + 0.4 * likeness,
                "fool": 0.6 * fooling,
                "style": 0.5 * style_loss([layer[few:] for layer in layers], covered, real_layers, inside),
                "tone": 3 * ((_tone(made, text[:, :1]) - text[:, 1:2]).abs() * covered).mean(),
                "solid": 3 * ((_SOLID - made[:, 3:]).relu() * trunk).mean(),
                "steady": self._steadiness * (moved - expected)[..., 16:-24, 16:-24].abs().mean(),
                "range": 0.1 * (logits.abs() - 7).relu().square().mean(),  # A saturated sigmoid would never recover.
                "checker": 6 * _checker(made),
                "heed": self._noise.heeding(
                    made[:, :3].mean(1, keepdim=True) - text[:, 1:2], covered, text[:, 2:], self._heed
                ),
            },
            judging,
        )

    def preview(self, generator: nn.Module) -> list[Tensor]:
        assert isinstance(generator, TextureNet)
        text = windows(self._lettering, choose(self._lettering_places, 10), 2 * CROP)
        noise = self._noise.fresh(10, 2 * CROP)
        made = generator.paint(text[:, :1], generator.logits(text[:, :1], generator.tone(text[:, 1:], noise), noise))
        return [self._real(10)[0], made[:5], made[5:]]

    def _real(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        crops = windows(self._reference, choose(self._reference_places, count), CROP)
        return crops[:, :4], crops[:, 4:5], crops[:, 5:]

    def _judge(self, picture: Tensor, structure: Tensor, layers: list[Tensor]) -> list[Tensor]:
        logits: list[Tensor] = self.critic(2 * torch.cat([picture, torch.sigmoid(structure / 2)], 1) - 1, layers)
        return logits


def _checker(picture: Tensor) -> Tensor:
    """How much the four pixels of each shuffle differ on average, in patches: a checkerboard, which edges are not."""
    phases = F.avg_pool2d(F.pixel_unshuffle(picture, 2), 6).unflatten(1, (4, 4))
    smooth = F.avg_pool2d(F.pixel_unshuffle(blur(picture, 0.8).float(), 2), 6).unflatten(1, (4, 4))
    residue = phases - smooth
    return (residue - residue.mean(2, keepdim=True)).abs().mean()


def _inside(structure: Tensor) -> Tensor:
    return (structure / 3 + 0.5).clamp(0, 1)


def _tone(picture: Tensor, structure: Tensor) -> Tensor:
    """Mean brightness of the subject round each pixel."""
    inside = _inside(structure)
    sums = blur(F.avg_pool2d(torch.cat([picture[:, :3].mean(1, keepdim=True) * inside, inside], 1), 4), 2.5).float()
    return F.interpolate((sums[:, :1] + 0.002) / (sums[:, 1:] + 0.01), picture.shape[2:], mode="bilinear")
