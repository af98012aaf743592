"""Reads font files into the distance fields and measures that the alphabet model trains on."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from wildglyph.engine.alphabet.frame import CHARACTERS, OUTSIDE, SIDE, SPAN, Measure

STORED = SIDE * 3 // 2  # Fields are kept finer than the network sees them, and unstretched, to be varied later.
LEVELS = 10  # Steps of a stored byte in one cell.
_DRAWN = 2 * STORED
_SIZE = 240


@dataclass
class Face:
    path: Path
    family: str
    fields: NDArray[np.uint8]  # (characters, STORED, STORED)
    measures: NDArray[np.float32]  # But for the weight, which is measured after a field has been varied.
    present: NDArray[np.bool_]


def read_face(path: Path) -> Face | None:
    """None for a font that lacks Latin capitals."""
    font = ImageFont.truetype(path, _SIZE, layout_engine=ImageFont.Layout.BASIC)
    count = len(CHARACTERS)
    fields, measures = np.zeros((count, STORED, STORED), np.uint8), np.zeros((count, len(Measure)), np.float32)
    present, boxes = np.zeros(count, bool), np.ones((count, 5))
    missing, _, _ = _ink(font, "\uffff")
    for index, character in enumerate(CHARACTERS):
        ink, x, y = _ink(font, character)
        if (box := ink.getbbox()) and ink != missing:
            left, top, right, bottom = box
            boxes[index] = right - left, bottom - top, -y - bottom, x + left, font.getlength(character) - x - right
            fields[index], present[index] = _field(ink.crop(box)), True
    if not present[:26].all():
        return None
    boxes /= np.median(boxes[[CHARACTERS.index(each) for each in "BDEFHIKLMNPRTZ"], 1])
    measures[:, [Measure.WIDTH, Measure.HEIGHT]] = np.log(boxes[:, :2])
    measures[:, Measure.BOTTOM :] = boxes[:, 2:]
    return Face(path, font.getname()[0] or path.stem, fields, measures, present)


def _ink(font: ImageFont.FreeTypeFont, character: str) -> tuple[Image.Image, int, int]:
    """A glyph, and where its top left corner is from the pen."""
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
    ink = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(ink).text((-left, -top), character, 255, font, anchor="ls")
    return ink, left, top


def _field(ink: Image.Image) -> NDArray[np.uint8]:
    fineness = _DRAWN / SIDE
    scale = SPAN * fineness / max(ink.size)
    shift = [(_DRAWN - 1) / 2 - scale * (side - 1) / 2 for side in ink.size]
    matrix = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
    inside = (cv2.warpAffine(np.asarray(ink), matrix, (_DRAWN, _DRAWN)) > 110).astype(np.uint8)
    within, without = (cv2.distanceTransform(each, cv2.DIST_L2, cv2.DIST_MASK_5) for each in (inside, 1 - inside))
    field = cv2.resize(within - without - (inside - np.float32(0.5)), (STORED, STORED), interpolation=cv2.INTER_AREA)
    levels: NDArray[np.uint8] = np.rint((field / fineness + OUTSIDE) * LEVELS).clip(0, 255).astype(np.uint8)
    return levels
