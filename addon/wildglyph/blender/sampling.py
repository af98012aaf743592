"""Fills a Shot from the scene: exactly for a bake, by stepping through the timeline, and at a glance for a draft."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Context, FCurve, Object, Scene
from mathutils import Vector

from ..engine import CONTROLS, Shot, canvas_extent
from ..engine.shot import MAX_SIDE, MIN_SIDE, check_length
from . import styles
from .animation import action_curves
from .camera import pixels_a_unit, projection
from .countdown import cued_subject
from .pictures import image_holder, image_subject
from .properties import ANGLES, effect, frame_rate, has_cues
from .shapes import Drawing, drawn_subject, read_drawing, same_drawing
from .sheet import Array
from .sources import source_objects
from .staleness import survey
from .timeline import borrowed_timeline

_MIN_AUTOMATIC = 64  # Pixels, for text that is far away.
_MAX_AUTOMATIC = 1.5  # Times the render's longer side, for text that flies through the camera.


@dataclass
class Samples:
    """What was read from the timeline."""

    values: dict[str, list[float]] = field(default_factory=lambda: {name: [] for name in CONTROLS})  # One a frame.
    projections: dict[int, Array] = field(default_factory=dict)  # By frame.
    drawings: dict[int, Drawing] = field(default_factory=dict)  # By the frame on which each appears.


def scene_frames(scene: Scene) -> range:
    frames = range(scene.frame_start, scene.frame_end + 1)
    check_length(len(frames))
    return frames


def is_drawn(text: Object) -> bool:
    """Whether the shape comes from the objects' own faces."""
    return not image_holder(text) and not has_cues(text)


def sample_shot(context: Context, text: Object) -> tuple[Shot, list[Vector]]:
    """The shot for the scene's frame range, and the corners of its canvas in the text's space."""
    scene, samples = context.scene, Samples()
    assert scene
    frames, sources, drawn = scene_frames(scene), source_objects(text), is_drawn(text)
    follows, bodies, drawing = drawn and survey(scene, text).shape_moves, None, None
    with borrowed_timeline(scene, text):
        depsgraph = context.evaluated_depsgraph_get()
        for frame in frames:
            scene.frame_set(frame)
            settings = effect(text.evaluated_get(depsgraph))
            for name, values in samples.values.items():
                values.append(getattr(settings, name))
            if (matrix := projection(scene, depsgraph, text)) is not None:
                samples.projections[frame] = matrix
            # Typewriter add-ons rewrite the body from a handler, which no look at the data can foresee.
            last_bodies, bodies = bodies, [getattr(obj.data, "body", "") for obj in sources]
            if drawn and (follows or bodies != last_bodies):
                last_drawing, drawing = drawing, read_drawing(text, depsgraph)
                if last_drawing is None or not same_drawing(drawing, last_drawing):
                    samples.drawings[frame] = drawing
        return build_shot(scene, text, samples)


def keyed_curves(text: Object) -> dict[str, FCurve]:
    """The controls that their keyframes alone decide, by name."""
    data = text.animation_data
    if data is None or data.action_influence < 1 or any(not track.mute and track.strips for track in data.nla_tracks):
        return {}
    curves = {curve.data_path: curve for curve in action_curves(data) if not data.drivers.find(curve.data_path)}
    return {name: curves[f"wildglyph.{name}"] for name in CONTROLS if f"wildglyph.{name}" in curves}


def held_values(scene: Scene, text: Object) -> dict[str, float]:
    """The controls that a draft holds at their present value: all but those that are following their keyframes."""
    values = {name: getattr(effect(text), name) for name in CONTROLS}
    for name, curve in keyed_curves(text).items():
        keyed, present = _for_engine(name, [curve.evaluate(scene.frame_current_final), values[name]])
        if math.isclose(keyed, present, abs_tol=1e-4):
            del values[name]
    return values


def glance_values(scene: Scene, text: Object) -> dict[str, list[float]]:
    """Each control on each frame, as far as that can be known without leaving this one."""
    frames, curves, held = scene_frames(scene), keyed_curves(text), held_values(scene, text)
    return {
        name: [held[name]] * len(frames) if name in held else [*map(curves[name].evaluate, frames)] for name in CONTROLS
    }


def build_shot(
    scene: Scene, text: Object, samples: Samples, draft_side: int | None = None
) -> tuple[Shot, list[Vector]]:
    """The shot and its canvas's corners, at the bake's resolution unless it is a draft."""
    settings = effect(text)
    longer_side = draft_side or settings.resolution
    values = {name: _for_engine(name, each) for name, each in samples.values.items()}
    direction = round(math.degrees(settings.direction), 4)
    flames = {"feature_size": max(values["feature_size"]), "direction": direction}
    if has_cues(text):
        subject, extent = cued_subject(scene, text, samples.projections, flames)
    else:
        holder = image_holder(text)
        subject = image_subject(text, holder, draft_side) if holder else drawn_subject(text, samples.drawings)
        extent = canvas_extent(subject.cues.shapes, **flames)
    shapes: tuple[Any, ...] = subject.cues.shapes
    if not longer_side:
        scale = pixels_a_unit(scene, list(samples.projections.values()), subject.sheet, extent)
        longer_side = _automatic_resolution(scene, scale * max(extent))
    width, height = (max(MIN_SIDE, round(side / max(extent) * longer_side)) for side in extent)
    scale = min(width / extent[0], height / extent[1])
    shot = Shot(
        shape=subject.cues if has_cues(text) or len(shapes) > 1 else shapes[0],
        style=styles.locate(settings.style),
        texture=styles.locate(settings.texture) or None,
        size=(width, height),
        height=scale,
        first_frame=scene.frame_start,
        fps=frame_rate(scene),
        seed=settings.seed,
        loop=settings.loop,
        direction=direction,
        **values,
    )
    return shot, subject.sheet.corners(width / scale, height / scale)


def _for_engine(name: str, values: list[float]) -> tuple[float, ...]:
    """In the engine's measure and within its limits, which drivers and overshooting curves can leave."""
    if name in ANGLES:
        values = np.degrees(values).round(4).tolist()
    return tuple(np.clip(values, CONTROLS[name].low, CONTROLS[name].high).tolist())


def _automatic_resolution(scene: Scene, on_screen: float) -> int:
    render_side = max(scene.render.resolution_x, scene.render.resolution_y)
    wanted = min(on_screen or render_side, _MAX_AUTOMATIC * render_side, MAX_SIDE)
    return max(_MIN_AUTOMATIC, math.ceil(round(wanted, 2)))
