"""The look's settings, as they are stored in .blend files: later releases must keep these names and meanings.

Its keyable values are custom properties of the text, such as text["wildglyph_glow"]. Keys and drivers on properties
that an add-on registers do nothing where the add-on is missing, as it is on a render farm.
"""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

from dataclasses import dataclass
from typing import Any, cast

from bpy.props import BoolProperty, BoolVectorProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import NodeTree, Object, PropertyGroup

from ..storage import Frames

_FIRELIGHT = 8.0  # Flames are far brighter than the white of a picture.


@dataclass(frozen=True)
class Dial:
    label: str
    help: str
    default: float | tuple[float, float, float]
    high: float = 1.0  # The end of its slider.
    limit: float = 1.0  # The most that can be typed.


DIALS = {
    "tint": Dial("Tint", "The color to turn the style to, keeping its light and shade", (0.02, 0.25, 1.0)),
    "tint_amount": Dial("Tint Amount", "How far hues turn towards the tint", 0.0),
    "ramp_amount": Dial("Ramp Amount", "How far the ramp recolors the style, from its darkest to its lightest", 0.0),
    "brightness": Dial("Brightness", "Multiplies the colors", 1.0, 3.0, 100.0),
    "opacity": Dial("Opacity", "Fades the title, its glow and its light", 1.0),
    "glow": Dial("Glow", "The strength of a soft halo in the title's own colors", 0.0, 2.0, 10.0),
    "glow_size": Dial("Glow Size", "How far the halo spreads", 0.6),
    "light": Dial("Light", "How strongly the title lights its surroundings in Cycles", 0.0, 40.0, 10000.0),
}


class WildglyphLook(PropertyGroup):
    """What delivery remembers about an object."""

    nodes: PointerProperty(type=NodeTree, description="The material's node group, which holds the color ramp")
    style_light: FloatProperty(description="The Light that suited the style of the last bake")
    hidden: BoolProperty(description="A bake stands in for this object")
    was_shown: BoolVectorProperty(size=9, default=(False, *[True] * 8), description="Its visibility before that")
    was_displayed: StringProperty(default="TEXTURED", description="Its display type before that")


def look(obj: Object) -> WildglyphLook:
    return cast("WildglyphLook", obj.wildglyph_look)  # type: ignore[attr-defined]


def key(dial: str) -> str:
    return f"wildglyph_{dial}"


def path(dial: str) -> str:
    return f'["{key(dial)}"]'


def add_dials(text: Any, frames: Frames) -> None:
    """Values that are already there stay. Light follows the style until the user changes it."""
    light = _FIRELIGHT * frames.luminous
    if text.get(key("light"), look(text).style_light) == look(text).style_light:
        text[key("light")] = light
    look(text).style_light = light
    for name, dial in DIALS.items():
        value = text.get(key(name), dial.default)
        is_colour = isinstance(dial.default, tuple)
        text[key(name)] = [float(channel) for channel in value[:3]] if is_colour else float(value)
        text.property_overridable_library_set(path(name), True)
        text.id_properties_ui(key(name)).update(
            description=dial.help,
            default=light if name == "light" else dial.default,
            subtype="COLOR" if is_colour else "FACTOR" if dial.limit == 1 else "NONE",
            min=0.0,
            max=dial.limit,
            soft_min=0.0,
            soft_max=dial.high,
        )
    text.update_tag()
