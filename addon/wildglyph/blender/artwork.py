"""The colours of the clean artwork: a material's, or an image's."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
import PIL.Image
from bpy.types import Image, Material
from mathutils import Color

from ..engine import WildglyphError
from ..engine.colour import WHITE, Colour, to_srgb

_BLENDERS_GREY = (0.8, 0.8, 0.8)


def material_colour(material: Material | None) -> Colour:
    """In sRGB: the shader's colour if it is a plain one, or else the viewport's. No material is white."""
    if material is None:
        return WHITE
    linear = _shader_colour(material) or material.diffuse_color[:3]
    red, green, blue = np.clip(Color(linear).from_scene_linear_to_srgb(), 0, 1).round(4).tolist()  # type: ignore[call-overload]
    return red, green, blue


def read_image(image: Image) -> PIL.Image.Image:
    """As Blender shows it, whether it is a file, packed or freshly painted: sRGB with straight alpha."""
    if image.source not in {"FILE", "GENERATED"}:
        raise WildglyphError(f'"{image.name}" is not a still image. Choose one that is.')
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if image.source == "FILE" and not image.is_dirty and not image.packed_file:
        image.buffers_free()  # The file may have changed since Blender read it.
    width, height = image.size
    if not width:
        cause = "cannot be read" if path.is_file() else "is missing"
        raise WildglyphError(f'The image "{image.name}" {cause} ({path}). Find it, or choose another.')
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())  # type: ignore[attr-defined]
    if image.is_float:  # Linear and premultiplied.
        linear = np.clip(pixels[..., :3] / np.maximum(pixels[..., 3:], 1e-6), 0, 1)
        pixels[..., :3] = to_srgb(linear)
        np.clip(pixels, 0, 1, out=pixels)
    pixels *= 255
    return PIL.Image.fromarray(np.rint(pixels, out=pixels).astype(np.uint8)[::-1])


def _shader_colour(material: Material) -> Any:
    tree: Any = material.node_tree
    if not tree or (bpy.app.version < (5, 0) and not material.use_nodes):
        return None
    output = tree.get_output_node("ALL")
    if not output or not output.inputs["Surface"].is_linked:
        return None
    inputs = output.inputs["Surface"].links[0].from_node.inputs
    glows = "Emission Strength" in inputs and inputs["Emission Strength"].default_value > 0
    socket = inputs["Emission Color"] if glows else inputs.get("Base Color") or inputs.get("Color")
    if not socket or socket.is_linked:
        return None
    # A shader that was left as Blender made it says less than a viewport colour that somebody chose.
    return None if np.allclose(socket.default_value[:3], _BLENDERS_GREY) else socket.default_value[:3]
