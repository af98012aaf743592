"""The alphabet's generator and critic. Tensors of glyphs are (fonts, glyphs, ...) unless they say otherwise."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wildglyph.engine.alphabet.frame import HAIR, SIDE, Measure, weight

from ..networks import convolution, leaky

_CODE = 256
_HEADS = 8
_FINE, _MIDDLE, _COARSE = 48, 96, 128  # Channels at 16, 8 and 4 cells a side.
_SEEN = 32  # The encoder's channels at 16 cells a side.
_BONE = 16
_LATENT = 32
_MODES = 4
_HIDDEN = -1e4  # A score that no attention is paid to.


@dataclass(frozen=True)
class Design:
    letters: int
    skeletons: bool = True
    triplets: bool = True
    latent: bool = True


class Samples(NamedTuple):
    """Glyphs as the encoder describes them."""

    letters: Tensor
    codes: Tensor
    middle: Tensor  # (fonts, glyphs, 8, 8, channels)
    fine: Tensor  # (fonts, glyphs, 16, 16, channels)


def _mlp(inputs: int, hidden: int, outputs: int, gain: float = 1) -> nn.Sequential:
    last = nn.Linear(hidden, outputs)
    last.weight.data *= gain
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), last)


def _table(rows: int, width: int, deviation: float) -> nn.Embedding:
    table = nn.Embedding(rows, width)
    table.weight.data *= deviation
    return table


def _cells(planes: Tensor, side: int) -> Tensor:
    """Fold (n, height, width) pictures into the channels of cells of this side."""
    cells = planes.shape[-1] // side
    return planes.reshape(-1, cells, side, cells, side).transpose(2, 3).flatten(3).permute(0, 3, 1, 2)


def _unfolded(features: Tensor, side: int) -> Tensor:
    """A pixel shuffle that keeps channels last in memory."""
    count, _, cells, _ = features.shape
    split = features.permute(0, 2, 3, 1).reshape(count, cells, cells, side, -1).transpose(2, 3)
    return split.reshape(count, cells * side, cells * side, -1).permute(0, 3, 1, 2)


def _planes(features: Tensor) -> Tensor:
    """(fonts, glyphs, height, width, channels) as a batch for convolutions."""
    return features.flatten(0, 1).permute(0, 3, 1, 2)


def look(fields: Tensor) -> Tensor:
    """A distance field as networks take it: mostly its outline."""
    return torch.tanh((fields + HAIR) / 1.5)


class _Encoder(nn.Module):
    def __init__(self, letters: int) -> None:
        super().__init__()
        self.stem = convolution(20, _SEEN)
        self.middle = convolution(_SEEN, _MIDDLE, stride=2)
        self.mix = convolution(_MIDDLE, _MIDDLE, gain=0.5)
        self.coarse = convolution(_MIDDLE, _COARSE, stride=2)
        self.letter = _table(letters, _CODE, 0.3)
        self.facts = _mlp(6, 128, _CODE)
        self.steer = nn.Linear(_CODE, _MIDDLE)
        self.code = nn.Linear(16 * _COARSE, _CODE)
        self.refine = _mlp(_CODE, 2 * _CODE, _CODE)

    def forward(self, fields: Tensor, bones: Tensor, letters: Tensor, facts: Tensor) -> Samples:
        known = self.letter(letters) + self.facts(facts)
        planes = torch.cat([_cells(look(fields).flatten(0, 1), 4), _cells(bones.flatten(0, 1), 2)], 1)
        fine = leaky(self.stem(planes))
        middle = self.middle(fine) + self.steer(known).flatten(0, 1)[..., None, None]
        middle = middle + self.mix(leaky(middle))
        coarse = leaky(self.coarse(leaky(middle))).permute(0, 2, 3, 1)
        codes = known + self.code(coarse.reshape(*letters.shape, -1))
        codes = F.layer_norm(codes + self.refine(codes), (_CODE,))
        return Samples(
            letters, codes, *(each.permute(0, 2, 3, 1).unflatten(0, letters.shape) for each in (middle, fine))
        )


class _Consultation(nn.Module):
    """Each wanted letter attends to the samples, with a learned leaning for each pair of letters."""

    def __init__(self, letters: int) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(_CODE, _CODE), nn.Linear(_CODE, _CODE)
        self.key, self.value = nn.Linear(_CODE, _CODE, bias=False), nn.Linear(_CODE, _CODE)
        self.kinship = _table(letters**2, _HEADS, 0)
        self.think = _mlp(_CODE, 2 * _CODE, _CODE)

    def forward(self, codes: Tensor, samples: Tensor, pairs: Tensor, hidden: Tensor) -> Tensor:
        parts = self.query(F.layer_norm(codes, (_CODE,))), self.key(samples), self.value(samples)
        query, key, value = (each.unflatten(2, (_HEADS, -1)).transpose(1, 2) for each in parts)
        scores = query @ key.transpose(2, 3) / 8 + 8 * self.kinship(pairs).permute(0, 3, 1, 2) + hidden[:, None]
        codes = codes + self.out((scores.softmax(3) @ value).transpose(1, 2).flatten(2))
        return codes + self.think(F.layer_norm(codes, (_CODE,)))  # type: ignore[no-any-return]


class _Block(nn.Module):
    """A residual block that a glyph's code steers."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = convolution(width, width), convolution(width, width, gain=0.3)
        self.steer = nn.Linear(_CODE, 2 * width)

    def forward(self, features: Tensor, codes: Tensor) -> Tensor:
        gain, shift = self.steer(codes)[..., None, None].chunk(2, 1)
        return features + self.second(F.silu(torch.addcmul(shift, self.first(features), 1 + gain)))  # type: ignore[no-any-return]


