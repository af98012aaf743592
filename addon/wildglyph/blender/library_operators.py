"""bpy.ops.wildglyph.import_style and export_style, and their menu beside the style picker."""

# Blender declares properties by calls in annotations, which are not types.
# mypy: disable-error-code="valid-type"

import shutil
from pathlib import Path

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Menu

from ..engine import Style, WildglyphError
from ..engine.files import replacing
from ..engine.style import SUFFIX
from . import library, styles, viewport
from .operator_base import BaseOperator, Result, active_effect
from .properties import effect, marked_objects, text_of
from .storage import absolute


class WILDGLYPH_OT_import_style(BaseOperator):
    """Copy a style file into your library, where every .blend file can use it"""

    bl_idname = "wildglyph.import_style"
    bl_label = "Import Style"
    bl_options = {"UNDO"}  # noqa: RUF012

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN"})
    filter_glob: StringProperty(default=f"*{SUFFIX}", options={"HIDDEN"})

    def invoke(self, context: Context, _event: Event) -> Result:
        return self.browse(context)

    def execute(self, context: Context) -> Result:
        needed = _needed_files()
        try:
            item, aside = library.add(absolute(self.filepath))
        except WildglyphError as error:
            return self.fail(error)
        news = f"{item.name} is in the style picker."
        if aside:
            news += f" The version that it replaces is now {aside}."
        still_needed = _needed_files()
        if still_needed:
            news += f" This file still needs {', '.join(still_needed)}."
        # An import that supplies what a .blend needs, or was meant to, or updates a style, must change no setting.
        if not (needed or aside) and (text := active_effect(context)):
            effect(text).style = item.reference
        self.report({"WARNING" if aside or still_needed else "INFO"}, news)
        viewport.redraw()
        return {"FINISHED"}


class WILDGLYPH_OT_export_style(BaseOperator):
    """Save the style as a file, to share it or to send it along with a .blend file"""

    bl_idname = "wildglyph.export_style"
    bl_label = "Export Style"

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN"})
    filter_glob: StringProperty(default=f"*{SUFFIX}", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    style: StringProperty(description="Empty for the active effect's", options={"HIDDEN", "SKIP_SAVE"})
    overwrite: BoolProperty(description="Replace a file of the same name", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Result:
        try:
            self.filepath = self._source(context)[1]
        except WildglyphError as error:
            return self.fail(error)
        return self.browse(context)

    def check(self, _context: Context) -> bool:
        bare = bool(self.filepath) and not self.filepath.endswith(SUFFIX) and not absolute(self.filepath).is_dir()
        if bare:
            self.filepath += SUFFIX
        return bare

    def execute(self, context: Context) -> Result:
        try:
            self.report({"INFO"}, f"Saved {self._export(context)}")
        except WildglyphError as error:
            return self.fail(error)
        return {"FINISHED"}

    def _source(self, context: Context) -> tuple[Path, str]:
        """The style's file, and the name by which a .blend asks for it."""
        text = text_of(context.object)
        style = self.style or (effect(text).style if text and effect(text).enabled else "")
        if not style:
            raise WildglyphError("Select an effect, whose style is the one to export.")
        file = Style.open(styles.locate(style)).path
        return file, library.needed_file(style) or file.name

    def _export(self, context: Context) -> Path:
        source, name = self._source(context)
        if not self.filepath:
            raise WildglyphError("Give the style a file name or a folder.")
        asked = absolute(self.filepath)
        self.check(context)
        path = asked / name if asked.is_dir() else absolute(self.filepath)
        warned = self.options.is_invoke and path == asked  # By the file browser.
        try:
            if path.exists() and not (self.overwrite or warned):
                raise WildglyphError(f"{path} exists already.")
            with replacing(path) as partial:
                shutil.copyfile(source, partial)
        except OSError as error:
            raise WildglyphError(f"Cannot write {path}: {error.strerror}.") from error
        return path


class WILDGLYPH_MT_styles(Menu):
    bl_label = "Styles"

    def draw(self, context: Context) -> None:
        layout, text = self.layout, text_of(context.object)
        assert layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("wildglyph.new_style", text="New Style from Photo or Clip…", icon="ADD")
        layout.separator()
        layout.operator("wildglyph.import_style", text="Import Style…", icon="IMPORT")
        layout.operator("wildglyph.export_style", text="Export Style…", icon="EXPORT")
        if text and effect(text).texture:
            layout.operator("wildglyph.export_style", text="Export Texture's Style…").style = effect(text).texture
        if library.folder().exists():
            layout.separator()
            opener = layout.operator("wm.path_open", text="Open Library Folder", icon="FILE_FOLDER")
            opener.filepath = str(library.folder())


def _needed_files() -> list[str]:
    effects = [effect(obj) for obj in marked_objects() if effect(obj).enabled]
    return styles.missing_files(*(style for each in effects for style in (each.style, each.texture)))


CLASSES = (WILDGLYPH_OT_import_style, WILDGLYPH_OT_export_style, WILDGLYPH_MT_styles)
