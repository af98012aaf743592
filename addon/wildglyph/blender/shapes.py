"""Text, curves and meshes as the engine's shapes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import numpy as np
from bpy.types import Depsgraph, Object, TextCurve

from ..engine import Cues, Shape, WildglyphError
from ..engine.colour import Colour
from .artwork import material_colour
from .geometry import Points, read_faces, transformed
from .lettering import cap_line, check_font, fonts_in_use
from .sheet import Sheet, find_axes
from .sources import relative_matrix, source_objects

# A logo on one frame: triangles in its owner's space, and their colour.
Drawing = list[tuple[Points, Colour]]

_natural_cap = lru_cache(8)(Shape.natural_cap)  # It is slow, and a draft asks again on every edit.


@dataclass(frozen=True)
class Subject:
    """What an effect draws, and where that lies in its object's space."""

    cues: Cues
    sheet: Sheet


def read_drawing(text: Object, depsgraph: Depsgraph) -> Drawing:
    drawing, owner = [], text.evaluated_get(depsgraph)
    for obj in source_objects(text):
        evaluated = obj.evaluated_get(depsgraph)
        faces = transformed(read_faces(evaluated, depsgraph), relative_matrix(evaluated, owner))
        drawing += [(triangles, material_colour(material)) for triangles, material in faces]
    return drawing


def same_drawing(one: Drawing, other: Drawing) -> bool:
    pairs = zip(one, other, strict=False)
    return len(one) == len(other) and all(np.array_equal(a[0], b[0]) and a[1] == b[1] for a, b in pairs)


def drawn_subject(text: Object, drawings: dict[int, Drawing]) -> Subject:
    """From the drawings by the frames on which they appear. All share one sheet, which keeps them in register."""
    for obj in source_objects(text):
        for font in fonts_in_use(obj.data) if isinstance(obj.data, TextCurve) else ():
            check_font(font)
    layers = [triangles for drawing in drawings.values() for triangles, _ in drawing]
    sheet = _sheet(text, np.concatenate(layers).reshape(-1, 3)) if layers else None
    shapes = [_shape(drawing, sheet) for drawing in drawings.values()] if sheet else []
    if sheet is None or not any(shapes):
        raise WildglyphError(f'"{text.name}" {_why_blank(text)}.')
    if text.type != "FONT":
        cap = _natural_cap(max(filter(None, reversed(shapes)), key=lambda shape: np.prod(shape.extent).round(3)))
        shapes = [shape and shape.with_cap(cap) for shape in shapes]
    return Subject(Cues(tuple(shapes), tuple(drawings)), sheet)


def parts_without_faces(text: Object) -> list[str]:
    """The names of curves that are only a line, such as an SVG's strokes. Blender does not render them either."""
    return [obj.name for obj in source_objects(text) if _is_only_a_line(obj)]


def _is_only_a_line(obj: Any) -> bool:
    curve = obj.data
    if obj.type != "CURVE" or obj.modifiers or curve.bevel_depth or curve.bevel_object:
        return False
    return curve.dimensions == "3D" or curve.fill_mode == "NONE" or not any(each.use_cyclic_u for each in curve.splines)


def _sheet(text: Object, points: Points) -> Sheet | None:
    """Through the front of the points, and centred on them. None if they cover nothing."""
    if not np.isfinite(points).all():
        raise WildglyphError(f'"{text.name}" has geometry with no usable size.')
    # Text and 2D curves can be extruded deeper than they are high, and still face Z.
    axes = find_axes(points, 0.001 if getattr(text.data, "dimensions", None) == "2D" else 0.5)
    along = points @ axes.T
    low, high = along.min(0), along.max(0)
    width, height, _ = high - low
    if not (width and height):
        return None
    unit = cap_line(cast("TextCurve", text.data))[1] if text.type == "FONT" else max(height, width / 8)
    return Sheet(np.array([*(low + high)[:2] / 2, high[2]]) @ axes, axes, float(unit))


def _shape(drawing: Drawing, sheet: Sheet) -> Shape | None:
    layers = []
    for triangles, colour in sorted(drawing, key=lambda layer: _depth(layer[0], sheet)):
        flat = sheet.flatten(triangles)
        flat = flat[np.abs(np.linalg.det(flat[:, 1:] - flat[:, :1])) > 0]  # The walls of solid letters are edge on.
        if len(flat):
            layers.append(Shape.from_triangles(flat, 1.0, origin=(0, 0), colour=colour))
    return Shape.joined(layers) if layers else None


def _depth(triangles: Points, sheet: Sheet) -> float:
    """Rounded, so that parts which lie in one plane keep their own order."""
    return round(float(((triangles - sheet.centre) @ sheet.axes[2]).max()) / sheet.unit, 4)


def _why_blank(text: Object) -> str:
    if isinstance(text.data, TextCurve) and not text.data.body.strip():
        return "is empty: type some text"
    if parts_without_faces(text):
        return "is only a line: close it, make it 2D and set its Fill Mode, or give it a Bevel Depth"
    return "has no faces: check its modifiers" + ("" if text.type == "MESH" else " and Fill Mode")
