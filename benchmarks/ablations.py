"""The paper's ablations, at equal training time: the table in docs/method.md.

Each variant is a glyph network that learns fire's outlines from sketch pairs alone, as in the paper. Laid pairs would
hide what the sketch module and frame fusion do.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from wildglyph.engine import Style
from wildglyph.engine.fields import COARSE, DEPTH
from wildglyph_training.evaluation import difference, legibility, response
from wildglyph_training.evaluation.artists import Take, styled
from wildglyph_training.evaluation.deformation import LEVELS, response_scores
from wildglyph_training.evaluation.likeness import COARSE_LAYERS, ResNet, distance
from wildglyph_training.evaluation.words import FEW
from wildglyph_training.export import to_onnx
from wildglyph_training.features import Features
from wildglyph_training.footage import outlined, read_footage
from wildglyph_training.frames import solid
from wildglyph_training.glyph import GlyphLesson, Material
from wildglyph_training.lettering import lettering
from wildglyph_training.loop import fit
from wildglyph_training.networks import GlyphNet, SketchNet
from wildglyph_training.noises import NoiseBank
from wildglyph_training.pairs import plain_pairs, sketched_pairs
from wildglyph_training.recipe import Recipe
from wildglyph_training.sketch import sketch

MODELS = Path(__file__).parents[1] / "models"
CPU = torch.device("cpu")
TRIAL = 20  # Steps that are timed, to work out how many fit.


def train(material: Material, controllable: bool, features: Features, seconds: float, work: Path) -> tuple[bytes, int]:
    def run(steps: int) -> GlyphNet:
        torch.manual_seed(0)
        network, weights = GlyphNet((24, 32, 48), controllable=controllable), work / "glyph.safetensors"
        fit(GlyphLesson(network, material, features, 8), steps, 0, CPU, weights)
        network.load_state_dict(load_file(weights))
        return network

    spent = []
    for steps in (2, 2, 2 + TRIAL):
        began = time.process_time()
        run(steps)
        spent.append(time.process_time() - began)
    steps = round(seconds * TRIAL / (spent[2] - spent[1]))
    return to_onnx(run(steps)), steps


def measure(glyph: bytes, clip: Tensor, work: Path) -> list[str]:
    """Under fire's texture, with no prediction and no pieces."""
    fire = Style.open("fire")
    card = replace(fire.card, source="photo", scatter=())
    style = Style(work / "variant.wgstyle", card, b"", {name: fire.networks[name] for name in card.networks})
    style.networks["glyph"] = glyph
    style.save()
    artist, network = styled(str(style.path)), ResNet()
    scores = response_scores(response(artist, LEVELS))
    first, second = ([solid(artist(Take(word, 1, seed=seed))[0]) for word in FEW] for seed in (0, 1))
    made, real = (
        network.describe((np.repeat(mask[..., None], 4, 2).astype(np.float32) for mask in masks), COARSE_LAYERS)
        for masks in (first, list((clip[::6, 0] > 0).numpy()))
    )
    variety = float(np.mean(list(map(difference, first, second))))
    figures = (scores["response"], scores["unevenness"], variety, distance(made, real))
    return [*(f"{figure:.3f}" for figure in figures), f"{legibility(artist, 1):.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--footage", required=True, type=Path)
    parser.add_argument("--seconds", type=float, default=150, help="of processor time for each variant")
    options = parser.parse_args()
    torch.set_num_threads(1)
    recipe, sketcher, features = Recipe.load(MODELS / "fire.toml"), SketchNet(), Features(None, CPU)
    sketcher.load_state_dict(load_file(MODELS / "sketch.safetensors"))
    clip = outlined(read_footage(recipe.structure, options.footage), recipe.structure)[:, 4:]
    text, noise = plain_pairs(lettering(22, 0)), NoiseBank(recipe.flow, COARSE, 48, None, CPU)

    def material(simplify: Callable[[Tensor, float], Tensor]) -> Material:
        pairs = sketched_pairs(simplify, clip)
        return Material(pairs, pairs, text, noise, DEPTH)

    whole = material(partial(sketch, sketcher))
    variants = {
        "All three": (whole, True),
        "A sigmoid for the transformation block": (
            material(partial(sketch, lambda smooth, _: torch.sigmoid(40 * (smooth - 0.5)))),
            True,
        ),
        "ℓ as a label, with no Controllable ResBlock": (whole, False),
        "No frame fusion": (material(partial(sketch, sketcher, fused=0)), True),
    }
    print(
        "| Variant | Steps | Response | Unevenness | Variety | Distance to the clip | Read at 1 |\n" + "|---" * 7 + "|"
    )
    for name, (pairs, controllable) in variants.items():
        with TemporaryDirectory() as folder:
            glyph, steps = train(pairs, controllable, features, options.seconds, Path(folder))
            print("| " + " | ".join([name, str(steps), *measure(glyph, clip, Path(folder))]) + " |", flush=True)


if __name__ == "__main__":
    main()
