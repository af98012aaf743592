"""Whether a bake still matches the scene."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any

from bpy.types import Object, Scene

from ..engine import CONTROLS, WildglyphError, bundled_styles
from . import countdown, record, styles
from .animation import all_curves
from .digest import Digest
from .lettering import TYPOGRAPHY
from .pictures import image_holder
from .properties import effect, frame_rate, has_cues, marked_objects
from .sources import source_objects
from .storage import Frames

_SETTINGS = (*CONTROLS, "direction", "format", "loop", "matte", "resolution", "seed")


class State(Enum):
    UNBAKED = auto()
    FRESH = auto()
    STALE = auto()
    MISSING = auto()


@dataclass(frozen=True)
class Survey:
    signature: str  # Of everything that a bake depends on, except where the camera and the object are.
    shape_moves: bool  # The shape can change from frame to frame.
    blocks: frozenset[int]  # The session_uid of each ID whose properties were read.


def bake_state(scene: Scene, text: Object, now: str | None = None) -> State:
    """`now` is the effect's signature, if the caller has it."""
    baked = record.current_bake(text)
    if baked is None:
        return State.UNBAKED
    folder = baked[1].folder
    if not (folder.exists() and _is_whole(baked[1], folder.stat().st_mtime_ns)):
        return State.MISSING
    return State.FRESH if effect(text).baked.signature == (now or survey(scene, text).signature) else State.STALE


def survey(scene: Scene, text: Object) -> Survey:
    settings, digest = effect(text), Digest()
    if has_cues(text):
        _add_cues(digest, scene, text)
    else:
        _add_shape(digest, text)
    shape_moves = digest.moves
    digest.add(scene.frame_start, scene.frame_end, frame_rate(scene))
    if has_cues(text) or not settings.resolution:
        digest.add(scene.render.resolution_x, scene.render.resolution_y)
    digest.add_properties(settings, _SETTINGS)
    for style in (settings.style, settings.texture or settings.style):
        if style in bundled_styles() or styles.missing_files(style):
            digest.add(style)
        else:
            digest.add_file(Path(styles.locate(style)))
    return Survey(digest.text(), shape_moves, digest.blocks())


def adopt_old_bakes() -> None:
    """Version 0.1 kept no signature, so its bakes are taken to match the file as it opens."""
    for obj in marked_objects():
        unrecorded = effect(obj).enabled and obj.is_editable and obj.users_scene and not effect(obj).baked.image
        if unrecorded and (baked := record.current_bake(obj)):
            record.remember(obj, baked, survey(obj.users_scene[0], obj).signature, [])


@lru_cache(16)  # The panel asks on every redraw.
def _is_whole(frames: Frames, _modified: int) -> bool:
    return all(frames.file(number).exists() for number in frames.numbers)


def _add_shape(digest: Digest, text: Object) -> None:
    sources = source_objects(text)
    for obj in sources:
        digest.add_object(obj, text)
    if holder := image_holder(text):
        digest.add_properties(holder[0], holder[1:])
    _add_colours(digest, text, sources)


def _add_cues(digest: Digest, scene: Scene, text: Object) -> None:
    settings = effect(text).countdown
    try:
        digest.add(countdown.plan(scene, text), settings.morph, settings.size)
    except WildglyphError as error:
        digest.add(str(error))
    digest.add_properties(text.data, (*TYPOGRAPHY, *countdown.PLACEMENT))
    _add_colours(digest, text, [text])


def _add_colours(digest: Digest, text: Object, sources: list[Object]) -> None:
    """Materials show only in the clean artwork."""
    if effect(text).path_resolve("clean") or any(curve.data_path == "wildglyph.clean" for curve, _ in all_curves(text)):
        slots: list[Any] = [slot for obj in sources for slot in obj.material_slots]
        for material in filter(None, (slot.material for slot in slots)):
            digest.add_properties(material, ("diffuse_color", "node_tree"))
