"""Operations on frames in numpy, which are (..., height, width, 4) sRGB."""

from typing import SupportsFloat

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # Straight alpha, as the engine gives it.
Picture = NDArray[np.float32]  # Premultiplied, from 0 to 1.
Plane = NDArray[np.float32]  # One channel.
Mask = NDArray[np.bool_]
Scores = dict[str, float]
VISIBLE = 0.05  # The least opacity that counts as part of the subject.


def premultiplied(pixels: Pixels) -> Picture:
    picture = pixels / np.float32(255)
    picture[..., :3] *= picture[..., 3:]
    return picture


def straight(picture: Picture) -> Pixels:
    alpha = picture[..., 3:]
    both = np.concatenate([picture[..., :3] / alpha.clip(min=1e-4), alpha], -1)
    pixels: Pixels = (both.clip(0, 1) * 255 + 0.5).astype(np.uint8)
    return pixels


def over(picture: Picture, ground: float) -> Picture:
    """RGB on a grey ground."""
    return picture[..., :3] + np.float32(ground) * (1 - picture[..., 3:])


def grey(picture: Picture) -> Plane:
    """Half brightness and half opacity, so that a dark subject shows too."""
    plane: Plane = picture @ np.array([1, 1, 1, 3], np.float32) / np.float32(6)
    return plane


def subject(picture: Picture) -> Mask:
    return picture[..., 3] > VISIBLE


def solid(pixels: Pixels) -> Mask:
    """Within the outline, which runs at half of the subject's own full opacity: smoke has one too."""
    alpha = pixels[..., 3]
    seen = alpha[alpha > 255 * VISIBLE]
    return alpha > (float(np.percentile(seen, 95)) if seen.size else 255) / 2


def grown(mask: Mask, radius: int) -> Mask:
    """Of one frame. A negative radius shrinks it."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
    return (cv2.dilate if radius > 0 else cv2.erode)(mask.astype(np.uint8), disc).astype(np.bool_)


def bounds(mask: Mask, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns around a mask, or all of them if it is empty."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8)) if mask.any() else (0, 0, *mask.shape[::-1])
    return slice(max(0, top - margin), top + height + margin), slice(max(0, left - margin), left + width + margin)


def resized(picture: Picture, across: float, down: float) -> Picture:
    """One frame: Lanczos to enlarge, and the mean of each area to shrink."""
    height, width = picture.shape[:2]
    for size in (
        (max(1, round(width * across)), height),
        (max(1, round(width * across)), max(1, round(height * down))),
    ):
        method = cv2.INTER_AREA if size[0] * size[1] < picture[..., 0].size else cv2.INTER_LANCZOS4
        picture = np.asarray(cv2.resize(picture, size, interpolation=method), np.float32)
    return valid(picture)


def valid(picture: Picture) -> Picture:
    """Without the overshoot that filters leave."""
    clipped: Picture = picture.clip(0, picture[..., 3:].clip(0, 1))
    return clipped


def ratio(part: SupportsFloat, whole: SupportsFloat) -> float:
    """Nothing out of nothing, as when a style stands still, is 0."""
    return float(part) / float(whole) if whole else 0.0


def difference(first: Mask, second: Mask) -> float:
    """One minus the intersection over the union."""
    return ratio((first ^ second).sum(), (first | second).sum())
