"""An effect's settings, as they are stored in .blend files: later releases must keep these names and meanings."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

import math
from collections.abc import Iterable
from typing import Any, cast

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Image, Object, PropertyGroup, Scene

from ..engine import CONTROLS, MORPH, Control, Timing
from ..engine.countdown import MAX_DIGITS
from ..engine.shot import MAX_SIDE
from . import styles

ANGLES = {"reveal_direction"}  # The controls that the engine takes in degrees, and Blender stores in radians.


def _announce(_settings: object, _context: object) -> None:
    """Blender tells the dependency graph of a script's change only if the property has a callback."""


def _setting(kind: Any, name: str, description: str, **options: Any) -> Any:
    """A property that takes no keyframes."""
    return kind(name=name, description=description, options=set(), update=_announce, **options)


def _choice(name: str, *items: tuple[str, str, str]) -> Any:
    """Stored by position, so new items go last."""
    return _setting(EnumProperty, name, "", items=items)


def _keyable(name: str, control: Control) -> Any:
    stored = math.radians if name in ANGLES else float
    return FloatProperty(
        name=control.label,
        description=control.help,
        default=stored(control.default),
        min=stored(control.low),
        max=stored(control.high),
        subtype="ANGLE" if name in ANGLES else "FACTOR" if control.high == 1 else "NONE",
        step=100 if name in ANGLES else 1,
        update=_announce,
    )


def _picker(name: str, stored: str, description: str, *first: str) -> Any:
    """Blender stores an enum as a number, which would change meaning as styles are added. This one stores nothing."""
    return _setting(
        EnumProperty,
        name,
        description,
        items=lambda self, _context: styles.entries(getattr(self, stored), *first),
        get=lambda self: styles.number(getattr(self, stored)),
        set=lambda self, number: setattr(self, stored, styles.numbered(number)),
    )


class WildglyphCountdown(PropertyGroup):
    start: _setting(IntProperty, "From", "The first number", default=10)
    end: _setting(IntProperty, "To", "The last number. Above the first, the count goes up", default=0)
    step: _setting(IntProperty, "Step", "From one number to the next", default=1, min=1)
    digits: _setting(IntProperty, "Digits", "Pad shorter numbers with zeros", default=1, min=1, max=MAX_DIGITS)
    clock: _setting(BoolProperty, "MM:SS", "Show the numbers as minutes and seconds")
    message: _setting(StringProperty, "Message", "Shown after the last number. A | starts a new line")
    hold: _setting(
        FloatProperty,
        "Hold",
        "Seconds that Fit Frame Range leaves for the message",
        default=Timing.hold,
        min=0.01,
        max=3600,
    )
    size: _setting(
        FloatProperty, "Size", "Of words and the message. At 1 each fills the camera's view", default=1, min=0.05, max=2
    )
    timing: _choice(
        "Timing",
        ("SECONDS", "Seconds", "Each lasts a number of seconds"),
        ("BPM", "BPM", "One on each beat"),
        ("MARKERS", "Markers", "One on each of the timeline's markers"),
    )
    seconds: _setting(FloatProperty, "Seconds", "How long each number or word lasts", default=1, min=0.01, max=3600)
    bpm: _setting(FloatProperty, "BPM", "Beats a minute", default=120, min=1, max=1000, step=100)
    anchor: _choice(
        "Anchor",
        ("START", "Scene Start", "The first number or word lands on the scene's first frame"),
        ("FRAME", "Last on Frame", "The last one lands on a frame"),
        ("MARKER", "Last on Marker", "The last one lands on a marker, and follows it"),
    )
    anchor_frame: _setting(IntProperty, "Frame", "The frame on which the last one lands", default=250)
    anchor_marker: _setting(StringProperty, "Marker", "The marker on which the last one lands")
    morph: _setting(
        FloatProperty,
        "Morph",
        "Seconds in which each flows into the next. 0 cuts",
        default=MORPH,
        min=0,
        max=10,
        step=1,
    )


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
    signature: StringProperty(description="Of the scene as it was baked")
    fingerprints: StringProperty(description="The worker's, one for each frame")


