"""What the alphabet network trains on, whichever fonts it is given."""

from dataclasses import dataclass
from typing import Protocol

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wildglyph.engine.alphabet.frame import bones

from ..loop import Lesson, Losses
from ..muon import Muon
from .network import AlphabetNet, LetterCritic, look

GLYPHS = 12  # Of each font in a batch. Each is drawn from a choice of the others.
_JUDGED = 4  # The critics see one font in so many.
_REDRAWN = 0.1  # The share of letters that are among their own samples.


@dataclass(frozen=True)
class Batch:
    letters: Tensor  # (fonts, glyphs)
    fields: Tensor
    shown: Tensor  # The fields as samples, with the faults of a scan.
    measures: Tensor


class Fonts(Protocol):
    def batch(self, fonts: int, glyphs: int) -> Batch: ...

    def fields(self, drawn: Tensor) -> Tensor:
        """What the network has drawn, in the terms of a batch."""

    def errors(self, drawn: Tensor, wanted: Tensor) -> Tensor:
        """How far each drawn field is from the one wanted: (fonts, glyphs)."""


class AlphabetLesson(Lesson):
    learning_rate = 2e-3
    critic_haste = 0.3
    recordable = False  # Skeletons are the engine's, in NumPy.
    surprise = 1e-3  # The price of a nat that the decoder is told about the true glyph.
    adversarial = 0.01
    generator: AlphabetNet
    critic: nn.ModuleList
    contested: Tensor

    def __init__(self, network: AlphabetNet, fonts: Fonts, batch: int = 16) -> None:
        design = network.design
        critics = [LetterCritic(3 if design.triplets else 1, 4, design.letters), LetterCritic(2, 2, design.letters)]
        super().__init__(network, nn.ModuleList(critics[: 1 + design.skeletons]))
        self._fonts, self._batch = fonts, batch
        self.register_buffer("contested", torch.zeros(()))

    def optimiser(self, network: nn.Module, rate: Tensor) -> torch.optim.Optimizer:
        return Muon(network, rate) if network is self.generator else super().optimiser(network, rate)

    def schedule(self, share: float) -> None:
        self.contested.fill_(min(1, 4 * share))

    def losses(self) -> Losses:
        network, design, device = self.generator, self.generator.design, self.contested.device
        with torch.autocast("cpu", enabled=False):
            batch = self._fonts.batch(self._batch, GLYPHS)
            skeletons = torch.from_numpy(bones(batch.shown.numpy())).to(device)
        letters, fields, shown, measures = (each.to(device) for each in vars(batch).values())
        placed = (torch.rand(len(letters), 1, device=device) < 0.6).float()
        seen = _sightings(batch.letters).to(device)
        samples = network.describe(shown, skeletons, letters, measures, placed)
        codes = network.plan(samples, letters, seen)
        losses, judged = {}, slice(max(1, len(letters) // _JUDGED))
        form = torch.zeros_like(network.likeliest(codes))
        if design.latent:
            form, nats = self._told(codes, samples.codes)
            losses["surprise"] = self.surprise * nats.mean()
            guess = network.likeliest(codes).detach()
            measured = torch.stack([network.measure(codes, each) for each in (form, guess)])
            losses["measures"] = (measured - measures).abs().mean()
        drawn, drawn_bones = network.draw(samples, letters, seen, codes, form, measures)
        losses["rebuild"] = self._fonts.errors(drawn, fields).mean()
        if design.skeletons:
            losses["skeleton"] = F.mse_loss(drawn_bones, skeletons)
        real = self._verdicts(fields[judged], skeletons[judged], shown[judged], letters[judged])
        fake = self._verdicts(self._fonts.fields(drawn[judged]), drawn_bones[judged], shown[judged], letters[judged])
        losses["adversarial"] = self.adversarial * self.contested * _least_squares(fake, 1)
        return Losses(losses, _least_squares(real, 1) + _least_squares(fake, 0))

    def _told(self, codes: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
        """Which form the true glyph has, and how surprising that is. A decoder that is told need not hedge its bets."""
        mean, spread = self.generator.posterior(torch.cat([codes, truth], 2)).float().chunk(2, 2)
        spread = (spread - 1).clamp(-5, 1)
        shares, means, spreads = self.generator.forms(codes)
        apart = ((mean[:, :, None] - means) ** 2 + (2 * spread).exp()[:, :, None]) / (2 * spreads).exp()
        divergences = (spreads - spread[:, :, None] + (apart - 1) / 2).sum(3)
        return mean + spread.exp() * torch.randn_like(mean), -(shares - divergences).logsumexp(2)

    def _verdicts(self, fields: Tensor, skeletons: Tensor, samples: Tensor, letters: Tensor) -> list[Tensor]:
        """The content critic sees a glyph between two real ones of its font; the skeleton critic, over its skeleton."""
        glyphs, letters = look(fields), letters.flatten()
        sides = [look(samples).roll(side, 1) for side in (-1, 1) if self.generator.design.triplets]
        verdicts: list[Tensor] = self.critic[0](torch.stack([glyphs, *sides], 2).flatten(0, 1), letters)
        if self.generator.design.skeletons:
            # Blurred, or the critic only learns that real skeletons are black and white.
            pair = torch.stack([F.avg_pool2d(glyphs, 2), 3 * F.avg_pool2d(skeletons, 3, 1, 1)], 2)
            verdicts += self.critic[1](pair.flatten(0, 1), letters)
        return verdicts

    def preview(self, generator: nn.Module) -> list[Tensor]:
        """Real glyphs, each row above those drawn from its first four."""
        assert isinstance(generator, AlphabetNet)
        batch = self._fonts.batch(10, 24)
        given = batch.shown[:, :4], torch.from_numpy(bones(batch.shown[:, :4].numpy())), batch.letters[:, :4]
        inputs = *given, batch.measures[:, :4], torch.ones(10, 1), batch.letters
        drawn, _ = generator(*(each.to(self.contested.device) for each in inputs))
        rows = torch.stack([batch.fields, drawn.cpu()], 1).flatten(0, 1)
        return list((rows[:, :, None] + 0.75).clamp(0, 1))


def _sightings(letters: Tensor) -> Tensor:
    """Which of its font's glyphs each glyph is drawn from: from one to all of the others, and at times itself."""
    fonts = len(letters)
    own = torch.eye(GLYPHS) * torch.where(torch.rand(fonts, GLYPHS, 1) < _REDRAWN, -9, 9)
    cases = torch.randn(fonts, GLYPHS, 1).clamp(-2, 2) * (letters < 26)[:, None]  # Users mostly draw in one case.
    ranks = (torch.rand(fonts, GLYPHS, GLYPHS) + cases + own).argsort(2).argsort(2)
    return (ranks < torch.randint(1, GLYPHS, (fonts, GLYPHS, 1))).float()


def _least_squares(verdicts: list[Tensor], target: float) -> Tensor:
    return torch.stack([((each - target) ** 2).mean() for each in verdicts]).mean()
