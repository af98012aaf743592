"""The public operators: bpy.ops.wildglyph.add, bake, remove and use_standard."""

import contextlib
import time
from typing import Literal

import bpy
from bpy.types import Context, Event, Object, Operator, Timer

from ..engine import WildglyphError
from .bake import Bake, running_bake
from .material import view_settings
from .plane import remove_bake
from .properties import effect, text_of

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

_POLL_SECONDS = 0.05


class _TextOperator(Operator):
    """Acts on the active Text object, or on the text behind the active plane."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        text = text_of(context.object)
        if text is None:
            obstacle = "Select a Text object"
        elif not text.is_editable:
            obstacle = "This text is linked from another file"
        elif text.mode != "OBJECT":
            obstacle = "Leave Edit Mode first"
        elif running_bake(text):
            obstacle = "This text is being baked"
        else:
            return True
        cls.poll_message_set(obstacle)
        return False

    @staticmethod
    def text(context: Context) -> Object:
        text = text_of(context.object)
        assert text  # `poll` has passed.
        return text


class WILDGLYPH_OT_add(_TextOperator):
    """Give this text an animated style"""

    bl_idname = "wildglyph.add"
    bl_label = "Add Effect"

    def execute(self, context: Context) -> Result:
        effect(self.text(context)).enabled = True
        return {"FINISHED"}


class WILDGLYPH_OT_remove(_TextOperator):
    """Remove the effect and its plane, and show the plain text again"""

    bl_idname = "wildglyph.remove"
    bl_label = "Remove Effect"

    def execute(self, context: Context) -> Result:
        text = self.text(context)
        remove_bake(text)
        effect(text).enabled = False
        effect(text).last_bake = ""
        assert context.view_layer
        context.view_layer.objects.active = text
        return {"FINISHED"}


class WILDGLYPH_OT_bake(_TextOperator):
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
            return self._fail(error)
        self.report({"INFO"}, bake.summary)
        return {"FINISHED"}

    def invoke(self, context: Context, _event: Event) -> Result:
        try:
            self._bake = Bake(context, self.text(context))
        except WildglyphError as error:
            return self._fail(error)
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
            return self._fail(error)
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

    def _fail(self, error: WildglyphError) -> Result:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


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
