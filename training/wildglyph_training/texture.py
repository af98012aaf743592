"""Trains the texture network (the paper's section 4.2), on the reference and on the glyph network's own lettering."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .critics import Jury, contest
from .features import Features, style_loss
from .loop import Lesson, Losses
from .networks import TextureNet
from .noises import NoiseBank
from .planes import blur, centres, choose, windows

CROP = 96
_SHIFT = 8


@dataclass(frozen=True, kw_only=True)
class Balance:
    """The learning rate and loss weights that differ between a style that flows and one that stands still."""

    rate: float
    fool: float
    control: float  # Of the losses that hold the picture to its tone, its letters and its noise.
    steady: float
    carried: bool  # Whether the inside of a stroke must travel with the noise.
    heed: tuple[float, ...]  # The least correlation with each channel of noise.


_STILL = Balance(rate=4e-4, fool=0.6, control=1, steady=1.5, carried=False, heed=(0, 0, 0.15, 0))
_FLOWING = Balance(rate=3e-4, fool=0.35, control=2, steady=4, carried=True, heed=(0, 0.32, 0.42, 0))


class TextureLesson(Lesson):
    generator: TextureNet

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
        self._balance = _FLOWING if noise.flow.rise else _STILL
        self.learning_rate = self._balance.rate
        self._reference_places = centres(reference[:, 4:], CROP)
        picture, structure = reference.nan_to_num().split_with_sizes([4, 1], 1)
        picture = picture * network.gate(structure)
        self._reference = torch.cat([picture, structure, _tone(picture, structure)], 1).half()
        self._lettering, self._lettering_places = lettering.half(), centres(lettering[:, :1], CROP)
        self._noise, self._features, self._half = noise, features, max(2, batch // 2)

    def losses(self) -> Losses:
        """One pass paints crops of the reference, crops of lettering, and some of those again, shifted."""
        half, few, balance = self._half, self._half // 2, self._balance
        real, outline, tone = self._real(half)
        inside = _inside(outline)
        described = self._noise.describing(_brightness(real[:few]) - tone[:few], inside[:few])
        wide, letters = self._text(half, CROP + _SHIFT)
        text = wide[..., :CROP, :CROP]
        shift = _Shift(wide[:few], few // 2 if balance.carried else 0)
        given = torch.cat([torch.cat([outline[:few], tone[:few], described], 1), text, shift.inputs])
        logits = self.generator.logits(given[:, :1], given[:, 1:2], given[:, 2:])
        painted = self.generator.paint(given[:, :1], logits)
        rebuilt, made, moved = painted.split_with_sizes([few, half, few])

        ground = torch.rand(half, 1, 1, 1, device=real.device).square()
        real_layers = self._features(real, ground)
        layers = self._features(painted[:-few], torch.cat([ground[:few], ground]))
        fooling, judging = contest(
            self._judge(real, outline, real_layers), self._judge(painted[:-few], given[:-few, :1], layers)
        )
        likeness = sum(F.l1_loss(ours[:few], theirs[:few]) for ours, theirs in zip(layers, real_layers, strict=True))
        structure, wanted, noise = text[:, :1], text[:, 1:2], text[:, 2:]
        covered = _inside(structure)
        trunk = (torch.minimum(structure, letters[..., :CROP, :CROP]) / 2 - 0.5).clamp(0, 1)
        return Losses(
            {
                "rebuild": 2 * F.l1_loss(rebuilt, real[:few]) + 0.4 * likeness,
                "fool": balance.fool * fooling,
                "style": 0.5 * style_loss([layer[few:] for layer in layers], covered, real_layers, inside),
                "tone": 3 * balance.control * ((_tone(made, structure) - wanted).abs() * covered).mean(),
                "solid": 6 * balance.control * ((self.generator.look.solid - made[:, 3:]).relu() * trunk).mean(),
                "heed": balance.control * self._noise.heeding(_brightness(made) - wanted, covered, noise, balance.heed),
                "checker": 5 * balance.control * _checker(made),
                "steady": balance.steady * shift.loss(made[:few], moved),
                "range": 0.1 * (logits.abs() - 7).relu().square().mean(),  # A saturated sigmoid would never recover.
            },
            judging,
        )

    def preview(self, generator: nn.Module) -> list[Tensor]:
        assert isinstance(generator, TextureNet)
        text, _ = self._text(10, 2 * CROP)
        made = generator.paint(text[:, :1], generator.logits(text[:, :1], text[:, 1:2], text[:, 2:]))
        return [self._real(10)[0], made[:5], made[5:]]

    def _real(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        crops = windows(self._reference, choose(self._reference_places, count), CROP)
        return crops[:, :4], crops[:, 4:5], crops[:, 5:]

    def _text(self, count: int, side: int) -> tuple[Tensor, Tensor]:
        """The network's inputs (structure, tone and noise), and the plain letters."""
        structure, letters = windows(self._lettering, choose(self._lettering_places, count), side).chunk(2, 1)
        noise = self._noise.fresh(count, side)
        return torch.cat([structure, self.generator.tone(letters, noise), noise], 1), letters

    def _judge(self, picture: Tensor, structure: Tensor, layers: list[Tensor]) -> list[Tensor]:
        logits: list[Tensor] = self.critic(2 * torch.cat([picture, torch.sigmoid(structure / 2)], 1) - 1, layers)
        return logits


class _Shift:
    """Shifted inputs must give a shifted picture, or the network's strides show as flicker.

    In the first `carried` crops only the noise shifts, and the inside of the strokes must follow it.
    """

    def __init__(self, wide: Tensor, carried: int) -> None:
        span = torch.arange(CROP, device=wide.device)
        self._rows, self._columns = (span + torch.randint(_SHIFT, (), device=wide.device) for _ in range(2))
        shifted, still = self._cut(wide), wide[:carried, :2, :CROP, :CROP]
        self.inputs = torch.cat([torch.cat([still, shifted[:carried, 2:]], 1), shifted[carried:]])
        within = (torch.minimum(still[:, :1], shifted[:carried, :1]) / 3 - 0.7).clamp(0, 1)
        self._weight = torch.cat([2.5 * within, torch.ones_like(shifted[carried:, :1])])

    def loss(self, before: Tensor, after: Tensor) -> Tensor:
        error = (after - self._cut(F.pad(before, (0, _SHIFT, 0, _SHIFT)))) * self._weight
        return error[..., 16:-24, 16:-24].abs().mean()

    def _cut(self, planes: Tensor) -> Tensor:
        return planes.index_select(2, self._rows).index_select(3, self._columns)


def _checker(picture: Tensor) -> Tensor:
    """How much the four pixels of each shuffle differ on average, in patches: a checkerboard, which edges are not."""
    fine = picture - blur(picture, 0.8).float()
    phases = F.avg_pool2d(F.pixel_unshuffle(fine, 2), 6).reshape(len(picture), 4, 4, -1)
    return (phases - phases.mean(2, keepdim=True)).abs().mean()


def _inside(structure: Tensor) -> Tensor:
    return (structure / 3 + 0.5).clamp(0, 1)


def _brightness(picture: Tensor) -> Tensor:
    return picture[:, :3].mean(1, keepdim=True)


def _tone(picture: Tensor, structure: Tensor) -> Tensor:
    """Mean brightness of the subject round each pixel."""
    inside = _inside(structure)
    sums = blur(F.avg_pool2d(torch.cat([_brightness(picture) * inside, inside], 1), 4), 2.5).float()
    return F.interpolate((sums[:, :1] + 0.002) / (sums[:, 1:] + 0.01), picture.shape[2:], mode="bilinear")
