"""Everything that decides the frames, as plain data."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from .errors import WildglyphError
from .shape import Shape

MIN_SIDE, MAX_SIDE = 16, 8192
MAX_FRAMES = 100_000


@dataclass(frozen=True, kw_only=True)
class Shot:
    """A shape in a style, centred on a canvas. A frame depends only on the shot and its number."""

    shape: Shape
    style: str  # A bundled style's name, or the path of a style file.
    size: tuple[int, int] = (1920, 1080)
    deformation: tuple[float, ...] = (0.6,)  # One value for each frame.
    first_frame: int = 1
    fps: float = 24.0
    seed: int = 0
    height: float | None = None  # Cap height in output pixels; None fits the canvas.

    def __post_init__(self) -> None:
        width, height = self.size
        if not all(MIN_SIDE <= side <= MAX_SIDE for side in self.size):
            raise WildglyphError(f"The canvas is {width}x{height}; each side must be {MIN_SIDE} to {MAX_SIDE} pixels.")
        check_length(len(self.deformation))
        if not all(0 <= value <= 1 for value in self.deformation):
            raise WildglyphError("Deformation must be between 0 and 1.")
        if not 0.1 <= self.fps <= 1000:
            raise WildglyphError(f"The frame rate is {self.fps:g}; it must be 0.1 to 1000.")
        largest = self._fit(self.shape.extent)
        if self.height is not None and not 1 <= self.height <= largest:
            raise WildglyphError(
                f"Capitals {self.height:g} pixels high do not fit: on {width}x{height} this text allows 1 to "
                f"{int(largest)}."
            )

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + len(self.deformation))

    @property
    def cap_pixels(self) -> float:
        """The cap height in effect, in output pixels."""
        return self.height or self._fit(self.shape.padded_extent)

    def seconds(self, frame: int) -> float:
        """Time on the motion's clock, which starts with the shot."""
        self.check_frame(frame)
        return (frame - self.first_frame) / self.fps

    def check_frame(self, frame: int) -> None:
        if frame not in self.frames:
            raise WildglyphError(f"Frame {frame} is outside the shot, {self.frames[0]} to {self.frames[-1]}.")

    def save(self, path: Path | str) -> None:
        """Write the shot for another process to `load`."""
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "shape"}
        with Path(path).open("wb") as file:
            np.savez_compressed(file, coverage=self.shape.coverage, values=json.dumps(values))

    @classmethod
    def load(cls, path: Path | str) -> "Shot":
        with np.load(path) as archive:
            values = json.loads(str(archive["values"]))
            values.update(size=tuple(values["size"]), deformation=tuple(values["deformation"]))
            return cls(shape=Shape(archive["coverage"]), **values)

    def _fit(self, extent: tuple[float, float]) -> float:
        return min(self.size[0] / extent[0], self.size[1] / extent[1])


def check_length(frames: int) -> None:
    if not 1 <= frames <= MAX_FRAMES:
        raise WildglyphError(f"A shot has 1 to {MAX_FRAMES:,} frames, not {frames:,}.")
