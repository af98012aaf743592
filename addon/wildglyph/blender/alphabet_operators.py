"""bpy.ops.wildglyph.complete_alphabet, and its panel."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object, Panel

from ..engine import WildglyphError
from .alphabet import flat_letters, make_font
from .operator_base import BaseOperator, Result
from .properties import effect, text_of
from .storage import absolute
from .widgets import paragraph

_FORGOTTEN: set[Any] = {"SKIP_SAVE"}
_UNSEEN: set[Any] = {"HIDDEN", "SKIP_SAVE"}
_NO_LETTERS = "Select letters that are drawn as curves or meshes, and then the Text object"


class WILDGLYPH_OT_complete_alphabet(BaseOperator):
    """Make a whole font from a few letters, and set the selected Text object in it"""

    bl_idname = "wildglyph.complete_alphabet"
    bl_label = "Complete Alphabet"
    bl_options = {"UNDO"}  # noqa: RUF012 - With REGISTER, the redo panel would write a font for every edit.

    filepath: StringProperty(subtype="FILE_PATH", description="Empty for the selected curves", options=_UNSEEN)
    spelling: StringProperty(
        name="Spelling",
        description="Of the word. Empty for a font, or if each letter's file or object is named for it",
        options=_FORGOTTEN,
    )
    name: StringProperty(name="Font Name", description="Empty for the spelling, or the file's name", options=_FORGOTTEN)
    from_file: BoolProperty(options=_UNSEEN)
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_font: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        if context.mode != "OBJECT":
            cls.poll_message_set("Leave Edit Mode first")
        return context.mode == "OBJECT"

    def invoke(self, context: Context, _event: Event) -> Result:
        assert context.window_manager
        if self.from_file:
            return self.browse(context)
        if not _drawn_letters(context):
            return self.fail(WildglyphError(f"{_NO_LETTERS}."))
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Context) -> Result:
        try:
            file = self._make(context)
        except WildglyphError as error:
            return self.fail(error)
        font = bpy.data.fonts.load(str(file))
        font.pack()  # The scene then renders on any machine.
        bpy.data.images.load(str(file.with_suffix(".proof.png")))
        texts: list[Any] = _texts(context) or [_new_text(context)]
        for text in texts:
            text.data.font = font
        self.report({"INFO"}, f"Saved {file}, with its proof sheet")
        return {"FINISHED"}

    def _make(self, context: Context) -> Path:
        spelling, name = self.spelling.strip(), self.name.strip()
        if self.filepath:
            path = absolute(self.filepath)
            return make_font(path, spelling, name or spelling or path.stem)
        if not (objects := _drawn_letters(context)):
            raise WildglyphError(f"{_NO_LETTERS}.")
        letters = flat_letters(objects, context.evaluated_depsgraph_get())
        return make_font(letters, spelling, name or spelling or "Alphabet")


class WILDGLYPH_PT_alphabet(Panel):
    bl_label = "Alphabet"
    bl_category = "Wildglyph"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout
        paragraph(layout, context, "Make a whole font from a few letters, for the selected Text object.")
        column = layout.column(align=True)
        column.operator("wildglyph.complete_alphabet", text="Complete Alphabet from Curves", icon="CURVE_DATA")
        column.operator(
            "wildglyph.complete_alphabet", text="From a Scan, Folder or Font…", icon="FILEBROWSER"
        ).from_file = True


def _drawn_letters(context: Context) -> list[Object]:
    return [obj for obj in context.selected_objects or () if obj.type in {"CURVE", "MESH"} and not effect(obj).is_plane]


def _texts(context: Context) -> list[Object]:
    """Selected, or behind a selected plane."""
    found = {text_of(obj) for obj in (context.object, *(context.selected_objects or ()))}
    return [obj for obj in found if obj and obj.type == "FONT" and obj.data and obj.data.is_editable]


def _new_text(context: Context) -> Object:
    bpy.ops.object.text_add()
    assert context.object
    return context.object


CLASSES = (WILDGLYPH_OT_complete_alphabet, WILDGLYPH_PT_alphabet)
