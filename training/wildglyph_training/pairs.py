"""Training pairs for the glyph networks: a plain shape, and the structure it should become at each deformation."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine.fields import ALIGN, COARSE, DEPTH, HISTORY, REACH

from .laying import Drips, Hanging, Plumes, Undergrowth
from .planes import choose, coarsen, distance, windows
from .sketch import LEVELS

CROP = 96  # On the coarse grid.


@dataclass(frozen=True)
class Batch:
    shape: Tensor
    frames: Tensor  # Consecutive structures, as channels.
    deformation: Tensor

    def __add__(self, other: "Batch") -> "Batch":
        return Batch(*(torch.cat(parts) for parts in zip(vars(self).values(), vars(other).values(), strict=True)))


class Pairs:
    def __init__(self, bank: Tensor) -> None:
        """`bank` is (items, levels, shape and frames, height, width): distances on the coarse grid, in 16 bits."""
        self.bank = bank
        self.deformations = bank.new_tensor(LEVELS, dtype=torch.float32)
        near = bank[:, -1, 0, ::4, ::4]
        # What is sparse and quick leaves no sketch, and then any place will do.
        self._places = ((near >= min(1 - CROP // 2, float(near.max()))) & (near < 8)).nonzero() * bank.new_tensor(
            [1, 4, 4], dtype=torch.long
        )

    def places(self, count: int) -> Tensor:
        """(count, 4): item, y, x, and whether to mirror."""
        mirror = torch.randint(2, (count, 1), device=self.bank.device)
        return torch.cat([choose(self._places, count), mirror], 1)

    def at(self, places: Tensor, level: Tensor) -> Batch:
        image = places[:, :1] * len(LEVELS) + level[:, None]
        crops = windows(self.bank.flatten(0, 1), torch.cat([image, places[:, 1:3]], 1), CROP)
        crops = torch.where(places[:, 3, None, None, None] > 0, crops.flip(3), crops)
        return Batch(crops[:, :1], crops[:, 1:], self.deformations[level].view(-1, 1, 1, 1))

    def draw(self, count: int, levels: Tensor) -> Batch:
        return self.at(self.places(count), choose(levels, count))


def sketched_pairs(sketch: Callable[[Tensor, float], Tensor], structure: Tensor) -> Pairs:
    """The paper's pairs: the footage's sketch, and the footage. `structure` is (frames, 1, height, width)."""
    photo = len(structure) == 1
    structure = coarsen(structure)
    if not photo:  # Room for what the sketch adds, and for whole crops.
        structure = F.pad(structure, (CROP // 4,) * 4, value=-REACH)
    height, width = (-side % (ALIGN // COARSE) for side in structure.shape[2:])
    structure = F.pad(structure, (0, width, 0, height), "replicate")
    masks = (structure / COARSE + 0.5).clamp(0, 1)
    sketches = torch.stack([(distance(sketch(masks, level), REACH // COARSE) * COARSE).half() for level in LEVELS], 1)
    length = 1 if photo else HISTORY + 1
    frames = structure[:, 0].clamp(-DEPTH, DEPTH).half().unfold(0, length, 1).permute(0, 3, 1, 2)
    return Pairs(
        torch.cat([sketches[length - 1 :].clamp(max=DEPTH), frames[:, None].expand(-1, len(LEVELS), -1, -1, -1)], 2)
    )


def laid_pairs(pieces: Plumes | Hanging | Drips | Undergrowth, words: Tensor) -> Pairs:
    """Lettering, and pieces of the footage laid along it."""
    items = (torch.cat([coarsen(word), pieces.lay(word[0], level)]) for word in words for level in LEVELS)
    first = next(items)
    bank = first.new_empty((len(words), len(LEVELS), *first.shape), dtype=torch.half)
    for slot, item in zip(bank.flatten(0, 1), chain([first], items), strict=True):  # Stacking would hold them twice.
        slot.copy_(item)
    return Pairs(bank)


def plain_pairs(words: Tensor) -> Pairs:
    """Lettering with no target."""
    return Pairs(coarsen(words).half()[:, None].repeat(1, len(LEVELS), 1, 1, 1))
