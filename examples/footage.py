"""Stand-in footage for the examples: lights that drift out of focus over a gradient, in a seamless loop."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Backdrop:
    top: Colour
    bottom: Colour
    light: Colour
    count: int
    radius: float  # Of the largest light, as a share of the longer side.
    rise: int  # How many times the fastest cross the picture in one loop.

    def write(self, folder: Path, size: tuple[int, int], frames: int) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        files = [folder / f"{frame + 1:04}.jpg" for frame in range(frames)]
        for frame, file in enumerate(files):
            self._picture(size, frame / frames).save(file, quality=95)
        return files

    def _picture(self, size: tuple[int, int], time: float) -> Image.Image:
        width, height = size
        light = np.zeros((height, width), np.float32)
        for x, y, nearness, pace, phase in np.random.default_rng(7).random((self.count, 5)):
            radius = max(1.0, self.radius * max(size) * (0.07 + nearness**6))
            turn = 2 * np.pi * (time * (1 + self.rise) + phase)
            y = (y - time * np.ceil(pace * self.rise)) % 1  # noqa: PLW2901
            centre = ((x + 0.02 * np.sin(turn)) * width, (y + 0.01 * np.cos(turn)) * (height + 4 * radius) - 2 * radius)
            columns, rows = (
                slice(*np.clip((at - radius, at + radius + 1), 0, side).astype(int))
                for at, side in zip(centre, size, strict=True)
            )
            distance = np.hypot(np.r_[columns] - centre[0], np.r_[rows][:, None] - centre[1]) / radius
            strength = (1 - 0.85 * nearness**2) * (0.65 + 0.35 * np.sin(3 * turn)) * (y if self.rise else 1)
            light[rows, columns] += strength * np.clip((1 - distance) * 3, 0, 1)
        sky = np.linspace(0, 1, height, dtype=np.float32)[:, None] ** 2
        channels = zip(self.top, self.bottom, self.light, strict=True)
        planes = [(top + (bottom - top) * sky + light * lamp).clip(0, 255) for top, bottom, lamp in channels]
        return Image.merge("RGB", [Image.fromarray(plane.astype(np.uint8)) for plane in planes])


EMBERS = Backdrop(top=(3, 4, 12), bottom=(30, 9, 8), light=(255, 130, 35), count=170, radius=0.014, rise=4)
WOODLAND = Backdrop(top=(16, 50, 58), bottom=(8, 26, 24), light=(52, 50, 22), count=90, radius=0.07, rise=0)
