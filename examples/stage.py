"""What the examples share: a Blender with the add-on, their options, keyframes and the final render."""

import argparse
import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# bpy tidies the extensions in Blender's user folder, so it gets an empty one. It reads this on import.
USER_FOLDER = tempfile.TemporaryDirectory(prefix="wildglyph-example-")
os.environ.setdefault("BLENDER_USER_RESOURCES", USER_FOLDER.name)

import bpy  # noqa: E402

LATO = Path("/usr/share/fonts/truetype/lato/Lato-Black.ttf")

# Untyped, as in a user's script: the stubs know neither the add-on's names nor each object's type of data.
context: Any = bpy.context
data: Any = bpy.data
ops: Any = bpy.ops
FACING_FRONT = (math.pi / 2, 0, 0)


def parser(description: str | None, name: str, width: int, fps: float) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--out", type=full_path, default=f"out/{name}", help="default: %(default)s")
    options.add_argument("--width", type=int, default=width, help="the longer side; default: %(default)s")
    options.add_argument("--fps", type=float, default=fps, help="default: %(default)s")
    return options


def full_path(text: str) -> Path:
    return Path(text).resolve()


@contextmanager
def blender() -> Iterator[None]:
    """An empty file, with the add-on enabled from this checkout."""
    import wildglyph

    ops.wm.read_factory_settings(use_empty=True)
    wildglyph.register()
    try:
        yield
    finally:
        wildglyph.unregister()  # bpy 4.5 hangs at exit with classes still registered.


def new_scene(options: argparse.Namespace, *, upright: bool = False) -> Any:
    """16:9 or 9:16, saved at once so that bakes go beside it. The camera sees 4 metres along its longer side."""
    scene, render = context.scene, context.scene.render
    sides = (options.width // 2 * 2, options.width * 9 // 32 * 2)  # H.264 needs them even.
    render.resolution_x, render.resolution_y = sides[::-1] if upright else sides
    render.fps = math.ceil(options.fps)
    render.fps_base = round(render.fps / options.fps, 3)
    ops.object.camera_add(location=(0, -4 * 50 / 36, 0), rotation=FACING_FRONT)
    scene.camera = context.object
    options.out.mkdir(parents=True, exist_ok=True)
    ops.wm.save_as_mainfile(filepath=str(options.out / "scene.blend"))
    return scene


def add_text(body: str, font: Path | None) -> Any:
    ops.object.text_add(rotation=FACING_FRONT)
    text = context.object
    text.name, text.data.body, text.data.align_x, text.data.align_y = "Title", body, "CENTER", "CENTER"
    if font or LATO.exists():
        text.data.font = data.fonts.load(str(font or LATO))
        text.data.font.pack()
    return text


def key(owner: Any, name: str, values: dict[int, Any]) -> None:
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def key_grade(title: Any, dial: str, values: dict[int, float]) -> None:
    """The Grade panel's values are custom properties."""
    for frame, value in values.items():
        title[f"wildglyph_{dial}"] = value
        title.keyframe_insert(f'["wildglyph_{dial}"]', frame=frame)


def compositor(scene: Any) -> Any:
    return scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.node_tree


def render_video(scene: Any) -> None:
    """Save the scene, and render all of it to video.mp4 beside it."""
    render = scene.render
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec, render.ffmpeg.constant_rate_factor = "MPEG4", "H264", "PERC_LOSSLESS"
    render.filepath = "//video.mp4"
    ops.wm.save_mainfile()
    ops.render.render(animation=True)
    print(f"Wrote video.mp4 and scene.blend in {Path(data.filepath).parent}.")
