"""A burning logo reveal: an SVG ignites from left to right, lights its set, and settles into the exact artwork."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import stage
from mathutils import Vector
from stage import context, data, ops


def options(arguments: list[str] | None = None) -> Namespace:
    parser = stage.parser(__doc__, "logo", width=3840, fps=25)
    parser.add_argument("--svg", type=stage.full_path, default=Path(__file__).with_name("logo.svg"))
    parser.add_argument("--seconds", type=float, default=6)
    parser.add_argument("--samples", type=int, default=32, help="for Cycles")
    return parser.parse_args(arguments)


def build(options: Namespace) -> Any:
    """The logo, ready to bake."""
    scene = stage.new_scene(options)
    scene.frame_end = round(options.seconds * options.fps)
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", options.samples, 2
    add_set()

    ops.object.select_all(action="DESELECT")
    ops.import_curve.svg(filepath=str(options.svg))
    curves = [obj for obj in scene.objects if obj.type == "CURVE"]
    for curve in curves:
        curve.select_set(True)
    ops.wildglyph.add()
    ops.wildglyph.use_standard()
    logo = context.object
    stand_in_shot(logo, curves)

    def at(share: float) -> int:
        return 1 + round(share * int(scene.frame_end - 1))

    effect = logo.wildglyph
    effect.style, effect.feature_size = "fire", 1.5
    stage.key(effect, "reveal", {1: 0, at(0.4): 1})
    stage.key(effect, "deformation", {at(0.15): 0.55, at(0.5): 0.9, at(0.8): 0})
    stage.key(effect, "clean", {at(0.68): 0, at(0.88): 1})
    stage.key_grade(logo, "glow", {1: 0.4, at(0.5): 0.7})
    return logo


def stand_in_shot(logo: Any, curves: list[Any]) -> None:
    """An SVG arrives tiny and lying flat. The other curves are the logo's children now, so they follow it."""
    corners = [curve.matrix_world @ Vector(corner) for curve in curves for corner in curve.bound_box]
    low, high = (Vector([limit(axis) for axis in zip(*corners, strict=True)]) for limit in (min, max))
    scale = min(3.0 / (high.x - low.x), 1.1 / (high.y - low.y))
    middle = (logo.location - (low + high) / 2) * scale
    logo.location, logo.rotation_euler, logo.scale = (middle.x, 0, middle.y), stage.FACING_FRONT, (scale,) * 3


def add_set() -> None:
    """A polished floor and a dull wall, with no lamp: the fire lights them."""
    for location, rotation, shine in (((0, 0, -0.66), (0, 0, 0), 0.5), ((0, 3, 0), stage.FACING_FRONT, 0.0)):
        slate = data.materials.new("Slate")
        slate.use_nodes = True
        surface = slate.node_tree.nodes["Principled BSDF"].inputs
        surface["Base Color"].default_value = (0.07, 0.035, 0.04, 1)
        surface["Roughness"].default_value, surface["Specular IOR Level"].default_value = 0.14, shine
        ops.mesh.primitive_plane_add(size=30, location=location, rotation=rotation)
        context.object.data.materials.append(slate)


def main() -> None:
    chosen = options()
    with stage.blender():
        build(chosen)
        ops.wildglyph.bake()
        stage.render_video(context.scene)


if __name__ == "__main__":
    main()
