"""Draws a style's pieces at the output's own resolution, so that a larger frame shows more of each one."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, lru_cache
from itertools import cycle, islice

import numpy as np
from PIL import Image, ImageFilter

from .bed import Values
from .fields import Field, dilate, resample, smoothstep
from .runtime import Runtime
from .scatter import Layer, Places
from .tiles import Slices

CODE_SIDE = 32  # The grid on which the piece network's codes are blended.
_VARIANTS = 16  # For each layer.
_SEAM = 0.3  # The width of the band in which one code gives way to another, as a share of the piece.
_STEP = 2**0.25  # From one stored size to the next,
_SPARE = 1.25  # and how much larger than its copy the one in use is, since bilinear sampling softens.
_LEAST = 1.5  # Pixels of radius.
_FAINT = 0.004
_BANDS = 2
_LARGE = 24  # Pixels of radius, below which threads only wait for each other.
_COMPASS = np.array([turn(np.arange(32) * math.tau / 32) for turn in (np.cos, np.sin)])


def blend(codes: Sequence[int], count: int, chance: np.random.Generator) -> Field:
    """(count, CODE_SIDE, CODE_SIDE) weights that cross two of `codes` into a new piece."""
    y, x = (np.mgrid[:CODE_SIDE, :CODE_SIDE] + 0.5) / CODE_SIDE - 0.5
    angle = chance.uniform(0, math.tau)
    share = smoothstep(0.5 + (x * math.cos(angle) + y * math.sin(angle)) / _SEAM)
    weights = np.zeros((count, CODE_SIDE, CODE_SIDE), np.float32)
    first, second = np.resize(chance.permutation(codes), 2)
    weights[first] += share
    weights[second] += 1 - share
    return weights


@lru_cache(3)
def grow(runtime: Runtime, seed: int, tamed: bool = False) -> list["Pieces"]:
    """The variants that the piece network makes for each of its style's layers."""
    card, chance = runtime.style.card, np.random.default_rng(seed % 2**64)

    @cache
    def variants(families: tuple[tuple[int, ...], ...]) -> list[Field]:
        parents = islice(cycle(families), _VARIANTS)
        return [runtime.run("piece", blend=blend(codes, card.codes, chance)) for codes in parents]

    return [Pieces(layer.tamed() if tamed else layer, variants(layer.families)) for layer in card.scatter]


