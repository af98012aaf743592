"""Where the frames go, and what happens to older ones."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest


@pytest.mark.parametrize(
    ("operator", "options"), [("save_mainfile", {}), ("save_as_mainfile", {}), ("save_as_mainfile", {"copy": True})]
)
def test_bake_from_an_unsaved_file_joins_the_project_and_moves_with_it(studio, operator, options):
    unsaved = studio.bake(1, 2)
    expected = studio.render(2)
    (studio.folder / "project").mkdir()
    getattr(bpy.ops.wm, operator)(filepath=str(studio.folder / "project/title.blend"), **options)
    assert np.array_equal(studio.render(2), expected)
    bpy.ops.wm.read_homefile(use_empty=True)
    assert unsaved[0].exists() == ("copy" in options)  # Kept only while File > Recover could need it.

    moved = shutil.move(studio.folder / "project", studio.folder / "moved [é] 火")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "title.blend"))
    assert studio.files()[0].is_relative_to(moved)
    assert np.array_equal(studio.render(2), expected)


def test_first_save_takes_mattes_halos_and_strips_along(studio):
    studio.text.wildglyph.style, studio.text.wildglyph.matte = "maple", True
    (file,) = studio.bake()
    matte = bpy.data.images.load(str(file.parent / "matte" / file.name))
    strip = studio.scene.sequence_editor_create().strips.new_image("Title", str(file), 1, 1)
    studio.save("title.blend")

    folder = studio.folder / "wildglyph_bakes" / file.parent.name
    assert Path(bpy.path.abspath(strip.directory + strip.elements[0].filename)) == folder / file.name
    assert Path(bpy.path.abspath(matte.filepath)) == folder / "matte" / file.name
    assert len(list(folder.rglob(file.name))) == 3
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not file.parent.exists()


def test_names_stay_inside_the_bake_folder(studio):
    studio.save("title.blend")
    studio.text.data.body = "../x"
    studio.text.name = "../../<UDIM>: #火"
    (file,) = studio.bake()
    assert file.parents[1] == studio.folder / "wildglyph_bakes"
    assert studio.image(bpy.context.object).filepath.startswith("//")


def test_old_bakes_go_but_saved_ones_and_other_files_stay(studio):
    studio.bake()
    studio.save("title.blend")
    (saved,) = studio.files()
    (oldest,) = studio.bake()
    notes = oldest.with_name("notes.txt")
    notes.write_text("mine")
    (previous,) = studio.bake()
    (latest,) = studio.bake()

    assert [file.exists() for file in (saved, notes, oldest, previous, latest)] == [True, True, False, True, True]


def test_undo_returns_to_the_previous_bake(studio):
    first = studio.bake()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    assert studio.bake() != first
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert studio.files() == first
