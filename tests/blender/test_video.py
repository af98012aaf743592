"""Exported videos, decoded again."""

import re
import struct
from pathlib import Path

import bpy
import numpy as np
import pytest

COLOURS = [(250, 140, 50), (40, 200, 90), (60, 90, 230)]


def decoded(studio, file):
    """Every frame as straight sRGB RGBA from 0 to 255, and the frame rate."""
    scene = bpy.data.scenes.new("Player")
    movie = scene.sequence_editor_create().strips.new_movie("Movie", str(file), 1, 1)
    render, element = scene.render, movie.elements[0]
    render.resolution_x, render.resolution_y = element.orig_width, element.orig_height
    render.image_settings.color_mode, render.dither_intensity = "RGBA", 0
    scene.view_settings.view_transform, scene.frame_end = "Standard", movie.frame_duration
    render.fps, render.fps_base = studio.scene.render.fps, studio.scene.render.fps_base
    render.filepath = str(studio.folder / "decoded" / "#")
    bpy.ops.render.render(animation=True, scene=scene.name)
    return [studio.read(frame) * 255 for frame in sorted((studio.folder / "decoded").iterdir())], movie.fps


def settings(scene):
    holders = (scene, scene.render, scene.render.image_settings, scene.render.ffmpeg, scene.view_settings)
    values = [repr(getattr(holder, name)) for holder in holders for name in holder.bl_rna.properties.keys()]  # noqa: SIM118
    return values, bpy.data.scenes.keys(), bpy.data.node_groups.keys(), bpy.data.objects.keys()


@pytest.fixture
def painted(studio):
    """Three frames in three colours: opaque at the top and half transparent below."""
    studio.text.wildglyph.style = "maple"
    for file, colour in zip(studio.bake(5, 7), COLOURS, strict=True):
        studio.paint(file, np.repeat([[(*colour, 255)] * 32, [(*colour, 128)] * 32], 16, axis=0))
    return studio


@pytest.mark.parametrize(
    ("kind", "suffix", "fps", "size"),
    [("PRORES", ".mov", 30, (98, 162)), ("WEBM", ".webm", 24, (97, 161)), ("MP4", ".mp4", 30, (98, 162))],
)
def test_video_has_the_scenes_frames_rate_and_colours(painted, kind, suffix, fps, size):
    render = painted.scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = 322, 194, 50
    render.fps, render.fps_base = fps, 1.001
    painted.text.location.x = -0.5
    before = settings(painted.scene)
    folder = painted.folder / "take #1 {fps}"
    bpy.ops.wildglyph.export_video(filepath=str(folder / "## {blend_name} }"), format=kind, ground=(0, 0, 1))

    assert settings(painted.scene) == before
    (file,) = folder.iterdir()
    assert file.name == "## {blend_name} }" + suffix
    frames, rate = decoded(painted, file)
    assert rate == pytest.approx(fps * 1000 / 1001, abs=1e-4)
    assert [frame.shape[:2] for frame in frames] == [size] * 3
    for frame, colour in zip(frames, COLOURS, strict=True):
        top, bottom, beside = frame[34, 54], frame[64, 54], frame[48, 140]
        assert top == pytest.approx((*colour, 255), abs=3)
        if kind == "MP4":
            assert beside == pytest.approx((0, 0, 255, 255), abs=3)
        else:
            assert (bottom[3], beside[3]) == pytest.approx((128, 0), abs=2)
        if kind == "WEBM":  # Blender misreads the colour of its own ProRes where that is partly transparent.
            assert bottom[:3] == pytest.approx(colour, abs=3)
    if kind == "PRORES":
        data = file.read_bytes()
        assert b"ap4h" in data  # 4444.
        labels = [struct.unpack_from("3B", data, mark.start() + 18) for mark in re.finditer(b"icpf", data)]
        assert labels == [(1, 1, 1)] * 3  # Rec. 709.


def test_video_has_the_keyed_grade_and_takes_its_format_from_the_name(painted):
    for frame, opacity in {5: 1.0, 7: 0.2}.items():
        painted.text["wildglyph_opacity"] = opacity
        painted.text.keyframe_insert('["wildglyph_opacity"]', frame=frame)
    painted.text["wildglyph_tint"], painted.text["wildglyph_tint_amount"] = (0.0, 1.0, 0.0), 1.0
    bpy.ops.wildglyph.export_video(filepath=str(painted.folder / "title.webm"))

    frames, _ = decoded(painted, painted.folder / "title.webm")
    assert [frame[34, 80, 3] for frame in frames] == pytest.approx([255, 153, 51], abs=3)
    assert [frame[34, 80, :3].argmax() for frame in frames] == [1, 1, 1]


def test_failed_export_leaves_the_old_file_and_nothing_else(painted):
    video = painted.folder / "out" / "title.mp4"
    video.parent.mkdir()
    video.write_bytes(b"yesterday's")
    painted.scene.render.resolution_x, painted.scene.render.resolution_y = 40000, 4  # Too wide for H.264.
    before = settings(painted.scene)
    with pytest.raises(RuntimeError, match="could not write the video"):
        bpy.ops.wildglyph.export_video(filepath=str(video))
    with pytest.raises(RuntimeError, match="Cannot write"):
        bpy.ops.wildglyph.export_video(filepath=str(video / "inside a file.mov"))
    with pytest.raises(RuntimeError, match="file name"):
        bpy.ops.wildglyph.export_video(filepath="")

    assert {file: Path.read_bytes(file) for file in video.parent.iterdir()} == {video: b"yesterday's"}
    assert settings(painted.scene) == before


def test_render_that_stops_early_saves_nothing(painted):
    video, text = painted.addon.blender.delivery.video, painted.text
    baked, file = painted.addon.blender.record.current_bake(text), painted.folder / "out" / "title.mov"

    def export_two_frames():
        with video.exporting(painted.scene, text, baked, file, video.CODECS["PRORES"], None) as scene:
            scene.frame_end = 6  # What Esc leaves.
            bpy.ops.render.render(animation=True, scene=scene.name)

    with pytest.raises(painted.addon.engine.WildglyphError, match="after 2 of 3 frames"):
        export_two_frames()
    assert not list(file.parent.iterdir())
