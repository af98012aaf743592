"""Where a bake goes, and how it looks there: a plane, the compositor, a strip or a video file."""

import bpy

from . import operators, panels
from .look import WildglyphLook
from .places import follow_edits, remove, show

__all__ = ["register", "remove", "show", "unregister"]

_CLASSES = (WildglyphLook, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    """After the main panel, which is the parent of ours."""
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.wildglyph_look = bpy.props.PointerProperty(type=WildglyphLook)  # type: ignore[attr-defined, func-returns-value]
    bpy.app.handlers.depsgraph_update_post.append(follow_edits)


def unregister() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(follow_edits)
    del bpy.types.Object.wildglyph_look  # type: ignore[attr-defined]
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
