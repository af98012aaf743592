"""The plane that shows a bake in place of its text."""

from typing import Any

import bpy
from bpy.types import Mesh, NodeTree, Object
from mathutils import Vector

from .material import frames_node, new_material, set_look
from .properties import effect, marked_objects
from .sequences import halo_margin, load, play, remove_unused, widened
from .storage import Frames

_LAYER = 0.001  # In the text's own units, where letters are about 1 high.


def find_plane(text: Object) -> Object | None:
    """Found through parenting, which stays true when objects are renamed or duplicated."""
    return next((child for child in text.children if effect(child).is_plane), None)


def show_plane(text: Object, corners: list[Vector], frames: Frames, look: NodeTree) -> Object:
    """Make or update the plane. An existing one keeps its transform, its modifiers and any edits to its material."""
    name = f"{text.name} Wildglyph"
    mesh = _quad(name, corners, halo_margin(corners, frames))
    plane = find_plane(text) or _new_plane(name, text)
    material, old_mesh = plane.active_material, plane.data
    plane.data = mesh
    _keep_apart(plane, (corners[1] - corners[0]).cross(corners[3] - corners[0]))
    remove_unused(old_mesh)
    if not material or not frames_node(material):
        material = new_material(name)
    elif material.users > material.use_fake_user:  # A duplicate of this effect keeps its own bake.
        material = material.copy()
    mesh.materials.append(material)

    set_look(material, look)
    image = load(name, frames, frames.file)
    play(frames_node(material), image, frames)
    image.name = name  # Which the last bake's image had until now.
    if not plane.users_collection:
        for collection in text.users_collection:
            collection.objects.link(plane)
    return plane


def remove_plane(text: Object) -> None:
    if plane := find_plane(text):
        node = frames_node(plane.active_material)
        leftovers = (plane.data, plane.active_material, node.image if node else None)
        bpy.data.objects.remove(plane)
        remove_unused(*leftovers)


def _quad(name: str, corners: list[Vector], margin: tuple[float, float]) -> Mesh:
    """The frames lie between 0 and 1 in its UV map, and the margin round them is for the glow."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(widened(corners, margin), [], [(0, 1, 2, 3)])
    uvs = widened([Vector(uv) for uv in ((0, 0), (1, 0), (1, 1), (0, 1))], margin)
    mesh.uv_layers.new().uv.foreach_set("vector", [value for uv in uvs for value in (uv.x, uv.y)])
    return mesh


def _new_plane(name: str, text: Object) -> Object:
    plane = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    plane.parent = text
    plane.visible_shadow = False
    # Clicking the flames selects the plane; a drag must not pull it off its text.
    plane.lock_location = plane.lock_rotation = plane.lock_scale = (True, True, True)
    effect(plane).is_plane = True
    return plane


def _keep_apart(plane: Object, front: Any) -> None:
    """Cycles sees only one of two planes at the same depth, so one title's clear margin would cut into the next."""
    layers = {obj: round(obj.delta_location.length / _LAYER) for obj in marked_objects() if effect(obj).is_plane}
    if layers.pop(plane) in layers.values():
        plane.delta_location = front.normalized() * (max(layers.values()) + 1) * _LAYER
