"""The clean artwork at the output's own resolution, and the mix that settles a style into it."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from .enlarge import Pixels, premultiplied, store
from .fields import Field, smoothstep
from .shape import Shape
from .shot import Pose, Shot
from .stage import Stage
from .window import Window

_SOFT = 0.35  # The share of a mix that one pixel takes to change.
_LIGHTEST = 0.75  # About the mean of red, green and blue at the heart of a flame.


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
        pixels = _blend(pixels, draw(pose.figure.next_shape), lambda _: np.float32(pose.figure.blend))
    if stage.shown is not None:
        canvas = Window(-(width // 2), -(height // 2), width, height)
        shown = canvas.turn(Image.fromarray(stage.shown), stage.window, shot.direction, shot.cap_pixels / stage.scale)
        pixels[..., 3] = pixels[..., 3] * np.asarray(shown).clip(0, 1) * np.float32(stage.opacity) + np.float32(0.5)
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def settle(styled: Pixels, clean: Pixels, share: float) -> Pixels:
    """The darkest parts of the style give way first, as embers cool. An even dissolve would pass through mud."""

    def gone(planes: Field) -> Field:
        lightness = (planes[:3].mean(0) / np.float32(_LIGHTEST)).clip(max=1)
        return smoothstep((np.float32(share * (1 + _SOFT)) - lightness) / np.float32(_SOFT))

    return _blend(styled, clean, gone)


def _blend(first: Pixels, second: Pixels, share: Callable[[Field], Field | np.float32]) -> Pixels:
    """`share` is given the first picture's premultiplied planes."""
    inked = (first[..., 3] | second[..., 3]) > 0
    start, end = (premultiplied(pixels[inked]) for pixels in (first, second))
    result, mixed = np.zeros_like(first), np.empty((start.shape[1], 4), first.dtype)
    store(start + (end - start) * share(start), mixed)
    result[inked] = mixed
    return result
