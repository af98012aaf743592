"""The zip, and the add-on's life in Blender."""

import tomllib
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest


def test_zip_has_the_styles_and_wheels_for_both_pythons_but_no_numpy(extension_zip, pytestconfig):
    with zipfile.ZipFile(extension_zip) as archive:
        names = archive.namelist()
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wheels = [Path(name).name.split("-") for name in names if name.endswith(".whl")]

    assert manifest["version"] == project["version"]
    assert {"LICENSE", "models/fire.wgstyle", "models/maple.wgstyle"} <= set(names)
    for package in ("onnxruntime", "pillow"):
        assert {wheel[2] for wheel in wheels if wheel[0] == package} == {"cp311", "cp313"}
    assert not [wheel for wheel in wheels if wheel[0] == "numpy"]
    assert not [name for name in names if "__pycache__" in name]


def test_picker_stores_the_style_by_name(studio):
    settings = studio.text.wildglyph
    assert (settings.style, settings.style_picker) == ("fire", "fire")
    settings.style_picker = "maple"
    bpy.ops.wm.open_mainfile(filepath=str(studio.save("title.blend")))
    assert studio.text.wildglyph.style == "maple"


def test_picker_shows_thumbnails_and_survives_an_unknown_style(studio, extension):
    settings = studio.text.wildglyph
    settings.style = "lava"
    assert settings.style_picker == "lava"

    tooltips = {entry[0]: entry[2] for entry in extension.blender.styles.entries("lava")}
    assert "No style is called lava" in tooltips["lava"]
    thumbnails = [extension.blender.icons._previews[str(file)] for file in extension.engine.bundled_styles().values()]
    assert len(thumbnails) == len(tooltips) - 1
    assert all(np.any(thumbnail.image_pixels[:]) for thumbnail in thumbnails)


def test_operators_need_a_text_object(studio):
    bpy.context.view_layer.objects.active = studio.scene.camera
    with pytest.raises(RuntimeError, match="Select a Text object"):
        bpy.ops.wildglyph.bake()


def test_baked_scene_renders_the_same_with_the_add_on_disabled(studio, extension):
    studio.bake(1, 3)
    expected = studio.render(3)
    file = studio.save("title.blend")
    bpy.ops.preferences.addon_disable(module=extension.__name__)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(file), use_scripts=False)
        assert not hasattr(studio.text, "wildglyph")
        assert expected[..., 3].max() > 0.8
        assert np.array_equal(studio.render(3), expected)
    finally:
        bpy.ops.preferences.addon_enable(module=extension.__name__)


def test_removing_the_effect_restores_the_text(studio):
    plain = studio.render()
    studio.bake()
    bpy.context.view_layer.objects.active = studio.text.children[0]
    bpy.ops.wildglyph.remove()

    assert np.array_equal(studio.render(), plain)
    assert bpy.context.object == studio.text
    assert not studio.text.wildglyph.enabled
    assert [*studio.text.children, *bpy.data.meshes, *bpy.data.materials] == []


def test_preferences_choose_the_device_and_say_which_work(studio, extension):
    preferences = bpy.context.preferences.addons[extension.__name__].preferences
    assert bpy.ops.wildglyph.check_devices() == {"FINISHED"}
    findings = " ".join(extension.blender.preferences.findings)
    assert "ms on the CPU" in findings
    assert "WebGPU" in findings
    assert "provider cannot be loaded" not in findings  # The zip brings it.
    preferences.device = "cpu"
    try:
        studio.bake()
    finally:
        preferences.device = "auto"
    assert studio.text.wildglyph.last_bake.endswith("Running on the CPU.")
