"""bpy.ops.wildglyph.new_style, and stop_training, resume_training, discard_training and dismiss_training."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

import os
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntVectorProperty, StringProperty
from bpy.types import Context, Event, Object

from ..engine import WildglyphError
from . import library, runs, trainer, training, viewport
from .operator_base import BaseOperator, Result, active_effect
from .properties import effect
from .runs import Run
from .storage import absolute

_PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
_HIDDEN: set[Any] = {"HIDDEN"}
_FORGOTTEN: set[Any] = {"SKIP_SAVE"}  # What suited one photo must not carry over to the next.


def _pictures_in_view(_operator: object, context: Any, _typed: str) -> list[str]:
    """Blender opens only one file browser at a time, so the matte is chosen from a list."""
    browser = getattr(context.space_data, "params", None)
    files = Path(os.fsdecode(browser.directory)).glob("*") if browser else ()
    return sorted(file.name for file in files if file.suffix.lower() in _PICTURES)


class _BetweenTrainings(BaseOperator):
    """Available while nothing is being trained."""

    bl_options = {"UNDO"}  # noqa: RUF012 - With REGISTER, the redo panel could start another training.

    @classmethod
    def poll(cls, _context: Context) -> bool:
        if current := training.running():
            cls.poll_message_set(f"{current.run.name} is being trained")
        return not current

    def train(self, run: Run, text: Object | None = None, *, matte_only: bool = False) -> Result:
        """In the background from the interface, and to the end from a script."""
        started = training.start(run, matte_only=matte_only)
        if text:
            effect(text).awaits = run.identity
        if self.options.is_invoke and not bpy.app.background:
            return {"FINISHED"}
        try:
            started.wait()
        finally:
            started.halt()  # After Ctrl C.
        for note in started.notes:
            self.report({"INFO"}, note)
        if started.problem:
            raise WildglyphError(started.problem)
        self.report({"INFO"}, started.text)
        return {"FINISHED"}


class WILDGLYPH_OT_new_style(_BetweenTrainings):
    """Learn a style from a photo, a video or a folder of frames, and use it for this effect. You can keep working"""

    bl_idname = "wildglyph.new_style"
    bl_label = "New Style from Photo or Clip"

    filepath: StringProperty(subtype="FILE_PATH", options=_HIDDEN)
    filter_folder: BoolProperty(default=True, options=_HIDDEN)
    filter_image: BoolProperty(default=True, options=_HIDDEN)
    filter_movie: BoolProperty(default=True, options=_HIDDEN)
    name: StringProperty(name="Name", description="In the style picker. Empty for the file's", options=_FORGOTTEN)
    minutes: FloatProperty(
        name="Minutes", description="How long to train. 0 leaves it to the trainer", min=0, step=100, precision=1
    )
    matte: StringProperty(
        name="Matte",
        description="A picture, in this folder or by its path, that is white on the subject. Empty for automatic",
        search=_pictures_in_view,
        options=_FORGOTTEN,
    )
    matte_only: BoolProperty(
        name="Check the Matte First", description="Show the matte, and train only on Resume", options=_FORGOTTEN
    )
    trim: FloatVectorProperty(
        name="Trim", description="The part of a clip to use. Zeros for all", size=2, min=0, step=10, options=_FORGOTTEN
    )
    crop: IntVectorProperty(
        name="Crop",
        description="The edges of the part to use, counted from the top left corner. Zeros for all",
        size=4,
        min=0,
        options=_FORGOTTEN,
    )

    def invoke(self, context: Context, _event: Event) -> Result:
        try:
            trainer.require_program()
        except WildglyphError as error:
            return self.fail(error)
        given = self.properties.is_property_set("filepath", ghost=False)
        return self.execute(context) if given else self.browse(context)

    def draw(self, _context: Context) -> None:
        layout = self.layout
        assert layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "name")
        layout.prop(self, "minutes", text="Minutes" if self.minutes else "Minutes (Auto)")
        layout.prop(self, "matte")
        layout.prop(self, "matte_only", text="Check First")
        ends = {"trim": ("Trim Start (s)", "End"), "crop": ("Crop Left (px)", "Top", "Right", "Bottom")}
        for name, labels in ends.items():
            column = layout.column(align=True)
            for index, label in enumerate(labels):
                column.prop(self, name, index=index, text=label)

    def execute(self, context: Context) -> Result:
        try:
            return self.train(self._run(), active_effect(context), matte_only=self.matte_only)
        except WildglyphError as error:
            return self.fail(error)

    def _run(self) -> Run:
        source, options = absolute(self.filepath), {}
        if not self.filepath:
            raise WildglyphError("Choose a photo, a clip or a folder of frames.")
        if self.minutes:
            options["minutes"] = f"{self.minutes:g}"
        if self.matte:
            is_bare = Path(self.matte).name == self.matte
            beside = source if source.is_dir() else source.parent
            options["matte"] = str(beside / self.matte if is_bare else absolute(self.matte))
        if any(self.trim):
            if self.trim[1] <= self.trim[0]:
                raise WildglyphError("The trim must end after it starts.")
            options["trim"] = "{:.3f}-{:.3f}".format(*self.trim)
        if any(self.crop):
            left, top, right, bottom = self.crop
            if right <= left or bottom <= top:
                raise WildglyphError("The crop's Right must be more than its Left, and its Bottom more than its Top.")
            options["crop"] = ",".join(map(str, self.crop))
        return Run(str(source), self.name.strip() or bpy.path.display_name(source.name), options)


class WILDGLYPH_OT_resume_training(_BetweenTrainings):
    """Go on from where the training stopped. Effects that use the style get the better one"""

    bl_idname = "wildglyph.resume_training"
    bl_label = "Resume"

    run: StringProperty(description="The style's identity. Empty for the latest", options=_HIDDEN | _FORGOTTEN)

    def execute(self, _context: Context) -> Result:
        try:
            return self.train(runs.find(self.run))
        except WildglyphError as error:
            return self.fail(error)


class WILDGLYPH_OT_stop_training(BaseOperator):
    """Stop, and keep the style so far. The training can be resumed"""

    bl_idname = "wildglyph.stop_training"
    bl_label = "Stop"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        current = training.running()
        return current is not None and not current.stopping

    def execute(self, _context: Context) -> Result:
        if current := training.running():
            current.stop()
        return {"FINISHED"}


class WILDGLYPH_OT_discard_training(_BetweenTrainings):
    """Delete what this training needs to resume. The style so far stays in the library"""

    bl_idname = "wildglyph.discard_training"
    bl_label = "Discard Training"

    run: StringProperty(description="The style's identity. Empty for the latest", options=_HIDDEN | _FORGOTTEN)

    def invoke(self, context: Context, event: Event) -> Result:
        assert context.window_manager
        return context.window_manager.invoke_confirm(self, event)

    def execute(self, _context: Context) -> Result:
        try:
            run = runs.find(self.run)
            with run.claim():
                if run.identity not in library.items():  # Blender crashed before it could.
                    run.publish()
        except WildglyphError as error:
            return self.fail(error)
        run.delete()
        if (latest := training.latest()) and latest.run == run:
            training.dismiss()
        viewport.redraw()
        return {"FINISHED"}


class WILDGLYPH_OT_dismiss_training(_BetweenTrainings):
    """Hide this report"""

    bl_idname = "wildglyph.dismiss_training"
    bl_label = "Dismiss"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, _context: Context) -> Result:
        training.dismiss()
        return {"FINISHED"}


CLASSES = (
    WILDGLYPH_OT_new_style,
    WILDGLYPH_OT_resume_training,
    WILDGLYPH_OT_stop_training,
    WILDGLYPH_OT_discard_training,
    WILDGLYPH_OT_dismiss_training,
)