class Pieces:
    def __init__(self, layer: Layer, pictures: Sequence[Field]) -> None:
        """`pictures` are square premultiplied planes, each with its tip at the top."""
        self.layer = layer
        self._images = [_image(picture, layer.sharpen) for picture in pictures]
        hue = np.sum(pictures, (0, 2, 3), np.float32)[:3] + np.float32(1e-6)
        self._hue = (hue / hue.max())[:, None, None]
        self._dimming = 1.7 - 0.6 * self._hue**8  # Light that has passed through pieces keeps their hue.
        self._sized = lru_cache(None)(self._resize)

    def draw(self, canvas: Field, places: Places, veil: Field) -> None:
        """Onto premultiplied planes, with `places` in their pixels. `veil` is the share that shows at each pixel."""
        if len(places.x) < 8 * _BANDS or np.median(places.radius) < _LARGE:
            self._draw(canvas, places, veil)
            return
        # Bands side by side, each with as many pieces. Their number is fixed, so that every machine rounds alike.
        cuts = np.quantile(places.x, np.arange(1, _BANDS) / _BANDS).clip(0, canvas.shape[2]).astype(int).tolist()

        def band(left: int, right: int | None) -> None:
            self._draw(canvas[:, :, left:right], replace(places, x=places.x - left), veil[:, left:right])

        with ThreadPoolExecutor(_BANDS) as pool:
            list(pool.map(band, [0, *cuts], [*cuts, None]))

    def _draw(self, canvas: Field, places: Places, veil: Field) -> None:
        # What is smaller than a pixel or two grows fainter instead, or it would sparkle.
        radii = places.radius.clip(_LEAST)
        opacities = places.opacity * (places.radius / radii) ** 2
        near = (places.x + radii + 2 > 0) & (places.x - radii - 2 < canvas.shape[2])
        poses = np.stack([places.x, places.y, radii, places.angle, places.across], 1).tolist()
        shadow, tint = np.float32(self.layer.shadow), self._dimming / np.float32(1.7)
        for index in np.flatnonzero(near & (opacities > _FAINT)):
            turned = self._turned(int(places.pick[index] * len(self._images)), poses[index], veil)
            if not turned:
                continue
            (rows, columns), piece = turned
            under, shown = canvas[:, rows, columns], veil[rows, columns] * np.float32(opacities[index] / 255)
            if shadow:
                under[:3] *= 1 - np.minimum(piece[3], 255 * shadow) * shown * tint
                piece[3] = (piece[3] - 255 * shadow).clip(0) / (1 - shadow)
            if (light := np.float32(places.light[index])) < 1:
                piece[:3] *= light**self._dimming
            if self.layer.glow:  # Fading white would turn grey.
                piece[:3] *= self._hue + (255 - 255 * self._hue) * shown
            piece *= shown
            under *= 1 - (piece if self.layer.glow else piece[3])
            under += piece

    def _turned(self, variant: int, pose: list[float], veil: Field) -> tuple[Slices, Field] | None:
        """The part of the canvas in which a piece shows, and its planes there, from 0 to 255."""
        x, y, radius, angle, across = pose
        shrink = math.floor(math.log(self._images[variant].width / (2 * radius * _SPARE), _STEP))
        image, side, outline = self._sized(variant, max(0, shrink))
        scale, cos, sin = side / (2 * radius), math.cos(angle), math.sin(angle)
        corners = outline @ np.array([[across * cos, across * sin], [-sin, cos]]) / scale + (x, y)
        left, top = (max(0, math.floor(edge)) for edge in corners.min(0).tolist())
        right, bottom = (max(0, math.ceil(edge)) for edge in corners.max(0).tolist())
        shows = veil[top:bottom, left:right] > _FAINT
        rows, columns = (np.flatnonzero(shows.any(axis)) for axis in (1, 0))
        if not len(rows):
            return None
        top, bottom, left, right = top + rows[0], top + rows[-1] + 1, left + columns[0], left + columns[-1] + 1
        a, b, c, d = scale * cos / across, scale * sin / across, -scale * sin, scale * cos
        dx, dy, centre = left - x, top - y, image.width / 2
        matrix = a, b, a * dx + b * dy + centre, c, d, c * dx + d * dy + centre
        turned = image.transform(
            (right - left, bottom - top), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
        )
        planes = np.asarray(turned).transpose(2, 0, 1).astype(np.float32, order="C")
        return (slice(top, bottom), slice(left, right)), planes

    def _resize(self, variant: int, shrink: int) -> tuple[Image.Image, int, Values]:
        """With a clear border; its side within that; and points about its centre that enclose what it shows."""
        whole = self._images[variant]
        side = max(2, round(whole.width / _STEP**shrink))
        image = whole.resize((side, side), Image.Resampling.LANCZOS).crop((-1, -1, side + 1, side + 1))
        image = _shadowed(image, self.layer.shadow) if self.layer.shadow else image
        ink = np.asarray(image)[..., 3] > 0
        rows = np.flatnonzero(ink.any(1))
        ends = np.concatenate([ink[rows].argmax(1) - 0.5, len(ink) + 0.5 - ink[rows, ::-1].argmax(1)])
        points = np.stack([ends, np.tile(rows + 0.5, 2)], 1) - len(ink) / 2
        reaching = points[(points @ _COMPASS).argmax(0)] if len(rows) else np.zeros((_COMPASS.shape[1], 2))
        return image, side, reaching + (1 + side / 100) * _COMPASS.T


def _image(picture: Field, sharpen: float) -> Image.Image:
    if sharpen:
        side = len(picture[0])
        picture = picture + sharpen * (picture - resample(resample(picture, (side // 5,) * 2), (side, side)))
        picture = np.minimum(picture, picture[3])
    return Image.merge("RGBa", [Image.fromarray(np.uint8(plane.clip(0, 1) * 255 + 0.5)) for plane in picture])


def _shadowed(image: Image.Image, shadow: float) -> Image.Image:
    """Alpha up to `shadow` becomes the shade that the piece casts, and its own opacity lies above that.

    The shade is full wherever sampling can reach the piece, or its edges would come out too faint for their colour.
    """
    pixels = np.array(image)
    pixels[pixels[..., 3] < 6] = 0
    alpha = pixels[..., 3]
    soft = np.asarray(Image.fromarray(alpha).filter(ImageFilter.GaussianBlur(image.width / 22)))
    pixels[..., 3] = (
        255 * shadow * np.maximum(soft / 150, dilate(alpha > 90, 1) | (alpha > 0)).clip(max=1)
        + (1 - shadow) * alpha
        + 0.5
    )
    return Image.frombytes("RGBa", image.size, pixels.tobytes())
