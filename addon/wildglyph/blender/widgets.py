"""Pieces that the panels share."""

import textwrap

from bpy.types import Context, Object, Panel, UILayout

from .properties import effect, text_of

_CHARACTER_WIDTH = 7  # Pixels at an interface scale of 1, erring wide.


class SubPanel(Panel):
    bl_category = "Wildglyph"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_parent_id = "WILDGLYPH_PT_effect"


class EffectPanel(SubPanel):
    """A sub-panel, closed at first, that shows while the active object has an effect."""

    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        text = text_of(context.object)
        return text is not None and effect(text).enabled

    @staticmethod
    def owner(context: Context) -> Object:
        text = text_of(context.object)
        assert text  # `poll` has passed.
        return text


def region_width(context: Context) -> float:
    """In pixels at an interface scale of 1."""
    assert context.region
    assert context.preferences
    return context.region.width / context.preferences.system.ui_scale


def paragraph(layout: UILayout, context: Context, words: str, *, alert: bool = False) -> None:
    """Labels do not wrap by themselves."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    column.alert = alert
    characters = region_width(context) / _CHARACTER_WIDTH
    for line in textwrap.wrap(words, max(10, int(characters) - 6)):
        column.label(text=line, translate=False)
