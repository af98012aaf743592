"""The draft in the viewport. Timers never fire without a window, so these call the timer's function."""

import time

import bpy
import gpu
import numpy as np
import pytest
from mathutils import Matrix


@pytest.fixture
def preview(extension):
    return extension.blender.preview


def child(preview):
    return preview._watch.drafts._child._process


def exact(studio, preview, frame=1):
    """What a bake at the draft's size would hold."""
    draft = preview.draft(studio.text)
    settings = studio.text.wildglyph
    old, settings.resolution = settings.resolution, max(studio.read(draft.picture.file).shape)
    shot, corners = studio.shot()
    settings.resolution = old
    assert np.array(draft.picture.corners) == pytest.approx(np.array(corners), abs=1e-5)
    return studio.addon.engine.Renderer(shot).frame(frame) / 255


def same(one, other):
    return one.shape == other.shape and np.allclose(one * one[..., 3:], other * other[..., 3:], atol=0.01)


def test_draft_follows_drags_scrubs_and_typing_and_settles_on_the_bakes_picture(studio, preview):
    text, scene = studio.text, studio.scene
    scene.frame_end = 6
    studio.key(text.wildglyph, "reveal", {1: 0, 4: 1})
    scene.frame_set(1)
    assert not studio.draft()[..., 3].any()
    process = child(preview)

    scene.frame_set(6)
    changes = []
    bpy.app.handlers.frame_change_post.append(lambda *_: changes.append(scene.frame_current))
    for text.wildglyph.deformation in np.linspace(0, 0.9, 30):
        preview.tick()
    settled = studio.draft()
    assert changes == []
    assert same(settled, exact(studio, preview, 6))
    assert settled[..., 3].mean() > 0.05

    text.wildglyph.reveal = 0  # Dragged off its keyframes.
    assert not studio.draft()[..., 3].any()
    scene.frame_set(99)
    assert same(studio.draft(), settled)

    text.wildglyph.style = "maple"
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.font.text_insert(text="AME")
    typed = studio.draft()
    assert typed.shape[0] < 0.7 * settled.shape[0]
    bpy.ops.object.mode_set(mode="OBJECT")
    assert same(studio.draft(), typed)
    assert child(preview) is process


def test_bake_replaces_the_draft_until_it_is_stale_and_no_render_sees_one(studio, preview):
    text = studio.text
    text.wildglyph.style = "maple"
    plain = studio.render()
    assert studio.draft()[..., 3].any()
    assert np.array_equal(studio.render(), plain)

    studio.bake()
    baked, (plane,) = studio.render(), text.children
    assert studio.draft() is None
    assert plane.display_type == "TEXTURED"

    text.data.body = "O"
    assert same(studio.draft(), exact(studio, preview))
    assert (preview.state(studio.scene, text).name, plane.display_type) == ("STALE", "BOUNDS")
    assert np.array_equal(studio.render(), baked)

    text.wildglyph.preview = False
    process = child(preview)
    assert studio.draft() is None
    assert (plane.display_type, process.poll() is not None) == ("TEXTURED", True)
    text.wildglyph.preview, text.data.body = True, "FL"
    assert studio.draft() is None
    assert preview.state(studio.scene, text).name == "FRESH"
    bpy.ops.wildglyph.remove()
    assert text.display_type == "TEXTURED"


def test_draft_survives_undo_and_leaves_nothing_behind(studio, extension, preview):
    studio.text.wildglyph.style, studio.text.display_type = "maple", "SOLID"
    first = studio.draft()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    studio.text.wildglyph.deformation = 0
    assert not same(studio.draft(), first)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert same(studio.draft(), first)
    assert not [image for image in bpy.data.images if image.is_dirty or image.users]
    assert preview.tick() is None

    bpy.data.use_autopack = True
    file = studio.save("title.blend")
    assert same(studio.draft(), first)
    process, scratch = child(preview), preview._watch.drafts._child.scratch
    assert len(list(scratch.iterdir())) == 3  # The log, one shot and one picture.
    bpy.ops.preferences.addon_disable(module=extension.__name__)
    try:
        assert (process.poll() is not None, scratch.exists(), studio.text.display_type) == (True, False, "SOLID")
        bpy.ops.wm.open_mainfile(filepath=str(file))
        assert (list(bpy.data.images), studio.text.display_type) == ([], "SOLID")
    finally:
        bpy.ops.preferences.addon_enable(module=extension.__name__)


