"""Tint, ramp, glow and light: nodes that need no new bake."""

import subprocess
import sys

import bpy
import numpy as np
import pytest

BLUE = (0.02, 0.25, 1.0)


def grade(text, **dials):
    for name, value in dials.items():
        text[f"wildglyph_{name}"] = value
    text.update_tag()


def over_black(picture):
    return picture[..., :3] * picture[..., 3:]


def body_colour(picture):
    return np.median(picture[picture[..., 3] > 0.95][:, :3], axis=0)


def ramp_of(text):
    return text.wildglyph_look.nodes.nodes["Wildglyph Ramp"].color_ramp


@pytest.fixture
def fire(studio):
    studio.text.data.body = "H"
    bpy.ops.wildglyph.use_standard()
    return studio


def test_tint_turns_fire_to_the_colour_and_never_through_grey(fire):
    fire.bake()
    plain = fire.render()
    grade(fire.text, tint=BLUE, tint_amount=1)
    blue = fire.render()
    assert body_colour(blue) == pytest.approx((0.15, 0.54, 1.0), abs=0.14)
    assert blue[..., 3] == pytest.approx(plain[..., 3], abs=0.01)
    assert blue[blue[..., 3] > 0.95][:, 1].std() > 0.05  # Its light and shade remain.

    assert fire.state() == "FRESH"

    grade(fire.text, tint_amount=0.5)
    assert np.ptp(body_colour(fire.render())) > 0.6


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_glow_is_a_smooth_halo_that_dies_away_inside_the_plane(fire, engine):
    fire.scene.camera.data.ortho_scale, fire.text.wildglyph.resolution = 5, 96
    fire.bake()
    plain = fire.render()[..., 3]
    reaches = []
    for size, renderer in {0.25: "CYCLES", 1: engine}.items():  # EEVEE takes seconds a frame with no GPU.
        grade(fire.text, glow=2, glow_size=size)
        picture = fire.render(engine=renderer)
        reaches.append((picture[..., 3] > 0.02).sum())
    assert (plain > 0.02).sum() * 1.2 < reaches[0] < reaches[1] / 1.3

    beside = picture[48, np.flatnonzero(plain.any(0))[-1] + 2 :]
    assert beside[0, 3] > 0.05
    assert beside[0, 0] > beside[0, 1] > beside[0, 2]
    assert np.diff(beside[:, 3]).max() <= 0  # No grain.
    assert beside[beside[:, 3] > 0][-1, 3] < 2.5 / 255  # No edge.


def test_compositor_shows_the_planes_grade_and_follows_edits_to_the_ramp(fire):
    fire.scene.view_settings.view_transform = "AgX"
    fire.bake()
    bpy.ops.wildglyph.to_compositor()
    grade(fire.text, ramp_amount=1, tint_amount=0.2, glow=1, glow_size=0.4, brightness=0.8, opacity=0.9)
    violet = fire.render()
    ramp_of(fire.text).elements.new(0.6)
    bpy.context.view_layer.update()
    for stop in ramp_of(fire.text).elements:
        stop.color = (0, stop.position, 0.02, 1)
    green = fire.render()
    bpy.ops.wildglyph.to_plane()

    assert np.abs(over_black(green) - over_black(violet)).max() > 0.4
    lit = green[..., 3] > 0.05
    assert np.abs(over_black(fire.render()) - over_black(green))[lit].mean() < 0.015


@pytest.mark.parametrize("place", ["to_plane", "to_compositor", "to_strip"])
def test_grade_fades_as_the_clean_artwork_comes_in(fire, place):
    fire.text.wildglyph.style = "maple"
    for frame, clean in {1: 0, 2: 1}.items():
        fire.text.wildglyph.clean = clean
        fire.text.keyframe_insert("wildglyph.clean", frame=frame)
    fire.bake(1, 2)
    fire.paint(fire.folder / "black.png", np.zeros((96, 160, 3)))
    if place == "to_strip":
        footage = fire.scene.sequence_editor_create().strips.new_image("Footage", str(fire.folder / "black.png"), 1, 1)
        footage.elements.append("black.png")
    deliver = getattr(bpy.ops.wildglyph, place)
    deliver()
    plain = [fire.render(frame) for frame in (1, 2)]
    grade(fire.text, tint_amount=1, ramp_amount=0.3, glow=2, brightness=0.7)
    deliver()

    assert over_black(fire.render(1)).mean((0, 1)).argmax() == 2
    assert over_black(fire.render(2)) == pytest.approx(over_black(plain[1]), abs=0.01)


