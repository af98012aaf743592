"""The working canvas for one pose: its shape with room around it, upright for the style and at the style's scale."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from PIL import Image

from .cues import Figure
from .drawing import Box
from .fields import CAP, FADE, REACH, ROOM, Field, coarsen, smoothstep
from .guards import Outline
from .morph import morph
from .noise import CELLS, lattice_noise
from .room import area
from .shape import Shape
from .shot import Pose, Shot
from .window import Window, corners, heading, turned

_TAPER = 30  # Style pixels over which a style dies down before it runs out of room.
_SLACK = 4  # Room that may be given up to save a row of the networks' cells.
_AMPLE = 100  # Square cap heights that a morph may always use.
_GRAIN = ((40, 0.8), (17, 0.6))  # A front's raggedness: cell sizes and weights.


@dataclass(frozen=True, eq=False)
class Stage:
    """Planes are (1, height, width), in style pixels."""

    window: Window
    scale: float  # Style pixels to one of the shape's units.
    direction: float
    ink: Box  # Turned with the stage.
    seen: tuple[float, float]  # The canvas's size.
    outline: Outline
    shown: Field | None = None  # How much a front leaves of each pixel.
    opacity: float = 1.0

    @property
    def distance(self) -> Field:
        return self.outline.distance[None]

    @cached_property
    def coarse_distance(self) -> Field:
        return coarsen(self.distance[0])[None]

    @cached_property
    def room(self) -> Field:
        """How much further than each pixel a style may go, within its reach and on the canvas."""
        window, room = self.window, REACH + self.distance
        for axis, degrees in enumerate((0, -90)):
            low = max(self.ink[axis] - ROOM[axis], window.box[axis])
            high = min(self.ink[axis + 2] + ROOM[axis], window.box[axis + 2])
            place = window.along(degrees)
            room = np.minimum(room, np.minimum(place - low, high - place))
            room = np.minimum(room, self.seen[axis] / 2 - np.abs(window.along(degrees - self.direction)))
        return room

    @cached_property
    def limits(self) -> tuple[Field, Field]:
        """Weights for the outline's offset and for opacity, which keep a style within its room.

        Shrinking the offset lets flames end in tips, where clipping would cut them off flat.
        """
        room, opacity = self.room, np.float32(self.opacity)
        fade = np.maximum(smoothstep((room - 2) / FADE), (self.distance + 1).clip(0, 1))
        return smoothstep((room - 2) / _TAPER) * opacity, fade * self.outline.clearing * opacity


class Stages:
    """Builds stages, and remembers the last few: most frames have the shape of the one before."""

    def __init__(self) -> None:
        self._outline = lru_cache(2)(_outline)
        self._stage = lru_cache(2)(self._build)

    def get(self, shot: Shot, pose: Pose) -> Stage:
        width, height = (side / shot.cap_pixels for side in shot.size)
        return self._stage(pose, shot.direction, shot.seed, (width, height))

    def _build(self, pose: Pose, direction: float, seed: int, canvas: tuple[float, float]) -> Stage:
        figure = pose.figure
        boxes = np.array([turned(shape.box, -direction) for shape in figure.shapes] or [(0, 0, 0, 0)])
        box = np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])
        scale = CAP / _cap(figure, pose.feature_size)
        if figure.blend:  # A large digit at the scale of a long message could take any amount of memory.
            own = max(area(*np.divide(shape.extent, shape.cap * pose.feature_size)) for shape in figure.shapes)
            scale *= min(1, math.sqrt(max(1.5 * own, _AMPLE) / area(*(box[2:] - box[:2]) * scale / CAP)))
        left, top, right, bottom = (box * scale).tolist()
        across, down = (side - _SLACK for side in ROOM)
        window = Window.around((left - across, top - down, right + across, bottom + down))
        outline = self._outline(figure.shape, scale, direction, window)
        if figure.blend:
            outline = morph(outline, self._outline(figure.next_shape, scale, direction, window), figure.blend)
        seen = canvas[0] * scale, canvas[1] * scale
        stage = Stage(window, scale, direction, (left, top, right, bottom), seen, outline)
        if not (pose.front and figure.shapes):
            return stage
        spans = [np.sort(corners(shape.box) @ heading(pose.front.direction))[[0, -1]] for shape in figure.shapes]
        start, end = ((spans[0] + figure.blend * (spans[-1] - spans[0])) * scale).tolist()
        place = window.along(pose.front.direction - direction) - start
        outline, shown = pose.front.cut(outline, place, end - start, _grain(seed, window))
        return replace(stage, outline=outline, shown=shown, opacity=pose.front.opacity)


def _cap(figure: Figure, feature_size: float) -> float:
    """Flames change size smoothly between shapes that have fits of their own."""
    caps = [shape.cap for shape in figure.shapes] or [1]
    return feature_size * caps[0] * math.pow(caps[-1] / caps[0], figure.blend)


def _outline(shape: Shape | None, scale: float, direction: float, window: Window) -> Outline:
    if shape is None:
        ink = Image.new("L", window.size)
    elif direction:
        upright = Window.around(turned(np.multiply(shape.box, scale) + np.array((-2, -2, 2, 2)), 0))
        ink = window.turn(shape.ink(scale, upright.origin, upright.size), upright, -direction)
    else:
        ink = shape.ink(scale, window.origin, window.size)
    return Outline.of(np.asarray(ink) / np.float32(255))


def _grain(seed: int, window: Window) -> Field:
    x, y = (window.along(degrees).ravel().astype(np.float64) for degrees in (0, -90))
    layers = [
        lattice_noise(seed, 4 * len(CELLS) + index, 0, y / cell, x / cell) * np.float32(weight)
        for index, (cell, weight) in enumerate(_GRAIN)
    ]
    grain: Field = np.sum(layers, 0)
    return grain
