"""The public operators: bpy.ops.wildglyph.add, bake, remove and use_standard."""

import contextlib
import time

import bpy
from bpy.types import Context, Event, Operator, Timer

from ..engine import WildglyphError
from . import delivery, record
from .bake import Bake
from .material import view_settings
from .operator_base import EffectOperator, Result
from .properties import effect

_POLL_SECONDS = 0.05


class WILDGLYPH_OT_add(EffectOperator):
    """Give this text an animated style"""

    bl_idname = "wildglyph.add"
    bl_label = "Add Effect"

    def execute(self, context: Context) -> Result:
        effect(self.text(context)).enabled = True
        return {"FINISHED"}


class WILDGLYPH_OT_remove(EffectOperator):
    """Remove the effect and its plane, and show the plain text again"""

    bl_idname = "wildglyph.remove"
    bl_label = "Remove Effect"

    def execute(self, context: Context) -> Result:
        text = self.text(context)
        delivery.remove(text)
        record.forget(text)
        effect(text).enabled = False
        effect(text).last_bake = ""
        assert context.view_layer
        context.view_layer.objects.active = text
        return {"FINISHED"}


class WILDGLYPH_OT_bake(EffectOperator):
    """Bake the scene's frame range and show it on a plane in place of the text. Esc cancels"""

    bl_idname = "wildglyph.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}  # noqa: RUF012 - With REGISTER, the redo panel could start a blocking bake.

    _bake: Bake
    _timer: Timer

    def execute(self, context: Context) -> Result:
        try:
            with contextlib.closing(Bake(context, self.text(context))) as bake:
                while not bake.poll():
                    time.sleep(_POLL_SECONDS)
        except WildglyphError as error:
            return self.fail(error)
        self.report({"INFO"}, bake.summary)
        return {"FINISHED"}

    def invoke(self, context: Context, _event: Event) -> Result:
        try:
            self._bake = Bake(context, self.text(context))
        except WildglyphError as error:
            return self.fail(error)
        assert context.window_manager
        self._timer = context.window_manager.event_timer_add(4 * _POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"WARNING"}, "Bake cancelled.")
            return {"CANCELLED"}
        # A render may be reading the last bake, so the new one waits.
        if event.type != "TIMER" or bpy.app.is_job_running("RENDER"):  # type: ignore[func-returns-value]
            return {"PASS_THROUGH"}
        ended = True
        try:
            ended = self._bake.poll()
        except WildglyphError as error:
            return self.fail(error)
        finally:
            if ended:
                self.cancel(context)
        if not ended:
            _show_status(context, f"Wildglyph: {self._bake.status}. Esc to cancel.")
            return {"PASS_THROUGH"}
        self.report({"INFO"}, self._bake.summary)
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        """Ends every modal bake. Blender also calls it when the window closes or another file opens."""
        self._bake.close()
        assert context.window_manager
        context.window_manager.event_timer_remove(self._timer)
        _show_status(context, None)


class WILDGLYPH_OT_use_standard(Operator):
    """Set the scene's view transform to Standard, which shows the style's exact colors. It affects the whole scene"""

    bl_idname = "wildglyph.use_standard"
    bl_label = "Use Standard"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    def execute(self, context: Context) -> Result:
        view_settings(context).view_transform = "Standard"
        return {"FINISHED"}


def _show_status(context: Context, status: str | None) -> None:
    """Set the status bar's text, and redraw the sidebars for the sake of their progress bars."""
    if context.workspace:
        context.workspace.status_text_set(status)
    assert context.window_manager
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


CLASSES = (WILDGLYPH_OT_add, WILDGLYPH_OT_remove, WILDGLYPH_OT_bake, WILDGLYPH_OT_use_standard)
