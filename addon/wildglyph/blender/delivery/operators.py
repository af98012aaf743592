"""The public operators: bpy.ops.wildglyph.to_plane, to_compositor, to_strip and export_video."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object

from ...engine import WildglyphError
from ..operator_base import EffectOperator, Result
from . import places
from .video import CODECS, exporting

_POLL_SECONDS = 0.25


class _Deliver(EffectOperator):
    def deliver(self, context: Any, text: Object) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Result:
        try:
            self.deliver(context, self.text(context))
        except WildglyphError as error:
            return self.fail(error)
        return {"FINISHED"}


class WILDGLYPH_OT_to_plane(_Deliver):
    """Show the bake on a plane in the 3D scene, and take it out of the compositor and the sequencer"""

    bl_idname = "wildglyph.to_plane"
    bl_label = "To Plane"

    def deliver(self, _context: Any, text: Object) -> None:
        places.to_plane(text)


class WILDGLYPH_OT_to_compositor(_Deliver):
    """Lay the bake over the compositor's output, where the camera sees the text. Click again after moving either"""

    bl_idname = "wildglyph.to_compositor"
    bl_label = "To Compositor"

    def deliver(self, context: Any, text: Object) -> None:
        places.to_compositor(text, context.scene)


class WILDGLYPH_OT_to_strip(_Deliver):
    """Put the bake above the sequencer's strips, where the camera sees the text. Click again after moving or grading"""

    bl_idname = "wildglyph.to_strip"
    bl_label = "To Strip"

    def deliver(self, context: Any, text: Object) -> None:
        scene = context.scene
        if bpy.app.version >= (5, 0) and context.workspace:  # The sequencer shows the workspace's choice of scene.
            scene = context.workspace.sequencer_scene = context.workspace.sequencer_scene or scene
        places.to_strip(text, scene)


class WILDGLYPH_OT_export_video(EffectOperator):
    """Save the graded title alone as a video, framed as the camera sees it"""

    bl_idname = "wildglyph.export_video"
    bl_label = "Export Video"
    bl_options = set()  # noqa: RUF012 - It changes nothing in the file, so there is nothing to undo.

    filepath: StringProperty(name="File", subtype="FILE_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_movie: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    format: EnumProperty(name="Format", items=[(name, codec.label, codec.help) for name, codec in CODECS.items()])
    ground: FloatVectorProperty(name="Ground", description="The color behind the title", subtype="COLOR", min=0, max=1)

    def invoke(self, context: Context, _event: Event) -> Result:
        text = self.text(context)
        try:
            places.whole_bake(text)
        except WildglyphError as error:
            return self.fail(error)
        self.filepath = self.filepath or bpy.path.clean_name(text.name)
        self.format = self.format  # Set, so that it decides the suffix.
        self.check(context)
        return self.browse(context)

    def draw(self, _context: Context) -> None:
        assert self.layout
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "format")
        if not CODECS[self.format].has_alpha:
            self.layout.prop(self, "ground")

    def check(self, _context: Context) -> bool:
        """Match the suffix to the format, or the format to the suffix if a script gave only a path."""
        before = self.filepath
        named = next((name for name, codec in CODECS.items() if before.lower().endswith(codec.suffix)), None)
        if named and not self.properties.is_property_set("format"):
            self.format = named
        if named != self.format:
            self.filepath = (before.rpartition(".")[0] if named else before) + CODECS[self.format].suffix
        return bool(self.filepath != before)

    def execute(self, context: Context) -> Result:
        try:
            self._export(context)
        except WildglyphError as error:
            return self.fail(error)
        return {"FINISHED"}

    def _export(self, context: Any) -> None:
        self.check(context)
        path, codec, text = Path(bpy.path.abspath(self.filepath)).absolute(), CODECS[self.format], self.text(context)
        if path.name == codec.suffix or path.is_dir():
            raise WildglyphError("Give the video a file name.")
        if bpy.app.is_job_running("RENDER"):  # type: ignore[func-returns-value]
            raise WildglyphError("A render is running. Export when it has finished.")
        with ExitStack() as export:
            scene = export.enter_context(
                exporting(context.scene, text, places.with_look(text), path, codec, self.ground)
            )
            watched = self.options.is_invoke and not bpy.app.background
            try:
                call = "INVOKE_DEFAULT" if watched else "EXEC_DEFAULT"
                bpy.ops.render.render(call, animation=True, scene=scene.name)
            except RuntimeError as error:
                raise WildglyphError(f"Blender could not write the video. {error}") from error
            if watched:  # Blender's own render job shows the progress, and Esc cancels it.
                bpy.app.timers.register(partial(_finish, export.pop_all(), path), first_interval=_POLL_SECONDS)
                return
        self.report({"INFO"}, f"Saved {path}")


def _finish(export: ExitStack, path: Path) -> float | None:
    if bpy.app.is_job_running("RENDER"):  # type: ignore[func-returns-value]
        return _POLL_SECONDS
    try:
        export.close()
        message = f"Saved {path}"
    except WildglyphError as error:
        message = str(error)
    manager: Any = bpy.context.window_manager
    with bpy.context.temp_override(window=manager.windows[-1]):
        manager.popup_menu(lambda menu, _: menu.layout.label(text=message, translate=False), title="Export Video")
    return None


CLASSES = (WILDGLYPH_OT_to_plane, WILDGLYPH_OT_to_compositor, WILDGLYPH_OT_to_strip, WILDGLYPH_OT_export_video)
