"""The public operators: bpy.ops.wildglyph.add, remove, fit_range, bake and use_standard."""

import contextlib
import time

import bpy
from bpy.types import Context, Event, Object, Operator, Timer

from ..engine import WildglyphError
from . import countdown, delivery, record, viewport
from .bake import Bake
from .material import view_settings
from .operator_base import EffectOperator, Result
from .properties import effect, has_cues
from .sources import chosen_sources, join_parts, release_parts

_POLL_SECONDS = 0.05


class WILDGLYPH_OT_add(EffectOperator):
    """Give the active text or image, or the selected curves and meshes, an animated style"""

    bl_idname = "wildglyph.add"
    bl_label = "Add Effect"

    @classmethod
    def find(cls, context: Context) -> Object | None:
        return next(iter(chosen_sources(context)), None)

    def execute(self, context: Context) -> Result:
        owner, *parts = chosen_sources(context)
        if parts:
            join_parts(owner, parts)
        effect(owner).enabled = True
        effect(owner).part_of = None
        assert context.view_layer
        context.view_layer.objects.active = owner
        return {"FINISHED"}


class WILDGLYPH_OT_remove(EffectOperator):
    """Remove the effect and its bake from the scene, and show the plain text or logo again"""

    bl_idname = "wildglyph.remove"
    bl_label = "Remove Effect"

    def execute(self, context: Context) -> Result:
        text = self.text(context)
        viewport.clear()
        delivery.remove(text)
        record.forget(text)
        release_parts(text)
        effect(text).enabled = False
        effect(text).last_bake = effect(text).awaits = ""
        assert context.view_layer
        context.view_layer.objects.active = text
        return {"FINISHED"}


class WILDGLYPH_OT_fit_range(EffectOperator):
    """Set the scene's frame range to the countdown or word list, with its message"""

    bl_idname = "wildglyph.fit_range"
    bl_label = "Fit Frame Range"

    def execute(self, context: Context) -> Result:
        scene, text = context.scene, self.text(context)
        assert scene
        if not has_cues(text):
            return self.fail(WildglyphError("Choose Countdown or Word List first."))
        try:
            plan = countdown.plan(scene, text)
        except WildglyphError as error:
            return self.fail(error)
        if (first := plan.starts[0]) < 0:
            return self.fail(WildglyphError(f"It would begin on frame {first}: move its end {-first} frames later."))
        scene.frame_start, scene.frame_end = first, plan.last_frame
        return {"FINISHED"}


class WILDGLYPH_OT_bake(EffectOperator):
    """Bake the scene's frame range and show it in place of the object. Unchanged frames are kept. Esc cancels"""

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
    viewport.redraw_sidebars()


CLASSES = (WILDGLYPH_OT_add, WILDGLYPH_OT_remove, WILDGLYPH_OT_fit_range, WILDGLYPH_OT_bake, WILDGLYPH_OT_use_standard)
