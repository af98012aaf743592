"""From a recipe to a style file, one network after another."""

import copy
import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import nn

from wildglyph.engine import Card, Style, WildglyphError

from .detail import DetailLesson
from .export import export, load_weights, stored_widths, to_onnx
from .features import Features
from .glyph import GlyphLesson
from .loop import CHECKPOINT, Lesson, fit
from .networks import TEXTURE_WIDTHS, DetailNet, GlyphNet, PieceNet, PredictNet, TextureNet, turn_over
from .overseer import Overseer
from .piece import PieceLesson
from .predict import PredictLesson
from .recipe import Recipe
from .studio import Studio
from .texture import TextureLesson

_ON_CARD = ("name", "description", "credit", "rate", "flow", "stir", "luminous", "gain", "inset", "scatter")


@dataclass(frozen=True, kw_only=True)
class Paths:
    footage: Path
    sketch: Path
    work: Path  # Checkpoints, finished networks and previews.
    out: Path
    features: Path | None = None


@dataclass(frozen=True)
class _Stage:
    network: nn.Module
    inputs: object  # The settings that its training depends on.
    lesson: Callable[[], Lesson]


def build_style(recipe: Recipe, paths: Paths, device: torch.device) -> None:
    """Train whatever the work folder does not hold yet, then export."""
    build = Build(recipe, paths, device)
    for name in build.card.networks:
        build.train(name, Overseer())
    build.export()


class Build:
    """A style's networks, each as it starts or as the work folder has it."""

    def __init__(self, recipe: Recipe, paths: Paths, device: torch.device) -> None:
        self._recipe, self._paths, self._device = recipe, paths, device
        self._studio = Studio(recipe, paths.footage, paths.sketch, device)
        source = "clip" if self._studio.moving else "photo"
        self.card = card = Card(source=source, **{key: getattr(recipe, key) for key in _ON_CARD})
        if not all(recipe.steps.get(name, 0) > 0 for name in card.networks):
            raise WildglyphError(f"The recipe needs steps for {', '.join(card.networks)}.")
        if card.codes != (marks := sum(len(cut.marks) for cut in recipe.pieces)):
            raise WildglyphError(f"The recipe marks {marks} pieces, but its layers are numbered for {card.codes}.")
        self._starts = _starts(recipe, card)
        for folder in (paths.work, paths.out.parent):
            folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(recipe.seed)
        self._stages = self._plan()
        self._exported: dict[str, bytes] = {}
        for name in card.networks:
            self._load(name)

    def finished(self, name: str) -> bool:
        return self._weights(name).exists()

    def begun(self, name: str) -> bool:
        return self._weights(name).with_suffix(CHECKPOINT).exists()

    def train(self, name: str, overseer: Overseer) -> None:
        if not self.finished(name):
            torch.manual_seed(self._recipe.seed)
            lesson, steps = self._stages[name].lesson(), self._recipe.steps[name]
            fit(lesson, steps, self._recipe.seed, self._device, self._weights(name), overseer)
            self._load(name)

    def export(self, learning: dict[str, nn.Module] | None = None, **notes: Any) -> None:
        """`learning` are networks to take as they now stand. `notes` go on the card."""
        record = {}
        for name in filter(self.finished, self.card.networks):
            with safe_open(self._weights(name), "pt") as file:
                record[name] = file.metadata()
        models = {name: to_onnx(network) for name, network in (learning or {}).items()}
        for name in set(self.card.networks) - {*models, *self._exported}:
            network = self._stages[name].network
            if isinstance(network, TextureNet) and not (self.finished(name) or network.look.warm):
                network = copy.copy(network)
                network.look = network.look.plain()  # Or it would show the colours of the style it starts from.
            self._exported[name] = to_onnx(network)
        card = replace(self.card, training={"recipe": asdict(self._recipe), "networks": record, **notes})
        export(card, {name: (self._exported | models)[name] for name in card.networks}, self._paths.out)

    @cached_property
    def _features(self) -> Features:
        return Features(self._paths.features, self._device)

    def _plan(self) -> dict[str, _Stage]:
        recipe, studio, batch, starts = self._recipe, self._studio, self._recipe.batch, self._starts
        # A clip's glyph network only has to light the fire, and behind pieces it only fills the chinks.
        widths = {"glyph": (16, 24, 32) if studio.moving or recipe.scatter else (48, 72, 96), "texture": TEXTURE_WIDTHS}
        widths |= {name: stored_widths(starts[name].networks[name]) for name in widths if name in starts}
        widths |= recipe.widths
        glyph, predict, detail = GlyphNet(widths["glyph"]), PredictNet(), DetailNet()
        texture, piece = TextureNet(recipe.look, widths["texture"]), PieceNet(self.card.codes)
        laid = recipe.laying if studio.moving else (recipe.pieces, recipe.scatter[:1])
        shaping = (recipe.structure, laid, recipe.flow, recipe.rate, recipe.lettering, recipe.plain_font)
        return {
            "piece": _Stage(
                piece,
                (recipe.pieces, sorted({layer.families for layer in recipe.scatter})),
                lambda: PieceLesson(piece, studio.pieces, recipe.scatter, self._features, batch),
            ),
            "glyph": _Stage(
                glyph, shaping, lambda: GlyphLesson(glyph, studio.material, self._features, batch, "glyph" in starts)
            ),
            "predict": _Stage(
                predict,
                shaping,
                lambda: PredictLesson(predict, studio.material, self._features, batch, "predict" in starts),
            ),
            "texture": _Stage(
                texture,
                (shaping, recipe.texture, recipe.look.softness, recipe.look.solid),
                lambda: TextureLesson(
                    texture,
                    studio.reference(),
                    studio.styled_words(predict if studio.moving else glyph),
                    studio.fine_noise(),
                    self._features,
                    batch,
                ),
            ),
            "detail": _Stage(detail, recipe.texture, lambda: DetailLesson(detail, studio.sharp_pictures(), batch)),
        }

    def _weights(self, name: str) -> Path:
        """The name carries the settings, so that editing a recipe retrains what the edit affects."""
        recipe = self._recipe
        settings = (recipe.seed, recipe.batch, recipe.steps[name], recipe.widths.get(name), recipe.start)
        key = hashlib.sha256(repr((self._stages[name].inputs, settings)).encode()).hexdigest()[:8]
        return self._paths.work / f"{name}-{key}.safetensors"

    def _load(self, name: str) -> None:
        network = self._stages[name].network.to(self._device)
        self._exported.pop(name, None)
        if self.finished(name):
            network.load_state_dict(load_file(self._weights(name)))
        elif start := self._starts.get(name):
            load_weights(network, start.networks[name])
            if name not in {"detail", "piece"} and start.card.flow.rise * self._recipe.flow.rise < 0:
                turn_over(network)


def _starts(recipe: Recipe, card: Card) -> dict[str, Style]:
    """The style that each network starts from, where it has one."""
    opened = cache(Style.open)
    if isinstance(named := recipe.start, str):
        if named and (kind := opened(named).card.source) != card.source:
            raise WildglyphError(f"A {card.source} style cannot start from {named}, which is a {kind} style.")
        named = {name: named for name in card.networks if named and name != "piece"}
    starts = {name: opened(style) for name, style in named.items() if name not in recipe.widths}
    for name, style in starts.items():
        if name not in style.networks:
            raise WildglyphError(f"The style {style.card.name} has no {name} network to start from.")
    return starts
