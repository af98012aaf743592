"""The Wildglyph tab in the 3D Viewport's sidebar."""

import textwrap

from bpy.types import Context, Object, Panel, SpaceView3D, UILayout

from .bake import running_bake
from .material import view_settings
from .plane import find_plane, frames_are_missing
from .properties import effect, text_of

_CHARACTER_WIDTH = 7  # Pixels at an interface scale of 1, erring wide.


class WILDGLYPH_PT_effect(Panel):
    bl_label = "Wildglyph"
    bl_category = "Wildglyph"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout
        text = text_of(context.object)
        if text is None:
            layout.label(text="Select a Text object", icon="OUTLINER_OB_FONT")
        elif not effect(text).enabled:
            layout.operator("wildglyph.add", icon="ADD")
        else:
            _draw_settings(layout, text)
            _draw_bake(layout, text)
            _draw_notes(layout, context, text)


def _draw_settings(layout: UILayout, text: Object) -> None:
    settings = effect(text)
    header = layout.row()
    header.label(text=text.name, icon="OUTLINER_OB_FONT", translate=False)
    header.operator("wildglyph.remove", text="", icon="X", emboss=False)

    picker = layout.column(align=True)
    picker.template_icon_view(settings, "style_picker", show_labels=True)
    picker.prop(settings, "style_picker", text="")

    keyable = layout.row(align=True)
    keyable.prop(settings, "deformation")
    keyable.prop_decorator(settings, "deformation")
    column = layout.column(align=True)
    column.prop(settings, "seed")
    column.prop(settings, "resolution", text="Resolution" if settings.resolution else "Resolution (Auto)")


def _draw_bake(layout: UILayout, text: Object) -> None:
    row = layout.row()
    row.scale_y = 1.5
    if bake := running_bake(text):
        row.progress(factor=bake.progress, text=bake.status)
        layout.label(text="Esc to cancel")
    else:
        row.operator("wildglyph.bake", icon="RENDER_ANIMATION")


def _draw_notes(layout: UILayout, context: Context, text: Object) -> None:
    plane = find_plane(text)
    if plane is None:
        return
    if frames_are_missing(plane):
        warning = layout.column()
        warning.alert = True
        _paragraph(warning, context, "The baked frames are missing. Bake again.")
        return
    _paragraph(layout, context, effect(text).last_bake)
    assert isinstance(context.space_data, SpaceView3D)
    if context.space_data.shading.type in {"SOLID", "WIREFRAME"}:
        _paragraph(layout, context, "Switch to Material Preview to see the bake.")
    view = view_settings(context).view_transform
    if view != "Standard":
        box = layout.box()
        _paragraph(box, context, f"{view} softens the style's colors.")
        box.operator("wildglyph.use_standard")


def _paragraph(layout: UILayout, context: Context, words: str) -> None:
    """Labels do not wrap by themselves."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    assert context.region
    assert context.preferences
    characters = context.region.width / context.preferences.system.ui_scale / _CHARACTER_WIDTH
    for line in textwrap.wrap(words, max(10, int(characters) - 6)):
        column.label(text=line)
