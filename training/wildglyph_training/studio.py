"""Prepares what each of a style's networks trains on, only when a stage asks for it."""

from functools import cached_property, partial
from itertools import product
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from wildglyph.engine import WildglyphError
from wildglyph.engine.fields import COARSE, DEPTH, HISTORY, REACH
from wildglyph.engine.pieces import Pieces

from .cutting import cut_pieces
from .footage import outlined, read_footage
from .glyph import Material, style_words
from .laying import Drips, Hanging, Plumes, Undergrowth
from .lettering import lettering
from .networks import SketchNet
from .noises import NoiseBank
from .pairs import laid_pairs, plain_pairs, sketched_pairs
from .planes import coarsen, refine, resize
from .predict import NOISE_FRAMES
from .recipe import Recipe
from .sketch import LEVELS, sketch

_ZOOMS = tuple(product((0.7, 0.8, 0.92, 1.05, 1.2), (0.85, 1.0, 1.2)))  # Across and down: one photo must go far.


class Studio:
    def __init__(self, recipe: Recipe, footage: Path, sketch: Path, device: torch.device) -> None:
        self._recipe, self._footage, self._device = recipe, footage, device
        self._structure_frames = read_footage(recipe.structure, footage).to(device)
        self._texture_frames = read_footage(recipe.texture, footage).to(device)
        self.moving = len(self._structure_frames) > 1
        if self.moving and len(self._structure_frames) <= HISTORY:
            raise WildglyphError(f"A clip needs more than {HISTORY} frames.")
        if recipe.laying and not self.moving:
            raise WildglyphError("[laying] is for a clip. A photo's pieces are laid as its first [[scatter]] says.")
        if not sketch.is_file():
            raise WildglyphError(f"The sketch module {sketch} is missing: `wildglyph-train sketch` makes it.")
        self._sketch = SketchNet().to(device)
        self._sketch.load_state_dict(load_file(sketch))

    @cached_property
    def material(self) -> Material:
        recipe = self._recipe
        torch.manual_seed(recipe.seed)
        structure = outlined(self._structure_frames, recipe.structure)[:, 4:]
        sketched = examples = sketched_pairs(partial(sketch, self._sketch), structure)
        if self._undergrowth:
            examples = laid_pairs(self._undergrowth, self._words)
        elif recipe.laying and recipe.flow.rise < 0 and recipe.laying.drips:
            examples = laid_pairs(Drips(coarsen(structure)[:, 0], recipe.laying), self._words)
        elif recipe.laying and recipe.flow.rise < 0:
            examples = laid_pairs(Hanging(Plumes.cut(structure.flip(2), recipe.laying)), self._words)
        elif recipe.laying:
            examples = laid_pairs(Plumes.cut(structure, recipe.laying), self._words)
        reach = min(1.2 * recipe.laying.reach, 0.7 * REACH) if recipe.laying else DEPTH
        return Material(sketched, examples, plain_pairs(self._words), self._coarse_noise, reach)

    @cached_property
    def pieces(self) -> Tensor:
        return torch.cat([cut_pieces(cut, self._footage) for cut in self._recipe.pieces]).to(self._device)

    def reference(self) -> Tensor:
        """Premultiplied RGBA and, as the glyph networks would give it, the structure."""
        if self._undergrowth and self._recipe.texture == self._recipe.structure:
            torch.manual_seed(self._recipe.seed)
            levels = [LEVELS[index % len(LEVELS)] for index in range(len(self._words))]
            pictures = torch.stack(
                [self._undergrowth.paint(word[0], level) for word, level in zip(self._words, levels, strict=True)]
            )
        else:
            views = list(product(((), (3,)), _ZOOMS))
            frames = _spaced(self._texture_frames, len(views))
            pictures = _stack(
                [
                    outlined(frame.flip(axes), self._recipe.texture, zoom)
                    for frame, (axes, zoom) in zip(frames, views, strict=True)
                ]
            )
        return torch.cat([pictures[:, :4], refine(coarsen(pictures[:, 4:].clamp(-DEPTH, DEPTH)))], 1)

    def styled_words(self, network: nn.Module) -> Tensor:
        """A trained network's structures at every level, with their shapes."""
        parts = []
        for index, level in enumerate(LEVELS):
            words = self._words[index % len(self._words) :: len(LEVELS)]
            structure = refine(style_words(network, coarsen(words), level, self._coarse_noise))
            parts.append(torch.cat([structure, words], 1))
        return torch.cat(parts)

    def sharp_pictures(self) -> Tensor:
        """The texture's source, shrunk by a little and by more so that its edges are crisp."""
        views = list(product(((), (3,), (2,)), (0.7, 0.85, 1.0)))
        pairs = zip(_spaced(self._texture_frames, len(views)), views, strict=True)
        return _stack([resize(frame.flip(axes), zoom, zoom).clamp(0, 1) for frame, (axes, zoom) in pairs])

    def fine_noise(self) -> NoiseBank:
        return NoiseBank(self._recipe.flow, 1, 48, None, self._device)

    @cached_property
    def _words(self) -> Tensor:
        return lettering(self._recipe.lettering, self._recipe.seed, self._recipe.plain_font).to(self._device)

    @cached_property
    def _coarse_noise(self) -> NoiseBank:
        frames, rate = (NOISE_FRAMES, self._recipe.rate) if self.moving else (48, None)
        return NoiseBank(self._recipe.flow, COARSE, frames, rate, self._device)

    @cached_property
    def _undergrowth(self) -> Undergrowth | None:
        if self.moving or not self._recipe.scatter:
            return None
        layer = self._recipe.scatter[0]
        pictures = list(self.pieces[list(layer.pieces), :4].cpu().numpy())
        return Undergrowth(Pieces(layer, pictures), self._recipe.structure.threshold)


def _spaced(frames: Tensor, count: int) -> list[Tensor]:
    """Batches of one frame, from all through a clip."""
    return [frames[index * len(frames) // count][None] for index in range(count)]


def _stack(batches: list[Tensor]) -> Tensor:
    """Bring pictures to one even size by padding with NaN, which keeps crops away: any filler would be learned."""
    height, width = (-(-max(batch.shape[axis] for batch in batches) // 4) * 4 for axis in (2, 3))
    return torch.cat(
        [F.pad(batch, (0, width - batch.shape[3], 0, height - batch.shape[2]), value=torch.nan) for batch in batches]
    )
