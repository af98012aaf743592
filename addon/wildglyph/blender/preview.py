"""Decides what the viewport shows for each effect, whenever the scene changes. While nothing does, nothing runs."""

import time
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from . import library, viewport
from .camera import projection
from .drafts import Draft, Drafts, shown_frame
from .plane import find_plane
from .properties import effect, has_cues, is_source, marked_objects
from .record import current_bake
from .sampling import held_values, keyed_curves
from .sources import source_objects
from .staleness import State, Survey, adopt_old_bakes, bake_state, survey
from .viewport import Picture

_INTERVAL = 0.015  # Seconds between looks for an answer.
_REST = 2  # Blender gets at least this many times as long as a tick took.


class _Watch:
    """What is known of the scene since it last changed."""

    def __init__(self) -> None:
        self.drafts = Drafts()
        self.surveys: dict[int, Survey] = {}  # By the object's session_uid.
        self.cameras: dict[int, bytes] = {}  # Likewise; held during playback, when each change would mean a new shot.
        self.edits = 0
        self.edits_seen = -1
        self.unannounced: object = None
        self.shown: object = None
        self.ticking = False


_watch = _Watch()


def tick() -> float | None:
    """One short turn of work. Returns the seconds until the next, or None when the viewport is up to date."""
    if bpy.app.is_job_running("RENDER"):  # type: ignore[func-returns-value]
        return 0.5
    began, context = time.perf_counter(), bpy.context
    assert context.scene
    context.evaluated_depsgraph_get()  # Changes that are still pending reach the handlers.
    _check_unannounced()
    _watch.ticking = True
    try:
        _update(context.scene)
        context.evaluated_depsgraph_get()  # Our own changes must not count as edits.
    finally:
        _watch.ticking = False
    return max(_INTERVAL, _REST * (time.perf_counter() - began)) if _watch.drafts.busy else None


def state(scene: Scene, text: Object) -> State:
    """As `bake_state`, but cheap enough for every redraw."""
    return bake_state(scene, text, _survey(scene, text).signature)


def draft(text: Object) -> Draft | None:
    return _watch.drafts.by_effect.get(text.session_uid)


def register() -> None:
    viewport.register(_check_unannounced)
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    _wake()


def unregister() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    viewport.unregister()
    _stop()


def _update(scene: Scene) -> None:
    texts = [obj for obj in marked_objects(scene.objects) if effect(obj).enabled and is_source(obj)]
    if _watch.edits_seen != _watch.edits:
        _watch.edits_seen = _watch.edits
        for text in texts:
            if text.type == "FONT" and text.mode == "EDIT":
                text.update_from_editmode()
                _watch.surveys.pop(text.session_uid, None)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    previewed = [text for text in texts if effect(text).preview and text.visible_get()]
    drafted = [text for text in previewed if _needs_draft(scene, text)]
    _watch.drafts.collect()
    pictures = {text: _ask(scene, depsgraph, text).picture for text in drafted}
    if any(viewport.shows_no_material(area.spaces.active) for area in viewport.views()):
        pictures |= {text: _baked_picture(scene, text) for text in previewed if not pictures.get(text)}
    _watch.drafts.keep_only({text.session_uid for text in drafted})
    if not previewed:
        _watch.drafts.close()
    viewport.show({text: picture for text, picture in pictures.items() if picture})
    shown = [*pictures.values()], [(each.problem, each.busy) for each in _watch.drafts.by_effect.values()], _watch.edits
    if shown != _watch.shown:
        _watch.shown = shown
        viewport.redraw()


def _needs_draft(scene: Scene, text: Object) -> bool:
    dragged = keyed_curves(text).keys() & held_values(scene, text).keys()  # Off its keyframes, and not yet keyed.
    editing = _is_being_modelled(text) or (has_cues(text) and text.mode == "EDIT")
    return bool(state(scene, text) != State.FRESH or dragged or editing or not find_plane(text))


