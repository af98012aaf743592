"""Fills a Shot by stepping through the timeline, so that keyframes, drivers and the camera all count."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from bpy.types import Context, Object, Scene
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from ..engine import Shot
from ..engine.shot import MAX_SIDE, MIN_SIDE, check_length
from . import styles
from .geometry import Letters, read_letters
from .properties import effect

_MIN_AUTOMATIC = 64  # Pixels, for text that is far away.
_MAX_AUTOMATIC = 1.5  # Times the render's longer side, for text that flies through the camera.


def sample_shot(context: Context, text: Object) -> tuple[Shot, list[Vector]]:
    """The shot for the scene's frame range, and the corners of its canvas in the text's space."""
    scene, settings = context.scene, effect(text)
    assert scene
    frames = range(scene.frame_start, scene.frame_end + 1)
    check_length(len(frames))
    deformation, on_screen = [], []
    with _borrowed_timeline(scene, text):
        depsgraph = context.evaluated_depsgraph_get()
        letters = read_letters(text.evaluated_get(depsgraph))
        for frame in frames:
            scene.frame_set(frame)
            evaluated = text.evaluated_get(depsgraph)
            deformation.append(effect(evaluated).deformation)
            if scene.camera:
                on_screen.append(
                    _longer_side_on_screen(scene, scene.camera.evaluated_get(depsgraph), evaluated, letters)
                )

    longer_side = settings.resolution or _automatic_resolution(scene, max(on_screen, default=0))
    extent = letters.shape.padded_extent
    width, height = (max(MIN_SIDE, round(side / max(extent) * longer_side)) for side in extent)
    shot = Shot(
        shape=letters.shape,
        style=styles.locate(settings.style),
        size=(width, height),
        deformation=tuple(np.clip(deformation, 0, 1).tolist()),
        first_frame=frames.start,
        fps=scene.render.fps / scene.render.fps_base,
        seed=settings.seed,
    )
    return shot, letters.corners(width / shot.cap_pixels, height / shot.cap_pixels)


@contextmanager
def _borrowed_timeline(scene: Scene, text: Object) -> Iterator[None]:
    """Enable the text, without which Blender neither animates nor modifies it, and put everything back afterwards."""
    frame, subframe, disabled = scene.frame_current, scene.frame_subframe, text.hide_viewport
    text.hide_viewport = False
    assert scene.collection
    guest = scene.collection not in text.users_collection  # Its own collections may be disabled too.
    if guest:
        scene.collection.objects.link(text)
    try:
        yield
    finally:
        if guest:
            scene.collection.objects.unlink(text)
        text.hide_viewport = disabled
        scene.frame_set(frame, subframe=subframe)


def _longer_side_on_screen(scene: Scene, camera: Object, text: Object, letters: Letters) -> float:
    """The resolution at which no baked pixel is larger than a rendered one; 0 if the text is behind the camera."""
    extent = letters.shape.padded_extent
    seen = [world_to_camera_view(scene, camera, text.matrix_world @ corner) for corner in letters.corners(*extent)]
    if all(point.z <= 0 for point in seen):
        return 0
    pixels = np.array(seen)[:, :2] * (scene.render.resolution_x, scene.render.resolution_y)
    edges = np.linalg.norm(pixels - np.roll(pixels, -1, axis=0), axis=1)  # Bottom, right, top, left.
    return float((edges / np.tile(extent, 2)).max() * max(extent))


def _automatic_resolution(scene: Scene, on_screen: float) -> int:
    render_side = max(scene.render.resolution_x, scene.render.resolution_y)
    wanted = min(on_screen or render_side, _MAX_AUTOMATIC * render_side, MAX_SIDE)
    return max(_MIN_AUTOMATIC, math.ceil(wanted))
