"""The sheets and the animation."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..frames import Picture, Pixels, bounds, over, premultiplied, resized, subject
from .artists import Artist, Take
from .deformation import LEVELS, PROBE
from .sharpness import Enlargement
from .words import SPECIMENS

SHEET_LEVELS = (0.2, 0.5, 1.0)
_CROP = 480  # Pixels a side.
_GROUNDS = (0, 1)
_LABEL, _GAP = 22, 4
Cell = tuple[str, Image.Image]


def contact_sheet(artist: Artist, path: Path) -> None:
    """Each face over ℓ on black and then on white, and under them the letter on which the response is measured."""
    rows = [
        [
            (f"{kind}, {level:g}", _still(artist, Take(word, level), ground))
            for ground in _GROUNDS
            for level in SHEET_LEVELS
        ]
        for kind, word in SPECIMENS.items()
    ]
    strip = [(f"{level:.2f}", _still(artist, Take(PROBE, level), ground)) for ground in _GROUNDS for level in LEVELS]
    _grid([*rows, strip]).save(path)


def rivals_sheet(artists: dict[str, Artist], takes: Sequence[Take], reference: Picture | None, path: Path) -> None:
    rows = [
        [
            (f"{name}, {take.deformation:g}", _still(artist, take, _GROUNDS[index % 2]))
            for index, take in enumerate(takes)
        ]
        for name, artist in artists.items()
    ]
    if reference is not None:
        rows.append([("reference", _image(resized(reference, 0.5, 0.5), ground)) for ground in _GROUNDS])
    _grid(rows).save(path)


def sharpness_sheet(enlargements: dict[str, Enlargement], path: Path) -> None:
    """At 100%, from the top left of the lettering, where there is both edge and inside."""
    rows = []
    for name, each in enlargements.items():
        top, left = (span.start for span in bounds(subject(each.lanczos)))
        top, left = min(top, len(each.large) - _CROP), min(left, each.large.shape[1] - _CROP)
        crops = {"style": each.large, "sharpened Lanczos": each.lanczos}
        rows.append(
            [
                (f"{name}: {kind}", _image(picture[top : top + _CROP, left : left + _CROP], ground))
                for ground in _GROUNDS
                for kind, picture in crops.items()
            ]
        )
    _grid(rows).save(path)


def animation(films: dict[str, Pixels], rate: float, path: Path) -> None:
    """Side by side. A short one repeats."""
    first, *others = (
        _grid(
            [
                [(name, _image(premultiplied(frames[index % len(frames)]), ground)) for name, frames in films.items()]
                for ground in _GROUNDS
            ]
        )
        for index in range(len(next(iter(films.values()))))
    )
    first.save(path, save_all=True, append_images=others, duration=round(1000 / rate), loop=0, quality=85, method=0)


def _still(artist: Artist, take: Take, ground: float) -> Image.Image:
    return _image(resized(premultiplied(artist(take)[0]), 0.5, 0.5), ground)


def _image(picture: Picture, ground: float) -> Image.Image:
    return Image.fromarray(cv2.convertScaleAbs(over(picture, ground), alpha=255))


def _grid(rows: list[list[Cell]]) -> Image.Image:
    widths = [sum(image.width + _GAP for _, image in row) for row in rows]
    heights = [max(image.height for _, image in row) + _LABEL for row in rows]
    sheet = Image.new("RGB", (max(widths), sum(heights)), "#404040")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for row, top in zip(rows, np.cumsum([0, *heights]).tolist(), strict=False):
        left = 0
        for label, image in row:
            draw.text((left + _GAP, top + 3), label, "white", font)
            sheet.paste(image, (left, top + _LABEL))
            left += image.width + _GAP
    return sheet