def test_fire_lights_a_floor_and_light_leaves_the_title_alone(fire):
    text = fire.text
    bpy.ops.mesh.primitive_plane_add(size=4, location=(0, -0.8, 0), rotation=(-1.2, 0, 0))
    bpy.context.view_layer.objects.active = text
    fire.scene.render.film_transparent, fire.scene.cycles.samples = False, 32
    floor, title = np.s_[82:92, 60:100, :3], np.s_[:55, :, :3]
    fire.bake()
    lit = fire.render()
    grade(text, light=text["wildglyph_light"] * 4)
    brighter = fire.render()

    red, green, blue = lit[floor].mean((0, 1))
    assert red > 0.25
    assert red > green > blue
    assert brighter[floor].mean() > 1.4 * lit[floor].mean()
    solid = lit[title][..., 0] > 0.98
    assert brighter[title][solid].mean(0) == pytest.approx(lit[title][solid].mean(0), abs=0.02)

    grade(text, light=text["wildglyph_light"] / 4)
    text.wildglyph.style = "maple"
    fire.bake()
    assert fire.render()[floor].mean() < 0.02


@pytest.mark.parametrize("with_plane", [False, True])
def test_duplicate_has_a_grade_of_its_own(fire, with_plane):
    fire.text.wildglyph.style, fire.text.location.x = "maple", -0.7
    fire.bake()
    fire.text.children[0].select_set(with_plane)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.location.x, copy.name = 0.7, "Copy"
    grade(fire.text, ramp_amount=1)
    grade(copy, ramp_amount=1, opacity=0.5)
    for text, colour in ((fire.text, (0, 1, 0, 1)), (copy, (0, 0, 1, 1))):
        for stop in ramp_of(text).elements:
            stop.color = colour
    picture = over_black(fire.render())

    assert picture[:, :80].max((0, 1)) == pytest.approx((0, 1, 0), abs=0.02)
    assert picture[:, 80:].max((0, 1)) == pytest.approx((0, 0, 0.5), abs=0.02)


def test_keyed_grade_renders_without_the_add_on(fire):
    fire.text.wildglyph.style = "maple"
    fire.bake(1, 2)
    grade(fire.text, glow=1)
    for frame, amount in {1: 0.0, 2: 1.0}.items():
        grade(fire.text, tint_amount=amount)
        fire.text.keyframe_insert('["wildglyph_tint_amount"]', frame=frame)
    expected = {}
    for place in ("to_plane", "to_compositor", "to_strip"):
        getattr(bpy.ops.wildglyph, place)()
        expected[place] = [fire.render(frame) for frame in (1, 2)]
        fire.scene.render.filepath = f"//{place}-#"
        fire.save(f"{place}.blend")
    script = """
import sys, bpy
for file in sys.argv[1:]:
    bpy.ops.wm.open_mainfile(filepath=file)
    assert not hasattr(bpy.types.Object, "wildglyph")
    bpy.ops.render.render(animation=True)
"""
    files = [fire.folder / f"{place}.blend" for place in expected]
    subprocess.run([sys.executable, "-c", script, *files], env={"BLENDER_USER_RESOURCES": fire.folder}, check=True)

    for place, pictures in expected.items():
        assert [body_colour(picture).argmax() for picture in pictures] == [0, 2]
        for frame, picture in enumerate(pictures, 1):
            assert fire.read(fire.folder / f"{place}-{frame}.png") == pytest.approx(picture, abs=0.01)