def test_viewport_paints_a_picture_upright_and_in_its_own_colours(studio, extension):
    studio.render(engine="BLENDER_WORKBENCH")  # Starts the GPU module, which has no window to do so.
    studio.paint(studio.folder / "picture.png", [[(255, 128, 64, 255)] * 16] * 16 + [[(0, 0, 0, 0)] * 16] * 16)
    image = bpy.data.images.load(str(studio.folder / "picture.png"))
    target = gpu.types.GPUTexture((32, 32), format="SRGB8_A8")  # As the viewport's overlay is.
    frame = gpu.types.GPUFrameBuffer(color_slots=target)
    with frame.bind():
        frame.clear(color=(0, 0, 0, 0))
        gpu.matrix.load_projection_matrix(Matrix.Identity(4))
        corners = [(-1, -1, 0), (0, -1, 0), (0, 1, 0), (-1, 1, 0)]
        extension.blender.viewport.paint(image, corners, Matrix.Translation((1, 0, 0)))
        pixels = [frame.read_color(x, y, 1, 1, 4, 0, "UBYTE").to_list()[0][0] for x, y in ((24, 24), (24, 8), (8, 24))]
    assert pixels == [pytest.approx((255, 128, 64, 255), abs=1), [0] * 4, [0] * 4]


def test_panels_flag_hears_of_markers_and_driver_targets(studio, preview):
    def state():
        preview.tick()
        return preview.state(studio.scene, studio.text).name

    settings, camera = studio.text.wildglyph, studio.scene.camera
    settings.preview, settings.mode, settings.clean = False, "WORDS", 1
    settings.countdown.timing, marker = "MARKERS", studio.scene.timeline_markers.new("Beat", frame=1)
    target = settings.driver_add("softness").driver.variables.new().targets[0]
    target.id, target.data_path = camera, "location.x"
    studio.bake()
    assert state() == "FRESH"
    for struct, name in ((marker, "frame"), (camera.location, "x")):
        for step, expected in ((1, "STALE"), (-1, "FRESH")):
            setattr(struct, name, getattr(struct, name) + step)
            assert state() == expected


def test_previewer_that_fails_or_is_left_alone(studio, preview):
    settings = studio.text.wildglyph
    settings.style = "lava"
    assert studio.draft() is None
    assert "No style is called lava" in preview.draft(studio.text).problem

    settings.style = "maple"
    preview.tick()
    child(preview).kill()
    assert studio.draft() is None
    assert "stopped unexpectedly" in preview.draft(studio.text).problem
    settings.seed = 1
    assert studio.draft()[..., 3].any()

    process = child(preview)
    process.stdin.close()  # As when Blender crashes.
    assert process.wait(30) == 0


def test_several_effects_have_their_own_drafts_and_loading_ends_them(studio, preview):
    studio.text.wildglyph.style = "maple"
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.wildglyph.mode, copy.name = "COUNTDOWN", "Numbers"
    studio.scene.frame_end = 48
    letters, ten = studio.draft(), studio.draft(copy)
    assert letters.shape != ten.shape
    studio.scene.frame_set(30)
    assert studio.overlap(studio.draft(copy), ten) < 0.6

    studio.text.modifiers.new("Build", "BUILD").frame_start = 40
    assert studio.draft() is None  # An empty frame, which is no fault.
    assert (preview.draft(studio.text).problem, studio.text.display_type) == ("", "BOUNDS")

    process = child(preview)
    bpy.ops.wm.open_mainfile(filepath=str(studio.save("title.blend")))
    assert process.poll() is not None
    studio.render()
    time.sleep(0.1)
    assert preview._watch.drafts._child is None
    assert not bpy.app.timers.is_registered(preview.tick)
