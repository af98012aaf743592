"""Where a bake goes: a plane, the compositor, a strip or a video file."""

from bpy.types import Object
from mathutils import Vector

from ..plane import remove_bake, show_bake
from ..storage import Frames


def register() -> None:
    """Register the look's settings, the operators and the sub-panels, after the main panel."""


def unregister() -> None:
    """Undo `register`."""


def show(text: Object, corners: list[Vector], frames: Frames) -> None:
    """Show a new bake everywhere that the last one was, or on a plane if it is the first."""
    show_bake(text, corners, frames)


def remove(text: Object) -> None:
    """Take the bake out of everywhere, and bring the source objects back."""
    remove_bake(text)
