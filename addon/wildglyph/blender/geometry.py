"""A Text object's evaluated geometry, flattened along its own Z axis."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Object, TextCurve, VectorFont
from mathutils import Vector
from numpy.typing import NDArray
from PIL import ImageFont

from ..engine import Shape, WildglyphError

_USUAL_CAP_HEIGHT = 0.7  # Of the font size, for fonts whose H is blank.


@dataclass(frozen=True)
class Letters:
    """A shape, and where it lies in its object's space."""

    shape: Shape
    centre: Vector  # The middle of the ink, on the front face.
    cap_height: float

    def corners(self, width: float, height: float) -> list[Vector]:
        """A rectangle about the centre, given in cap heights; anticlockwise from the bottom left."""
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        return [self.centre + Vector((x * width, y * height, 0)) * (self.cap_height / 2) for x, y in signs]


def read_letters(evaluated: Object) -> Letters:
    curve = cast("TextCurve", cast("Object", evaluated.original).data)
    _check_fonts(curve)
    triangles = _triangles(evaluated)
    if not len(triangles):
        cause = "has no faces: check its Fill Mode and modifiers" if curve.body.strip() else "is empty: type some text"
        raise WildglyphError(f'"{evaluated.name}" {cause}.')
    low, high = triangles.min((0, 1)), triangles.max((0, 1))
    cap_height = _cap_height(curve)
    centre = Vector((*(low + high)[:2] / 2, high[2]))
    return Letters(Shape.from_triangles(triangles[..., :2], cap_height), centre, cap_height)


def _triangles(obj: Object) -> NDArray[np.float32]:
    """(count, 3 corners, xyz) in the object's space."""
    mesh = obj.to_mesh()
    if mesh is None:
        return np.empty((0, 3, 3), np.float32)
    points = np.empty((len(mesh.vertices), 3), np.float32)
    corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    obj.to_mesh_clear()
    return points[corners]


def _cap_height(curve: TextCurve) -> float:
    """The height of an H in the text's font and size, whichever letters the text itself has."""
    sample = cast("TextCurve", bpy.data.curves.new("H", "FONT"))
    sample.body, sample.font, sample.size = "H", curve.font, curve.size
    try:
        triangles = _triangles(bpy.data.objects.new("H", sample))
    finally:
        bpy.data.curves.remove(sample)  # Takes its object with it.
    return float(np.ptp(triangles[..., 1])) if len(triangles) else _USUAL_CAP_HEIGHT * curve.size


def _check_fonts(curve: TextCurve) -> None:
    """Blender silently draws its own font in place of one that it cannot read."""
    faces = ((curve.font, curve.font_italic), (curve.font_bold, curve.font_bold_italic))
    used = {faces[character.use_bold][character.use_italic] for character in curve.body_format}
    for font in filter(None, used):
        if font.filepath != "<builtin>" and not font.packed_file:
            _check_font_file(font)


def _check_font_file(font: VectorFont) -> None:
    path = Path(bpy.path.abspath(font.filepath, library=font.library))
    try:
        ImageFont.FreeTypeFont(path)
    except OSError as error:
        cause = "cannot be read" if path.exists() else "is missing"
        raise WildglyphError(f'The font "{font.name}" {cause} ({path}). Find it, or choose another.') from error
