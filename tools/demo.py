"""Bakes a keyed title through the add-on and renders it in Blender, as demo.mp4 and demo.blend."""

import argparse
import math
import os
import tempfile
from pathlib import Path
from typing import Any

# bpy tidies the extensions in Blender's user folder, so it gets an empty one. It reads this on import.
USER_FOLDER = tempfile.TemporaryDirectory(prefix="wildglyph-demo-")
os.environ["BLENDER_USER_RESOURCES"] = USER_FOLDER.name

import bpy  # noqa: E402

import wildglyph  # noqa: E402

FONT = Path("/usr/share/fonts/truetype/lato/Lato-Black.ttf")

# A scene script, as a user would write it: the stubs know neither the add-on's names nor each object's type of data.
context: Any = bpy.context
ops: Any = bpy.ops


def key(owner: Any, name: str, values: dict[int, Any]) -> None:
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def add_title(frames: int) -> None:
    """Letters that stand clean for a moment, then burst into flame."""
    ops.object.text_add(location=(0, 0, 0.14), rotation=(math.pi / 2, 0, 0))
    title = context.object
    title.name = "Title"
    title.data.body, title.data.align_x, title.data.space_character = "IGNITE", "CENTER", 1.2
    if FONT.exists():
        title.data.font = bpy.data.fonts.load(str(FONT))
        title.data.font.pack()
    context.view_layer.update()
    title.scale = (4 / title.dimensions.x,) * 3
    ops.wildglyph.add()
    title.wildglyph.style = "fire"
    key(title.wildglyph, "deformation", {frames // 6: 0, frames * 3 // 5: 1})


def add_set(frames: int) -> None:
    """A dark polished floor, lit by the fire alone, and a camera that drifts round the title."""
    floor: Any = bpy.data.materials.new("Floor")
    floor.use_nodes = True
    gloss = floor.node_tree.nodes.new("ShaderNodeBsdfAnisotropic")
    gloss.inputs["Color"].default_value = (0.1, 0.1, 0.1, 1)
    gloss.inputs["Roughness"].default_value = 0.1
    floor.node_tree.links.new(gloss.outputs[0], floor.node_tree.nodes["Material Output"].inputs["Surface"])
    ops.mesh.primitive_plane_add(size=100)
    context.object.name = "Floor"
    context.object.data.materials.append(floor)

    ops.object.empty_add(location=(0, 0, 0.45))
    focus = context.object
    ops.object.camera_add()
    context.scene.camera = camera = context.object
    camera.constraints.new("TRACK_TO").target = focus
    key(camera, "location", {1: (-1.3, -7.6, 0.9), frames: (0.5, -6.9, 0.75)})


def add_glow(scene: Any) -> None:
    if bpy.app.version >= (5, 0):
        tree: Any = bpy.data.node_groups.new("Glow", "CompositorNodeTree")
        scene.compositing_node_group = tree
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output, glare = tree.nodes.new("NodeGroupOutput"), tree.nodes.new("CompositorNodeGlare")
        glare.inputs["Type"].default_value = "Bloom"
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
        output, glare = tree.nodes.new("CompositorNodeComposite"), tree.nodes.new("CompositorNodeGlare")
        glare.glare_type = "BLOOM"
    glare.inputs["Threshold"].default_value = 0.2
    glare.inputs["Strength"].default_value = 0.6
    layers = tree.nodes.new("CompositorNodeRLayers")
    layers.location.x, output.location.x = -400, 300
    tree.links.new(layers.outputs["Image"], glare.inputs["Image"])
    tree.links.new(glare.outputs["Image"], output.inputs[0])


def set_output(scene: Any, width: int, frames: int) -> None:
    scene.frame_end = frames
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 32 * 2  # H.264 needs even sides.
    scene.render.engine = "CYCLES"  # Unlike EEVEE, it is quick with no GPU.
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 8, 1, False
    scene.cycles.filter_width = 1.0
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.media_type = "VIDEO"
    scene.render.image_settings.file_format = "FFMPEG"
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MPEG4", "H264"
    scene.render.ffmpeg.constant_rate_factor = "PERC_LOSSLESS"
    scene.render.filepath = "//demo.mp4"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out"))
    parser.add_argument("--width", type=int, default=960)
    parser.add_argument("--frames", type=int, default=72)
    options = parser.parse_args()
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)

    ops.wm.read_factory_settings(use_empty=True)
    wildglyph.register()
    try:
        set_output(context.scene, options.width, options.frames)
        add_set(options.frames)
        add_glow(context.scene)
        add_title(options.frames)
        ops.wildglyph.use_standard()
        ops.wildglyph.bake()
        # A polished floor finds the fire by itself; sampling it as a lamp would only slow the render.
        context.object.children[0].active_material.cycles.emission_sampling = "NONE"
        context.scene.frame_set(options.frames)
        ops.wm.save_as_mainfile(filepath=str(out / "demo.blend"))
        ops.render.render(animation=True)
    finally:
        wildglyph.unregister()  # bpy 4.5 hangs at exit with classes still registered.
    print(f"Wrote {out / 'demo.mp4'} and {out / 'demo.blend'}.")


if __name__ == "__main__":
    main()
