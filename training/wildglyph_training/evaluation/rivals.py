"""Two plain alternatives that a style has to beat."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from wildglyph.engine import Card, Style
from wildglyph.engine.fields import CAP
from wildglyph.engine.session import Session

from ..frames import Picture, Pixels, Plane, straight
from .artists import Artist, Take, styled

_SIDES = (192, 128, 96, 64, 48, 32, 16)  # Of the square to tile, in style pixels.
_SOLID = 0.9  # A larger square is preferred while it is this opaque, compared with the best small one.
_PUSH = 7.0  # The root mean square displacement along each axis at ℓ = 1, in style pixels.
_WAVES, _LENGTHS = 48, (30, 120)  # The noise: how many waves, and the range of their lengths in style pixels.
_STIR = 0.3  # Cycles a second of that noise, if the style's own stands still.


def interpolated(style: Style, session: Session, folder: Path, flowing: bool = False) -> Artist:
    """A clip style without frame prediction. A copy in `folder` says that it is a photo style, so that the engine runs
    its glyph network on each frame's noise. As in the paper that noise only changes in place, unless it is `flowing`.
    """
    card = replace(style.card, source="photo", stir=0.0)
    if not flowing:
        scatter = tuple(replace(layer, rise=0.0) for layer in card.scatter)
        card = replace(card, flow=replace(card.flow, rise=0.0), scatter=scatter)
    copy = replace(style, path=folder / f"{flowing}{style.path.suffix}", card=card)
    copy.save()
    return styled(str(copy.path), session)


def clipped(reference: Picture, card: Card) -> Artist:
    """The reference's most solid part, mirrored over the canvas and cut out by text that noise displaces.

    A clip plays forward and backward; a photo scrolls with the style's flow. So does the noise.
    """
    tiles = reference[:, *most_solid(reference[..., 3].mean(0))]
    playing = [*tiles, *tiles[-2:0:-1]]
    scroll = card.flow.rise if len(tiles) == 1 else 0

    def draw(take: Take) -> Pixels:
        zoom, ink = np.float32(take.cap / CAP), take.ink
        y, x = np.indices(ink.shape, np.float32)
        frames = []
        for seconds in take.seconds:
            tile = playing[round(seconds * card.rate) % len(playing)]
            rows = y / zoom + np.float32(scroll * seconds)
            fill = straight(np.asarray(cv2.remap(tile, x / zoom, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)))
            across, down = _noise(x[0] / zoom, y[:, 0] / zoom, seconds, card, take.seed)
            push = np.float32(_PUSH * take.deformation * zoom)
            mask = cv2.remap(ink, x + push * across, y + push * down, cv2.INTER_LINEAR)
            fill[..., 3] = np.rint(fill[..., 3] / 255 * mask)
            frames.append(fill)
        return np.stack(frames)

    return draw


def most_solid(alpha: Plane) -> tuple[slice, slice]:
    """The rows and columns of the largest square that is about as opaque as any."""
    sums, squares = cv2.integral(alpha).astype(np.float64), []
    for side in sorted({min(side, *alpha.shape) for side in _SIDES}, reverse=True):
        means = (sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]) / side**2
        top, left = divmod(int(means.argmax()), means.shape[1])
        squares.append((means.max(), (slice(top, top + side), slice(left, left + side))))
    return next(square for opacity, square in squares if opacity >= _SOLID * squares[-1][0])


def _noise(x: Plane, y: Plane, seconds: float, card: Card, seed: int) -> Plane:
    """(2, len(y), len(x)) of unit variance: the two parts of a sum of complex waves."""
    chance, flow = np.random.default_rng(seed), card.flow
    waves = np.exp(2j * np.pi * chance.random(_WAVES)) / np.geomspace(*_LENGTHS, _WAVES)
    phases = chance.random(_WAVES) + chance.uniform(-1, 1, _WAVES) * (flow.churn or _STIR) * seconds
    rows = np.exp(2j * np.pi * (np.outer((y + flow.rise * seconds) / flow.stretch, waves.imag) + phases))
    total = rows @ np.exp(2j * np.pi * np.outer(waves.real, x)) / np.sqrt(_WAVES / 2)
    return np.array([total.real, total.imag], np.float32)
