"""What the scene's camera sees of a sheet."""

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from .sheet import Array, Sheet

_WIDEST = 60  # Units, for a sheet that is far away or seen edge on.


def projection(scene: Scene, depsgraph: Depsgraph, text: Object) -> Array | None:
    """From the text's space to clip space on the current frame; None without a camera."""
    if scene.camera is None:
        return None
    camera, render = scene.camera.evaluated_get(depsgraph), scene.render
    lens = camera.calc_matrix_camera(
        depsgraph,
        x=render.resolution_x,
        y=render.resolution_y,
        scale_x=render.pixel_aspect_x,
        scale_y=render.pixel_aspect_y,
    )
    return np.array(
        lens @ camera.matrix_world.normalized().inverted_safe() @ text.evaluated_get(depsgraph).matrix_world
    )


def pixels_a_unit(scene: Scene, projections: list[Array], sheet: Sheet, extent: tuple[float, float]) -> float:
    """The scale at which no baked pixel is ever larger than a rendered one; 0 if the camera never faces the sheet."""
    corners = np.array([[*corner[:], 1] for corner in sheet.corners(*extent)])
    seen = corners @ np.reshape(projections, (-1, 4, 4)).swapaxes(1, 2)
    seen = seen[(seen[..., 3] > 0).any(1) & seen[..., 3].all(1)]
    pixels = seen[..., :2] / seen[..., 3:] * (scene.render.resolution_x / 2, scene.render.resolution_y / 2)
    edges = np.linalg.norm(pixels - np.roll(pixels, -1, axis=1), axis=2)  # Bottom, right, top, left.
    return float((edges / np.tile(extent, 2)).max(initial=0))


def room_in_shot(projections: list[Array], sheet: Sheet) -> tuple[float, float] | None:
    """The largest rectangle about the sheet's centre that is in shot, in units; None if the centre never is.

    While things move, it is in shot for three quarters of the time: a title that flies in does not shrink to nothing.
    """
    rooms = []
    for matrix in projections:
        borders = matrix[3] + np.array([matrix[0], -matrix[0], matrix[1], -matrix[1]])  # Positive inside the frame.
        margins = borders @ (*sheet.centre, 1)
        if (margins > 0).all():
            costs = np.abs(borders[:, :3] @ sheet.axes[:2].T) * sheet.unit / 2  # Of a unit of width and of height.
            room = 1 / np.maximum((costs / margins[:, None]).max(0), 1 / _WIDEST)
            rooms.append(room / max(1, (costs @ room / margins).max()))
    if not rooms:
        return None
    width, height = np.quantile(rooms, 0.25, axis=0).round(3).tolist()
    return width, height
