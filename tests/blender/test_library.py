"""Importing and exporting styles, and a .blend file that travels without them."""

import zipfile
from dataclasses import replace

import bpy
import numpy as np
import pytest


@pytest.fixture
def style_file(studio, extension, home):  # noqa: ARG001
    """A bundled style under another name."""

    def write(file, like="maple", name="Lava", **changes):
        style = extension.engine.Style.open(like)
        style = replace(style, path=studio.folder / file, card=replace(style.card, name=name), **changes)
        style.save()
        return str(style.path)

    return write


def labels(extension):
    return [entry[1] for entry in extension.blender.styles.entries("fire")[len(extension.engine.bundled_styles()) :]]


def test_namesakes_are_kept_apart_and_the_picker_does_not_shift(studio, extension, style_file):
    settings, first = studio.text.wildglyph, style_file("one.wgstyle")
    for _ in range(2):
        bpy.ops.wildglyph.import_style(filepath=first)
    chosen, entries = settings.style, extension.blender.styles.entries(settings.style)
    assert labels(extension) == ["Lava"]

    studio.select(studio.scene.camera)
    bpy.ops.wildglyph.import_style(filepath=style_file("two.wgstyle", "ivy"))
    bpy.ops.wildglyph.import_style(filepath=style_file("three.wgstyle", name="Ash"))
    assert len(set(labels(extension))) == 3
    assert settings.style == settings.style_picker == chosen
    numbers = {entry[0]: entry[4] for entry in extension.blender.styles.entries(chosen)}
    assert all(numbers[entry[0]] == entry[4] for entry in entries)


def test_damaged_files_are_refused(studio, extension, style_file, home):
    (studio.folder / "text.wgstyle").write_text("not a style")
    for file in (studio.folder / "text.wgstyle", style_file("blind.wgstyle", thumbnail=b"not a picture")):
        with pytest.raises(RuntimeError, match="is damaged"):
            bpy.ops.wildglyph.import_style(filepath=str(file))
    assert not (home / "styles").exists()
    (home / "styles").mkdir(parents=True)
    (studio.folder / "text.wgstyle").rename(home / "styles/text.wgstyle")
    assert labels(extension) == []


def test_export_overwrites_only_when_told_to(studio, extension):
    file = studio.folder / "shared.wgstyle"
    file.write_text("someone's")
    with pytest.raises(RuntimeError, match="exists already"):
        bpy.ops.wildglyph.export_style(filepath=str(studio.folder / "shared"))
    bpy.ops.wildglyph.export_style(filepath=str(file), style="ivy", overwrite=True)
    assert file.read_bytes() == extension.engine.bundled_styles()["ivy"].read_bytes()


def test_file_opened_elsewhere_says_which_style_it_needs(studio, extension, style_file, home, monkeypatch):
    def version(file, like):
        with zipfile.ZipFile(style_file(file, like), "a") as archive:
            archive.writestr("identity", "0123456789ab")
        return archive.filename

    needed, style = "Lava-0123456789ab.wgstyle", "library:Lava-0123456789ab.wgstyle"
    bpy.ops.wildglyph.import_style(filepath=version("trained.wgstyle", "maple"))
    bpy.ops.wildglyph.export_style(filepath=str(studio.folder))
    studio.bake()
    rendered, blend = studio.render(), studio.save("title.blend")

    monkeypatch.setenv("WILDGLYPH_HOME", str(home / "elsewhere"))
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    bpy.ops.wildglyph.import_style(filepath=style_file("namesake.wgstyle", "ivy"))
    settings = studio.text.wildglyph
    assert settings.style == settings.style_picker == style
    assert needed in " ".join(studio.panel("effect"))
    with pytest.raises(RuntimeError, match=f"{needed} is not in your library"):
        bpy.ops.wildglyph.bake()
    assert np.array_equal(studio.render(), rendered)

    bpy.ops.wildglyph.import_style(filepath=str((studio.folder / needed).rename(studio.folder / "renamed.wgstyle")))
    assert studio.draft() is None
    assert extension.blender.preview.state(studio.scene, studio.text).name == "FRESH"

    bpy.ops.wildglyph.import_style(filepath=version("retrained.wgstyle", "sakura"))
    draft = studio.draft()
    assert (settings.style, studio.state()) == (style, "STALE")
    (kept,) = (home / "elsewhere/styles/replaced").iterdir()
    assert kept.read_bytes() == (studio.folder / "trained.wgstyle").read_bytes()
    bpy.ops.wildglyph.import_style(filepath=version("again.wgstyle", "ivy"))
    assert not np.array_equal(studio.draft(), draft)
