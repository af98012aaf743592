"""A bake that cannot finish says why, and leaves the last one whole."""

import contextlib
import shutil
import time
import zipfile
from pathlib import Path

import bpy
import pytest

FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf")


@pytest.fixture
def last_bake_stays_whole(studio):
    studio.save("title.blend")
    before = {file: file.read_bytes() for file in studio.bake()}
    yield
    assert {file: file.read_bytes() for file in studio.files()} == before
    assert len(list((studio.folder / "wildglyph_bakes").iterdir())) == 1


@pytest.fixture
def long_bake(studio, extension):
    """A bake that has written some of its frames, as the modal operator holds it."""
    studio.scene.frame_end = 2000
    with contextlib.closing(extension.blender.bake.Bake(bpy.context, studio.text)) as bake:
        while not bake.progress:
            assert not bake.poll()
            time.sleep(0.02)
        yield bake


def finish(bake):
    while not bake.poll():
        time.sleep(0.02)


def refused(message):
    with pytest.raises(RuntimeError, match=message) as caught:
        bpy.ops.wildglyph.bake()
    assert len(str(caught.value).strip().splitlines()) == 1


@pytest.mark.usefixtures("last_bake_stays_whole")
def test_text_with_nothing_to_draw(studio):
    for body in ("", " \n "):
        studio.text.data.body = body
        refused("is empty")
    studio.text.data.body, studio.text.data.fill_mode = "A", "NONE"
    refused("Fill Mode")


@pytest.mark.usefixtures("last_bake_stays_whole")
def test_missing_or_damaged_font(studio):
    file = Path(shutil.copy(FONT, studio.folder))
    studio.text.data.font = bpy.data.fonts.load(str(file))
    file.write_bytes(b"not a font")
    refused("font .* cannot be read")
    file.unlink()
    refused("font .* is missing")


def test_packed_or_unused_font_needs_no_file(studio):
    regular, bold = (Path(shutil.copy(FONT, studio.folder / name)) for name in ("regular.ttf", "bold.ttf"))
    studio.text.data.font = bpy.data.fonts.load(str(regular))
    studio.text.data.font_bold = bpy.data.fonts.load(str(bold))
    studio.text.data.font.pack()
    regular.unlink()
    bold.unlink()
    assert studio.read(studio.bake()[0])[..., 3].any()


@pytest.mark.usefixtures("last_bake_stays_whole")
def test_unknown_or_damaged_style(studio, extension):
    studio.text.wildglyph.style = "lava"
    refused("No style is called lava")

    fire, damaged = extension.engine.bundled_styles()["fire"], studio.folder / "damaged.wgstyle"
    studio.text.wildglyph.style = "//damaged.wgstyle"
    damaged.write_bytes(fire.read_bytes()[:1000])
    refused("damaged.wgstyle is damaged")

    with zipfile.ZipFile(fire) as whole, zipfile.ZipFile(damaged, "w") as archive:
        for name in whole.namelist():
            archive.writestr(name, b"not a network" if name.endswith(".onnx") else whole.read(name))
    refused("damaged.wgstyle is damaged")


def test_folder_that_cannot_be_made(studio):
    studio.save("title.blend")
    (studio.folder / "wildglyph_bakes").write_text("in the way")
    refused("Cannot make a folder")
    assert not studio.text.hide_render


@pytest.mark.usefixtures("last_bake_stays_whole")
def test_cancelling_stops_the_worker(long_bake):
    assert not bpy.ops.wildglyph.bake.poll()
    long_bake.close()
    assert long_bake._worker._process.poll() is not None
    assert bpy.ops.wildglyph.bake.poll()


@pytest.mark.usefixtures("last_bake_stays_whole")
def test_worker_that_crashes(long_bake, extension):
    long_bake._worker._process.kill()
    with pytest.raises(extension.engine.WildglyphError, match="stopped unexpectedly"):
        finish(long_bake)


def test_worker_ends_when_blender_stops_listening(long_bake):
    process = long_bake._worker._process
    process.stdout.close()
    assert process.wait() != 0


def test_text_deleted_during_the_bake(studio, extension):
    studio.save("title.blend")
    with contextlib.closing(extension.blender.bake.Bake(bpy.context, studio.text)) as bake:
        bpy.data.objects.remove(studio.text)
        with pytest.raises(extension.engine.WildglyphError, match="deleted"):
            finish(bake)
    assert not list((studio.folder / "wildglyph_bakes").iterdir())
