"""What reaches the bake from the scene."""

import math

import bpy
import numpy as np
import pytest

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSerif-Bold.ttf"


@pytest.fixture
def sample(studio):
    return lambda: studio.shot()[0]


def test_baked_files_are_the_engines_frames_for_the_keyed_shot(studio, extension, sample):
    studio.key(studio.text.wildglyph, "deformation", {11: 0, 13: 1})
    studio.text.wildglyph.seed = 7
    studio.scene.frame_step = 2
    studio.scene.render.fps, studio.scene.render.fps_base = 30, 1.001
    studio.scene.frame_set(40)
    files = studio.bake(11, 13)
    shot = sample()

    assert [file.name for file in files] == ["0011.png", "0012.png", "0013.png"]
    assert shot.deformation == pytest.approx((0, 0.5, 1), abs=1e-4)
    assert (shot.seed, shot.style, shot.fps) == (7, "fire", pytest.approx(29.97, abs=1e-3))
    assert studio.scene.frame_current == 40
    baked, expected = studio.read(files[2]), extension.engine.Renderer(shot).frame(13) / 255
    assert np.array_equal(baked * baked[..., 3:], expected * expected[..., 3:])
    assert "Running on" in studio.text.wildglyph.last_bake


def test_driver_reaches_the_shot_and_is_clamped(studio, sample):
    studio.text.driver_add("wildglyph.deformation").driver.expression = "(frame - 2) / 2"
    studio.scene.frame_end = 5
    assert sample().deformation == pytest.approx((0, 0, 0.5, 1, 1))


def test_font_spacing_and_modifiers_carry_over(studio, sample):
    curve = studio.text.data
    curve.body, curve.offset = "HH", 0
    width, height = sample().shape.extent
    assert height == pytest.approx(1, abs=0.03)

    curve.size = 5
    assert sample().shape.extent == pytest.approx((width, height), abs=0.03)
    curve.space_character = 2
    spaced = sample().shape.extent[0]
    assert spaced > 1.3 * width
    studio.text.modifiers.new("Array", "ARRAY").count = 2
    assert sample().shape.extent[0] == pytest.approx(2 * spaced, abs=0.05)
    curve.font = bpy.data.fonts.load(FONT)
    serif = sample().shape.extent
    assert serif[0] > 2.1 * spaced
    assert serif[1] == pytest.approx(1, abs=0.03)


def test_text_disabled_in_viewports_keeps_its_keys_and_modifiers(studio, sample):
    studio.key(studio.text.wildglyph, "deformation", {1: 0, 2: 1})
    studio.scene.frame_end = 2
    studio.text.modifiers.new("Array", "ARRAY")
    expected = sample()
    titles = bpy.data.collections.new("Titles")
    studio.scene.collection.children.link(titles)
    titles.objects.link(studio.text)
    studio.scene.collection.objects.unlink(studio.text)
    studio.text.hide_viewport = studio.text.hide_render = titles.hide_viewport = True
    shot = sample()

    assert (shot.deformation, shot.shape.extent) == ((0, 1), expected.shape.extent)
    assert studio.text.hide_viewport
    assert studio.text.users_collection == (titles,)


def test_sampling_leaves_nothing_in_the_file(sample):
    sample()
    assert (bpy.data.objects.keys(), bpy.data.curves.keys()) == (["Camera", "Text"], ["Text"])


def test_automatic_resolution_follows_the_camera(studio, sample):
    scene = studio.scene
    scene.render.resolution_x, scene.render.resolution_y = 900, 600
    studio.text.data.body, studio.text.data.offset = "H", 0
    bpy.context.view_layer.update()
    on_screen = studio.text.dimensions.y * 900 / scene.camera.data.ortho_scale
    assert sample().cap_pixels == pytest.approx(on_screen, rel=0.01)

    scene.frame_end = 3
    for frame, scale in {1: 0.5, 2: 1.5, 3: 1}.items():
        studio.text.scale = (scale,) * 3
        studio.text.keyframe_insert("scale", frame=frame)
    assert sample().cap_pixels == pytest.approx(1.5 * on_screen, rel=0.01)

    scene.camera.data.ortho_scale = 0.01
    assert max(sample().size) == 1350
    scene.camera = None
    assert max(sample().size) == 900
    studio.text.wildglyph.resolution = 300
    assert max(sample().size) == 300


def test_every_control_takes_keys_and_drivers(studio, extension, sample):
    studio.scene.frame_end = 3
    settings, controls = studio.text.wildglyph, extension.engine.CONTROLS
    stored = {name: math.radians if name == "reveal_direction" else float for name in controls}
    for name, control in controls.items():
        assert getattr(sample(), name) == pytest.approx((control.default,) * 3)
        studio.key(settings, name, {1: stored[name](control.low), 3: stored[name](control.high)})
    shot = sample()
    for name, control in controls.items():
        assert getattr(shot, name) == pytest.approx(
            (control.low, (control.low + control.high) / 2, control.high), abs=1e-3
        )

    studio.text.animation_data_clear()
    for name in controls:
        settings.driver_add(name).driver.expression = f"frame * {stored[name](0.3)}"
    shot = sample()
    assert [getattr(shot, name) for name in controls] == [pytest.approx((0.3, 0.6, 0.9), abs=1e-3)] * len(controls)


def test_mash_up_direction_and_loop_reach_the_shot(studio, sample):
    settings = studio.text.wildglyph
    upright = sample()
    assert (upright.texture, upright.loop, settings.texture_picker) == (None, False, "OWN")
    settings.texture_picker, settings.direction, settings.loop = "maple", math.pi / 2, True
    shot = sample()
    assert (shot.texture, shot.direction, shot.loop) == ("maple", 90, True)
    assert shot.size[0] / shot.size[1] > upright.size[0] / upright.size[1]  # The room for flames has turned too.
    settings.texture_picker = "OWN"
    assert sample().texture is None