class _Borrowing(nn.Module):
    """Each place in a glyph attends to every place in the samples: a serif is found wherever it was drawn."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(_MIDDLE, 32), nn.Linear(_MIDDLE, 32)
        self.value, self.out = nn.Linear(_MIDDLE, 64), nn.Linear(64, _MIDDLE)
        self.places = nn.Parameter(0.5 * torch.randn(8, 8, 32))

    def forward(self, features: Tensor, samples: Tensor, hidden: Tensor) -> Tensor:
        fonts, wanted, _ = hidden.shape
        own = features.permute(0, 2, 3, 1).reshape(fonts, wanted, 8, 8, _MIDDLE)
        query = (self.query(F.layer_norm(own, (_MIDDLE,))) + self.places).flatten(1, 3) / 6
        samples = F.layer_norm(samples, (_MIDDLE,))
        key, value = (self.key(samples) + self.places).flatten(1, 3), self.value(samples).flatten(1, 3)
        scores = (query @ key.transpose(1, 2)).unflatten(1, (wanted, 64))
        shares = (scores + hidden.to(scores.dtype).repeat_interleave(64, 2)[:, :, None]).softmax(3)
        return _planes(self.out(shares.flatten(1, 2) @ value).unflatten(1, (wanted, 8, 8)))


class AlphabetNet(nn.Module):
    """`describe` the samples, `plan` each wanted letter from them, settle on one of its forms, and `draw` it."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.encoder = _Encoder(design.letters)
        self.letter = _table(design.letters, _CODE, 0.3)
        self.consultations = nn.ModuleList(_Consultation(design.letters) for _ in range(3))
        self.prior = _mlp(_CODE, _CODE, _MODES * (2 * _LATENT + 1), 0.3)
        self.posterior = _mlp(2 * _CODE, _CODE, 2 * _LATENT)
        self.form = nn.Linear(_LATENT, _CODE)
        self.measurer = _mlp(_CODE, _CODE, len(Measure), 0.1)
        self.proportions = _mlp(2, 128, _CODE)
        self.settle = _mlp(_CODE, 2 * _CODE, _CODE)
        self.sides = nn.Linear(_CODE, 2 * 32)
        self.side_keys = nn.Linear(_CODE, 32, bias=False)
        self.side_kinship = _table(design.letters**2, 2, 0)
        self.seed = nn.Linear(_CODE, 16 * _COARSE)
        self.coarse, self.middle, self.fine = _Block(_COARSE), _Block(_MIDDLE), _Block(_FINE)
        self.to_middle, self.to_fine = convolution(_COARSE, 4 * _MIDDLE, 1), convolution(_MIDDLE, 4 * _FINE, 1)
        self.beside_middle = nn.ModuleList(convolution(_MIDDLE, _MIDDLE, 1, gain=0.3) for _ in range(2))
        self.beside_fine = nn.ModuleList(convolution(_SEEN, _FINE, 1, gain=0.3) for _ in range(2))
        self.borrow = _Borrowing()
        self.to_bone, self.bone = convolution(_MIDDLE, 4 * _BONE, 1), convolution(_BONE, 4, gain=0.3)
        self.from_bone = convolution(4, _FINE)
        self.head = convolution(_FINE, 16, gain=0.3)

    def forward(
        self, fields: Tensor, bones: Tensor, letters: Tensor, measures: Tensor, placed: Tensor, wanted: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The fields and measures of the `wanted` letters, each in its likeliest form."""
        samples = self.describe(fields, bones, letters, measures, placed)
        seen = torch.ones_like(self._pairs(samples, wanted), dtype=fields.dtype)
        codes = self.plan(samples, wanted, seen)
        form = self.likeliest(codes) * float(self.design.latent)
        measures = self.measure(codes, form) * float(self.design.latent)
        return self.draw(samples, wanted, seen, codes, form, measures)[0], measures

    def describe(self, fields: Tensor, bones: Tensor, letters: Tensor, measures: Tensor, placed: Tensor) -> Samples:
        """Of the measures, only a sample's proportions count, unless it is `placed`: 1 if its size is known, or 0."""
        height, bottom = measures[..., Measure.HEIGHT], measures[..., Measure.BOTTOM]
        facts = [
            2 * (measures[..., Measure.WIDTH] - height),
            2 * (weight(fields).log() - 2),
            placed.expand_as(height),
            *(placed * each for each in (4 * height, 4 * bottom, 4 * (height.exp() + bottom - 1))),
        ]
        return self.encoder(fields, bones * float(self.design.skeletons), letters, torch.stack(facts, 2))  # type: ignore[no-any-return]

    def plan(self, samples: Samples, letters: Tensor, seen: Tensor) -> Tensor:
        """A code for each letter, from the samples that it may see: `seen` is (fonts, letters, samples), 1 or 0."""
        codes, pairs = self.letter(letters), self._pairs(samples, letters)
        for consultation in self.consultations:
            codes = consultation(codes, samples.codes, pairs, _HIDDEN * (1 - seen))
        return F.layer_norm(codes, (_CODE,))

    def forms(self, codes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What the samples leave open, as a mixture of Gaussians: log shares, means and log deviations."""
        mixture = self.prior(codes).float().unflatten(2, (_MODES, -1))
        return mixture[..., 0].log_softmax(2), mixture[..., 1 : 1 + _LATENT], mixture[..., 1 + _LATENT :].clamp(-4, 2)

    def likeliest(self, codes: Tensor) -> Tensor:
        shares, means, _ = self.forms(codes)
        return (F.one_hot(shares.argmax(2), _MODES)[..., None] * means).sum(2)

    def measure(self, codes: Tensor, form: Tensor) -> Tensor:
        return self.measurer(codes + self.form(form)).float()  # type: ignore[no-any-return]

    def draw(
        self, samples: Samples, letters: Tensor, seen: Tensor, codes: Tensor, form: Tensor, measures: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The distance fields, and the skeletons that they were drawn around."""
        width, height, thickness = measures[..., :3].unbind(2)
        proportions = torch.stack([width - height, thickness - torch.maximum(width, height) + 2], 2)
        codes = codes + self.form(form) + self.proportions(2 * proportions)
        codes = F.layer_norm(codes + self.settle(codes), (_CODE,))
        hidden, each = _HIDDEN * (1 - seen), codes.flatten(0, 1)
        sides = self._sides(samples, letters, hidden, codes)

        features = self.coarse(_planes(self.seed(codes).unflatten(2, (4, 4, _COARSE))), each)
        features = self._flanked(_unfolded(self.to_middle(features), 2), sides, samples.middle, self.beside_middle)
        middle = self.middle(features + self.borrow(features, samples.middle, hidden), each)
        features = self._flanked(_unfolded(self.to_fine(middle), 2), sides, samples.fine, self.beside_fine)
        bones = torch.sigmoid(self.bone(F.silu(_unfolded(self.to_bone(middle), 2))) - 2)
        if self.design.skeletons:
            features = features + self.from_bone(bones)
        fields = 4 * _unfolded(self.head(F.silu(self.fine(features, each))), 4).float()
        shape = letters.shape
        return fields.reshape(*shape, SIDE, SIDE), _unfolded(bones, 2).float().reshape(*shape, SIDE // 2, SIDE // 2)

    def _pairs(self, samples: Samples, letters: Tensor) -> Tensor:
        return letters[:, :, None] * self.design.letters + samples.letters[:, None]

    def _sides(self, samples: Samples, letters: Tensor, hidden: Tensor, codes: Tensor) -> list[Tensor]:
        """The triplet: each letter's share of every sample in the neighbour to its left, and in that to its right."""
        if not self.design.triplets:
            return []
        keys = self.side_keys(samples.codes).transpose(1, 2) / 4
        kinship = 8 * self.side_kinship(self._pairs(samples, letters))
        queries = self.sides(codes).chunk(2, 2)
        return [(query @ keys + kinship[..., side] + hidden).softmax(2) for side, query in enumerate(queries)]

    @staticmethod
    def _flanked(features: Tensor, sides: list[Tensor], samples: Tensor, layers: nn.ModuleList) -> Tensor:
        for shares, layer in zip(sides, layers, strict=False):
            features = features + layer(_planes(torch.unflatten(shares @ samples.flatten(2), 2, samples.shape[2:])))
        return features


class LetterCritic(nn.Module):
    """Judges stacked (n, planes, height, width) pictures of a letter: patch by patch, and as a whole."""

    def __init__(self, planes: int, cell: int, letters: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(planes, 32, cell, cell)
        self.layers = nn.ModuleList([convolution(32, 48, stride=2), convolution(48, 64, stride=2)])
        self.local = convolution(48, 1, gain=0.3)
        self.whole = nn.Linear(16 * 64, 128)
        self.letter = _table(letters, 128, 0.02)

    def forward(self, planes: Tensor, letters: Tensor) -> list[Tensor]:
        patches = leaky(self.layers[0](leaky(self.stem(planes))))
        whole = leaky(self.whole(leaky(self.layers[1](patches)).flatten(1)))
        return [self.local(patches).float().flatten(1), (whole * self.letter(letters)).sum(1, keepdim=True).float()]
