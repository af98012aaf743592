"""Trains the texture network (the paper's section 4.2), on the reference and on the glyph network's own lettering."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .critics import Critic, contest
from .features import WIDTHS, Features, style_loss
from .loop import Lesson, Losses
from .networks import TextureNet
from .noises import NoiseBank
from .planes import blur, choose, windows

CROP = 128
_SHIFT = 8  # The network's strides show as flicker unless it is taught that a shifted input gives a shifted picture.


class TextureLesson(Lesson):
    generator: TextureNet
    critic: nn.ModuleList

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
        critics = [Critic(5, (48, 96, 128, 128)), *(Critic(width, (96, 96), heads=2) for width in WIDTHS[1:])]
        super().__init__(network, nn.ModuleList(critics))
        picture, structure = reference[:, :4] * network.gate(reference[:, 4:]), reference[:, 4:]
        self._reference = torch.cat([picture, structure, _tone(picture, structure)], 1).half()
        self._lettering = lettering.half()
        self._reference_places, self._lettering_places = _places(structure), _places(lettering[:, :1])
        self._noise, self._features, self._half = noise, features, max(2, batch // 2)
        with torch.no_grad():
            sample = windows(self._reference, choose(self._reference_places, 8), CROP)
            self._norms = [float(layer.square().mean().sqrt()) for layer in features(sample[:, :4], sample[:, :1] * 0)]

    def losses(self) -> Losses:
        half, few = self._half, self._half // 2
        real, outline, tone = self._real(half)
        inside = _inside(outline)
        described = self._noise.describing(real[:few, :3].mean(1, keepdim=True) - tone[:few], inside[:few])
        wide = windows(self._lettering, choose(self._lettering_places, half), CROP + _SHIFT)
        wide = torch.cat([wide[:, :1], self.generator.tone(wide[:, 1:]), self._noise.fresh(half, CROP + _SHIFT)], 1)
        text = wide[..., :CROP, :CROP]
        y, x = (
            torch.arange(CROP, device=wide.device) + torch.randint(_SHIFT, (), device=wide.device) for _ in range(2)
        )
        shifted = wide[:few].index_select(2, y).index_select(3, x)
        given = torch.cat([torch.cat([outline[:few], tone[:few], described], 1), text, shifted])
        painted = self.generator.paint(given[:, :1], given[:, 1:2], given[:, 2:])
        rebuilt, made, moved = painted.split([few, half, few])
        expected = F.pad(made[:few], (0, _SHIFT, 0, _SHIFT)).index_select(2, y).index_select(3, x)

        ground = torch.rand(half, 1, 1, 1, device=real.device).square()
        real_layers = self._layers(real, ground)
        layers = self._layers(painted[:-few], torch.cat([ground[:few], ground]))
        fooling, judging = contest(
            self._judge(real, outline, real_layers), self._judge(painted[:-few], given[:-few, :1], layers)
        )
        both = list(zip(layers, real_layers, strict=True))
        covered = _inside(text[:, :1])
        likeness = sum(F.l1_loss(ours[:few], theirs[:few]) for ours, theirs in both)
        return Losses(
            {
                "rebuild": 2 * F.l1_loss(rebuilt, real[:few]) + 0.4 * likeness,
                "fool": 0.6 * fooling,
                "style": 0.7
                * torch.stack([style_loss(ours[few:], covered, theirs, inside) for ours, theirs in both]).sum(),
                "tone": 3 * ((_tone(made, text[:, :1]) - text[:, 1:2]).abs() * covered).mean(),
                "steady": 6 * (moved - expected)[..., 16:-24, 16:-24].abs().mean(),
            },
            judging,
        )

    def preview(self, generator: nn.Module) -> list[Tensor]:
        assert isinstance(generator, TextureNet)
        text = windows(self._lettering, choose(self._lettering_places, 10), 2 * CROP)
        made = generator.paint(text[:, :1], generator.tone(text[:, 1:]), self._noise.fresh(10, 2 * CROP))
        return [self._real(10)[0], made[:5], made[5:]]

    def _real(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        crops = windows(self._reference, choose(self._reference_places, count), CROP)
        return crops[:, :4], crops[:, 4:5], crops[:, 5:]

    def _layers(self, picture: Tensor, ground: Tensor) -> list[Tensor]:
        return [layer / norm for layer, norm in zip(self._features(picture, ground), self._norms, strict=True)]

    def _judge(self, picture: Tensor, structure: Tensor, layers: list[Tensor]) -> list[Tensor]:
        views = [2 * torch.cat([picture, torch.sigmoid(structure / 2)], 1) - 1, *layers[1:]]
        return [logits for critic, view in zip(self.critic, views, strict=True) for logits in critic(view)]


def _inside(structure: Tensor) -> Tensor:
    return (structure / 3 + 0.5).clamp(0, 1)


def _tone(picture: Tensor, structure: Tensor) -> Tensor:
    """Mean brightness of the subject round each pixel."""
    inside = _inside(structure)
    sums = blur(F.avg_pool2d(torch.cat([picture[:, :3].mean(1, keepdim=True) * inside, inside], 1), 4), 2.5).float()
    return F.interpolate((sums[:, :1] + 0.002) / (sums[:, 1:] + 0.01), picture.shape[2:], mode="bilinear")


def _places(structure: Tensor) -> Tensor:
    return (structure[:, 0, ::4, ::4] > 0).nonzero() * structure.new_tensor([1, 4, 4], dtype=torch.long)
