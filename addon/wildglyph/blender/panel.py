"""The Wildglyph tab in the 3D Viewport's sidebar: the first panel, which is all that a first title needs."""

from bpy.types import Context, Object, Panel, UILayout

from . import preview, styles
from .bake import running_bake
from .material import view_settings
from .properties import effect, text_of
from .shapes import parts_without_faces
from .sources import chosen_sources, source_objects
from .staleness import State
from .widgets import paragraph

_ICONS = {
    "FONT": "OUTLINER_OB_FONT",
    "CURVE": "OUTLINER_OB_CURVE",
    "MESH": "OUTLINER_OB_MESH",
    "EMPTY": "OUTLINER_OB_IMAGE",
}


class WILDGLYPH_PT_effect(Panel):
    bl_label = "Wildglyph"
    bl_category = "Wildglyph"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout
        text = text_of(context.object)
        if text and effect(text).enabled:
            _draw_settings(layout, text)
            _draw_bake(layout, text)
            _draw_notes(layout, context, text)
        elif chosen := chosen_sources(context):
            layout.operator("wildglyph.add", icon="ADD")
            if len(chosen) > 1:
                paragraph(layout, context, f"The {len(chosen)} selected objects become one logo.")
        else:
            paragraph(layout, context, "Select a Text object, a logo's curves or meshes, or an image.")


def _draw_settings(layout: UILayout, text: Object) -> None:
    settings, parts = effect(text), len(source_objects(text))
    header = layout.row()
    name = text.name if parts == 1 else f"{text.name} ({parts} parts)"
    header.label(text=name, icon=_ICONS[text.type], translate=False)  # type: ignore[arg-type]
    header.operator("wildglyph.remove", text="", icon="X", emboss=False)

    picker = layout.column(align=True)
    picker.template_icon_view(settings, "style_picker", show_labels=True, scale=5)
    row = picker.row(align=True)
    row.prop(settings, "style_picker", text="")
    row.menu("WILDGLYPH_MT_styles", text="", icon="COLLAPSEMENU")
    picker.operator("wildglyph.new_style")

    keyable = layout.row(align=True)
    keyable.prop(settings, "deformation")
    keyable.prop_decorator(settings, "deformation")


def _draw_bake(layout: UILayout, text: Object) -> None:
    row = layout.row(align=True)
    row.scale_y = row.scale_x = 1.5
    if bake := running_bake(text):
        row.progress(factor=bake.progress, text=bake.status)
        layout.label(text="Esc to cancel")
    else:
        row.operator("wildglyph.bake", icon="RENDER_ANIMATION")
        row.prop(effect(text), "preview", text="", icon="HIDE_OFF" if effect(text).preview else "HIDE_ON")


def _draw_notes(layout: UILayout, context: Context, text: Object) -> None:
    assert context.scene
    state, draft = preview.state(context.scene, text), preview.draft(text)
    if files := styles.missing_files(effect(text).style, effect(text).texture):
        renders = " Renders still use the last bake." if state in {State.FRESH, State.STALE} else ""
        box = _warn(layout, context, "Style is missing", f"This effect needs {' and '.join(files)}.{renders}")
        box.operator("wildglyph.import_style", icon="IMPORT")
        return
    if state == State.MISSING:
        _warn(layout, context, "Frames are missing", "Bake again.")
    elif state == State.STALE:
        _warn(layout, context, "Bake is out of date", "Renders use it until you bake again.")
    elif state == State.FRESH:
        paragraph(layout, context, effect(text).last_bake)
    if draft and draft.problem:
        paragraph(layout, context, draft.problem, alert=True)
    elif draft and not draft.picture:
        paragraph(layout, context, "Starting the draft…")
    elif draft:
        paragraph(
            layout, context, "Showing a draft. Bake to render it." if state == State.UNBAKED else "Showing a draft."
        )
    if (lines := parts_without_faces(text)) and not (draft and draft.problem):
        names = ", ".join(lines[:3]) + ("…" if len(lines) > 3 else "")
        paragraph(layout, context, f"Left out, for want of a fill or a Bevel Depth: {names}")
    view = view_settings(context).view_transform
    if state == State.FRESH and view != "Standard":
        box = layout.box()
        paragraph(box, context, f"{view} softens the style's colors.")
        box.operator("wildglyph.use_standard")


def _warn(layout: UILayout, context: Context, title: str, advice: str) -> UILayout:
    box = layout.box()
    heading = box.row()
    heading.alert = True
    heading.label(text=title, icon="ERROR")
    paragraph(box, context, advice)
    return box
