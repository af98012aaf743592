"""The clean artwork at the output's own resolution, and the mix that settles a style into it."""

import numpy as np
from PIL import Image

from .enlarge import Pixels, store
from .fields import Field
from .shape import Shape
from .shot import Pose, Shot
from .stage import Stage
from .window import Window


def artwork(shot: Shot, pose: Pose, stage: Stage, bits: int) -> Pixels:
    """With no style to form them, a morph is a dissolve and a front is a soft wipe."""
    width, height = shot.size

    def draw(shape: Shape | None) -> Pixels:
        if shape is None:
            return np.zeros((height, width, 4), f"uint{bits}")
        pixels = np.array(shape.artwork(shot.cap_pixels, (width / 2, height / 2), shot.size), f"uint{bits}")
        pixels *= np.iinfo(pixels.dtype).max // 255
        return pixels

    pixels = draw(pose.figure.shape)
    if pose.figure.blend:
        pixels = mix(pixels, draw(pose.figure.next_shape), pose.figure.blend)
    if stage.shown is not None:
        canvas = Window(-(width // 2), -(height // 2), width, height)
        shown = canvas.turn(Image.fromarray(stage.shown), stage.window, shot.direction, shot.cap_pixels / stage.scale)
        pixels[..., 3] = pixels[..., 3] * np.asarray(shown).clip(0, 1) * np.float32(stage.opacity) + np.float32(0.5)
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def mix(first: Pixels, second: Pixels, share: float) -> Pixels:
    inked = (first[..., 3] | second[..., 3]) > 0
    start, end = (_premultiplied(pixels[inked]) for pixels in (first, second))
    result, mixed = np.zeros_like(first), np.empty((start.shape[1], 4), first.dtype)
    store(start + (end - start) * np.float32(share), mixed)
    result[inked] = mixed
    return result


def _premultiplied(pixels: Pixels) -> Field:
    planes: Field = pixels.T.astype(np.float32, order="C") / np.float32(np.iinfo(pixels.dtype).max)
    planes[:3] *= planes[3]
    return planes
