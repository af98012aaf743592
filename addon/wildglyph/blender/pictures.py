"""An image as the shape, at the size and place at which its object displays it."""

from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ..engine import Cues, Shape, WildglyphError
from .artwork import read_image
from .digest import Digest
from .shapes import Subject
from .sheet import Array, Sheet
from .sources import source_objects


def image_holder(obj: Any) -> tuple[Any, str] | None:
    """The struct and property that hold the image of an image Empty, or of a plane that only shows one image."""
    if obj.type == "EMPTY":
        return obj, "data"
    mesh, material = obj.data, obj.active_material
    if obj.type != "MESH" or obj.modifiers or len(mesh.loops) != 4 or not (material and material.node_tree):
        return None
    nodes = [node for node in material.node_tree.nodes if node.type == "TEX_IMAGE" and node.image]
    whole = sorted(np.round(_uvs(mesh), 3).tolist()) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    return (nodes[0], "image") if len(nodes) == 1 and whole and len(source_objects(obj)) == 1 else None


def image_subject(obj: Any, holder: tuple[Any, str], longest: int | None) -> Subject:
    """A draft shrinks the image to `longest` pixels."""
    image: Image | None = getattr(*holder)
    if image is None:
        raise WildglyphError(f'"{obj.name}" has no image: open one in its Object Data properties.')
    content = Digest()
    content.add_properties(holder[0], holder[1:])
    shape, aspect = _cut_out(image.session_uid, content.text(), longest)
    across, up, corner = _frame(obj, aspect)
    height = float(np.linalg.norm(up))
    axes = np.array([across / aspect, up, np.cross(across / aspect, up) / height]) / height
    x, y = shape.centre
    centre = corner + (across + up) / 2 + np.array((x, -y)) @ axes[:2] * height
    return Subject(Cues((shape.centred(),), (0,)), Sheet(centre, axes, height))


def _frame(obj: Any, aspect: float) -> Array:
    """The image's bottom edge, its left edge and the corner where they meet, in the object's space."""
    if obj.type == "EMPTY":
        width, height = np.array((aspect, 1)) / max(aspect, 1) * obj.empty_display_size
        x, y = obj.empty_image_offset
        return np.array([(width, 0, 0), (0, height, 0), (x * width, y * height, 0)])
    corners = np.array([obj.data.vertices[loop.vertex_index].co for loop in obj.data.loops], np.float64)
    return np.asarray(np.linalg.lstsq(np.array([(*uv, 1) for uv in _uvs(obj.data)]), corners, rcond=None)[0])


def _uvs(mesh: Any) -> list[tuple[float, float]]:
    return [each.uv[:] for each in mesh.uv_layers.active.data] if mesh.uv_layers.active else []


@lru_cache(8)  # It is slow, and a draft asks again on every edit.
def _cut_out(uid: int, _content: str, longest: int | None) -> tuple[Shape, float]:
    """The whole image is one unit high. Also gives its width."""
    picture = read_image(next(image for image in bpy.data.images if image.session_uid == uid))
    aspect = picture.width / picture.height
    if longest:
        picture.thumbnail((longest, longest))
    return Shape.from_image(picture, height=1), aspect
