"""From six marker-pen letters, drawn as curves, to a burning countdown in the same hand."""

from argparse import Namespace
from typing import Any

import countdown
import stage
from stage import context, data, ops

# Each letter's width and strokes. A stroke is the x, y and pressure of a few points; capitals are 1 high.
LETTERS: dict[str, tuple[float, list[list[tuple[float, float, float]]]]] = {
    "S": (
        0.62,
        [[(0.58, 0.86, 0.8), (0.3, 0.98, 1), (0.08, 0.72, 1.1), (0.54, 0.3, 1.2), (0.3, 0.02, 1), (0, 0.14, 0.7)]],
    ),
    "P": (
        0.6,
        [[(0.05, 1, 1.1), (0.04, 0, 0.8)], [(0.05, 0.96, 0.9), (0.5, 0.9, 1.1), (0.5, 0.52, 1), (0.08, 0.42, 0.7)]],
    ),
    "A": (0.74, [[(0.36, 1, 1), (0, 0, 0.8)], [(0.36, 1, 1), (0.72, 0, 1.1)], [(0.14, 0.3, 0.8), (0.6, 0.33, 0.8)]]),
    "R": (
        0.64,
        [
            [(0.05, 1, 1.1), (0.04, 0, 0.8)],
            [(0.05, 0.96, 0.9), (0.48, 0.92, 1.1), (0.48, 0.58, 1), (0.08, 0.48, 0.7)],
            [(0.24, 0.48, 0.9), (0.62, 0, 1)],
        ],
    ),
    "K": (
        0.62,
        [[(0.05, 1, 1.1), (0.04, 0, 0.8)], [(0.58, 1, 0.9), (0.08, 0.46, 0.8)], [(0.2, 0.56, 0.9), (0.62, 0, 1.1)]],
    ),
    "Y": (
        0.66,
        [[(0, 1, 1), (0.32, 0.46, 0.9)], [(0.66, 1, 1), (0.32, 0.46, 0.9)], [(0.32, 0.46, 1), (0.31, 0, 0.85)]],
    ),
}
PEN, SLANT = 0.095, 0.17


def options(arguments: list[str] | None = None) -> Namespace:
    parser = stage.parser(__doc__, "own_alphabet", width=1920, fps=25)
    parser.add_argument("--start", type=int, default=5, help="the first number")
    parser.add_argument("--message", default="Let's go!")
    parser.set_defaults(hold=2, font=None)
    return parser.parse_args(arguments)


def draw_letters() -> Any:
    """Where a designer would draw them, or import an SVG."""
    curve, left = data.curves.new("Letters", "CURVE"), 0.0
    curve.dimensions, curve.bevel_depth = "3D", PEN
    dabs = []
    for width, strokes in LETTERS.values():
        for stroke in strokes:
            spline = curve.splines.new("BEZIER")
            spline.bezier_points.add(len(stroke) - 1)
            for point, (x, y, pressure) in zip(spline.bezier_points, stroke, strict=True):
                point.co, point.radius = (left + x + SLANT * y, y, 0), pressure
                point.handle_left_type = point.handle_right_type = "AUTO"
            dabs += [(point.co.copy(), point.radius) for point in (spline.bezier_points[0], spline.bezier_points[-1])]
        left += width + 0.3
    letters = [data.objects.new("Letters", curve)]
    context.collection.objects.link(letters[0])
    for place, pressure in dabs:  # A bevel's ends are open, and a pen's are round.
        ops.mesh.primitive_circle_add(radius=PEN * pressure, location=place, fill_type="TRIFAN")
        letters.append(context.object)
    return letters


def build(options: Namespace) -> Any:
    """The title, ready to bake."""
    title = countdown.build(options)
    letters = draw_letters()
    for obj in (title, *letters):
        obj.select_set(True)
    ops.wildglyph.complete_alphabet(spelling="".join(LETTERS))
    for obj in letters:
        obj.hide_render = obj.hide_viewport = True
    context.view_layer.objects.active = title
    return title


def main() -> None:
    chosen = options()
    with stage.blender():
        build(chosen)
        ops.wildglyph.bake()
        countdown.lay_over_embers(chosen)
        stage.render_video(context.scene)


if __name__ == "__main__":
    main()
