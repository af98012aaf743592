"""Trains the glyph network, which is also a clip's frame initialisation (the paper's sections 4.1 and 5.2)."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wildglyph.engine.fields import DEPTH, HISTORY, displace
from wildglyph.engine.rollout import PRE_ROLL

from .critics import Jury, contest
from .features import Features, style_loss
from .loop import Lesson, Losses, autocast
from .networks import PredictNet, ResBlock
from .noises import NoiseBank
from .pairs import CROP, Batch, Pairs
from .planes import encode, gaps, refine
from .sketch import LEVELS

_STAGES = (0.15, 0.25)  # Shares of the run at which the least deformation, and then all the others, join in.


@dataclass(frozen=True)
class Material:
    sketched: Pairs
    examples: Pairs  # What outputs are judged against: laid pairs, or else the sketched ones.
    text: Pairs
    noise: NoiseBank
    reach: float  # Style pixels past the outline that the legibility loss leaves free.


class GlyphLesson(Lesson):
    def __init__(
        self, network: nn.Module, material: Material, features: Features, batch: int, warm: bool = False, seen: int = 2
    ) -> None:
        """A `warm` network knows every level already. `seen` counts the channels of structure that the critic sees."""
        super().__init__(network, Jury(seen + 3))
        self.material, self.batch, self._features = material, batch, features
        self.levels = torch.zeros(len(LEVELS), dtype=torch.long, device=material.text.bank.device)
        self._stage = len(_STAGES) if warm else 0

    def schedule(self, share: float) -> None:
        """The paper's three stages: the greatest deformation, both extremes, then every level."""
        stage = max(self._stage, sum(share >= start for start in _STAGES))
        if stage and not self._stage:
            for block in self.generator.modules():
                if isinstance(block, ResBlock):
                    block.share()
        self._stage = stage
        index, last = torch.arange(len(LEVELS), device=self.levels.device), len(LEVELS) - 1
        self.levels.copy_((index * 0 + last, index % 2 * last, index)[stage])

    def get_extra_state(self) -> int:
        return self._stage

    def set_extra_state(self, state: int) -> None:
        self._stage = state

    def losses(self) -> Losses:
        material, eighth = self.material, max(1, self.batch // 8)
        known, noise = self.known(eighth)
        free = material.examples.draw(5 * eighth, self.levels)
        text = material.text.draw(eighth, self.levels)
        shape = torch.cat([known.shape, free.shape, text.shape])
        deformation = torch.cat([known.deformation, free.deformation, text.deformation])
        noise = torch.cat([noise, material.noise.fresh(6 * eighth, CROP)])
        structure = displace(shape, self.generator(shape, noise, deformation), deformation)
        rebuilt, made, lettered = structure.split_with_sizes([len(known.shape), len(free.shape), eighth])
        judged = known + free
        fooling, judging = self.judge(judged, structure[:-eighth])
        return Losses(
            {
                "rebuild": rebuild_loss(rebuilt, known.frames[:, -1:]),
                "fool": fooling,
                "area": area_loss(made, free.frames[:, -1:]),
                "legible": legibility_loss(lettered, text, material.reach),
            },
            judging,
        )

    def known(self, count: int) -> tuple[Batch, Tensor]:
        """Pairs to reconstruct, and noise that describes the last frame of each."""
        batch = self.material.sketched.draw(count, self.levels) + self.material.examples.draw(2 * count, self.levels)
        return batch, self.material.noise.describing(*flare(batch.frames[:, -1:], batch.shape))

    def judge(self, batch: Batch, made: Tensor) -> tuple[Tensor, Tensor]:
        """The critic also sees the shape and the deformation, and so holds each level to its own examples."""
        shape = batch.shape
        given = torch.cat(
            [torch.tanh(shape / 4), torch.tanh(shape / 40), (2 * batch.deformation - 1).expand_as(shape)], 1
        )
        verdicts, layers = [], []
        for frames in (batch.frames, made):
            mask = torch.sigmoid(frames[:, -1:] / 1.2)
            layers.append(self._features(torch.cat([mask, mask, mask, torch.ones_like(mask)], 1), mask))
            verdicts.append(self.critic(torch.cat([self.seen(frames), given], 1), layers[-1]))
        fooling, judging = contest(*verdicts)
        near = (shape.abs() < 24).float()
        return fooling + 0.5 * style_loss(layers[1], near, layers[0], near), judging

    def seen(self, frames: Tensor) -> Tensor:
        """What the critic of pixels is shown of consecutive structures."""
        return encode(frames[:, -1:])

    def preview(self, generator: nn.Module) -> list[Tensor]:
        shape = self.material.text.bank[:3, 0, :1].float()
        rows = [style_words(generator, shape, level, self.material.noise) for level in (0.25, 0.5, 1)]
        return [(refine(row) + 0.5).clamp(0, 1) for row in rows]


@torch.no_grad()
def style_words(network: nn.Module, shape: Tensor, level: float, noise: NoiseBank) -> Tensor:
    """Structures for whole words on the coarse grid. A predictor starts from the plain letters and runs a while."""
    count, _, height, width = shape.shape
    deformation = shape.new_full((1, 1, 1, 1), level)
    moving = isinstance(network, PredictNet)
    steps = PRE_ROLL if moving else 1
    places = noise.places(count, width, noise.frames - steps)
    history = shape.clamp(-DEPTH, DEPTH).repeat(1, HISTORY, 1, 1)
    for step in range(steps):
        with autocast(shape.device):
            offset = network(shape, *[history][:moving], noise.at(places, width, step)[:, :, :height], deformation)
        history = torch.cat([history[:, 1:], displace(shape, offset, deformation)], 1)
    return history[:, -1:]


def flare(structure: Tensor, shape: Tensor) -> tuple[Tensor, Tensor]:
    """How a structure differs from its shape, and a mask of where either is near."""
    near = ((torch.maximum(structure.detach(), shape) + DEPTH) / 8 - 0.5).clamp(0, 1)
    return torch.tanh(structure / 8) - torch.tanh(shape / 8), near


def legibility_loss(structure: Tensor, batch: Batch, reach: float) -> Tensor:
    """The paper's equation 7: far from the outline and between strokes, the text stays as it is."""
    shape, deformation = batch.shape, batch.deformation
    weight = (shape - 3 - 14 * deformation).div(4).clamp(0, 1) + (-shape - 8 - reach * deformation).div(8).clamp(0, 1)
    # A hinge, unlike a loss on the mask, still pushes on something that has grown thick.
    return 3 * ((weight + 0.7 * gaps(shape)) * (1 - shape.sign() * structure / 2.5).relu()).mean()


def rebuild_loss(made: Tensor, real: Tensor) -> Tensor:
    """The term on plain distance never saturates, so it pulls back a network that has overshot."""
    return 2 * F.l1_loss(encode(made), encode(real)) + F.mse_loss(made / DEPTH, real / DEPTH)


def area_loss(made: Tensor, real: Tensor) -> Tensor:
    """Keeps coverage near the examples', which a critic of small patches lets drift, and distances within range."""
    ours, theirs = (F.avg_pool2d(torch.tanh(structure / 2.5), CROP // 3) for structure in (made, real))
    return 2 * F.mse_loss(ours, theirs) + (made.abs() / DEPTH - 1.1).relu().square().mean()
