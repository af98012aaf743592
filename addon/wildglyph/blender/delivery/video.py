"""Video files, written by Blender's encoder from a scene of their own, so that the user's scene is never touched."""

import mmap
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...engine import WildglyphError
from ...engine.files import replacing
from ..record import Baked
from ..sequences import opened
from . import compositor
from .framing import sample_framing
from .groups import discard
from .overlay import build_overlay, new_overlay


@dataclass(frozen=True)
class Codec:
    label: str
    help: str
    suffix: str
    container: str
    name: str
    depth: str = "8"
    has_alpha: bool = True


CODECS = {
    "PRORES": Codec("ProRes 4444", "With alpha, for editing and compositing", ".mov", "QUICKTIME", "PRORES", "10"),
    "WEBM": Codec("WebM", "VP9 with alpha, for browsers and streaming overlays", ".webm", "WEBM", "WEBM"),
    "MP4": Codec("MP4", "H.264 over a plain ground, for review", ".mp4", "MPEG4", "H264", has_alpha=False),
}
_SHARED = ("fps", "fps_base", "pixel_aspect_x", "pixel_aspect_y")


@contextmanager
def exporting(home: Scene, text: Object, baked: Baked, path: Path, codec: Codec, ground: Any) -> Iterator[Scene]:
    """Gives a scene to render. The video takes the place of `path` only if every frame was written."""
    try:
        with replacing(path) as partial, tempfile.TemporaryDirectory(prefix="wildglyph-") as scratch:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.touch()  # Find out now, not after the render.
            partial.unlink()
            # Blender reads # and braces anywhere in an output path as templates, so it never sees the user's.
            video = Path(scratch, f"video{codec.suffix}")
            with _stage(home, text, baked, (0, 0, 0, 0) if codec.has_alpha else (*ground, 1)) as scene:
                _set_output(scene, home, codec, video)
                yield scene
            _check(video, home.frame_end - home.frame_start + 1)
            if codec.name == "PRORES":
                _label_as_rec709(video)
            shutil.move(video, partial)
    except OSError as error:
        raise WildglyphError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _stage(home: Scene, text: Object, baked: Baked, ground: tuple[float, ...]) -> Iterator[Scene]:
    """An empty scene whose compositor shows the title. With no Render Layers node, nothing else is rendered."""
    framing = sample_framing(home, text, baked[0])
    scene, overlay = bpy.data.scenes.new("Wildglyph Export"), new_overlay(text)
    try:
        build_overlay(overlay, text, *baked, framing)
        node = compositor.insert(scene, overlay)
        for other in list(node.id_data.nodes):
            if other not in {node, node.outputs[0].links[0].to_node}:
                node.id_data.nodes.remove(other)
        node.inputs[0].default_value = ground
        yield scene
    finally:
        compositor.switch_off(scene)
        bpy.data.scenes.remove(scene)
        discard(overlay)


def _set_output(scene: Any, home: Scene, codec: Codec, video: Path) -> None:
    render = scene.render
    scene.frame_start, scene.frame_end = home.frame_start, home.frame_end
    for name in _SHARED:
        setattr(render, name, getattr(home.render, name))
    render.resolution_x, render.resolution_y = video_size(home, codec)
    render.resolution_percentage, render.dither_intensity = 100, 0
    render.compositor_device = home.render.compositor_device
    scene.view_settings.view_transform = "Standard"
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec = codec.container, codec.name
    render.ffmpeg.ffmpeg_prores_profile, render.ffmpeg.constant_rate_factor = "4444", "PERC_LOSSLESS"
    render.image_settings.color_mode = "RGBA" if codec.has_alpha else "RGB"
    render.image_settings.color_depth = codec.depth
    render.filepath = str(video)


def video_size(home: Scene, codec: Codec) -> tuple[int, int]:
    """The render's size. H.264 and ProRes need even sides, so an odd one gains a pixel."""
    render = home.render
    width, height = (
        max(4, side * render.resolution_percentage // 100) for side in (render.resolution_x, render.resolution_y)
    )
    return (width + width % 2, height + height % 2) if codec.name != "WEBM" else (width, height)


def _check(video: Path, count: int) -> None:
    """Blender ends a cancelled render, or one on a full disk, with a shorter file and no error."""
    written = 0
    if video.exists():
        with opened(video) as image:
            written = image.frame_duration
    if written < count:
        raise WildglyphError(f"The export stopped after {written} of {count} frames, so no video was saved.")


def _label_as_rec709(video: Path) -> None:
    """Blender encodes ProRes as Rec. 709 but leaves each frame unlabelled, so FFmpeg would decode it as Rec. 601."""
    with video.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        # A frame starts with its length and "icpf". Primaries, transfer and matrix are 22 bytes in.
        start = data.find(b"icpf") - 4
        while data[start + 4 : start + 8] == b"icpf":
            data[start + 22 : start + 25] = bytes((1, 1, 1))
            start += int.from_bytes(data[start : start + 4])
