"""The plane that shows a bake in place of its text."""

from pathlib import Path

import bpy
from bpy.types import Object, ShaderNodeTexImage
from mathutils import Vector

from . import storage
from .material import frames_node, new_material
from .properties import effect

_LAYER = 0.001  # In the text's own units, where letters are about 1 high.
_UVS = (0, 0, 1, 0, 1, 1, 0, 1)
_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def find_plane(text: Object) -> Object | None:
    """Found through parenting, which stays true when objects are renamed or duplicated."""
    return next((child for child in text.children if effect(child).is_plane), None)


def show_bake(text: Object, corners: list[Vector], frames: storage.Frames) -> None:
    """Make or update the plane. An existing one keeps its transform, its modifiers and any edits to its material."""
    name = f"{text.name} Wildglyph"
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().uv.foreach_set("vector", _UVS)

    plane = find_plane(text) or _new_plane(name, text)
    material, old_mesh = plane.active_material, plane.data
    plane.data = mesh
    _keep_apart(plane)
    _remove_if_unused(old_mesh)
    if not material or not frames_node(material):
        material = new_material(name)
    elif material.users > material.use_fake_user:  # A duplicate of this effect keeps its own bake.
        material = material.copy()
    mesh.materials.append(material)

    node = frames_node(material)
    assert node
    _play(node, name, frames)
    if not plane.users_collection:
        for collection in text.users_collection:
            collection.objects.link(plane)
    _set_text_visible(text, visible=False)


def remove_bake(text: Object) -> None:
    """Remove the plane and bring the plain text back."""
    if plane := find_plane(text):
        node = frames_node(plane.active_material)
        leftovers = (plane.data, plane.active_material, node.image if node else None)
        bpy.data.objects.remove(plane)
        for block in leftovers:
            _remove_if_unused(block)
    _set_text_visible(text, visible=True)


def frames_are_missing(plane: Object) -> bool:
    node = frames_node(plane.active_material)
    image = node.image if node else None
    return image is not None and not Path(bpy.path.abspath(image.filepath, library=image.library)).exists()


def _new_plane(name: str, text: Object) -> Object:
    plane = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    plane.parent = text
    plane.visible_shadow = False
    # Clicking the flames selects the plane; a drag must not pull it off its text.
    plane.lock_location = plane.lock_rotation = plane.lock_scale = (True, True, True)
    effect(plane).is_plane = True
    return plane


def _keep_apart(plane: Object) -> None:
    """Cycles sees only one of two planes at the same depth, so one title's clear margin would cut into the next."""
    taken = {round(obj.delta_location.z / _LAYER) for obj in bpy.data.objects if obj != plane and effect(obj).is_plane}
    if round(plane.delta_location.z / _LAYER) in taken:
        plane.delta_location.z = (max(taken) + 1) * _LAYER


def _play(node: ShaderNodeTexImage, name: str, frames: storage.Frames) -> None:
    old_image = node.image
    node.image = image = bpy.data.images.load(storage.blend_path(frames.file(frames.numbers.start)))
    _remove_if_unused(old_image)
    image.name = name
    image.source = "SEQUENCE" if len(frames.numbers) > 1 else "FILE"
    # Blender shows file clamp(frame - frame_start + 1, 0, frame_duration) + frame_offset. Putting our first file at
    # the 0 makes it hold before the bake's range, as the last file does after it; otherwise those frames are magenta.
    user = node.image_user
    user.frame_start = frames.numbers.start + 1
    user.frame_duration = len(frames.numbers) - 1
    user.frame_offset = frames.numbers.start
    user.use_auto_refresh = True


def _set_text_visible(text: Object, *, visible: bool) -> None:
    text.hide_render = not visible
    # In the viewport the text stays selectable as a box. Rendered previews ignore both settings, but not these rays.
    text.display_type = "TEXTURED" if visible else "BOUNDS"
    for ray in _RAYS:
        setattr(text, f"visible_{ray}", visible)


def _remove_if_unused(block: bpy.types.ID | None) -> None:
    if block and not block.users:
        bpy.data.batch_remove([block])
