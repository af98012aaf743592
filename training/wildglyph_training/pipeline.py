"""From a recipe to a style file, one network after another."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import nn

from wildglyph.engine import Card, Style, WildglyphError
from wildglyph.engine.style import NETWORKS

from .detail import DetailLesson
from .export import export, load_weights
from .features import Features
from .glyph import GlyphLesson
from .loop import Lesson, fit
from .networks import DetailNet, GlyphNet, PredictNet, TextureNet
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
    if not all(recipe.steps.get(name, 0) > 0 for name in NETWORKS[source]):
        raise WildglyphError(f"The recipe of a {source} style needs steps for {', '.join(NETWORKS[source])}.")
    start = Style.open(recipe.start) if recipe.start else None
    if start and start.card.source != source:
        raise WildglyphError(
            f"A {source} style cannot start from {recipe.start}, which is a {start.card.source} style."
        )
    features = Features(paths.features, device)
    paths.work.mkdir(parents=True, exist_ok=True)
    paths.out.parent.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(recipe.seed)
    glyph = GlyphNet((16, 24, 32) if studio.moving else (48, 72, 96))  # A clip's only has to light the fire.
    predict, texture, detail = PredictNet(), TextureNet(recipe.look), DetailNet()
    shaping = (recipe.structure, recipe.laying, recipe.flow, recipe.rate, recipe.lettering)
    stages: dict[str, tuple[nn.Module, object, Callable[[], Lesson]]] = {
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
    for name in NETWORKS[source]:
        network, inputs, lesson = stages[name]
        network.to(device)
        # The name carries the settings, so that editing a recipe retrains what the edit affects.
        settings = repr((inputs, recipe.seed, recipe.batch, recipe.steps[name])) + recipe.start
        weights = paths.work / f"{name}-{hashlib.sha256(settings.encode()).hexdigest()[:8]}.safetensors"
        if not weights.exists():
            if start:
                load_weights(network, start.networks[name])
            torch.manual_seed(recipe.seed)
            fit(lesson(), recipe.steps[name], recipe.seed, device, weights)
        network.load_state_dict(load_file(weights))
        with safe_open(weights, "pt") as file:
            record[name] = file.metadata()

    card = Card(
        name=recipe.name,
        source=source,
        description=recipe.description,
        credit=recipe.credit,
        rate=recipe.rate,
        flow=recipe.flow,
        stir=recipe.stir,
        luminous=recipe.luminous,
        training={"recipe": asdict(recipe), "networks": record},
    )
    export(card, {name: stages[name][0] for name in NETWORKS[source]}, paths.out)
