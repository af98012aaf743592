"""What an effect remembers of its last bake. It is stored on the object, so it follows Undo and duplication."""

from pathlib import Path

import bpy
from bpy.types import Image, Mesh, Object
from mathutils import Vector

from . import storage
from .properties import effect

Baked = tuple[list[Vector], storage.Frames]


def current_bake(text: Object) -> Baked | None:
    """The corners of the last bake in the text's space, anticlockwise from the bottom left, and its files."""
    record = effect(text).baked
    if not record.image:
        return _on_plane(text)
    numbers = range(record.first, record.last + 1)
    clean = tuple(map(float, record.clean.split()))
    frames = storage.Frames(
        _folder(record.image), numbers, record.format, record.matte, record.loop, clean, record.luminous
    )
    return [Vector(record.corners[start : start + 3]) for start in range(0, 12, 3)], frames


def remember(text: Object, baked: Baked, signature: str, fingerprints: list[str]) -> None:
    forget(text)
    corners, frames = baked
    record = effect(text).baked
    record.image = bpy.data.images.new(".Wildglyph bake", 1, 1)  # The dot keeps it out of Blender's menus.
    record.image.source = "SEQUENCE"  # Which Pack Resources leaves alone.
    record.image.filepath = storage.blend_path(frames.file(frames.numbers.start))
    record.corners = [value for corner in corners for value in corner[:]]
    record.first, record.last = frames.numbers[0], frames.numbers[-1]
    record.format, record.matte, record.loop = frames.format, frames.matte, frames.loop
    record.clean, record.luminous = " ".join(map(str, frames.clean)), frames.luminous
    record.signature, record.fingerprints = signature, " ".join(fingerprints)


def forget(text: Object) -> None:
    record = effect(text).baked
    image, record.image = record.image, None
    record.signature = record.fingerprints = ""
    if image and not image.users:
        bpy.data.images.remove(image)


def _folder(image: Image) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library)).resolve().parent


def _on_plane(text: Object) -> Baked | None:
    """Version 0.1 kept no record, so its bakes are read from their plane."""
    plane = next((child for child in text.children if effect(child).is_plane), None)
    tree = plane.active_material.node_tree if plane and plane.active_material else None
    node = tree.nodes.get("Wildglyph Frames") if tree else None
    if not (plane and isinstance(plane.data, Mesh) and isinstance(node, bpy.types.ShaderNodeTexImage) and node.image):
        return None
    first = node.image_user.frame_offset
    frames = storage.Frames(_folder(node.image), range(first, first + node.image_user.frame_duration + 1))
    return [vertex.co.copy() for vertex in plane.data.vertices[:4]], frames
