"""Finds the ink in a scan or a photo, whatever its colour, its paper and the light on it."""

import math
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from ..cutout import read_picture
from ..errors import WildglyphError
from ..fields import Field, dilate
from .outline import Outline, trace

_GLANCE = 64  # The side of the thumbnail from which the paper is known.
_MOST_PIXELS = 6e6  # Beyond which a font's grid has no room for more detail.
_MOST_PIECES = 5000
_FAINTEST = 16  # Levels of 255 by which ink differs from its paper.
_SMALLEST = 16  # Pixels.


def read_ink(path: Path, letters: int) -> list[Outline]:
    """The pieces of ink in a picture of so many letters, without dust. Lengths are about a pixel each."""
    picture = Image.fromarray(read_picture(path))
    if picture.getchannel("A").getextrema()[0] > 127:  # type: ignore[operator]
        coverage = _on_paper(_reduced(picture.convert("RGB")), letters, path)
    else:
        alpha = np.asarray(_reduced(picture.getchannel("A")), np.float32)
        coverage = alpha / max(1, alpha.max())
    pieces = trace(coverage[::-1], 0.5)
    if not pieces:
        raise WildglyphError(f"The image {path} is blank: there are no letters in it.")
    if len(pieces) > _MOST_PIECES:
        raise WildglyphError(f"The image {path} is too busy to find letters in. Give it a plain ground.")
    pieces = _dusted(pieces)
    if Outline.joined(pieces).size.max() < _SMALLEST:
        raise WildglyphError(f"The ink in {path} is under {_SMALLEST} pixels across. Give a larger picture.")
    return pieces


def _reduced(picture: Image.Image) -> Image.Image:
    return picture.reduce(math.ceil(math.sqrt(picture.width * picture.height / _MOST_PIXELS)))


def _on_paper(picture: Image.Image, letters: int, path: Path) -> Field:
    size = min(_GLANCE, picture.width), min(_GLANCE, picture.height)
    glance = np.asarray(picture.resize(size, Image.Resampling.NEAREST), np.float32)
    paper, grain = _paper(glance, letters)
    plain = Image.fromarray(paper.round().clip(0, 255).astype(np.uint8)).resize(picture.size, Image.Resampling.BILINEAR)
    apart = reduce(ImageChops.lighter, ImageChops.difference(picture, plain).split())
    levels = np.array(apart.histogram())
    least, most = round(max(_FAINTEST, 2 * grain)), np.flatnonzero(levels)[-1]
    if most < 1.5 * least:
        raise WildglyphError(f"The image {path} is blank: nothing stands out from its ground.")
    levels[: max(least, most // 4)] = 0
    strongest = int(np.searchsorted(levels.cumsum(), 0.75 * levels.sum()))
    # Against the ink nearby, so that each letter may have a colour of its own; but ruled lines are not ink.
    contrast, weakest = np.asarray(apart), min(strongest, max(2 * least, round(0.6 * strongest)))
    nearby = dilate(contrast, max(2, round(min(picture.size) / 150))).clip(weakest, strongest)
    return np.asarray(np.divide(np.minimum(contrast, nearby), nearby, dtype=np.float32))


def _paper(glance: Field, letters: int) -> tuple[Field, float]:
    """Its colour everywhere, as a smooth surface through all that is not ink; and how far it strays from that."""
    y, x = (
        np.ravel(axis) for axis in np.meshgrid(*(np.linspace(-1, 1, side) for side in glance.shape[:2]), indexing="ij")
    )
    terms = np.stack([x**across * y ** (order - across) for order in range(5) for across in range(order + 1)], 1)
    colours, border = glance.reshape(-1, 3), (np.abs(x) == 1) | (np.abs(y) == 1)
    plain = border.copy()
    surface = terms[:, :3] @ np.linalg.lstsq(terms[plain, :3], colours[plain], rcond=None)[0]
    strayed = np.linalg.norm(colours - surface, axis=1)
    if np.percentile(strayed[border], 90) > 0.3 * np.percentile(strayed, 99.5):
        plain = _cropped_paper(glance, letters).ravel()
    for count in (3, 3, 6, 10, 15):
        surface = terms[:, :count] @ np.linalg.lstsq(terms[plain, :count], colours[plain], rcond=1e-3)[0]
        strayed = np.linalg.norm(colours - surface, axis=1)
        grain = float(np.median(strayed[plain]))
        plain = strayed <= 3 * grain + 6
    return surface.reshape(glance.shape).astype(np.float32), grain


def _cropped_paper(glance: Field, letters: int) -> NDArray[np.bool_]:
    """With no margin to show which colour is paper: ink reaches all four edges, and has a piece for each letter."""
    centred = glance - glance.mean((0, 1))
    tone = centred @ np.linalg.eigh(np.cov(centred.reshape(-1, 3).T))[1][:, -1].astype(np.float32)
    tone -= (tone.max() + tone.min()) / 2

    def unlike_ink(side: Field) -> tuple[int, int, float]:
        pieces = sum(piece.area > 4 for piece in trace(side, 0))
        untouched = sum(edge.max() <= 0 for edge in (side[:2], side[-2:], side[:, :2], side[:, -2:]))
        return untouched, abs(pieces - letters), float((side > 0).mean())

    return np.asarray(min(tone, -tone, key=unlike_ink) <= 0)


def _dusted(pieces: list[Outline]) -> list[Outline]:
    """Small pieces count only beside large ones: the dot of an i does, and spatter among the strokes."""
    largest = max(pieces, key=lambda piece: piece.area)
    strokes = [
        piece for piece in pieces if piece.area > 0.15 * largest.area or piece.size.max() > 0.3 * largest.size[1]
    ]
    low, high = np.array([each.low for each in strokes]), np.array([each.high for each in strokes])
    height, dot = largest.size[1], 0.25 * largest.thickness**2

    def belongs(piece: Outline) -> bool:
        margin = np.array([0.5, 0.7]) * height * (piece.area > dot)
        return piece.area > 4 and bool(((piece.centre >= low - margin) & (piece.centre <= high + margin)).all(1).any())

    return [
        Outline(tuple(ring for ring in piece.rings if len(ring) > 8))
        for piece in pieces
        if belongs(piece) and len(piece.rings[0]) > 8
    ] or [largest]
