"""Countdowns and word lists."""

import math

import bpy
import numpy as np
import pytest

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSerif-Bold.ttf"


@pytest.fixture
def countdown(studio):
    studio.text.wildglyph.mode = "COUNTDOWN"
    return studio.text.wildglyph.countdown


def fitted_starts(studio):
    bpy.ops.wildglyph.fit_range()
    return studio.shot()[0].cues.starts


@pytest.mark.parametrize(("across", "down"), [("CENTER", "CENTER"), ("LEFT", "TOP_BASELINE"), ("RIGHT", "TOP")])
def test_a_number_stands_where_the_text_would_in_its_font_and_size(studio, countdown, across, down):
    curve = studio.text.data
    curve.font, curve.size, curve.offset_x, curve.offset_y = bpy.data.fonts.load(FONT), 1.2, 0.2, -0.1
    curve.body, curve.align_x, curve.align_y = "8", across, down
    plain = studio.render()
    curve.body, countdown.start = "Not this", 8
    (number,) = studio.artwork()

    slack = (6, 1, 6, 1)  # The font's side bearings do not count.
    assert (np.abs(studio.box(number) - studio.box(plain)) <= slack).all()
    assert number[..., 3].sum() == pytest.approx(plain[..., 3].sum(), rel=0.1)
    assert curve.body == "Not this"


def test_digits_keep_their_places(studio, countdown):
    countdown.start, countdown.end, countdown.clock, countdown.morph = 61, 59, True, 0
    studio.text.data.size = 0.8
    one, zero, fifty_nine = studio.artwork(frames=fitted_starts(studio))
    assert studio.overlap(one[:, :105], zero[:, :105]) == 1  # "01:0" of 01:01 and 01:00.
    assert studio.overlap(one, zero) < 0.9
    assert studio.overlap(zero, fifty_nine) < 0.7


def test_timing_by_seconds_beats_and_markers(studio, countdown):
    scene = studio.scene
    scene.render.fps = 25
    countdown.message = "Go"
    assert fitted_starts(studio) == tuple(range(1, 277, 25))
    assert (scene.frame_start, scene.frame_end) == (1, 375)

    scene.render.fps, scene.render.fps_base = 30, 1.001
    countdown.start, countdown.step, countdown.seconds, countdown.message = 60, 30, 30, ""
    assert fitted_starts(studio) == (1, 900, 1799)

    scene.render.fps, scene.render.fps_base = 24, 1
    countdown.timing, countdown.bpm, countdown.anchor, countdown.anchor_frame = "BPM", 120, "FRAME", 100
    assert fitted_starts(studio) == (76, 88, 100)
    assert (scene.frame_start, scene.frame_end) == (76, 111)

    for name, frame in {"Drop": 50, "a": 10, "b": 35}.items():
        scene.timeline_markers.new(name, frame=frame)
    countdown.anchor, countdown.anchor_marker = "MARKER", "Drop"
    assert fitted_starts(studio) == (26, 38, 50)
    countdown.timing = "MARKERS"
    assert fitted_starts(studio) == (10, 35, 50)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"timing": "MARKERS"}, "no markers"),
        ({"anchor": "MARKER", "anchor_marker": "Gone"}, 'no marker "Gone"'),
        ({"anchor": "FRAME", "anchor_frame": 10}, "would begin on frame -230"),
        ({"seconds": 0.01}, "less than a frame"),
        ({"start": 10**6}, "the limit is"),
    ],
)
def test_timing_that_cannot_work_says_why(studio, countdown, settings, message):
    for name, value in settings.items():
        setattr(countdown, name, value)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.wildglyph.fit_range()
    assert (studio.scene.frame_start, studio.scene.frame_end) == (1, 1)


