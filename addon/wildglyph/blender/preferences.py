"""The add-on's preferences: where the trainer is, and how to get one."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context, Operator, UILayout

from . import library, trainer
from .operator_base import Result
from .widgets import paragraph


class WildglyphPreferences(AddonPreferences):
    bl_idname = trainer.ADDON

    trainer: StringProperty(
        name="Trainer",
        description="The folder of the trainer's Python environment. Empty for the one that make_trainer.py chooses",
        subtype="DIR_PATH",
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "trainer")
        if program := trainer.find_program():
            paragraph(self.layout, context, f"New styles are trained by {program}")
        else:
            draw_set_up(self.layout, context)
        paragraph(self.layout, context, f"Your styles are in {library.folder()}")


class WILDGLYPH_OT_copy_set_up(Operator):
    """Copy the command that installs the trainer. It needs Python 3.11 or later"""

    bl_idname = "wildglyph.copy_set_up"
    bl_label = "Copy Command"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Context) -> Result:
        assert context.window_manager
        context.window_manager.clipboard = trainer.SET_UP
        return {"FINISHED"}


def draw_set_up(layout: UILayout, context: Context) -> None:
    paragraph(layout, context, f"{trainer.obstacle()} {trainer.ADVICE}")
    paragraph(layout.box(), context, trainer.SET_UP)
    layout.operator("wildglyph.copy_set_up", icon="COPYDOWN")


CLASSES = (WildglyphPreferences, WILDGLYPH_OT_copy_set_up)
