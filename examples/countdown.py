"""A New Year countdown: 10 to 0 in fire, with zero on a music marker, and then a greeting."""

import math
from argparse import Namespace
from typing import Any

import stage
from footage import EMBERS
from stage import data, ops


def options(arguments: list[str] | None = None) -> Namespace:
    parser = stage.parser(__doc__, "countdown", width=1920, fps=25)
    parser.add_argument("--start", type=int, default=10, help="the first number")
    parser.add_argument("--message", default="HAPPY|NEW YEAR", help="a | starts a new line")
    parser.add_argument("--hold", type=float, default=4, help="seconds of the message")
    parser.add_argument("--font", type=stage.full_path)
    return parser.parse_args(arguments)


def build(options: Namespace) -> Any:
    """The title, ready to bake."""
    scene = stage.new_scene(options)
    midnight = 1 + round(options.start * options.fps)
    scene.timeline_markers.new("Midnight", frame=midnight)

    title = stage.add_text("10", options.font)
    title.data.size, title.data.space_line, title.location.z = 2.65, 0.85, -0.19  # Digits 700 pixels high in 1080.
    ops.wildglyph.add()
    ops.wildglyph.use_standard()
    effect, countdown = title.wildglyph, title.wildglyph.countdown
    effect.style, effect.mode, effect.swell = "fire", "COUNTDOWN", 0.2
    countdown.start, countdown.end = options.start, 0
    countdown.message, countdown.hold = options.message, options.hold
    countdown.anchor, countdown.anchor_marker = "MARKER", "Midnight"
    ops.wildglyph.fit_range()

    second = round(options.fps)
    stage.key(effect, "deformation", {1: 0.45, midnight: 0.9, midnight + 2 * second: 0.55})
    stage.key(effect, "speed", {1: 0.8, midnight: 1.2, midnight + 2 * second: 0.9})
    stage.key(effect, "burn", {scene.frame_end - round(options.hold * second / 4): 0, scene.frame_end: 1})
    effect.reveal_direction = math.radians(90)  # Upward.
    stage.key_grade(title, "glow", {1: 0.3, midnight - second // 4: 0.5, midnight: 1.3, midnight + second: 0.35})
    stage.key_grade(title, "glow_size", {1: 0.9})
    return title


def lay_over_embers(options: Namespace) -> None:
    """Send the bake to the compositor, and put footage under it in place of the 3D render."""
    scene = stage.context.scene
    ops.wildglyph.to_compositor()
    size, frames = (scene.render.resolution_x, scene.render.resolution_y), min(scene.frame_end, round(8 * options.fps))
    tree = stage.compositor(scene)
    embers = tree.nodes.new("CompositorNodeImage")
    embers.image = data.images.load(str(EMBERS.write(options.out / "embers", size, frames)[0]))
    embers.image.source, embers.frame_duration, embers.use_cyclic = "SEQUENCE", frames, True
    (layers,) = (node for node in tree.nodes if node.type == "R_LAYERS")
    for socket in [link.to_socket for link in layers.outputs["Image"].links]:
        tree.links.new(embers.outputs["Image"], socket)
    embers.location = layers.location
    tree.nodes.remove(layers)


def main() -> None:
    chosen = options()
    with stage.blender():
        build(chosen)
        ops.wildglyph.bake()
        lay_over_embers(chosen)
        stage.render_video(stage.context.scene)


if __name__ == "__main__":
    main()
