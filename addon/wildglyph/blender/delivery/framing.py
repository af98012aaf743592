"""Where the camera sees a bake on each frame, for the places that have no 3D scene."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector
from numpy.typing import NDArray

from ..camera import projection
from ..timeline import borrowed_timeline
from .look import DIALS, key

Matrices = NDArray[np.float64]

_STRIP_DIALS = ("tint_amount", "brightness", "opacity", "glow", "glow_size")
_TO_UNIT_SQUARE = np.array([[0.5, 0, 0.5], [0, 0.5, 0.5], [0, 0, 1]])


@dataclass(frozen=True)
class Framing:
    """One row for each frame of the scene's range."""

    numbers: range
    # (frames, 3, 3): from (u, v, 1) on the bake to (x, y, 1) times depth on the picture, both from 0 to 1, y up.
    views: Matrices
    dials: NDArray[np.float64]  # (frames, 8), for strips, which cannot follow a driver during a render.

    def dial(self, name: str) -> NDArray[np.float64]:
        return self.dials[:, -3:] if name == "tint" else self.dials[:, _STRIP_DIALS.index(name)]

    def note(self, holder: Any, *, with_dials: bool) -> None:
        """Leave a record on a node group or strip, for `is_behind`."""
        rows = self.views.reshape(-1, 9)
        rows = np.hstack([rows, self.dials]) if with_dials else rows
        holder["wildglyph_range"] = (self.numbers[0], self.numbers[-1])
        holder["wildglyph_framing"] = rows.ravel().tolist()


def sample_framing(scene: Scene, text: Object, corners: list[Vector]) -> Framing:
    numbers = range(scene.frame_start, scene.frame_end + 1)
    views, dials = [], []
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]), borrowed_timeline(scene, text):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for frame in numbers:
            scene.frame_set(frame)
            views.append(_view(scene, depsgraph, text, corners))
            dials.append(_dials(text.evaluated_get(depsgraph)))
    return Framing(numbers, np.array(views), np.array(dials))


def is_behind(holder: Any, scene: Scene, depsgraph: Depsgraph, text: Object, corners: list[Vector]) -> bool:
    """Whether the range, or anything that was sampled on the current frame, has changed since `Framing.note`."""
    first, last = holder["wildglyph_range"]
    if (first, last) != (scene.frame_start, scene.frame_end):
        return True
    if not first <= scene.frame_current <= last:
        return False
    noted = np.array(holder["wildglyph_framing"]).reshape(last - first + 1, -1)[scene.frame_current - first]
    now = [*_view(scene, depsgraph, text, corners).ravel(), *_dials(text)]
    return not np.allclose(noted, now[: len(noted)], rtol=1e-4, atol=1e-5)


def picture_size(scene: Scene) -> tuple[float, float]:
    """The rendered picture's proportions."""
    render = scene.render
    return render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y


def _view(scene: Scene, depsgraph: Depsgraph, text: Object, corners: list[Vector]) -> Matrices:
    right, up = corners[1] - corners[0], corners[3] - corners[0]
    to_clip = projection(scene, depsgraph, text)
    if to_clip is None:  # With no camera: as large as fits, in the middle.
        size = np.divide((right.length, up.length), picture_size(scene))
        width, height = size / size.max()
        return np.array([[width, 0, (1 - width) / 2], [0, height, (1 - height) / 2], [0, 0, 1]])
    on_bake = np.vstack([np.array([right, up, corners[0]]).T, (0, 0, 1)])
    return np.asarray(_TO_UNIT_SQUARE @ (to_clip @ on_bake)[[0, 1, 3]], np.float64)


def _dials(text: Any) -> list[float]:
    *numbers, tint = (text.get(key(name), DIALS[name].default) for name in (*_STRIP_DIALS, "tint"))
    return [*numbers, *tint]
