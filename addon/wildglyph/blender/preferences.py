"""The add-on's preferences: the device, where the trainer is, and how to get one."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

from contextlib import closing

from bpy.props import EnumProperty, StringProperty
from bpy.types import AddonPreferences, Context, Operator, UILayout

from ..engine import WildglyphError
from . import library, trainer
from .chosen import ADDON
from .command import Command
from .operator_base import BaseOperator, Result
from .widgets import paragraph

findings: list[str] = []  # Of the last check.


class WildglyphPreferences(AddonPreferences):
    bl_idname = ADDON

    device: EnumProperty(
        name="Device",
        items=(
            ("auto", "Automatic", "CUDA, then WebGPU, then the CPU: the first that works"),
            ("cuda", "CUDA", "An NVIDIA GPU. It needs the CUDA zip"),
            ("webgpu", "WebGPU", "An AMD, Apple, Intel or NVIDIA GPU"),
            ("cpu", "CPU", "Works everywhere"),
        ),
    )
    trainer: StringProperty(
        name="Trainer",
        description="The folder of the trainer's Python environment. Empty for the one that make_trainer.py chooses",
        subtype="DIR_PATH",
    )

    def draw(self, context: Context) -> None:
        row = self.layout.row()
        row.prop(self, "device")
        row.operator("wildglyph.check_devices", icon="FILE_REFRESH")
        for line in findings:
            paragraph(self.layout, context, line)
        self.layout.prop(self, "trainer")
        if program := trainer.find_program():
            paragraph(self.layout, context, f"New styles are trained by {program}")
        else:
            draw_set_up(self.layout, context)
        paragraph(self.layout, context, f"Your styles are in {library.folder()}")


class WILDGLYPH_OT_check_devices(BaseOperator):
    """Draw a small frame on each device, to see which work and why others do not. It takes a few seconds"""

    bl_idname = "wildglyph.check_devices"
    bl_label = "Check Devices"

    def execute(self, _context: Context) -> Result:
        try:
            with closing(Command("check")) as command:
                findings[:] = [report["finding"] for report in command.finish("doctor", "--json")]
        except WildglyphError as error:
            findings[:] = [f"{error} If a graphics driver crashed it, choose CPU."]
            return self.fail(error)
        return {"FINISHED"}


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


CLASSES = (WildglyphPreferences, WILDGLYPH_OT_check_devices, WILDGLYPH_OT_copy_set_up)
