"""The designer's reference, and their matte if they have one, brought to the same frames."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wildglyph.engine import WildglyphError

from .media import Media, read_media
from .motion import LEAST_FRAMES

_LEAST_SIDE = 64
_SAME_SHAPE = 0.02


@dataclass(frozen=True)
class Given:
    frames: NDArray[np.uint8]
    rate: float
    matte: NDArray[np.uint8] | None  # (count, height, width): one frame for all, or one for each.

    @classmethod
    def read(
        cls, path: Path, matte: Path | None, crop: tuple[int, int, int, int] | None, trim: tuple[float, float] | None
    ) -> "Given":
        media = read_media(path, crop, trim)
        count, height, width, _ = media.frames.shape
        if min(height, width) < _LEAST_SIDE:
            raise WildglyphError(f"{path} is too small or too narrow to learn from: {width} x {height} pixels.")
        if count > 1 and not (media.frames[:: -(-count // 12)] != media.frames[0]).any():
            media = Media(media.frames[:1], 0, media.size)
        elif 1 < count < LEAST_FRAMES:
            raise WildglyphError(f"A clip needs {LEAST_FRAMES} frames, and {path} gives {count}. One alone is a photo.")
        return cls(media.frames, media.rate, _matte(matte, media, crop, trim) if matte else None)

    @property
    def kind(self) -> str:
        return "clip" if len(self.frames) > 1 else "photo"


def _matte(
    path: Path, media: Media, crop: tuple[int, int, int, int] | None, trim: tuple[float, float] | None
) -> NDArray[np.uint8]:
    """It is grey, or a cut-out, at any resolution, and of the whole picture or of the crop."""
    matte, (count, height, width, _) = read_media(path), media.frames.shape
    if len(matte.frames) > 1 and trim:
        matte = read_media(path, trim=trim)
    if len(matte.frames) > 1 and abs(len(matte.frames) - count) > (count > 1):
        raise WildglyphError(f"The matte {path} gives {len(matte.frames)} frames, and the reference {count}.")
    rows, columns = matte.frames.shape[1:3]
    whole, cropped = (
        abs(columns / rows / shape - 1) < _SAME_SHAPE for shape in (np.divide(*media.size), width / height)
    )
    box = (0.0, 0.0, float(columns), float(rows))
    if crop and whole and not (cropped and matte.size == (width, height)):
        box = tuple((np.divide(crop, media.size * 2) * (columns, rows, columns, rows)).tolist())
    elif not cropped:
        raise WildglyphError(
            f"The matte {path} is {matte.size[0]} x {matte.size[1]}, which is not the shape of the reference: "
            f"{media.size[0]} x {media.size[1]}."
        )
    pictures = [Image.fromarray(frame) for frame in matte.frames]
    planes = [each.getchannel("A") if (matte.frames[0, ..., 3] < 128).any() else each.convert("L") for each in pictures]
    return np.stack([np.asarray(plane.resize((width, height), Image.Resampling.BILINEAR, box)) for plane in planes])