def _is_being_modelled(text: Object) -> bool:
    """A mesh's or a curve's data learns of edits only when Edit Mode ends."""
    return any(obj.mode == "EDIT" and obj.type != "FONT" for obj in source_objects(text))


def _ask(scene: Scene, depsgraph: Depsgraph, text: Object) -> Draft:
    if has_cues(text) and text.session_uid not in _watch.cameras:
        matrix = projection(scene, depsgraph, text)
        _watch.cameras[text.session_uid] = b"" if matrix is None else matrix.tobytes()
    known = _survey(scene, text)
    modelling = _watch.edits if _is_being_modelled(text) else None
    version = known.signature, held_values(scene, text), _watch.cameras.get(text.session_uid), modelling
    return _watch.drafts.ask(scene, depsgraph, text, version, follows=known.shape_moves)


def _baked_picture(scene: Scene, text: Object) -> Picture | None:
    if not (baked := current_bake(text)):
        return None
    corners, frames = baked
    file = frames.file(shown_frame(frames.numbers, scene.frame_current, frames.loop))
    return Picture(str(file), [corner[:] for corner in corners], is_draft=False) if file.exists() else None


def _survey(scene: Scene, text: Object) -> Survey:
    if text.session_uid not in _watch.surveys:
        _watch.surveys[text.session_uid] = survey(scene, text)
    return _watch.surveys[text.session_uid]


def _check_unannounced() -> None:
    """Some changes reach no handler, but they do redraw the viewport."""
    scene = bpy.context.scene
    assert scene
    markers = [(marker.name, marker.frame) for marker in scene.timeline_markers]
    timing = scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base
    shading = [viewport.shows_no_material(area.spaces.active) for area in viewport.views()]
    size = scene.render.resolution_x, scene.render.resolution_y
    now = scene.session_uid, markers, timing, size, shading, library.listing()
    if now != _watch.unannounced:
        _watch.unannounced = now
        _edited()


def _wake() -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)


@persistent  # type: ignore[untyped-decorator]
def _edited(_scene: object = None, depsgraph: Any = None) -> None:
    if not _watch.ticking and not _is_rendering(depsgraph):
        _watch.edits += 1
        _watch.cameras.clear()
        if not (depsgraph and _moves_only_bystanders(depsgraph)):
            _watch.surveys.clear()
        _wake()


@persistent  # type: ignore[untyped-decorator]
def _frame_changed(_scene: object, depsgraph: Any = None) -> None:
    if not _is_rendering(depsgraph):
        _wake()


def _moves_only_bystanders(depsgraph: Any) -> bool:
    """Surveying a logo of many parts is too slow to repeat while some other object is dragged."""
    changed = [update.id.original for update in depsgraph.updates]
    watched = {uid for known in _watch.surveys.values() for uid in known.blocks}
    bystanders = (isinstance(each, Object) and each.session_uid not in watched for each in changed)
    return bool(changed) and all(bystanders) and not marked_objects(changed)


def _is_rendering(depsgraph: Any) -> bool:
    """A render calls handlers from its own thread."""
    return getattr(depsgraph, "mode", None) == "RENDER"


@persistent  # type: ignore[untyped-decorator]
def _before_save(*_: object) -> None:
    viewport.clear()
    _edited()


@persistent  # type: ignore[untyped-decorator]
def _stop(*_: object) -> None:
    _watch.drafts.close()


@persistent  # type: ignore[untyped-decorator]
def _after_load(*_: object) -> None:
    viewport.clear()  # An autosave is written with the drafts showing.
    adopt_old_bakes()
    _edited()


_HANDLERS = (
    *((event, _edited) for event in ("depsgraph_update_post", "undo_post", "redo_post")),
    ("frame_change_post", _frame_changed),
    ("save_pre", _before_save),
    ("load_pre", _stop),
    ("load_post", _after_load),
)
