"""Legibility, by Tesseract."""

import io
import os
import subprocess
from difflib import SequenceMatcher

from PIL import Image, ImageOps

from wildglyph.engine import WildglyphError

from ..frames import Pixels, solid
from .artists import Artist, Take, as_artist
from .words import WORDS, Word


def read(pixels: Pixels) -> str:
    """What Tesseract makes of the outline, without spaces."""
    return read_lines([_line(pixels)])[0]


def readings(artist: Artist, deformation: float, words: tuple[Word, ...], seed: int = 0) -> dict[str, str]:
    """What is read for each word, both without spaces."""
    found = read_lines([_line(artist(Take(word, deformation, seed=seed))[0]) for word in words])
    return {word.text.replace(" ", ""): text for word, text in zip(words, found, strict=True)}


def share_read(found: dict[str, str]) -> float:
    blocks = (block for pair in found.items() for block in SequenceMatcher(None, *pair).get_matching_blocks())
    return sum(block.size for block in blocks) / sum(map(len, found))


def legibility(style: str | Artist, deformation: float, words: tuple[Word, ...] = WORDS, seed: int = 0) -> float:
    """The share of characters that Tesseract reads."""
    return share_read(readings(as_artist(style), deformation, words, seed))


def _line(pixels: Pixels) -> Image.Image:
    """The outline in black on white, 36 pixels high."""
    ink = Image.fromarray(solid(pixels))
    line = ink.crop(ink.getbbox()).convert("L")
    line = line.resize((max(1, round(line.width * 36 / line.height)), 36), Image.Resampling.LANCZOS)
    return ImageOps.invert(ImageOps.expand(line, 12))


def read_lines(lines: list[Image.Image]) -> list[str]:
    """Each line is a page of one file, because starting Tesseract takes longer than reading."""
    tiff = io.BytesIO()
    lines[0].save(tiff, "TIFF", save_all=True, append_images=lines[1:])
    command, environment = ["tesseract", "-", "-", "--psm", "7"], os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(command, input=tiff.getvalue(), capture_output=True, check=True, env=environment)
    except (OSError, subprocess.CalledProcessError) as error:
        raise WildglyphError(f"Tesseract is needed to score legibility, and failed: {error}") from error
    pages = zip(done.stdout.decode().split("\f"), lines, strict=False)
    # Tesseract finds letters even on a blank line.
    return ["".join(page.split()) if ImageOps.invert(line).getbbox() else "" for page, line in pages]
