"""Reads samples from a folder of pictures, a picture of a word, or a font."""

import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from fontTools import agl
from PIL import Image

from ..devices import cores
from ..errors import WildglyphError
from .base_font import SUFFIXES, read_font
from .frame import CHARACTERS
from .ink import read_ink
from .outline import Outline
from .samples import MAX_SAMPLES, Sample, Samples, base_of
from .slant import rotation_of
from .word import spelled, split_word


def read_samples(source: Path | str, text: str | None = None) -> Samples:
    """`text` is the spelling of a picture of a word."""
    path = Path(source)
    if not path.exists():
        raise WildglyphError(f"{path} was not found.")
    if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
        if text is None:
            raise WildglyphError(
                f"Give the spelling of the word in {path}; or, for a picture of each letter, their folder."
            )
        letters = spelled(text)
        samples = split_word(read_ink(path, len(letters)), letters)
    elif text is not None:
        raise WildglyphError(f"A spelling goes with a picture of a word, and {path} is not one.")
    else:
        samples = _read_folder(path) if path.is_dir() else read_font(path)
    if not any(sample.character in CHARACTERS for sample in samples.letters):
        raise WildglyphError(f"{path} has no plain Latin letter or digit to learn from.")
    return replace(samples, source=path)


def character_named(name: str) -> str | None:
    """As in A, a_lower, A2, "A (copy)", 7 or question. Some disks cannot hold both an A.png and an a.png."""
    first, *rest = re.split(r"(?<=.)[\s_.(-]+", unicodedata.normalize("NFC", name).strip())
    first = re.sub(r"^([^\W\d])\d{1,2}$", r"\1", first)
    character = first if len(first) == 1 else agl.toUnicode(first) or agl.toUnicode(first.lower())
    words = {word.lower() for word in rest}
    if words & {"lower", "lowercase", "small"}:
        character = character.lower()
    elif words & {"upper", "uppercase", "capital"}:
        character = character.upper()
    return character if len(character) == 1 and base_of(character) else None


def _read_folder(folder: Path) -> Samples:
    readable = {suffix for suffix, kind in Image.registered_extensions().items() if kind in Image.OPEN}
    paths = [path for path in folder.iterdir() if path.suffix.lower() in readable and not path.name.startswith(".")]
    paths = sorted((path for path in paths if not path.stem.endswith(".proof")), key=lambda path: path.stem)
    if not 0 < len(paths) <= MAX_SAMPLES:
        raise WildglyphError(
            f"{folder} has {len(paths)} pictures. It needs from 1 to {MAX_SAMPLES}, each named for its letter: A.png."
        )
    characters = []
    for path in paths:
        if not (character := character_named(path.stem)):
            raise WildglyphError(f"{path} is not named for a Latin letter or a sign, as A.png and question.png are.")
        characters.append(character)
    with ThreadPoolExecutor(min(cores(), 4)) as pool:
        outlines = list(pool.map(lambda path: Outline.joined(read_ink(path, 1)), paths))
    together = rotation_of(Outline.joined(each.moved(-each.low).scaled(1 / each.size[1]) for each in outlines))
    turns = [together if (own := rotation_of(each)) is None else own for each in outlines]
    return Samples(
        tuple(map(Sample, characters, (each.turned(-(turn or 0)) for each, turn in zip(outlines, turns, strict=True))))
    )