@pytest.mark.parametrize(("lens", "size"), [("ORTHO", (192, 108)), ("PERSP", (192, 108)), ("PERSP", (108, 192))])
def test_big_digits_and_a_two_line_greeting_stay_in_shot(studio, countdown, lens, size):
    scene, text = studio.scene, studio.text
    scene.camera.data.type, scene.camera.data.ortho_scale = lens, 3.6  # As wide as the perspective view.
    scene.render.resolution_x, scene.render.resolution_y = size
    text.data.size, text.data.offset = 1.92 if size[0] > size[1] else 1.2, 0
    countdown.message = "HAPPY | NEW YEAR"
    starts = fitted_starts(studio)
    ten, greeting = (studio.box(each) for each in studio.artwork(frames=(starts[0], starts[-1])))

    assert ten[3] - ten[1] > (69 if size[0] > size[1] else 40)
    for left, top, right, bottom in (ten, greeting):
        assert min(left, top, size[0] - right, size[1] - bottom) > 4
    assert greeting[2] - greeting[0] > 0.6 * size[0]
    assert 0.25 < (greeting[3] - greeting[1]) / (greeting[2] - greeting[0]) < 0.5  # Two lines.

    countdown.size = 0.5
    half = studio.box(studio.artwork(frames=starts[-1:])[0])
    assert half[2] - half[0] == pytest.approx((greeting[2] - greeting[0]) / 2, abs=2)


def test_words_each_fit_the_view_or_a_stand_in_for_it(studio):
    text = studio.text
    text.data.body, text.wildglyph.mode = "GO\n\nUNSTOPPABLE\nTWO|LINES\n", "WORDS"
    text.location.x = 0.5  # Leaves 1 to the frame's right edge, of its 3.
    starts = fitted_starts(studio)
    assert starts == (1, 25, 49, 73)
    short, pause, long, _ = studio.artwork(frames=starts)
    short, long = studio.box(short), studio.box(long)

    assert not pause[..., 3].any()
    assert short[3] - short[1] > 2 * (long[3] - long[1])
    assert 54 < long[0] < 68
    assert 146 < long[2] < 160
    studio.scene.camera = None
    shot, _ = studio.shot()
    assert shot.size[0] / shot.size[1] == pytest.approx(160 / 96, abs=0.02)
    assert 0.8 < shot.cues.shapes[2].extent[0] * shot.cap_pixels / shot.size[0] < 1


def test_greeting_fits_a_camera_that_sees_the_text_aslant(studio, extension, countdown):
    from bpy_extras.object_utils import world_to_camera_view

    scene, text = studio.scene, studio.text
    scene.camera.data.type, text.rotation_euler = "PERSP", (0.5, 0.7, math.radians(20))
    countdown.start, countdown.message = 0, "HELLO"
    shot, corners = studio.shot()
    fill = np.divide(extension.engine.canvas_extent(shot.cues.shapes[-1:]), shot.size) * shot.cap_pixels
    centre = (corners[0] + corners[2]) / 2
    ends = [centre + (corner - centre) * type(corner)((*fill, 1)) for corner in corners]
    seen = np.array([world_to_camera_view(scene, scene.camera, text.matrix_world @ end).xy for end in ends])
    assert 0.3 < np.abs(seen - 0.5).max() <= 0.501


def test_a_new_greeting_rebakes_only_its_own_frames(studio, countdown):
    studio.text.data.size = 2
    countdown.start, countdown.seconds, countdown.hold, countdown.message = 1, 5 / 24, 2 / 24, "A"
    bpy.ops.wildglyph.fit_range()
    old = {file: file.read_bytes() for file in studio.bake()}
    countdown.message = "HO|HO"
    new = [file.read_bytes() for file in studio.bake()]

    assert [before == after for before, after in zip(old.values(), new, strict=True)] == [True] * 9 + [False] * 3
    assert "Redid 3 of 12." in studio.text.wildglyph.last_bake
    assert all(file.read_bytes() == content for file, content in old.items())
    assert studio.text.data.body == "FL"


@pytest.mark.usefixtures("countdown")
def test_what_a_countdown_ignores_is_named(studio, extension):
    ignored = extension.blender.countdown.ignored
    assert ignored(studio.text) == []
    studio.text.modifiers.new("Wave", "WAVE")
    studio.text.data.keyframe_insert("size")
    assert ignored(studio.text) == ["modifiers", "keyed font settings"]
