"""An effect's settings, as they are stored in .blend files: later releases must keep these names and meanings."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

from typing import Any, cast

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Image, Object, PropertyGroup

from ..engine.shot import MAX_SIDE
from . import styles


def _pick_style(settings: Any, number: int) -> None:
    settings.style = styles.names(settings.style)[number]


class WildglyphBake(PropertyGroup):
    # The folder is held through an image of the first frame, because Save As remaps no path of an add-on's own.
    image: PointerProperty(type=Image)
    corners: FloatVectorProperty(size=12, options=set())
    first: IntProperty(options=set())
    last: IntProperty(options=set())
    format: StringProperty()
    matte: BoolProperty(options=set())
    loop: BoolProperty(options=set())
    clean: StringProperty(description="The mix into the artwork, one value for each frame")
    luminous: BoolProperty(options=set())
    machine: StringProperty(description="A hash of the computer and the device that baked")
    signature: StringProperty(description="Of the scene as it was baked")
    fingerprints: StringProperty(description="The engine's, one for each frame")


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
    baked: PointerProperty(type=WildglyphBake)
    part_of: PointerProperty(type=Object, name="Part Of", description="The owner of the logo that this is part of")
    layer: IntProperty(name="Layer", description="Parts of a logo with higher numbers lie in front", options=set())
    adopted: BoolProperty(description="Add Effect made this part a child of the logo's owner", options=set())
    is_plane: BoolProperty(name="Is Plane", description="This object shows its parent's bake", options=set())


def effect(obj: Object) -> WildglyphEffect:
    return cast("WildglyphEffect", obj.wildglyph)  # type: ignore[attr-defined]


def is_source(obj: Object) -> bool:
    """Whether an effect can take its shape from this kind of object."""
    return obj.type in {"FONT", "CURVE", "MESH"} or (obj.type == "EMPTY" and obj.empty_display_type == "IMAGE")


def text_of(obj: Object | None) -> Object | None:
    """The object that owns, or would own, a selected object's effect: itself, a plane's parent or a part's logo."""
    if obj and effect(obj).is_plane:
        obj = obj.parent
    elif obj and (owner := effect(obj).part_of) and owner.users_collection:  # A deleted owner lives on in `part_of`.
        obj = owner
    return obj if obj and is_source(obj) else None


CLASSES = (WildglyphBake, WildglyphEffect)
