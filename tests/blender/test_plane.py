"""What the render shows."""

import bpy
import numpy as np
import pytest

ENGINES = ["CYCLES", "EEVEE"]


def centre(picture):
    return picture[picture.shape[0] // 2, picture.shape[1] // 2] * 255


def saturation(colour):
    return 1 - colour[..., :3].min(-1) / colour[..., :3].max(-1)


def test_plane_lies_where_the_text_was_and_follows_it(studio):
    text = studio.text
    studio.scene.camera.data.type = "PERSP"
    text.data.align_x, text.data.align_y, text.data.extrude = "LEFT", "TOP_BASELINE", 0.01
    bpy.ops.object.empty_add(location=(-0.9, -0.5, 0), rotation=(0.2, 0.3, 0.2))
    text.parent = bpy.context.object
    bpy.context.view_layer.objects.active = text
    text.scale = (1.6, 1.3, 1)
    text.keyframe_insert("location", frame=1)
    text.location.x = 0.5
    text.keyframe_insert("location", frame=2)
    text.wildglyph.style, text.wildglyph.deformation = "maple", 0
    plain = [studio.render(frame) for frame in (1, 2)]
    studio.bake(1, 2)

    assert text.hide_render
    assert studio.overlap(*plain) < 0.3
    for frame, expected in enumerate(plain, 1):
        assert studio.overlap(studio.render(frame), expected) > 0.8


def test_plane_of_solid_text_is_on_its_front_face(studio):
    studio.text.data.extrude, studio.text.data.bevel_depth = 0.3, 0.02
    studio.bake()
    assert [vertex.co.z for vertex in studio.text.children[0].data.vertices] == pytest.approx([0.32] * 4)


def test_text_stays_hidden_when_its_visibility_is_keyed(studio):
    studio.text.keyframe_insert("hide_render", frame=1)
    (file,) = studio.bake()
    studio.paint(file, (0, 0, 0, 0))
    assert not studio.render()[..., 3].any()


@pytest.mark.parametrize(("start", "engine"), [(0, "CYCLES"), (1, "CYCLES"), (1001, "CYCLES"), (1001, "EEVEE")])
def test_frame_n_shows_frame_n_and_the_ends_hold(studio, start, engine):
    files = studio.bake(start, start + 2)
    assert [int(file.stem) for file in files] == [start, start + 1, start + 2]
    for channel, file in enumerate(files):
        studio.paint(file, (*(255 * (channel == index) for index in range(3)), 255))
    shown = [centre(studio.render(start + step, engine))[:3] for step in (-5, 0, 1, 2, 9)]
    assert [colour.argmax() for colour in shown] == [0, 0, 1, 2, 2]
    assert shown[0] == pytest.approx(shown[1])  # Not the magenta of a missing file.


@pytest.mark.parametrize("engine", ENGINES)
def test_colours_are_exact_under_standard_and_stay_rich_under_agx(studio, engine):
    (file,) = studio.bake()
    studio.paint(file, (250, 140, 50, 255))
    assert studio.scene.view_settings.view_transform == "AgX"
    assert saturation(centre(studio.render(engine=engine))) > 0.72  # 0.63 with a plain emission shader.

    bpy.ops.wildglyph.use_standard()
    assert centre(studio.render(engine=engine)) == pytest.approx((250, 140, 50, 255), abs=1.5)


@pytest.mark.parametrize("engine", ENGINES)
def test_thin_flame_keeps_its_colour(studio, engine):
    (file,) = studio.bake()
    studio.paint(file, (255, 128, 0, 64))
    studio.scene.cycles.samples = 64
    bpy.ops.wildglyph.use_standard()
    assert centre(studio.render(engine=engine)) == pytest.approx((255, 128, 0, 64), abs=3)


@pytest.mark.parametrize("engine", ENGINES)
def test_edges_have_no_fringe(studio, engine):
    studio.text.wildglyph.style, studio.text.wildglyph.resolution = "maple", 120
    (file,) = studio.bake()
    baked = studio.read(file)
    behind = baked[0, 0, :3]
    assert behind == pytest.approx(baked[baked[..., 3] > 0, :3].mean(0), abs=0.15)

    # With the leaves all in that colour, anything else in the render is a fringe.
    baked[..., :3], baked[..., 3] = behind, baked[..., 3] > 0.5
    studio.paint(file, (baked * 255).round())
    bpy.ops.wildglyph.use_standard()
    picture = studio.render(engine=engine)
    edge = picture[(picture[..., 3] > 0.15) & (picture[..., 3] < 0.6)]
    assert edge[:, :3].mean(0) == pytest.approx(behind, abs=0.03)


@pytest.mark.parametrize("engine", ENGINES)
def test_fire_looks_like_fire_with_default_colour_management(studio, engine):
    studio.bake()
    picture = studio.render(engine=engine)
    flames = picture[picture[..., 3] > 0.8]
    red, green, blue, _ = flames.mean(0)

    assert len(flames) > 80
    assert red > 0.55
    assert red > green > blue
    assert np.median(saturation(flames)) > 0.45
    assert not picture[[0, -1], [0, -1], 3].any()


def test_rebake_shows_new_frames_on_the_same_plane_and_material(studio):
    studio.scene.render.use_persistent_data = True
    studio.bake()
    first = studio.render()
    (plane,) = studio.text.children
    plane.active_material.name = "Edited"
    studio.text.data.body = "O"
    bpy.context.view_layer.objects.active = plane
    studio.bake()

    assert studio.overlap(studio.render(), first) < 0.6
    assert studio.text.children == (plane,)
    assert bpy.data.materials.keys() == ["Edited"]
    assert len(bpy.data.meshes) == 1
    assert [image.name for image in bpy.data.images if image.name.startswith("Text")] == ["Text Halo", "Text Wildglyph"]


def test_baking_a_duplicate_leaves_the_original_alone(studio):
    original = studio.bake()
    studio.text.children[0].select_set(True)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    assert copy != studio.text

    assert studio.bake() != original
    assert studio.files() == original


def test_titles_at_one_depth_do_not_cut_into_each_other(studio):
    studio.bake(1, 1)
    alone = studio.render(1)[..., 3] > 0.9
    for height in (0.1, -0.1):
        bpy.ops.object.text_add(location=(0, height, 0))
        dots = bpy.context.object
        dots.data.body, dots.data.align_x = ".      .", "CENTER"
        bpy.ops.wildglyph.add()
        bpy.ops.wildglyph.bake()
    assert alone.any()
    assert studio.render(1)[alone][:, 3].min() > 0.8
