"""Paints pictures over the 3D Viewport. No object or material is involved, so no render can see them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import gpu
from bpy.types import Image, Object
from gpu_extras.batch import batch_for_shader

from .plane import find_plane
from .properties import effect, has_cues, marked_objects
from .sources import source_objects

_IMAGE = ".Wildglyph view"  # The dot keeps it out of Blender's menus, and having no user keeps it out of saved files.
_SHADER = "IMAGE_SCENE_LINEAR_TO_REC709_SRGB" if bpy.app.version >= (5, 0) else "IMAGE"
_UVS = ((0, 0), (1, 0), (1, 1), (0, 1))
_DEPTH_BIAS = 2e-6  # Wins against a surface in the same plane.


@dataclass(frozen=True)
class Picture:
    file: str | None  # None is an empty frame.
    corners: Sequence[Sequence[float]]  # In the object's space.
    is_draft: bool = True  # Otherwise it is a baked frame, for Solid shading, which shows no material.


_pictures: dict[int, Picture] = {}  # By the object's session_uid.
_draw_handlers: list[Any] = []


def register(on_redraw: Callable[[], None]) -> None:
    _draw_handlers.extend(
        bpy.types.SpaceView3D.draw_handler_add(each, (), "WINDOW", "POST_VIEW") for each in (on_redraw, _draw)
    )


def unregister() -> None:
    clear()
    while _draw_handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")


def show(pictures: dict[Object, Picture]) -> None:
    """Show these and no others. Whatever a draft stands in for gets out of its way."""
    _pictures.clear()
    _pictures.update({text.session_uid: picture for text, picture in pictures.items()})
    files = {f"{_IMAGE} {uid}": picture.file for uid, picture in _pictures.items() if picture.file}
    # Pack Resources would tie an image to one picture.
    unwanted = [
        each
        for each in bpy.data.images
        if each.name.startswith(_IMAGE) and (each.name not in files or each.packed_file)
    ]
    for image in unwanted:
        bpy.data.images.remove(image)
    for name, file in files.items():
        # Files, because Blender offers to save an image whose pixels were written.
        if name not in bpy.data.images:
            bpy.data.images.load(file).name = name
        elif bpy.data.images[name].filepath != file:
            bpy.data.images[name].filepath = file
    drafts = [text for text, picture in pictures.items() if picture.is_draft]
    hidden = {obj for text in drafts for obj in (*source_objects(text), find_plane(text)) if obj and obj.is_editable}
    for obj in {*hidden, *marked_objects()}:
        _override(obj, _out_of_the_way(obj) if obj in hidden else {})


def clear() -> None:
    """Leave no trace in the file."""
    show({})


def draft_image(text: Object) -> Image | None:
    """The draft that the viewport is showing for an effect."""
    picture = _pictures.get(text.session_uid)
    return bpy.data.images.get(f"{_IMAGE} {text.session_uid}") if picture and picture.is_draft else None


def views() -> list[Any]:
    """The areas of the open 3D Viewports."""
    windows = [window for manager in bpy.data.window_managers for window in manager.windows]
    return [area for window in windows for area in window.screen.areas if area.type == "VIEW_3D"]


def redraw() -> None:
    for area in views():
        area.tag_redraw()


def redraw_sidebars() -> None:
    for area in views():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


def _out_of_the_way(obj: Object) -> dict[str, Any]:
    """Settings under which an object can still be selected and edited. Renders read none of them."""
    if obj.type == "EMPTY":
        return {"use_empty_image_alpha": True, "color": [*obj.color[:3], 0.0]}
    if obj.mode == "EDIT" and has_cues(obj):
        return {"display_type": "SOLID"}  # The draft shows one word at most, and the user is typing them all.
    return {"display_type": "BOUNDS"}


def _override(obj: Object, wanted: dict[str, Any]) -> None:
    """The user's own settings are stored on the object, so that Undo and duplication keep the two together."""

    def read(name: str) -> Any:
        value = getattr(obj, name)
        return value if isinstance(value, str | bool) else list(value)

    applied, own = json.loads(effect(obj).overridden or "[{}, {}]")
    if applied != wanted:
        for name, value in own.items():
            if read(name) == applied[name]:  # Otherwise the user has chosen again since.
                setattr(obj, name, value)
        effect(obj).overridden = json.dumps([wanted, {name: read(name) for name in wanted}]) if wanted else ""
        for name, value in wanted.items():
            setattr(obj, name, value)


def _draw() -> None:
    context: Any = bpy.context
    for text in context.visible_objects if _pictures else ():
        picture = _pictures.get(text.session_uid)
        image = picture and bpy.data.images.get(f"{_IMAGE} {text.session_uid}")
        if picture and image and picture.is_draft:
            paint(image, picture.corners, text.matrix_world)
        elif picture and image and shows_no_material(context.space_data):
            plane = find_plane(text)
            if plane and plane.visible_get():
                paint(image, picture.corners, plane.matrix_world)


def shows_no_material(space: Any) -> bool:
    return bool(space.shading.type == "SOLID" and space.shading.color_type != "TEXTURE")


def paint(image: Image, corners: Sequence[Sequence[float]], matrix: Any) -> None:
    shader = gpu.shader.from_builtin(_SHADER)
    quad = batch_for_shader(shader, "TRIS", {"pos": corners, "texCoord": _UVS}, indices=((0, 1, 2), (0, 2, 3)))
    projection = gpu.matrix.get_projection_matrix()
    projection[2] -= _DEPTH_BIAS * projection[3]
    gpu.state.blend_set("ALPHA_PREMULT" if image.is_float else "ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():  # type: ignore[func-returns-value, attr-defined]
        gpu.matrix.load_projection_matrix(projection)
        gpu.matrix.multiply_matrix(matrix)
        shader.bind()
        shader.uniform_sampler("image", gpu.texture.from_image(image))
        quad.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")
