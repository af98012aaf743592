"""An effect's settings, as they are stored in .blend files: later releases must keep these names and meanings."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

from typing import Any, cast

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ..engine.shot import MAX_SIDE
from . import styles


def _pick_style(settings: Any, number: int) -> None:
    settings.style = styles.names(settings.style)[number]


class WildglyphEffect(PropertyGroup):
    enabled: BoolProperty(name="Enabled", description="This Text object has an effect", options=set())
    style: StringProperty(name="Style", description="A bundled style's name, or a style file's path", default="fire")
    # Blender stores an enum as a number, which would change meaning as styles are added. This one stores nothing.
    style_picker: EnumProperty(
        name="Style",
        items=lambda self, _context: styles.entries(self.style),
        get=lambda self: styles.names(self.style).index(self.style),
        set=_pick_style,
        options=set(),
    )
    deformation: FloatProperty(
        name="Deformation",
        description="How far the style takes over the outline, from clean letters at 0 to wild at 1",
        default=0.6,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    seed: IntProperty(name="Seed", description="Each seed gives another variation", min=0, options=set())
    resolution: IntProperty(
        name="Resolution",
        description="Longer side of the baked frames. 0 matches the size at which the camera sees the text",
        min=0,
        max=MAX_SIDE,
        subtype="PIXEL",
        options=set(),
    )
    last_bake: StringProperty(name="Last Bake", description="What was baked last, and on which device")
    is_plane: BoolProperty(name="Is Plane", description="This object shows its parent's bake", options=set())


def effect(obj: Object) -> WildglyphEffect:
    return cast("WildglyphEffect", obj.wildglyph)  # type: ignore[attr-defined]


def text_of(obj: Object | None) -> Object | None:
    """The Text object that a selected object stands for: itself, or the parent of a baked plane."""
    if obj and effect(obj).is_plane:
        obj = obj.parent
    return obj if obj and obj.type == "FONT" else None
