"""Stepping through the timeline and leaving no trace."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Object, Scene

from .sources import source_objects


@contextmanager
def borrowed_timeline(scene: Scene, text: Object) -> Iterator[None]:
    """Enable the sources, without which Blender neither animates nor modifies them, and put all back afterwards."""
    assert scene.collection
    frame, subframe, sources = scene.frame_current, scene.frame_subframe, source_objects(text)
    disabled = [obj for obj in sources if obj.hide_viewport]
    guests = [obj for obj in sources if scene.collection not in obj.users_collection]  # Theirs may be disabled too.
    for obj in disabled:
        obj.hide_viewport = False
    for obj in guests:
        scene.collection.objects.link(obj)
    try:
        yield
    finally:
        for obj in guests:
            scene.collection.objects.unlink(obj)
        for obj in disabled:
            obj.hide_viewport = True
        scene.frame_set(frame, subframe=subframe)
