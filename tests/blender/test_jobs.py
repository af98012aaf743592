"""The three example jobs, small, each held to what a client would check."""

import importlib
import itertools

import bpy
import numpy as np
import pytest


@pytest.fixture
def job(studio, monkeypatch, pytestconfig):
    """Builds an example's scene in an empty file, with the installed extension."""
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "examples")

    def build(name, *arguments):
        bpy.ops.wm.read_homefile(use_empty=True)
        example = importlib.import_module(name)
        title = example.build(example.options([f"--out={studio.folder}", *arguments]))
        studio.scene.render.dither_intensity, studio.scene.cycles.use_denoising = 0, False
        return title

    return build


def holes(ink):
    """How many pixels the ink encloses."""
    outside = np.pad(np.zeros_like(ink), 1, constant_values=True)
    clear = np.pad(~ink, 1, constant_values=True)
    for _ in range(sum(ink.shape)):
        outside = clear & np.any([outside, *(np.roll(outside, step, axis) for step in (1, -1) for axis in (0, 1))], 0)
    return (clear & ~outside).sum()


def steps(pictures):
    return np.array([np.abs(one - other).mean() for one, other in itertools.pairwise(pictures)])


def premultiplied(picture):
    return picture * np.dstack([*[picture[..., 3]] * 3, np.ones(picture.shape[:2])])


def test_countdown_keeps_time_stays_legible_and_takes_a_new_greeting_cheaply(studio, job):
    title = job("countdown", "--width=160", "--fps=29.97", "--message=HI")
    scene, countdown = studio.scene, title.wildglyph.countdown
    starts = np.array(studio.shot(title)[0].shape.starts)
    assert starts[10] == scene.timeline_markers["Midnight"].frame
    assert starts - starts[10] == pytest.approx(np.arange(-10, 2) * 30000 / 1001, abs=0.5)
    assert scene.frame_end - scene.frame_start + 1 == pytest.approx(15 * 29.97, abs=1)

    # The same count at six numbers a second.
    countdown.seconds, countdown.morph, countdown.hold, scene.render.fps_base = 1 / 6, 0.06, 0.1, 1
    title.wildglyph.swell = 0
    title.animation_data_clear()
    title.wildglyph.deformation, title.wildglyph.burn = 0.6, 0
    bpy.ops.wildglyph.fit_range()
    files = studio.bake()
    frames = [studio.read(file) for file in files]
    shown = {10 - index: frames[5 * index + 2] for index in range(11)}
    for digit in (9, 8, 6, 0):
        assert holes(shown[digit][..., 3] > 0.5) > 20
    ten, nine = (studio.box(shown[number]) for number in (10, 9))
    assert ten[::2].mean() == pytest.approx(nine[::2].mean(), abs=6)  # The 1 has a wide margin, and flames stray.
    assert ten[3] == pytest.approx(nine[3], abs=2)
    for frame in frames[:55]:
        assert (frame[..., 3] > 0.5).sum() > 0.5 * (shown[1][..., 3] > 0.5).sum()  # The fire never goes out.

    countdown.message = "YO"
    same = [new.read_bytes() == old.read_bytes() for new, old in zip(studio.bake(), files, strict=True)]
    assert all(same[:53])
    assert not any(same[55:])
    assert f"Redid {same.count(False)} of" in title.wildglyph.last_bake


def test_logo_ignites_from_the_left_lights_its_set_and_settles_into_the_artwork(studio, job):
    job("logo_reveal", "--width=240", "--fps=30", "--seconds=0.3", "--samples=8")
    scene = studio.scene
    scene.render.image_settings.color_mode = "RGBA"
    frames = [studio.read(file)[..., 3] for file in studio.bake()]
    first, peak, last = (studio.render(frame) for frame in (1, 5, 9))

    assert not frames[0].any()
    assert not first[..., :3].any()
    left, right = (half.sum() for half in np.array_split(frames[1], 2, axis=1))
    assert left > 20 + 10 * right
    assert not any(frame[[0, -1]].any() or frame[:, [0, -1]].any() for frame in frames)  # No flame is cropped.
    wall = np.s_[10:25, 80:160, 0]
    assert peak[wall].mean() > last[wall].mean() + 0.03

    # The artwork itself: the curves, self-lit in the colours that the importer gave them.
    bpy.ops.wildglyph.remove()
    for material in {curve.active_material for curve in scene.objects if curve.type == "CURVE"}:
        material.use_nodes = True
        surface = material.node_tree.nodes
        emission = surface.new("ShaderNodeEmission")
        emission.inputs[0].default_value = material.diffuse_color
        output = next(node for node in surface if node.type == "OUTPUT_MATERIAL")
        material.node_tree.links.new(emission.outputs[0], output.inputs[0])
    for mesh in [obj for obj in scene.objects if obj.type == "MESH"]:
        mesh.hide_render = True
    artwork, last = studio.render(9)[:100, :, :3], last[:100, :, :3]
    for colour in ((0xF4, 0xEF, 0xE6), (0xFF, 0x7A, 0x1A)):
        solid = np.abs(artwork * 255 - colour).max(-1) < 2
        assert np.median(last[solid], axis=0) * 255 == pytest.approx(colour, abs=2)
    assert studio.overlap(*(picture[..., [0] * 4] for picture in (last, artwork))) > 0.85


@pytest.mark.parametrize("upright", [False, True])
def test_title_loops_over_footage_that_it_leaves_untouched(studio, job, upright):
    job("looping_title", "--width=256", "--seconds=0.5", "--words=ÉTÉ|où", *["--upright"] * upright)
    scene = studio.scene
    scene.render.image_settings.color_mode = "RGBA"
    footage = studio.render(3)
    frames = [premultiplied(studio.read(file)) for file in studio.bake()]
    bpy.ops.wildglyph.to_strip()
    changed = np.abs(studio.render(3) - footage).max(-1) > 0

    assert scene.render.fps / scene.render.fps_base == pytest.approx(24000 / 1001)
    assert changed.shape == ((256, 144) if upright else (144, 256))
    motion = steps([*frames, frames[0]])
    assert 0.6 < motion.min() / np.median(motion) <= motion.max() / np.median(motion) < 1.3
    assert 0.02 < changed.mean() < 0.4
    rows, columns = np.nonzero(changed)
    assert min(rows.min() / len(changed), columns.min() / changed.shape[1]) > 0.03
    assert max(rows.max() / len(changed), columns.max() / changed.shape[1]) < 0.97
