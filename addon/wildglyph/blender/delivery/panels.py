"""The Grade and Deliver sub-panels."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ..plane import find_plane
from ..record import current_bake
from ..sequences import has_halo
from ..widgets import EffectPanel, paragraph
from . import compositor
from .framing import is_behind
from .look import DIALS, key, path
from .shader import ramp_node
from .strips import strips


class WILDGLYPH_PT_grade(EffectPanel):
    bl_label = "Grade"
    bl_order = 50

    def draw(self, context: Context) -> None:
        layout, text = self.layout, self.owner(context)
        assert layout
        baked, ramp = current_bake(text), ramp_node(text)
        if not (baked and ramp and all(text.get(key(name)) is not None for name in DIALS)):
            paragraph(layout, context, "Bake to get tint, ramp, glow and light. Changing them needs no further bake.")
            return
        _draw_dials(layout, text, "tint", "tint_amount")
        _draw_dials(layout, text, "ramp_amount")
        if text[key("ramp_amount")]:
            layout.template_color_ramp(ramp, "color_ramp", expand=True)
        _draw_dials(layout, text, "glow", "glow_size")
        if not has_halo(baked[1]):
            paragraph(layout, context, "This bake has no glow. Bake again.")
        _draw_dials(layout, text, "brightness", "opacity")
        _draw_dials(layout, text, "light")


class WILDGLYPH_PT_deliver(EffectPanel):
    bl_label = "Deliver"
    bl_order = 51

    def draw(self, context: Any) -> None:
        layout, text = self.layout, self.owner(context)
        assert layout
        baked, plane = current_bake(text), find_plane(text)
        layout.enabled = baked is not None
        holders = {
            "compositor": [node.node_tree for _, node in compositor.overlays(text)],
            "strip": strips(text),
        }
        column = layout.column(align=True)
        column.operator("wildglyph.to_plane", icon="MESH_PLANE", depress=bool(plane and plane.visible_camera))
        column.operator("wildglyph.to_compositor", icon="NODE_COMPOSITING", depress=bool(holders["compositor"]))
        column.operator("wildglyph.to_strip", icon="SEQUENCE", depress=bool(holders["strip"]))
        for place, found in holders.items():
            if baked and found and is_behind(found[0], context.scene, context.view_layer.depsgraph, text, baked[0]):
                paragraph(layout, context, f"The {place} is behind your changes.", alert=True)
                layout.operator(f"wildglyph.to_{place}", text="Update", icon="FILE_REFRESH")
        if holders["strip"] and text.get(key("ramp_amount")):
            paragraph(layout, context, "Strips cannot show the ramp.")
        layout.operator("wildglyph.export_video", text="Export Video...", icon="FILE_MOVIE")


def _draw_dials(layout: UILayout, text: Object, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        row = column.row(align=True)
        row.prop(text, path(name), text="" if name == "tint" else DIALS[name].label)
        row.prop_decorator(text, path(name))


CLASSES = (WILDGLYPH_PT_grade, WILDGLYPH_PT_deliver)
