"""Characters that are made of others: accented letters, dashes and typographic quotes."""

import unicodedata
from dataclasses import replace
from functools import cache

import numpy as np

from .finish import Finish
from .letter import Letter
from .outline import Outline, Points, ring_area
from .pen import penned
from .slant import slant_of

_ARC = np.linspace(0, 1, 24)
# Centre lines, from 0 to 1 in height; and the width of the pen at each point, in strokes.
_STROKES: dict[str, list[list[tuple[float, float, float]]]] = {
    "\u0300": [[(-0.45, 1, 1.15), (0.35, 0, 0.7)]],
    "\u0301": [[(0.45, 1, 1.15), (-0.35, 0, 0.7)]],
    "\u0302": [[(-0.9, 0, 0.7), (0, 1, 1), (0.9, 0, 0.7)]],
    "\u0303": [[(2.2 * t - 1.1, 0.4 + 0.3 * np.sin(2 * np.pi * t), 0.7 + 0.3 * np.sin(np.pi * t)) for t in _ARC]],
    "\u0304": [[(-1, 0.2, 0.9), (1, 0.2, 0.9)]],
    "\u0306": [[(0.9 * np.cos(np.pi * t), 0.9 - 0.8 * np.sin(np.pi * t), 0.85) for t in _ARC]],
    "\u030a": [[(0.7 * np.cos(2 * np.pi * t), 0.7 + 0.7 * np.sin(2 * np.pi * t), 0.6) for t in _ARC]],
    "\u030b": [[(x + 0.35, 1, 1), (x - 0.3, 0, 0.65)] for x in (-0.6, 0.7)],
    "\u030c": [[(-0.9, 1, 0.7), (0, 0, 1), (0.9, 1, 0.7)]],
    "\u0327": [[(0.1, 1.6, 0.6), *((0.55 * np.sin(4 * t), 0.5 + 0.5 * np.cos(4 * t), 0.65) for t in _ARC)]],
    "\u0328": [
        [(0.5, 1.4, 0.6), *((0.2 - 0.55 * np.sin(0.9 + 3 * t), 0.55 + 0.55 * np.cos(0.9 + 3 * t), 0.65) for t in _ARC)]
    ],
}
_DOT, _DOTS, _COMMA, _CARON, _CEDILLA, _OGONEK = "\u0307\u0308\u0326\u030c\u0327\u0328"
_ACCENTED = {
    character: parts
    for character in map(chr, (*range(0xC0, 0x180), *range(0x218, 0x21C)))
    if len(parts := unicodedata.normalize("NFD", character)) == 2
}
_RISE = 0.13  # An accent's centre line is this high,
_GAP = 0.075  # and its ink this far from its letter.


def composed(letters: dict[str, Letter], finish: Finish) -> dict[str, Letter]:
    slant = slant_of(Outline.joined(letters[each].outline for each in "HIlhd"))
    stroke = min(0.8 * letters["n"].outline.thickness, 0.125)
    bare = letters | {each: _undotted(letters[each]) for each in "ij"}
    dot = letters["."].scaled(*[min(0.9, 0.2 / letters["."].outline.size[1])] * 2)
    comma = letters[","].scaled(*[min(0.8, 0.28 / letters[","].outline.size[1])] * 2)

    @cache
    def mark(sign: str) -> Letter:
        if sign in _STROKES:
            return Letter(finish.curves(_penned(_STROKES[sign], stroke).slanted(slant), ord(sign), penned=True), 0)
        return {_DOT: dot, _DOTS: dot.plus(dot.moved((dot.outline.size[0] + 0.11, 0))), _COMMA: comma}[sign]

    def accented(character: str, base: str, sign: str) -> Letter:
        if character in "ďľĽť":  # Their caron is an apostrophe.
            letter = letters[base]
            beside = _near(letter.outline, letter.outline.high[1], 0.25)[:, 0].max() + 0.05
            accent = _put(comma, (0, 1), (beside, max(1, letter.outline.high[1])))
            return replace(letter.plus(accent), advance=max(letter.advance, accent.outline.high[0] - 0.03))
        if character == "ģ":
            return _above(letters[base], comma.scaled(-1, -1), slant)
        if sign in (_CEDILLA, _COMMA, _OGONEK):
            return _below(
                letters[base],
                mark(_COMMA if base in "GKkLlNnRr" else sign),
                sign == _OGONEK,
                sign == _COMMA or base in "GKkLlNnRr",
            )
        return _above(bare[base], mark(sign), slant)

    return {each: accented(each, *parts) for each, parts in _ACCENTED.items()} | {"ı": bare["i"]} | _signs(letters)  # noqa: RUF001


