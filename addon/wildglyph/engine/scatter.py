"""Where a style's pieces lie: leaves, blossoms, wisps or droplets, scattered over the strokes in layers.

Every piece belongs to a cell of one fixed lattice, and changes smoothly with the shape, the deformation and time. So
pieces grow, slide and sway, and never pop.
"""

import math
from dataclasses import astuple, dataclass, replace

import numpy as np

from .bed import Bed, Values
from .fields import DEPTH, FADE, smoothstep
from .noise import lots

FACINGS = ("out", "along", "up")
_CALM = 0.62  # The size of pieces at no deformation.
_CATCH = 0.62  # Cells this many spacings from a stroke still give it their piece.
_TAMED = 0.15  # The share of its reach that a layer keeps in a mash-up.
_PULLS = 4  # Steps in which a piece is drawn onto its stroke.
_RELIEF = 9  # Style pixels above and below a piece that tell which side of its stroke it is on.
_SWAY = 0.45  # Swings a second.
_GUST = 420  # Style pixels from one gust to the next.


@dataclass(frozen=True, kw_only=True)
class Layer:
    """docs/style-format.md explains each value. Lengths are in style pixels, at a deformation of 1."""

    pieces: tuple[int, ...]
    radius: float
    spacing: float
    reach: float = 0.0
    girth: float = 0.75
    facing: str = "out"
    disorder: float = 3.14
    tilt: float = 0.0
    sway: float = 0.0
    opacity: float = 1.0
    shade: float = 0.0
    sun: float = 0.0
    shadow: float = 0.0
    sharpen: float = 0.0
    glow: bool = False
    spread: float = 0.0
    stray: float = 0.0
    life: float = 0.0
    rise: float = 0.0
    crosses: tuple[tuple[int, int], ...] = ()

    def __post_init__(self) -> None:
        numbers = [value for value in astuple(self) if isinstance(value, float | int)]
        shares = (self.tilt, self.opacity, self.shade, self.sun, self.shadow / 0.9)
        if not (
            self.pieces
            and all(isinstance(index, int) and index >= 0 for index in self.pieces)
            and all(
                len(pair) == 2 and all(type(each) is int and each in self.pieces for each in pair)
                for pair in self.crosses
            )
            and self.facing in FACINGS
            and all(abs(number) < 1e3 for number in numbers)
            and all(0 <= share <= 1 for share in shares)
            and min(self.sharpen, self.reach, self.spread, self.stray, self.life) >= 0
            and self.girth > 0
            and self.spacing >= 4
            and 0 < self.radius <= min(160, 8 * self.spacing)
        ):
            raise ValueError("a layer of its pieces has a value out of range")

    @property
    def families(self) -> tuple[tuple[int, ...], ...]:
        """The groups of codes within which any two may be crossed."""
        return tuple(map(tuple, self.crosses or (self.pieces,)))

    def tamed(self) -> "Layer":
        """For a mash-up: close to the outline, which is another style's."""
        return replace(
            self,
            reach=_TAMED * self.reach,
            spread=_TAMED * self.spread,
            radius=0.75 * self.radius,
            spacing=max(4, 0.75 * self.spacing),
        )


@dataclass(frozen=True)
class Places:
    """One entry for each piece, from the back to the front."""

    x: Values
    y: Values
    radius: Values
    angle: Values  # Clockwise from up, in radians.
    across: Values  # Its width over its length; negative if it is mirrored.
    pick: Values  # From 0 to 1: which of the layer's variants.
    light: Values
    opacity: Values


