"""Measures a finished style through the engine, on words and faces that training never saw."""

import io
import os
import subprocess
from collections import deque
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from wildglyph.engine import Renderer, Shape, Shot, WildglyphError

from .lettering import find_font

Mask = NDArray[np.bool_]
FACES = (
    "LiberationSans-Bold.ttf",
    "LiberationSerif-Bold.ttf",
    "FreeSans.ttf",
    "LiberationSerif-Regular.ttf",
    "FreeSansBold.ttf",
    None,  # The command line's default.
)
WORDS = (
    *("MIDNIGHT", "Harvest", "BLAZE", "Festival", "19482760", "WONDER", "Autumn", "JACKPOT", "35 DAYS"),
    *("Quickly", "EMBERS", "Voyage", "FOXTROT", "Showtime", "RALLY 86", "Kingdom", "GRAVITY", "Phoenix"),
)


def _renderer(style: str, text: str, face: str | None, values: tuple[float, ...], cap: int, seed: int) -> Renderer:
    shape = Shape.from_text(text, face and find_font(face))
    width, height = (round(side * cap) for side in shape.padded_extent)
    return Renderer(Shot(shape=shape, style=style, size=(width, height), deformation=values, height=cap, seed=seed))


def _solid(pixels: NDArray[np.uint8]) -> Mask:
    return pixels[..., 3] > 127


def difference(first: Mask, second: Mask) -> float:
    """One minus the intersection over the union."""
    return float((first ^ second).sum() / (first | second).sum())


def response(style: str, levels: list[float], text: str = "R2D8", face: str | None = None, seed: int = 0) -> list[Mask]:
    """The outline at each deformation."""
    return [_solid(_renderer(style, text, face, (level,), 128, seed).frame(1)) for level in levels]


def read(pixels: NDArray[np.uint8]) -> str:
    """What Tesseract makes of alpha, thresholded and shrunk to a line 36 pixels high."""
    ink = Image.fromarray(_solid(pixels))
    line = ink.crop(ink.getbbox()).convert("L")
    line = line.resize((round(line.width * 36 / line.height), 36), Image.Resampling.LANCZOS)
    return _tesseract(ImageOps.invert(ImageOps.expand(line, 12)))


def legibility(style: str, deformation: float, words: tuple[str, ...] = WORDS, seed: int = 0) -> float:
    """The share of characters that Tesseract reads."""
    right = total = 0
    for index, (word, face) in enumerate(zip(words, cycle(FACES), strict=False)):
        wanted = word.replace(" ", "")
        found = read(_renderer(style, word, face, (deformation,), 128, seed + index).frame(1))
        right += sum(block.size for block in SequenceMatcher(None, wanted, found).get_matching_blocks())
        total += len(wanted)
    return right / total


def _tesseract(image: Image.Image) -> str:
    png = io.BytesIO()
    image.save(png, "PNG")
    command, environment = ["tesseract", "-", "-", "--psm", "7"], os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(command, input=png.getvalue(), capture_output=True, check=True, env=environment)
    except (OSError, subprocess.CalledProcessError) as error:
        raise WildglyphError(f"Tesseract is needed to score legibility, and failed: {error}") from error
    return "".join(done.stdout.decode().split())


@dataclass(frozen=True)
class Motion:
    """Means over each hundred frames at 24 fps."""

    area: NDArray[np.float64]  # Pixels within the outline.
    change: NDArray[np.float64]  # (hundreds, 12): the difference between outlines 1 to 12 frames apart.
    flicker: float  # The mean change in total brightness from frame to frame, as a share of it.


def motion(style: str, deformation: float, frames: int = 1000, text: str = "S8", seed: int = 0) -> Motion:
    renderer = _renderer(style, text, None, (deformation,) * (frames + 12), 96, seed)
    recent: deque[Mask] = deque(maxlen=12)
    areas, changes, brightness = [], [], []
    for number in renderer.shot.frames:
        pixels = renderer.frame(number)
        mask = _solid(pixels)
        if len(recent) == recent.maxlen:
            areas.append(mask.sum())
            changes.append([difference(mask, earlier) for earlier in recent])
            brightness.append((pixels[..., :3].mean(2) * pixels[..., 3]).sum())
        recent.appendleft(mask)
    flicker = float(np.abs(np.diff(brightness)).mean() / np.mean(brightness))
    return Motion(np.reshape(areas, (-1, 100)).mean(1), np.reshape(changes, (-1, 100, 12)).mean(1), flicker)


def rise(style: str, deformation: float, text: str = "S8") -> tuple[int, int]:
    """The upward shift, in style pixels a frame at 24 fps, that best explains the outline's and the inside's motion."""
    renderer = _renderer(style, text, None, (deformation,) * 24, 192, 0)
    frames = np.stack([renderer.frame(number) for number in renderer.shot.frames])
    solid = frames[..., 3] > 127
    outline, inside = (_best_shift(signal - signal.mean(0)) for signal in (solid, frames[..., 1] * solid.all(0)))
    return outline, inside


def _best_shift(signal: NDArray[np.float64]) -> int:
    return max(range(-12, 13), key=lambda shift: float(np.vdot(np.roll(signal[1:], shift, 1), signal[:-1])))


def report(style: str) -> list[str]:
    """The figures of docs/styles.md."""
    clean, *others = response(style, [0, 1 / 3, 2 / 3, 1])
    steps = response(style, np.linspace(0, 1, 21).tolist())
    lines = [
        "1 - IoU against 0, at 1/3, 2/3, 1: " + ", ".join(f"{difference(clean, mask):.3f}" for mask in others),
        f"Largest 1 - IoU over a step of 0.05: {max(map(difference, steps, steps[1:])):.3f}",
        *(f"Characters read at {level}: {legibility(style, level):.1%}" for level in (0, 0.5, 1)),
    ]
    for level in (0.5, 1):
        moved = motion(style, level)
        pace = moved.change[:, 0]
        lines.append(
            f"1,000 frames at {level}: area varies {np.ptp(moved.area) / moved.area.mean():.1%}, "
            f"pace {np.ptp(pace) / pace.mean():.1%}; "
            f"one frame over twelve {pace.mean() / moved.change[:, -1].mean():.2f}; flicker {moved.flicker:.1%}"
        )
    return [*lines, "Rise of outline and inside at 0.6: {} and {} style pixels a frame".format(*rise(style, 0.6))]