def _signs(letters: dict[str, Letter]) -> dict[str, Letter]:
    def turned(letter: Letter, top: float) -> Letter:
        return _put(letter.scaled(-1, -1), (0, 1), (letter.outline.low[0], top))

    def repeated(letter: Letter, times: int, step: float) -> Letter:
        contours = [contour for index in range(times) for contour in letter.moved((index * step, 0)).contours]
        return Letter(contours, letter.advance + (times - 1) * step)

    def dash(length: float) -> Letter:
        return letters["-"].scaled(length / letters["-"].outline.size[0], 1).spaced(0.05, 0.05)

    comma, low = letters[","], letters["x"].outline.high[1]
    opening, closing = turned(comma, 1.02), comma.moved((0, 1.02 - comma.outline.high[1]))
    step = comma.outline.size[0] + 0.05
    return {
        "\u2018": opening,
        "\u2019": closing,
        "\u201c": repeated(opening, 2, step),
        "\u201d": repeated(closing, 2, step),
        "\u201e": repeated(comma, 2, step),
        "\u2013": dash(0.7),
        "\u2014": dash(1.3),
        "\u2026": repeated(letters["."], 3, letters["."].advance),
        "¡": turned(letters["!"], low),
        "¿": turned(letters["?"], low),
    }


def _undotted(letter: Letter) -> Letter:
    rings = letter.outline.rings
    body = max(rings, key=lambda ring: np.ptp(ring[:, 1]) * (ring_area(ring) > 0))
    below = [each for each, ring in zip(letter.contours, rings, strict=True) if ring[:, 1].mean() < body[:, 1].max()]
    return replace(letter, contours=below)


def _put(letter: Letter, anchor: tuple[float, float], place: tuple[float, float]) -> Letter:
    """With a point of its box, from (0, 0) to (1, 1), at a place."""
    return letter.moved(np.array(place) - letter.outline.low - letter.outline.size * anchor)


def _near(outline: Outline, height: float, within: float) -> Points:
    return outline.points[np.abs(outline.points[:, 1] - height) <= within]


def _above(letter: Letter, accent: Letter, slant: float) -> Letter:
    top = letter.outline.high[1]
    across = _near(letter.outline.slanted(-slant), top, 0.3)[:, 0]
    middle = (across.min() + across.max()) / 2 + slant * (top + _GAP + accent.outline.size[1] / 2)
    return letter.plus(_put(accent, (0.5, 0), (middle, top + _GAP)))


def _below(letter: Letter, accent: Letter, at_right: bool, apart: bool) -> Letter:
    """It only touches: Blender would leave a hole where contours overlap."""
    bottom = letter.outline.low[1]
    across = _near(letter.outline, bottom, 0.06)[:, 0]
    if apart:
        return letter.plus(_put(accent, (0.5, 1), ((across.min() + across.max()) / 2, bottom - _GAP)))
    root = accent.outline.points[accent.outline.points[:, 1].argmax()]
    place = across.max() - 0.06 if at_right else (across.min() + across.max()) / 2
    return letter.plus(accent.moved((place - root[0], bottom - root[1])))


def _penned(paths: list[list[tuple[float, float, float]]], stroke: float) -> Outline:
    rise = _RISE * (0.85 + 2 * stroke)
    return penned([np.array(path) * (rise, rise, stroke + 0.004) for path in paths])
