"""Everything that decides the frames, as plain data."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .controls import CONTROLS
from .cues import Cues, Figure
from .errors import WildglyphError
from .front import Front
from .room import check_area
from .shape import Shape, canvas_extent
from .shot_file import load_values, save_values

MIN_SIDE, MAX_SIDE = 16, 8192
MAX_FRAMES = 100_000

Track = float | tuple[float, ...]  # One value, or one for each frame.


@dataclass(frozen=True)
class Pose:
    """What the style is asked to draw on one frame."""

    figure: Figure
    front: Front | None
    feature_size: float

    @property
    def empty(self) -> bool:
        return not self.figure.shapes or bool(self.front and not self.front.opacity)


@dataclass(frozen=True, kw_only=True)
class Shot:
    """Shapes in a style, on a canvas. A frame depends only on the shot and its number. CONTROLS explains the tracks."""

    shape: Shape | Cues
    style: str  # A bundled style's name, or the path of a style file.
    texture: str | None = None  # Another style, to paint the first one's structure.
    size: tuple[int, int] = (1920, 1080)
    first_frame: int = 1
    fps: float = 24.0
    seed: int = 0
    height: float | None = None  # Output pixels to a unit, which is a capital's height; None fits the canvas.
    direction: float = 0.0  # Degrees anticlockwise by which the style's "up" is turned.
    loop: bool = False  # The frame after the last would be the first.
    deformation: tuple[float, ...] = (CONTROLS["deformation"].default,)  # Its length is the shot's.
    swell: Track = CONTROLS["swell"].default
    speed: Track = CONTROLS["speed"].default
    feature_size: Track = CONTROLS["feature_size"].default
    reveal: Track = CONTROLS["reveal"].default
    burn: Track = CONTROLS["burn"].default
    reveal_direction: Track = CONTROLS["reveal_direction"].default
    softness: Track = CONTROLS["softness"].default
    clean: Track = CONTROLS["clean"].default

    def __post_init__(self) -> None:
        check_canvas(self.size, self.direction, self.height)
        check_length(len(self.deformation))
        for name, control in CONTROLS.items():
            values = np.array(getattr(self, name), np.float64)
            if values.ndim and len(values) != len(self.frames):
                raise WildglyphError(f"{control.label} has {len(values)} values for {len(self.frames)} frames.")
            if not ((control.low <= values) & (values <= control.high)).all():
                raise WildglyphError(f"{control.label} must be between {control.low:g} and {control.high:g}.")
        check_rate(self.fps)
        smallest = float(np.min(self.feature_size))
        for shape in filter(None, self.cues.shapes):
            across, down = (side / shape.cap / smallest for side in shape.extent)
            check_area(across, down, "Split it up, or raise the feature size.")
        largest = fit(self.cues.shapes, self.size, 0, self.direction)
        if self.height and self.height > largest * (1 + 1e-9):
            width, height = self.size
            raise WildglyphError(
                f"Capitals {self.height:g} pixels high do not fit: on {width}x{height} the most is {int(largest)}."
            )

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + len(self.deformation))

    @cached_property
    def cues(self) -> Cues:
        if isinstance(self.shape, Shape):
            return Cues((self.shape,), (self.first_frame,))
        return self.shape.closed(self.frames) if self.loop and len(self.shape.shapes) > 1 else self.shape

    @cached_property
    def cap_pixels(self) -> float:
        """The height in effect: output pixels to a unit."""
        return self.height or fit(self.cues.shapes, self.size, float(np.max(self.feature_size)), self.direction)

    @cached_property
    def clock(self) -> NDArray[np.float64]:
        """Seconds of motion up to each frame, and up to the one after the last, which in a loop is the first."""
        speed = np.broadcast_to(self.speed, len(self.frames))
        return np.cumsum([0, *(speed + np.roll(speed, -1)) / 2], dtype=np.float64) / self.fps

    @property
    def period(self) -> float:
        """Seconds of motion in one loop; 0 if the shot does not loop."""
        return float(self.clock[-1]) if self.loop else 0.0

    def seconds(self, frame: int) -> float:
        """Time on the motion's clock, which starts with the shot."""
        self.check_frame(frame)
        return float(self.clock[frame - self.first_frame])

    def value(self, control: str, frame: int) -> float:
        track: Track = getattr(self, control)
        return float(track if isinstance(track, float | int) else track[frame - self.first_frame])

    def wildness(self, frame: int) -> float:
        """The deformation in effect: raised by a swell, and calmed by the clean mix."""
        level = self.value("deformation", frame)
        if swell := self.value("swell", frame):
            level += (1 - level) * swell * self.cues.pulse(frame, self.fps)
        return level * (1 - self.value("clean", frame)) ** 2

    def pose(self, frame: int) -> Pose:
        front = Front(*(self.value(name, frame) for name in ("reveal", "burn", "reveal_direction", "softness")))
        whole = front.reveal == 1 and front.burn == 0
        return Pose(self.cues.figure(frame, self.fps), None if whole else front, self.value("feature_size", frame))

    @property
    def opening(self) -> Pose:
        """The first frame's pose, all revealed."""
        return replace(self.pose(self.first_frame), front=None)

    def check_frame(self, frame: int) -> None:
        if frame not in self.frames:
            raise WildglyphError(f"Frame {frame} is outside the shot, {self.frames[0]} to {self.frames[-1]}.")

    def save(self, path: Path | str) -> None:
        """Write the shot for another process to `load`."""
        save_values(path, {name: getattr(self, name) for name in self.__dataclass_fields__})

    @classmethod
    def load(cls, path: Path | str) -> "Shot":
        return cls(**load_values(path))


def fit(shapes: Iterable[Shape | None], size: tuple[int, int], feature_size: float, direction: float) -> float:
    """The pixels to a unit at which the shapes, with their room, fill a canvas."""
    width, height = canvas_extent(shapes, feature_size, direction)
    return min(size[0] / width, size[1] / height)


def check_canvas(size: tuple[int, int], direction: float, height: float | None) -> None:
    if not all(MIN_SIDE <= side <= MAX_SIDE for side in size):
        raise WildglyphError(f"The canvas is {size[0]}x{size[1]}; each side must be {MIN_SIDE} to {MAX_SIDE} pixels.")
    if not math.isfinite(direction):
        raise WildglyphError("The direction must be a number of degrees.")
    if height is not None and not 0 < height < math.inf:
        raise WildglyphError(f"The height is {height:g}; it must be a number of pixels above 0.")


def check_rate(fps: float) -> None:
    if not 0.1 <= fps <= 1000:
        raise WildglyphError(f"The frame rate is {fps:g}; it must be 0.1 to 1000.")


def check_length(frames: int) -> None:
    if not 1 <= frames <= MAX_FRAMES:
        raise WildglyphError(f"A shot has 1 to {MAX_FRAMES:,} frames, not {frames:,}.")
