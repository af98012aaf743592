"""The closed sub-panels, with everything that a first title can do without."""

from typing import Any

from bpy.types import Context, Object, Scene, UILayout

from ..engine import WildglyphError
from . import countdown
from .properties import effect
from .widgets import EffectPanel, paragraph


def _sliders(layout: UILayout, settings: Any, *names: str, **labels: str) -> None:
    """Labels go inside the fields, because the sidebar is too narrow for two columns."""
    column = layout.column(align=True)
    for name in names:
        row = column.row(align=True)
        row.prop(settings, name, text=labels.get(name))
        if settings.bl_rna.properties[name].is_animatable:
            row.prop_decorator(settings, name)
        else:
            row.label(icon="BLANK1")


class WILDGLYPH_PT_countdown(EffectPanel):
    bl_label = "Countdown"
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.owner(context).type == "FONT"

    def draw(self, context: Context) -> None:
        layout, scene, text = self.layout, context.scene, self.owner(context)
        assert layout
        assert scene
        mode, settings = effect(text).mode, effect(text).countdown
        layout.prop(effect(text), "mode", text="")
        if mode == "SHAPE":
            return
        if mode == "COUNTDOWN":
            _sliders(layout, settings, "start", "end", "step", "digits")
            layout.prop(settings, "clock")
            message = layout.column(align=True)
            message.label(text="Message ( | breaks lines)")
            message.prop(settings, "message", text="")
            if settings.message:
                _sliders(layout, settings, "size", "hold", hold="Hold (s)")
        else:
            paragraph(layout, context, "Each line of the text shows in turn. A | breaks one in two.")
            _sliders(layout, settings, "size")
        _draw_timing(layout, scene, settings)
        _sliders(layout, settings, "morph", morph="Morph (s)")
        _sliders(layout, effect(text), "swell")
        _draw_range(layout, context, scene, text)
        if ignored := countdown.ignored(text):
            paragraph(layout, context, f"Ignored here: {', '.join(ignored)}.")


def _draw_timing(layout: UILayout, scene: Scene, settings: Any) -> None:
    layout.separator()
    column = layout.column(align=True)
    column.row(align=True).prop(settings, "timing", expand=True)
    if settings.timing == "MARKERS":
        return
    column.prop(settings, "bpm" if settings.timing == "BPM" else "seconds")
    column = layout.column(align=True)
    column.prop(settings, "anchor", text="")
    if settings.anchor == "FRAME":
        column.prop(settings, "anchor_frame")
    elif settings.anchor == "MARKER":
        column.prop_search(settings, "anchor_marker", scene, "timeline_markers", text="", icon="MARKER_HLT")


def _draw_range(layout: UILayout, context: Context, scene: Scene, text: Object) -> None:
    try:
        plan = countdown.plan(scene, text)
    except WildglyphError as error:
        paragraph(layout, context, str(error), alert=True)
        return
    layout.operator("wildglyph.fit_range", icon="PREVIEW_RANGE")
    cut = plan.starts[0] < scene.frame_start or plan.last_frame > scene.frame_end
    note = ", beyond the scene's range" if cut else ""
    paragraph(layout, context, f"Frames {plan.starts[0]} to {plan.last_frame}{note}.", alert=cut)


class WILDGLYPH_PT_reveal(EffectPanel):
    bl_label = "Reveal"
    bl_order = 20

    def draw(self, context: Context) -> None:
        assert self.layout
        settings = effect(self.owner(context))
        _sliders(self.layout, settings, "reveal", "burn", "reveal_direction", "softness", reveal_direction="Direction")
        _sliders(self.layout, settings, "clean")


class WILDGLYPH_PT_motion(EffectPanel):
    bl_label = "Look and Motion"
    bl_order = 30

    def draw(self, context: Context) -> None:
        assert self.layout
        settings = effect(self.owner(context))
        texture = self.layout.column(align=True)
        texture.label(text="Texture")
        texture.prop(settings, "texture_picker", text="")
        _sliders(self.layout, settings, "feature_size", "speed", "direction", "seed")
        self.layout.prop(settings, "loop")


class WILDGLYPH_PT_bake(EffectPanel):
    bl_label = "Bake Settings"
    bl_order = 40

    def draw(self, context: Context) -> None:
        assert self.layout
        settings = effect(self.owner(context))
        self.layout.prop(settings, "resolution", text="Resolution" if settings.resolution else "Resolution (Auto)")
        self.layout.prop(settings, "format", text="")
        self.layout.prop(settings, "matte")


CLASSES = (WILDGLYPH_PT_countdown, WILDGLYPH_PT_reveal, WILDGLYPH_PT_motion, WILDGLYPH_PT_bake)