class WildglyphEffect(PropertyGroup):
    enabled: _setting(BoolProperty, "Enabled", "This object has an effect")
    style: _setting(StringProperty, "Style", "A bundled or library style, or a style file's path", default="fire")
    style_picker: _picker("Style", "style", "What the shape is made of")
    texture: _setting(StringProperty, "Texture", "Another style, to paint this one's structure. Empty for its own")
    texture_picker: _picker("Texture", "texture", "Paint the style's structure with another style", "")
    awaits: StringProperty(description="The identity of a style in training, which this effect will take")
    direction: _setting(
        FloatProperty, "Direction", "Turns the way that flames rise, anticlockwise", subtype="ANGLE", step=100
    )
    loop: _setting(BoolProperty, "Loop", "The last frame leads into the first, and the bake repeats outside its range")
    seed: _setting(IntProperty, "Seed", "Each seed gives another variation", min=0)
    mode: _choice(
        "Show",
        ("SHAPE", "Text", "The text as it is"),
        ("COUNTDOWN", "Countdown", "Numbers in the text's font and size, then a message"),
        ("WORDS", "Word List", "Each line of the text in turn"),
    )
    countdown: PointerProperty(type=WildglyphCountdown)
    resolution: _setting(
        IntProperty,
        "Resolution",
        "Longer side of the baked frames. 0 matches the size at which the camera sees them",
        min=0,
        max=MAX_SIDE,
        subtype="PIXEL",
    )
    format: _choice(
        "Format",
        ("png", "PNG 8-bit", "sRGB with straight alpha"),
        ("png16", "PNG 16-bit", "sRGB with straight alpha"),
        ("exr", "OpenEXR", "Linear half floats with premultiplied alpha"),
    )
    matte: _setting(BoolProperty, "Matte Pass", "Also write each frame's alpha as a grey picture")
    preview: _setting(BoolProperty, "Live Preview", "Show a draft in the viewport until a bake matches", default=True)
    last_bake: StringProperty(name="Last Bake", description="What was baked last, and on which device")
    baked: PointerProperty(type=WildglyphBake)
    part_of: PointerProperty(type=Object, name="Part Of", description="The owner of the logo that this is part of")
    layer: _setting(IntProperty, "Layer", "Parts of a logo with higher numbers lie in front")
    adopted: BoolProperty(description="Add Effect made this part a child of the logo's owner", options=set())
    overridden: StringProperty(description="The display settings that a draft changed, and what they were")
    is_plane: BoolProperty(name="Is Plane", description="This object shows its parent's bake", options=set())


WildglyphEffect.__annotations__.update({name: _keyable(name, control) for name, control in CONTROLS.items()})

CLASSES = (WildglyphCountdown, WildglyphBake, WildglyphEffect)


def effect(obj: Object) -> WildglyphEffect:
    return cast("WildglyphEffect", obj.wildglyph)  # type: ignore[attr-defined]


def marked_objects(objects: Iterable[Object] | None = None) -> list[Object]:
    """Those that have settings of ours. Merely reading `obj.wildglyph` would store some on every object."""
    return [obj for obj in (bpy.data.objects if objects is None else objects) if obj.is_property_set("wildglyph")]


def is_source(obj: Object) -> bool:
    """Whether an effect can take its shape from this kind of object."""
    return obj.type in {"FONT", "CURVE", "MESH"} or (obj.type == "EMPTY" and obj.empty_display_type == "IMAGE")


def has_cues(text: Object) -> bool:
    """Whether the effect shows a countdown or a word list."""
    return text.type == "FONT" and effect(text).mode != "SHAPE"


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def text_of(obj: Object | None) -> Object | None:
    """The object that owns, or would own, a selected object's effect: itself, a plane's parent or a part's logo."""
    if obj and effect(obj).is_plane:
        obj = obj.parent
    elif obj and (owner := effect(obj).part_of) and owner.users_collection:  # A deleted owner lives on in `part_of`.
        obj = owner
    return obj if obj and is_source(obj) else None
