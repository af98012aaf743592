"""Prepares what each of a style's networks trains on, only when a stage asks for it."""

from functools import cached_property
from itertools import product
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from wildglyph.engine import WildglyphError
from wildglyph.engine.fields import COARSE, DEPTH, HISTORY, REACH

from .footage import read_footage
from .glyph import Material, style_words
from .laying import Plumes, Sprigs
from .lettering import lettering
from .networks import SketchNet
from .noises import NoiseBank
from .pairs import laid_pairs, plain_pairs, sketched_pairs
from .planes import coarsen, outline, refine, resize
from .predict import NOISE_FRAMES
from .recipe import Recipe, Source
from .sketch import LEVELS

_ZOOMS = tuple(product((0.7, 0.8, 0.92, 1.05, 1.2), (0.85, 1.0, 1.2)))  # Across and down: one photo must go far.


class Studio:
    def __init__(self, recipe: Recipe, footage: Path, sketch: Path, device: torch.device) -> None:
        self._recipe, self._device = recipe, device
        self._structure_frames = read_footage(recipe.structure, footage).to(device)
        self._texture_frames = read_footage(recipe.texture, footage).to(device)
        self.moving = len(self._structure_frames) > 1
        if self.moving and len(self._structure_frames) <= HISTORY:
            raise WildglyphError(f"A clip needs more than {HISTORY} frames.")
        if recipe.laying and not self.moving and not recipe.laying.sprigs:
            raise WildglyphError("To lay pieces of a photo, the recipe must list its sprigs.")
        if not sketch.is_file():
            raise WildglyphError(f"The sketch module {sketch} is missing: `wildglyph-train sketch` makes it.")
        self._sketch = SketchNet().to(device)
        self._sketch.load_state_dict(load_file(sketch))

    @cached_property
    def material(self) -> Material:
        recipe = self._recipe
        torch.manual_seed(recipe.seed)
        structure = _outlined(self._structure_frames, recipe.structure)[:, 4:]
        sketched = examples = sketched_pairs(self._sketch, structure)
        if recipe.laying:
            examples = laid_pairs(self._sprigs or Plumes.cut(structure, recipe.laying), self._words)
        reach = min(1.2 * recipe.laying.reach, 0.7 * REACH) if recipe.laying else DEPTH
        return Material(sketched, examples, plain_pairs(self._words), self._coarse_noise, reach)

    def reference(self) -> Tensor:
        """Premultiplied RGBA and, as the glyph networks would give it, the structure."""
        if self._sprigs and self._recipe.texture == self._recipe.structure:
            levels = [LEVELS[index % len(LEVELS)] for index in range(len(self._words))]
            pictures = torch.stack(
                [self._sprigs.paint(word[0], level) for word, level in zip(self._words, levels, strict=True)]
            )
        else:
            frames = self._texture_frames[:: max(1, len(self._texture_frames) // 8)]
            pictures = _stack(
                [
                    _outlined(view, self._recipe.texture, zoom)
                    for view, zoom in product((frames, frames.flip(3)), _ZOOMS)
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
        frames = self._texture_frames[:: max(1, len(self._texture_frames) // 4)]
        views = product((frames, frames.flip(3), frames.flip(2)), (0.7, 0.85, 1.0))
        return _stack([resize(view, zoom, zoom).clamp(0, 1) for view, zoom in views])

    def fine_noise(self) -> NoiseBank:
        return NoiseBank(self._recipe.flow, 1, 48, None, self._device)

    @cached_property
    def _words(self) -> Tensor:
        return lettering(self._recipe.lettering, self._recipe.seed).to(self._device)

    @cached_property
    def _coarse_noise(self) -> NoiseBank:
        frames, rate = (NOISE_FRAMES, self._recipe.rate) if self.moving else (48, None)
        return NoiseBank(self._recipe.flow, COARSE, frames, rate, self._device)

    @cached_property
    def _sprigs(self) -> Sprigs | None:
        laying = self._recipe.laying
        if self.moving or not laying:
            return None
        with torch.random.fork_rng([self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(self._recipe.seed)  # The same whichever stage asks first.
            return Sprigs(self._structure_frames, self._recipe.structure, laying)


def _outlined(frames: Tensor, source: Source, zoom: tuple[float, float] = (1, 1)) -> Tensor:
    """RGBA in style pixels, with its structure as a fifth channel."""
    picture = resize(frames, source.scale[0] * zoom[0], source.scale[1] * zoom[1]).clamp(0, 1)
    return torch.cat([picture, outline(picture[:, 3:], source.threshold, source.smoothing)], 1)


def _stack(batches: list[Tensor]) -> Tensor:
    """Bring pictures to one even size by padding with NaN, which keeps crops away: any filler would be learned."""
    height, width = (-(-max(batch.shape[axis] for batch in batches) // 4) * 4 for axis in (2, 3))
    return torch.cat(
        [F.pad(batch, (0, width - batch.shape[3], 0, height - batch.shape[2]), value=torch.nan) for batch in batches]
    )
