import importlib
import sys

import bpy
import pytest


@pytest.fixture
def example(extension, pytestconfig, monkeypatch):
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "examples")
    monkeypatch.setitem(sys.modules, "wildglyph", extension)
    return importlib.import_module("own_alphabet")


def as_curve(body, place):
    bpy.ops.object.text_add(location=place, rotation=(1.5708, 0, 0))
    bpy.context.object.data.body, bpy.context.object.data.shear = body, 0.3
    bpy.ops.object.convert(target="CURVE")
    return bpy.context.object


def test_six_drawn_letters_become_a_burning_countdown(studio, home, example):
    bpy.ops.wm.read_homefile(use_empty=True)
    title = example.build(
        example.options(["--width=160", "--fps=2", "--start=1", "--message=", f"--out={studio.folder}"])
    )
    assert title.data.font.name.startswith("SPARKY")
    assert sorted(file.name for file in (home / "fonts").iterdir()) == ["SPARKY.proof.png", "SPARKY.ttf"]
    (home / "fonts" / "SPARKY.ttf").unlink()  # It is packed.
    studio.select(title)
    first = studio.read(studio.bake()[0])
    assert 0.03 < (first[..., 3] > 0.5).mean() < 0.6
    assert first[first[..., 3] > 0.5, 0].mean() > 0.7


def test_objects_named_for_their_letters_need_no_spelling_and_no_font_is_overwritten(studio, home):
    studio.text.data.body, studio.text.data.offset = "R", 0
    letters = [as_curve(each, (0, 0, index)) for index, each in enumerate("Rag")]
    studio.select(studio.text, *letters)
    with pytest.raises(RuntimeError, match="name each object"):
        bpy.ops.wildglyph.complete_alphabet()
    for obj, each in zip(letters, "Rag", strict=True):
        obj.name = each
    (home / "fonts").mkdir(parents=True)
    (home / "fonts" / "_my_hand.ttf").write_text("earlier")
    assert bpy.ops.wildglyph.complete_alphabet(name="--my hand") == {"FINISHED"}
    assert (home / "fonts" / "_my_hand.ttf").read_text() == "earlier"
    bpy.context.view_layer.update()
    (width, height, _), (drawn_width, drawn_height, _) = studio.text.dimensions, letters[0].dimensions
    assert width / height == pytest.approx(drawn_width / drawn_height, rel=0.03)
    assert "Complete Alphabet from Curves" in studio.panel("alphabet")


def test_a_refusal_names_its_cause_and_changes_nothing(studio, home):
    with pytest.raises(RuntimeError, match="Select letters"):
        bpy.ops.wildglyph.complete_alphabet()
    with pytest.raises(RuntimeError, match=r"^Error: \S+absent was not found"):
        bpy.ops.wildglyph.complete_alphabet(filepath=str(home / "absent"))
    assert studio.text.data.font.filepath == "<builtin>"
