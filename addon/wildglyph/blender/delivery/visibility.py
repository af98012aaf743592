"""Hides the objects that a bake stands in for, and puts them back as the user had them."""

from bpy.types import Object

from .look import look

_RAYS = [f"visible_{ray}" for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")]
# In the order in which they are stored. Rendered previews ignore hide_render, but not the rays.
_HIDDEN = {"hide_render": True} | dict.fromkeys(
    [*_RAYS, "show_empty_image_orthographic", "show_empty_image_perspective"], False
)


def hide(obj: Object) -> None:
    if not _is_hidden(obj):
        look(obj).was_shown = [getattr(obj, name) for name in _HIDDEN]
        look(obj).was_displayed = obj.display_type
    look(obj).hidden = True
    for name, value in _HIDDEN.items():
        setattr(obj, name, value)
    obj.display_type = "BOUNDS"  # It stays selectable, as a box.


def restore(obj: Object) -> None:
    if _is_hidden(obj):
        for name, value in zip(_HIDDEN, look(obj).was_shown, strict=True):
            setattr(obj, name, value)
        obj.display_type = look(obj).was_displayed
    look(obj).hidden = False


def _is_hidden(obj: Object) -> bool:
    """Version 0.1 hid its text without a note of it. Such a text comes back with the defaults."""
    return look(obj).hidden or (obj.display_type == "BOUNDS" and not any(getattr(obj, ray) for ray in _RAYS))
