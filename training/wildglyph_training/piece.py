"""Trains the piece network: each code must give its cut piece, and a cross of two must look like one of them."""

from itertools import cycle, islice

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wildglyph.engine.pieces import CODE_SIDE, blend
from wildglyph.engine.scatter import Layer

from .features import Features, style_loss
from .loop import Lesson, Losses
from .networks import PIECE_SIDE, PieceNet
from .planes import choose, windows

_CROP = 12  # Cells of the code.
_CELL = PIECE_SIDE // CODE_SIDE
_CROSSES = 96


class PieceLesson(Lesson):
    generator: PieceNet
    learning_rate = 3e-3

    def __init__(
        self, network: PieceNet, pieces: Tensor, layers: tuple[Layer, ...], features: Features, batch: int
    ) -> None:
        """`pieces` are as `cut_pieces` gives them."""
        super().__init__(network)
        self._pieces, self._features, self._batch = pieces, features, batch
        chance, count = np.random.default_rng(0), len(pieces)
        families = cycle([family for layer in layers for family in layer.families])
        crosses = [blend(family, count, chance) for family in islice(families, _CROSSES)]
        self._crosses = torch.from_numpy(np.stack(crosses)).to(pieces.device)
        ink = F.max_pool2d(pieces[:, 3], _CELL)
        self._places = torch.cat([(ink > 0.02).nonzero()] * 3 + [(ink <= 0.02).nonzero()[::2]])
        self._crossed = (
            torch.einsum("bnyx,nyx->byx", self._crosses, F.avg_pool2d(pieces[:, 3], _CELL)) > 0.05
        ).nonzero()

    def losses(self) -> Losses:
        network, few = self.generator, max(1, self._batch // 4)
        places, crossed = choose(self._places, self._batch), choose(self._crossed, few)
        real, outline = windows(self._pieces, places * _scale(places), _CROP * _CELL).split_with_sizes([4, 1], 1)
        codes = torch.cat(
            [
                windows(network.codes, places, _CROP),
                windows(network.crossed(self._crosses[crossed[:, 0]]), _own(crossed), _CROP),
            ]
        )
        logits = network.logits(codes)
        real, outline, logits = (each[..., _CELL:-_CELL, _CELL:-_CELL] for each in (real, outline, logits))
        rebuilt, made = network.paint(logits).split_with_sizes([self._batch, few])
        error = rebuilt - real
        ground = torch.rand(few, 1, 1, 1, device=real.device).square()
        theirs, same, new = (self._features(each, ground) for each in (real[:few], rebuilt[:few], made))
        # Where alpha's logit is a distance, a cross of two outlines is an outline and not a double exposure.
        apart = (logits[: self._batch, 3:] - (2.5 * outline).clamp(-12, 12).nan_to_num()) * outline.isfinite()
        return Losses(
            {
                "rebuild": 10 * error.abs().mean() + 0.3 * sum(map(F.l1_loss, same, theirs)),
                "edges": 10 * (error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()),
                "outline": 0.03 * apart.abs().mean(),
                "style": 0.05 * style_loss(new, made[:, 3:].detach(), theirs, real[:few, 3:]),
                "range": 0.01 * (logits[:, :3].abs() - 6).relu().square().mean(),
            }
        )

    def preview(self, generator: nn.Module) -> list[Tensor]:
        assert isinstance(generator, PieceNet)
        return [
            self._pieces[:6, :4],
            generator.paint(generator.logits(generator.codes[:6])),
            generator(self._crosses[:6]),
        ]


def _scale(places: Tensor) -> Tensor:
    """From (image, y, x) in cells to pixels."""
    return 1 + (_CELL - 1) * torch.arange(3, device=places.device).clamp(max=1)


def _own(places: Tensor) -> Tensor:
    """The same places, each in an image of its own."""
    return torch.cat([torch.arange(len(places), device=places.device)[:, None], places[:, 1:]], 1)