def place(layer: Layer, key: int, bed: Bed, deformation: float, seconds: float, period: float) -> Places:
    """`key` seeds the layer, and it repeats every `period` seconds unless that is 0."""
    columns, rows = bed.cells(layer.spacing)
    life = period / max(1, round(period / layer.life)) if period and layer.life else layer.life
    lives, age = np.divmod(lots(key, 1, columns, rows)[0] + (seconds / life if life else 0), 1)
    generation = lives.astype(np.int64) % round(period / life) if period and life else lives.astype(np.int64)
    draws = lots(key + 1, 11, columns, rows, generation)
    x, y = ((cell + 0.1 + 0.8 * draw) * layer.spacing for cell, draw in zip((columns, rows), draws, strict=False))

    catch, distance = _CATCH * layer.spacing, bed.outline.distance
    caught = _ramp((bed.at(distance, x, y) + catch) / (0.3 * catch))
    presence = np.maximum(caught, _ramp((bed.at(bed.structure, x, y) + 2) / 5))
    kept = np.flatnonzero(presence)
    kept = kept[np.argsort(draws[2, kept], kind="stable")]
    x, y, age, caught, presence = (each[kept] for each in (x, y, age, caught, presence))
    depth, size, overhang, turn, mirror, pick, lean, phase, onset = draws[2:, kept]

    radius = layer.radius * (_CALM + (1 - _CALM) * deformation) * (0.7 + 0.3 * size)
    overhang = layer.reach * deformation * (0.35 + 0.65 * overhang)
    if layer.facing == "out":
        across, down = bed.slope(x, y)
        angle = np.arctan2(-across, down)
    else:
        angle = np.zeros_like(x)
    wanted = np.minimum(radius * layer.girth - overhang, DEPTH - 2)
    for _ in range(_PULLS):
        step = (wanted - bed.at(distance, x, y)).clip(0, 0.35 * catch + 3) * (8 * caught).clip(max=1)
        across, down = bed.slope(x, y)
        x, y = x + across * step, y + down * step
    if layer.facing == "along":
        # A stroke runs both ways. Each piece takes the one nearer to its own, and is gone where it would swap ends.
        own = math.tau * onset
        aside = np.angle(np.exp(2j * (bed.heading(x, y) - own))) / 2
        angle, presence = own + aside, presence * _ramp(np.cos(aside) / 0.2)

    if layer.stray:
        presence = presence * _ramp((deformation - 0.85 * onset) / 0.15)
        across, down = bed.slope(x, y)
        away = layer.stray * deformation * (0.3 + 0.7 * depth) * (age if life else 1)
        x, y = x - across * away, y - down * away
    else:
        # Pieces shrink to the room that they have, so hairlines get small ones and counters stay open.
        inside = np.maximum(bed.at(distance, x, y), bed.at(bed.structure, x, y))
        inside = inside + 20 * _ramp((inside - DEPTH + 4) / 4) * layer.girth  # Fields stop at DEPTH.
        room = inside + np.minimum(overhang, bed.at(bed.outline.allowance(deformation), x, y))
        radius = np.minimum(radius, room.clip(0) / layer.girth)

    swings = max(1, round(period * _SWAY)) / period if period else _SWAY
    swing = math.tau * (swings * seconds - x / _GUST + 0.45 * phase)
    sway = layer.sway * min(1, _SWAY / swings) * min(1, 0.15 + 2 * deformation)
    flutter = np.sin(swing) + 0.4 * np.sin(2 * swing + math.tau * lean)
    angle = angle + layer.disorder * (2 * turn - 1) + sway * flutter
    width = np.cos(1.2 * layer.tilt * (2 * lean - 1) + sway * np.cos(swing + math.tau * size))

    underside = _ramp(
        0.5 + (bed.at(distance, x - 3, y - _RELIEF) - bed.at(distance, x + 3, y + _RELIEF)) / (3 * _RELIEF)
    )
    light = (1 - layer.shade * (1 - depth)) * (1 - layer.sun * underside**2.5)

    fade = np.ones_like(x)
    if life:
        y = y - layer.rise * life * (age - (0 if layer.stray else 0.45))
        fade = _ramp(np.minimum(age, 1 - age) / (0.2 if layer.stray else 0.45))
    if not layer.spread:  # A vapour fades where the style's room ends, but a leaf must not be cut off.
        room = bed.at(bed.room, x, y) - 2
        radius = radius * _ramp((room - radius) / FADE) if layer.stray else np.minimum(radius, room.clip(0))
    solid = layer.opacity == 1  # Solid things grow from nothing, and vapours fade in.
    return Places(
        x,
        y,
        radius * (presence * fade if solid else 1),
        angle,
        np.where(mirror < 0.5, -width, width),
        pick,
        light,
        bed.opacity * layer.opacity * (np.ones_like(x) if solid else presence * fade),
    )


def _ramp(values: Values) -> Values:
    return smoothstep(values.astype(np.float32)).astype(np.float64)
