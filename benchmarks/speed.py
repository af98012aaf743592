"""Times whole frames, files written, beside the paper's networks on the same canvas in the same run."""

import argparse
import io
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from wildglyph.engine import Renderer, Shape, Shot, write_frames
from wildglyph.engine.devices import import_onnxruntime

FRAMES = 48
JOBS = (  # Text, style, canvas.
    ("2027", "fire", (1920, 1080)),
    ("2027", "smoke", (1920, 1080)),
    ("2027", "maple", (1920, 1080)),
    ("7", "fire", (256, 256)),
    ("HAPPY\nNEW YEAR", "fire", (1920, 1080)),
    ("2027", "fire", (3840, 2160)),
)
FEATURES = {
    "2027 in fire": "render 2027 --style fire",
    "Looped": "render 2027 --style fire --loop",
    "Turned by 30°": "render 2027 --style fire --direction 30",
    "With maple's texture": "render 2027 --style fire --texture maple",
    "As 16-bit PNG": "render 2027 --style fire --format png16",
    "As EXR, with a matte": "render 2027 --style fire --format exr --matte",
    "As an image, revealed and settled": "render --image LOGO --style fire --reveal 1:0,20:1 --clean 30:0,48:1",
    "Revealed at a speed of 0": "render 2027 --style fire --reveal 1:0,48:1 --speed 0",
    "A countdown from 2028": "countdown 2028 2027 --style fire",
    "A countdown from 1": "countdown 1 0 --style fire",
}


def _unit(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU())


class PaperBlock(nn.Module):
    def __init__(self, branches: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(_unit(nn.Conv2d(128, 128, 3, 1, 1)), nn.Conv2d(128, 128, 3, 1, 1)) for _ in range(branches)
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + sum(0.5 * branch(features) for branch in self.branches)


def paper_network(branches: int) -> nn.Sequential:
    """The authors' released generator, with random weights: two branches a block for glyphs, one for texture."""
    return nn.Sequential(
        _unit(nn.Conv2d(3, 32, 9, 1, 4)),
        *(_unit(nn.Conv2d(width, 2 * width, 3, 2, 1)) for width in (32, 64)),
        *(PaperBlock(branches) for _ in range(6)),
        *(_unit(nn.ConvTranspose2d(width, width // 2, 4, 2, 1)) for width in (128, 64)),
        nn.Conv2d(32, 3, 9, 1, 4),
        nn.Tanh(),
    )


def baseline(size: tuple[int, int], provider: str) -> float:
    """Seconds for the paper's two networks alone: the better of two runs."""
    file = io.BytesIO()
    planes = torch.rand(1, 3, 32, 32)
    pair = nn.Sequential(paper_network(2), paper_network(1)).eval()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(pair, (planes,), file, input_names=["x"], dynamic_axes={"x": [2, 3]}, dynamo=False)  # type: ignore[arg-type]
    session = import_onnxruntime().InferenceSession(file.getvalue(), providers=[provider])
    feed = {"x": np.random.default_rng(0).random((1, 3, size[1], size[0]), np.float32)}
    return min(_seconds(partial(session.run, None, feed)) for _ in range(2))


def through_python(text: str, style: str, size: tuple[int, int], device: str, folder: str) -> None:
    values = tuple(np.linspace(0.3, 1, FRAMES).tolist())
    renderer = Renderer(Shot(shape=Shape.from_text(text), style=style, size=size, deformation=values), device)
    list(write_frames(renderer, folder))


def through_command_line(text: str, style: str, size: tuple[int, int], device: str, folder: str) -> None:
    options = f"--style {style} --size {size[0]}x{size[1]} --frames 1-{FRAMES} --deformation 1:0.3,{FRAMES}:1"
    _wildglyph("render", text, *options.split(), "--device", device, "--out", folder)


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def features(device: str) -> None:
    """The other kinds of shot, through the command line, against the plain title in the same run."""
    print("\n| Shot, at 1920x1080 | Milliseconds a frame | Against a plain title |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        logo = Path(folder, "logo.png")
        Shape.from_text("2027").artwork(500, (960, 300), (1920, 600)).save(logo)
        times: list[float] = []
        for name, words in FEATURES.items():
            arguments = [str(logo) if word == "LOGO" else word for word in words.split()]
            options = ["--frames", f"1-{FRAMES}", "--device", device, "--out", folder]
            times.append(_seconds(partial(_wildglyph, *arguments, *options)) / FRAMES)
            print(f"| {name} | {times[-1] * 1000:.0f} | {times[-1] / times[0]:.2f} |", flush=True)


def _wildglyph(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "wildglyph.cli", *arguments], check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--jobs", type=int, default=len(JOBS), help="run only this many, from the first")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    parser.add_argument("--features", action="store_true", help="also time loops, countdowns, logos and formats")
    options = parser.parse_args()
    Renderer(Shot(shape=Shape.from_text("7"), style="fire"), options.device)  # Refuses a device that does not load.
    jobs = JOBS[: options.jobs]
    paper = {size: baseline(size, f"{options.device.upper()}ExecutionProvider") for size in {job[2] for job in jobs}}
    print(f"Milliseconds a frame over {FRAMES} frames, start-up included, with deformation keyed from 0.3 to 1.\n")
    print("| Title | Style | Canvas | Paper's networks | Python | Command line |\n|---|---|---|---|---|---|")
    for text, style, size in jobs:
        cells = [text.replace("\n", " / "), style, "{}x{}".format(*size), f"{paper[size] * 1000:.0f}"]
        for interface in (through_python, through_command_line):
            with tempfile.TemporaryDirectory() as folder:
                job = partial(interface, text, style, size, options.device, folder)
                frame = statistics.median(_seconds(job) for _ in range(options.repeats)) / FRAMES
            cells.append(f"{frame * 1000:.0f} ({paper[size] / frame:.1f}x)")
        print(f"| {' | '.join(cells)} |", flush=True)
    if options.features:
        features(options.device)


if __name__ == "__main__":
    main()
