"""The `wildglyph-train` command."""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read at import.

import torch

from wildglyph.cli import Parser
from wildglyph.engine import WildglyphError
from wildglyph.engine.style import SUFFIX

from .lettering import lettering
from .loop import fit
from .networks import SketchNet
from .pipeline import Paths, build_style
from .recipe import Recipe
from .sketch import SketchLesson


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="wildglyph-train", description="Learn Wildglyph styles. Repeating a command resumes it.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    style = commands.add_parser("style", help="learn a style from a photo or a clip")
    style.add_argument("reference", type=Path, metavar="PHOTO_OR_CLIP", help="a picture, a video or a folder of frames")
    style.add_argument("--out", required=True, type=Path, metavar="FILE")
    style.add_argument("--name", help="in the style picker (default: the name of --out)")
    style.add_argument("--minutes", type=float, metavar="N", help="the budget (default: 5 for a photo, 10 for a clip)")
    style.add_argument("--matte", type=Path, metavar="FILE", help="white on the subject, in place of the automatic one")
    style.add_argument("--matte-only", action="store_true", help="stop after showing the matte")
    style.add_argument("--crop", type=_numbers(int, ",", 4), metavar="LEFT,TOP,RIGHT,BOTTOM", help="in pixels")
    style.add_argument("--trim", type=_numbers(float, "-", 2), metavar="START-END", help="in seconds")
    style.add_argument("--work", type=Path, metavar="DIR", help="for the matte and checkpoints (default: beside --out)")
    style.add_argument("--json", action="store_true", help="report in lines of JSON, and stop when stdin closes")
    style.set_defaults(run=_style, began=time.monotonic() - (0 if arguments else time.process_time()))  # With imports.

    recipe = commands.add_parser("recipe", help="build a style from a recipe")
    recipe.add_argument("recipe", type=Path, metavar="RECIPE.toml")
    recipe.add_argument("--footage", required=True, type=Path, metavar="DIR", help="where the recipe's paths start")
    recipe.add_argument("--out", type=Path, metavar="FILE", help="default: beside the recipe")
    recipe.add_argument("--sketch", type=Path, metavar="FILE", help="default: sketch.safetensors beside the recipe")
    recipe.set_defaults(run=_recipe)

    sketch = commands.add_parser("sketch", help="train the sketch module, which all styles share")
    sketch.add_argument("--out", required=True, type=Path, metavar="FILE")
    sketch.add_argument("--steps", type=int, default=3000)
    sketch.add_argument("--lettering", type=int, default=66, metavar="WORDS")
    sketch.set_defaults(run=_sketch)

    alphabet = commands.add_parser("alphabet", help="train the model that completes fonts")
    alphabet.add_argument("fonts", type=Path, metavar="FONTS", help="holds a folder of font files for each family")
    alphabet.add_argument("--out", required=True, type=Path, metavar="FILE.onnx")
    alphabet.add_argument("--reader", action="store_true", help="train the reader that divides words instead")
    alphabet.add_argument("--steps", type=int, help="default: 15000, or 3000 for the reader")
    alphabet.add_argument("--batch", type=int, default=16, metavar="FONTS")
    alphabet.set_defaults(run=_alphabet)

    judge = commands.add_parser("evaluate", help="picture and score a style beside plain alternatives")
    judge.add_argument("style", metavar="NAME_OR_FILE")
    judge.add_argument("--footage", type=Path, metavar="DIR", help="where its recipe's paths start")
    judge.add_argument("--out", type=Path, metavar="DIR", help="default: out/evaluation/NAME")
    judge.add_argument("--quick", action="store_true", help="read only a few words")
    judge.set_defaults(run=_evaluate)

    for command in (recipe, sketch, alphabet):
        command.add_argument("--work", type=Path, default="runs", metavar="DIR", help="for checkpoints and previews")
    for command in (style, recipe):
        command.add_argument("--features", type=Path, metavar="FILE", help="VGG-16 weights (default: download them)")
    for command in (style, recipe, sketch, alphabet):
        command.add_argument("--device", choices=("auto", "cuda", "cpu"), default="auto")
    return parser.dispatch(arguments)


def _numbers(kind: type, separator: str, count: int) -> Callable[[str], tuple[float, ...]]:
    def numbers(text: str) -> tuple[float, ...]:
        if len(values := tuple(map(kind, text.split(separator)))) != count:
            raise ValueError(text)
        return values

    return numbers


def _style(options: argparse.Namespace) -> None:
    from .own.run import Order, learn_style  # Here, so that recipes train without OpenCV and PyAV.

    order = Order(**{each.name: getattr(options, each.name) for each in fields(Order)})
    learn_style(order, _device(options.device, quiet=options.json), options.began)


def _recipe(options: argparse.Namespace) -> None:
    paths = Paths(
        footage=options.footage,
        sketch=options.sketch or options.recipe.with_name("sketch.safetensors"),
        work=options.work / options.recipe.stem,
        out=options.out or options.recipe.with_suffix(SUFFIX),
        features=options.features,
    )
    build_style(Recipe.load(options.recipe), paths, _device(options.device))
    print(f"Wrote {paths.out}. Previews are in {paths.work}.")


def _sketch(options: argparse.Namespace) -> None:
    if min(options.steps, options.lettering) < 1:
        raise WildglyphError("Steps and lettering must be at least 1.")
    device = _device(options.device)
    weights = options.work / "sketch" / f"sketch-{options.steps}-{options.lettering}.safetensors"
    for folder in (weights.parent, options.out.parent):
        folder.mkdir(parents=True, exist_ok=True)
    if not weights.exists():
        torch.manual_seed(0)
        fit(SketchLesson(SketchNet(), lettering(options.lettering, 0).to(device)), options.steps, 0, device, weights)
    options.out.write_bytes(weights.read_bytes())
    print(f"Wrote {options.out}.")


def _alphabet(options: argparse.Namespace) -> None:
    from .alphabet.run import build_model, build_reader  # Here, so that recipes train without OpenCV.

    steps, work = options.steps or (3000 if options.reader else 15_000), options.work / "alphabet"
    if min(steps, options.batch) < 1:
        raise WildglyphError("Steps and batch must be at least 1.")
    if options.reader:
        build_reader(options.fonts, options.out, work, steps)
    else:
        build_model(options.fonts, options.out, work, steps, options.batch, _device(options.device))
    print(f"Wrote {options.out}.")


def _evaluate(options: argparse.Namespace) -> None:
    from .evaluation import evaluate, table  # Here, so that training runs without OpenCV.

    out = options.out or Path("out", "evaluation", Path(options.style).stem)
    print(table(evaluate(options.style, out, options.footage, options.quick)))
    print(f"Wrote the pictures and scores.json to {out}.")


def _device(name: str, quiet: bool = False) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise WildglyphError("CUDA is not available to PyTorch.")
    device = torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    if not quiet:
        print(f"Training on {'CUDA' if device.type == 'cuda' else 'the CPU'}.", flush=True)
    return device
