"""Random words to train on, in open fonts from Debian's fonts-dejavu-core, fonts-open-sans and fonts-lato."""

import random
import string

import torch
import torch.nn.functional as F
from PIL import ImageFont
from torch import Tensor

from wildglyph.engine import Shape, WildglyphError
from wildglyph.engine.fields import CAP, ROOM

from .planes import distance, resize

FONTS = (
    "DejaVuSans-Bold.ttf",
    "DejaVuSans.ttf",
    "DejaVuSerif-Bold.ttf",
    "DejaVuSerif.ttf",
    "OpenSans-Bold.ttf",
    "OpenSans-CondBold.ttf",
    "OpenSans-Light.ttf",
    "OpenSans-Semibold.ttf",
    "Lato-Black.ttf",
    "Lato-BoldItalic.ttf",
    "Lato-Regular.ttf",
)
SIZE = (448, 640)  # Height and width of a word's canvas, in style pixels.
_WEIGHTS = (0, 5, -6, 2, -10, 8, -3)  # Style pixels by which the built-in font's strokes grow on each side.
_ALPHABET = string.ascii_uppercase * 2 + string.digits * 3 + string.ascii_lowercase + "&?!"


def find_font(name: str) -> str:
    try:
        return str(ImageFont.truetype(name).path)  # Pillow searches the system's folders.
    except OSError as error:
        raise WildglyphError(f"The font {name} is not installed. docs/training.md lists the packages.") from error


def lettering(count: int, seed: int, plain: bool = False) -> Tensor:
    """(count, 1, *SIZE) signed distances. `plain` takes the built-in font instead, made lighter and heavier."""
    fonts = [None] if plain else [find_font(name) for name in FONTS]
    chance = random.Random(seed)
    words = []
    for index in range(count):
        shape = Shape.from_text("".join(chance.choices(_ALPHABET, k=4)), fonts[index % len(fonts)])
        zoom = min(chance.uniform(0.9, 1.15), 1.3 * CAP / len(shape.coverage))
        ink = resize(torch.tensor(shape.coverage)[None, None] / 255, zoom, zoom).clamp(0, 1)
        ink = F.pad(ink[..., : SIZE[1] - 2 * ROOM[0]], (ROOM[0], SIZE[1], ROOM[1] + 16, SIZE[0]))
        words.append(ink[..., : SIZE[0], : SIZE[1]])
    shapes = distance(torch.cat(words))
    if plain:
        weights = torch.tensor([_WEIGHTS[index % len(_WEIGHTS)] for index in range(count)])
        shapes = distance((shapes + weights.view(-1, 1, 1, 1) + 0.5).clamp(0, 1))
    return shapes
