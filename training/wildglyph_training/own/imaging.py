"""Small operations on (height, width[, channels]) float pictures."""

import cv2
import numpy as np

from ..frames import Mask, Picture

SURVEY = 400  # Every decision is made at this many pixels on the longer side, so that a file's size changes none.


def sized(picture: Picture, size: tuple[int, int]) -> Picture:
    method = cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, size, interpolation=method), np.float32)


def surveyed(picture: Picture) -> Picture:
    height, width = picture.shape[:2]
    zoom = SURVEY / max(height, width)
    return sized(picture, (max(1, round(width * zoom)), max(1, round(height * zoom))))


def blurred(picture: Picture | Mask, sigma: float) -> Picture:
    return np.asarray(cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma), np.float32)


def slope(plane: Picture) -> Picture:
    return np.asarray(np.hypot(*np.gradient(plane)), np.float32)


def depth(mask: Mask) -> Picture:
    """Pixels to the mask's edge, positive inside."""
    inside, outside = (cv2.distanceTransform(each.astype(np.uint8), cv2.DIST_L2, 5) for each in (mask, ~mask))
    return np.asarray(np.minimum(inside, SURVEY) - np.minimum(outside, SURVEY), np.float32)


def parts(mask: Mask, least: float) -> list[Mask]:
    """The connected ones of at least so many pixels, the largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    return [labels == index + 1 for index in np.argsort(-areas, kind="stable")[:60] if areas[index] >= least]


def snapped(matte: Picture, guide: Picture, radius: float) -> Picture:
    """A rough matte, moved onto the nearest edges of an RGB picture: He, Sun and Tang's guided filter."""
    mean, level = blurred(guide, radius), blurred(matte, radius)
    products = (guide[..., :, None] * guide[..., None, :]).reshape(*matte.shape, 9)
    spread = blurred(products, radius).reshape(*matte.shape, 3, 3) - mean[..., :, None] * mean[..., None, :]
    joint = blurred(guide * matte[..., None], radius) - mean * level[..., None]
    weights = np.linalg.solve(spread + np.float32(1e-3) * np.eye(3, dtype=np.float32), joint[..., None])[..., 0]
    fitted = (blurred(weights, radius) * guide).sum(2) + blurred(level - (weights * mean).sum(2), radius)
    return np.asarray(fitted.clip(0, 1), np.float32)
