"""The New Style sub-panel: a training as it goes, those that can be resumed, and how to get the trainer."""

from bpy.types import Context, UILayout

from . import runs, trainer, training
from .preferences import draw_set_up
from .training import Picture, Training
from .widgets import SubPanel, paragraph, region_width

_UNIT = 20  # Pixels in an icon's scale of 1.
_MARGINS = 60  # Pixels of the sidebar's width that its tabs and padding take.


class WILDGLYPH_PT_training(SubPanel):
    bl_label = "New Style"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return bool(training.latest() or runs.unfinished() or not trainer.find_program())

    def draw(self, context: Context) -> None:
        layout, latest = self.layout, training.latest()
        assert layout
        if not trainer.find_program():
            draw_set_up(layout, context)
        if latest:
            _draw_state(layout, context, latest)
        for run in () if training.running() else runs.unfinished():
            row = layout.row(align=True)
            resume = row.operator("wildglyph.resume_training", text=f"Resume {run.name}", icon="PLAY", translate=False)
            resume.run = row.operator("wildglyph.discard_training", text="", icon="TRASH").run = run.identity
        if latest:
            _draw_pictures(layout, context, latest)


def _draw_state(layout: UILayout, context: Context, latest: Training) -> None:
    header = layout.row()
    header.label(text=latest.run.name, translate=False)
    if latest.ended:
        header.operator("wildglyph.dismiss_training", text="", icon="X", emboss=False)
    else:
        header.operator("wildglyph.stop_training", icon="PAUSE")
        layout.progress(factor=latest.share, text="Saving…" if latest.stopping else _time_left(latest.seconds_left))
    if latest.problem:
        paragraph(layout, context, latest.problem, alert=True)
    paragraph(layout, context, latest.text)
    for note in latest.notes:
        paragraph(layout.box(), context, note)


def _draw_pictures(layout: UILayout, context: Context, latest: Training) -> None:
    """The matte has the whole width until there is a preview."""
    preview, matte = latest.pictures.get("preview"), latest.pictures.get("matte")
    width = region_width(context) - _MARGINS
    if preview:
        _draw_picture(layout, "Preview", preview, width)
    if matte:
        _draw_picture(layout, "Matte", matte, width / 2 if preview else width)
        paragraph(layout, context, latest.matte_text)


def _draw_picture(layout: UILayout, title: str, picture: Picture, width: float) -> None:
    column = layout.column(align=True)
    header = column.row()
    header.label(text=title)
    header.operator("wm.path_open", text="", icon="ZOOM_IN", emboss=False).filepath = str(picture.file)
    column.template_icon(picture.icon, scale=max(1, width / _UNIT))


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"About {round(seconds / 60)} min left" if seconds >= 90 else f"{max(0, round(seconds))} s left"
