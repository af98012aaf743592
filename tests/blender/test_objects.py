"""Effects among the things that users do to objects: duplicating, renaming, deleting and undoing."""

import bpy
import numpy as np
import pytest


@pytest.fixture
def baked(studio):
    studio.text.wildglyph.style = "maple"
    return studio.bake()


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("with_plane", [False, True])
def test_duplicate_is_an_effect_of_its_own(studio, baked, linked, with_plane):
    original = studio.render()
    studio.select(studio.text, *(studio.text.children if with_plane else ()))
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    copy.name, copy.location.x = "Renamed", 9
    assert studio.state(copy) == "FRESH"

    copy.wildglyph.seed = 1
    assert (studio.state(), studio.state(copy)) == ("FRESH", "STALE")
    assert studio.bake() != baked
    assert (studio.files(), studio.state(), studio.state(copy)) == (baked, "FRESH", "FRESH")
    bpy.ops.wildglyph.remove()
    assert (copy.children, copy.hide_render, studio.state(copy)) == ((), False, "UNBAKED")
    assert np.array_equal(studio.render(), original)


def test_bake_outlives_its_plane_a_new_name_and_save_as(studio, extension, baked):
    content = baked[0].read_bytes()
    corners, _ = extension.blender.record.current_bake(studio.text)
    bpy.data.objects.remove(studio.text.children[0])
    bpy.data.orphans_purge(do_recursive=True)
    studio.text.name = "Title"
    studio.save("first.blend")
    (studio.folder / "elsewhere").mkdir()
    bpy.ops.wm.open_mainfile(filepath=str(studio.save("elsewhere/second.blend")))

    title = bpy.data.objects["Title"]
    kept, frames = extension.blender.record.current_bake(title)
    assert (kept, frames.file(1).read_bytes(), studio.state(title)) == (corners, content, "FRESH")
    assert frames.folder.is_relative_to(studio.folder)


def test_every_operator_can_be_undone_and_redone(studio):
    def now():
        text = studio.text
        return text.wildglyph.enabled, studio.scene.frame_end, studio.state(), len(text.children), text.hide_render

    settings = studio.text.wildglyph
    settings.style, settings.mode, settings.countdown.start, settings.countdown.seconds = "maple", "COUNTDOWN", 1, 0.05
    bpy.ops.wildglyph.remove()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    history = [now()]
    for name in ("add", "fit_range", "bake", "remove"):
        operator = getattr(bpy.ops.wildglyph, name)
        assert "UNDO" in operator.bl_options
        operator()
        bpy.ops.ed.undo_push()  # Only operators that the interface calls push by themselves.
        history.append(now())
    assert len(set(history)) == 5
    for expected in history[-2::-1]:
        bpy.ops.ed.undo()
        assert now() == expected
    for expected in history[1:]:
        bpy.ops.ed.redo()
        assert now() == expected


def test_duplicated_logo_has_its_own_parts(studio, extension):
    sources = extension.blender.sources.source_objects
    for x in (-1, 1):
        bpy.ops.mesh.primitive_circle_add(radius=0.3, fill_type="NGON", location=(x, 0, 0))
    discs = [bpy.data.objects["Circle"], bpy.data.objects["Circle.001"]]
    studio.select(*discs, studio.text)
    bpy.ops.wildglyph.add()
    assert sources(discs[0]) == discs  # The text already has an effect.

    studio.select(*discs)
    bpy.ops.object.duplicate()
    copies = sorted(bpy.context.selected_objects, key=lambda obj: obj.name)
    assert (sources(discs[0]), sources(copies[0])) == (discs, copies)
    survey = extension.blender.staleness.survey
    assert survey(studio.scene, discs[0]).signature == survey(studio.scene, copies[0]).signature

    studio.select(copies[0])
    bpy.ops.object.delete()
    studio.select(copies[1])
    bpy.ops.wildglyph.add()
    assert sources(copies[1]) == [copies[1]]
    assert copies[1].wildglyph.enabled


def test_bake_from_the_first_release_is_adopted(studio, extension, baked):
    corners, frames = extension.blender.record.current_bake(studio.text)
    (plane,) = studio.text.children
    for vertex, corner in zip(plane.data.vertices, corners, strict=True):  # Its planes had no margin,
        vertex.co = corner
    extension.blender.record.forget(studio.text)  # and it kept no record.
    content = baked[0].read_bytes()
    bpy.ops.wm.open_mainfile(filepath=str(studio.save("old.blend")))

    kept, found = extension.blender.record.current_bake(studio.text)
    assert (kept, found.numbers, found.file(1).read_bytes()) == (corners, frames.numbers, content)
    assert studio.state() == "FRESH"
    studio.text.data.body = "New"
    assert studio.state() == "STALE"
