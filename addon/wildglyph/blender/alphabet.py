"""Complete Alphabet's work: drawn letters as pictures, and the font that a child process makes of them."""

import itertools
from contextlib import closing
from pathlib import Path

import numpy as np
from bpy.types import Depsgraph, Object
from PIL import Image

from ..engine import WildglyphError
from ..engine.drawing import Polygons
from .command import Command
from .geometry import Points, read_faces, transformed
from .sheet import find_axes
from .storage import file_stem
from .user_folder import user_folder

_PIXELS, _LONGEST = 3e6, 6000  # Of a picture of letters.
_MARGIN = 8


def make_font(source: Path | dict[str, Points], spelling: str, name: str) -> Path:
    """From a file, a folder, or triangles by the names of their objects. It never replaces an earlier font."""
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (user_folder() / "fonts" / f"{file_stem(name)}{number}.ttf" for number in numbers)
    out, text = next(path for path in paths if not path.exists()), [f"--text={spelling}"] * bool(spelling)
    with closing(Command("alphabet")) as command:
        file = _pictures(source, bool(spelling), command.scratch) if isinstance(source, dict) else source
        command.finish("alphabet", file, f"--out={out}", f"--name={name}", *text)
    return out


def flat_letters(objects: list[Object], depsgraph: Depsgraph) -> dict[str, Points]:
    """Each object's triangles as they are seen from the front of them all, with y down."""
    solids = {}
    for obj in objects:
        evaluated = obj.evaluated_get(depsgraph)
        if not (faces := transformed(read_faces(evaluated, depsgraph), evaluated.matrix_world)):
            raise WildglyphError(f'"{obj.name}" has no faces: fill it, or give it a Bevel Depth.')
        solids[obj.name] = np.concatenate([each.triangles for each in faces])
    points = np.concatenate(list(solids.values())).reshape(-1, 3)
    if not np.isfinite(points).all() or not np.ptp(points, axis=0).any():
        raise WildglyphError("The selected letters have no usable size.")
    axes = find_axes(points, 0.8)[:2] * ((1,), (-1,))
    return {name: (triangles @ axes.T).astype(np.float32) for name, triangles in solids.items()}


def _pictures(letters: dict[str, Points], as_word: bool, folder: Path) -> Path:
    from ..engine.alphabet.sources import character_named  # Here, so that Blender starts without fontTools.

    if as_word:
        word = np.concatenate(list(letters.values()))
        _paint(word, _scale(word), folder / "selected curves.png")
        return folder / "selected curves.png"
    scale = min(map(_scale, letters.values())) / 2
    for number, (name, triangles) in enumerate(sorted(letters.items())):
        if not (character := character_named(name)):
            raise WildglyphError(f'Type the spelling, or name each object for its letter: "{name}" is not.')
        _paint(triangles, scale, folder / f"uni{ord(character):04X}_{number:03}.png")
    return folder


def _scale(triangles: Points) -> float:
    width, height = np.ptp(triangles, axis=(0, 1)).astype(float)
    return float(min((_PIXELS / (width * height + 1e-30)) ** 0.5, _LONGEST / max(width, height, 1e-30)))


def _paint(triangles: Points, scale: float, file: Path) -> None:
    drawing = Polygons(triangles - triangles.min((0, 1)))
    width, height = (round(side * scale) + 2 * _MARGIN for side in drawing.box[2:])
    ink = drawing.ink(scale, (_MARGIN, _MARGIN), (width, height))
    Image.merge("LA", (Image.new("L", ink.size), ink)).save(file, compress_level=1)
