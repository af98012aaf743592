"""A looping title over footage: two accented lines of maple leaves, in 16:9 or 9:16."""

from argparse import Namespace
from typing import Any

import stage
from footage import WOODLAND
from stage import context, ops


def options(arguments: list[str] | None = None) -> Namespace:
    parser = stage.parser(__doc__, "loop", width=1920, fps=23.976)
    parser.add_argument("--words", default="FÊTE DES|ÉRABLES", help="a | starts a new line")
    parser.add_argument("--clip", type=stage.full_path, help="your footage; default: a generated stand-in")
    parser.add_argument("--upright", action="store_true", help="9:16 in place of 16:9")
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--font", type=stage.full_path)
    return parser.parse_args(arguments)


def build(options: Namespace) -> Any:
    """The title, ready to bake, and its footage."""
    scene = stage.new_scene(options, upright=options.upright)
    scene.frame_end = round(options.seconds * options.fps)
    add_footage(scene, options)

    title = stage.add_text(options.words.replace("|", "\n"), options.font)
    title.data.space_character, title.data.space_line = 1.1, 0.9
    context.view_layer.update()
    width, height = (2.25, 4) if options.upright else (4, 2.25)
    title.scale = (0.8 * min(width / title.dimensions.x, height / title.dimensions.y),) * 3  # Within title safe.
    title.location.z = -(title.bound_box[0][1] + title.bound_box[2][1]) / 2 * title.scale.y  # Accents count too.
    ops.wildglyph.add()
    ops.wildglyph.use_standard()  # AgX would change the footage's colours too.
    effect = title.wildglyph
    effect.style, effect.deformation, effect.loop = "maple", 0.55, True
    return title


def add_footage(scene: Any, options: Namespace) -> None:
    strips = scene.sequence_editor_create().strips
    if options.clip:
        strips.new_movie("Footage", str(options.clip), 1, 1, fit_method="FILL")
        return
    size = (scene.render.resolution_x, scene.render.resolution_y)
    first, *rest = WOODLAND.write(options.out / "footage", size, scene.frame_end)
    footage = strips.new_image("Footage", str(first), 1, 1)
    for file in rest:
        footage.elements.append(file.name)


def main() -> None:
    chosen = options()
    with stage.blender():
        build(chosen)
        ops.wildglyph.bake()
        ops.wildglyph.to_strip()
        ops.wildglyph.export_video(filepath="//title.mov")  # The title alone, with alpha, for an editor.
        stage.render_video(context.scene)


if __name__ == "__main__":
    main()
