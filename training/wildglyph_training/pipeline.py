"""From a recipe to a style file, one network after another."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import nn

from wildglyph.engine import Card, Style, WildglyphError

from .detail import DetailLesson
from .export import export, load_weights, stored_widths
from .features import Features
from .glyph import GlyphLesson
from .loop import Lesson, fit
from .networks import DetailNet, GlyphNet, PieceNet, PredictNet, TextureNet, turn_over
from .piece import PieceLesson
from .predict import PredictLesson
from .recipe import Recipe
from .studio import Studio
from .texture import TextureLesson


@dataclass(frozen=True, kw_only=True)
class Paths:
    footage: Path
    sketch: Path
    work: Path  # Checkpoints, finished networks and previews.
    out: Path
    features: Path | None = None


def build_style(recipe: Recipe, paths: Paths, device: torch.device) -> None:
    """Train whatever the work folder does not hold yet, then export."""
    studio = Studio(recipe, paths.footage, paths.sketch, device)
    source = "clip" if studio.moving else "photo"
    shared = ("name", "description", "credit", "rate", "flow", "stir", "luminous", "gain", "inset", "scatter")
    card = Card(source=source, **{key: getattr(recipe, key) for key in shared})
    if not all(recipe.steps.get(name, 0) > 0 for name in card.networks):
        raise WildglyphError(f"The recipe needs steps for {', '.join(card.networks)}.")
    if card.codes != (marks := sum(len(cut.marks) for cut in recipe.pieces)):
        raise WildglyphError(f"The recipe marks {marks} pieces, but its layers are numbered for {card.codes}.")
    start = Style.open(recipe.start) if recipe.start else None
    if start and start.card.source != source:
        raise WildglyphError(
            f"A {source} style cannot start from {recipe.start}, which is a {start.card.source} style."
        )
    features = Features(paths.features, device)
    paths.work.mkdir(parents=True, exist_ok=True)
    paths.out.parent.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(recipe.seed)
    # A clip's glyph network only has to light the fire, and behind pieces it only fills the chinks.
    widths = {"glyph": (16, 24, 32) if studio.moving or card.scatter else (48, 72, 96), "texture": (32, 64, 96, 128)}
    widths |= {name: stored_widths(start.networks[name]) for name in widths if start} | recipe.widths
    glyph, predict, detail = GlyphNet(widths["glyph"]), PredictNet(), DetailNet()
    texture, piece = TextureNet(recipe.look, widths["texture"]), PieceNet(card.codes)
    laid = recipe.laying if studio.moving else (recipe.pieces, recipe.scatter[:1])
    shaping = (recipe.structure, laid, recipe.flow, recipe.rate, recipe.lettering)
    stages: dict[str, tuple[nn.Module, object, Callable[[], Lesson]]] = {
        "piece": (
            piece,
            (recipe.pieces, sorted({tuple(layer.pieces) for layer in recipe.scatter})),
            lambda: PieceLesson(piece, studio.pieces, recipe.scatter, features, recipe.batch),
        ),
        "glyph": (glyph, shaping, lambda: GlyphLesson(glyph, studio.material, features, recipe.batch)),
        "predict": (predict, shaping, lambda: PredictLesson(predict, studio.material, features, recipe.batch)),
        "texture": (
            texture,
            (shaping, recipe.texture),
            lambda: TextureLesson(
                texture,
                studio.reference(),
                studio.styled_words(predict if studio.moving else glyph),
                studio.fine_noise(),
                features,
                recipe.batch,
            ),
        ),
        "detail": (detail, recipe.texture, lambda: DetailLesson(detail, studio.sharp_pictures(), recipe.batch)),
    }
    record = {}
    for name in card.networks:
        network, inputs, lesson = stages[name]
        network.to(device)
        # The name carries the settings, so that editing a recipe retrains what the edit affects.
        settings = repr((inputs, recipe.seed, recipe.batch, recipe.steps[name], recipe.widths.get(name))) + recipe.start
        weights = paths.work / f"{name}-{hashlib.sha256(settings.encode()).hexdigest()[:8]}.safetensors"
        if not weights.exists():
            if start and name != "piece" and name not in recipe.widths:
                load_weights(network, start.networks[name])
                if name != "detail" and start.card.flow.rise * recipe.flow.rise < 0:
                    turn_over(network)
            torch.manual_seed(recipe.seed)
            fit(lesson(), recipe.steps[name], recipe.seed, device, weights)
        network.load_state_dict(load_file(weights))
        with safe_open(weights, "pt") as file:
            record[name] = file.metadata()

    card = replace(card, training={"recipe": asdict(recipe), "networks": record})
    export(card, {name: stages[name][0] for name in card.networks}, paths.out)
