"""Builds the real zip, installs it in a Blender with an empty user folder, and resets the scene for each test."""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

USER_FOLDER = tempfile.TemporaryDirectory(prefix="wildglyph-blender-")
os.environ["BLENDER_USER_RESOURCES"] = USER_FOLDER.name  # Read when bpy is imported.
os.environ["WILDGLYPH_HOME"] = str(Path(USER_FOLDER.name, "wildglyph"))

import bpy  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
EXTENSION = "bl_ext.user_default.wildglyph"


class Layout:
    """Stands in for a UILayout, which needs a window. It collects the words, and checks the calls against Blender's."""

    def __init__(self):
        self.words = []

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert options.keys() <= set(parameters.keys())
            assert options.get("icon", "NONE") == "NONE" or options["icon"] in parameters["icon"].enum_items
            if name == "operator":
                module, operator = arguments[0].split(".")
                getattr(getattr(bpy.ops, module), operator).get_rna_type()
            self.words.append(options.get("text") or "")
            return self

        return call


class Studio:
    """A Text object in front of a camera, and a designer's ways of looking at it."""

    def __init__(self, folder, addon):
        self.folder, self.addon = folder, addon
        scene = self.scene
        scene.frame_start = scene.frame_end = 1
        scene.render.resolution_x, scene.render.resolution_y = 160, 96
        scene.render.engine = "CYCLES"
        scene.render.film_transparent = True
        scene.render.dither_intensity = 0
        scene.render.image_settings.color_mode = "RGBA"
        scene.cycles.samples = 8
        scene.cycles.use_denoising = False
        scene.eevee.taa_render_samples = 4
        bpy.ops.object.camera_add(location=(0, 0, 5), rotation=(0, 0, 0))
        scene.camera = bpy.context.object
        scene.camera.data.type = "ORTHO"
        scene.camera.data.ortho_scale = 3
        bpy.ops.object.text_add()
        curve = self.text.data
        curve.body, curve.offset, curve.align_x, curve.align_y = "FL", 0.02, "CENTER", "CENTER"
        bpy.ops.wildglyph.add()

    # Looked up each time, because opening a file or undoing replaces them.
    @property
    def scene(self):
        return bpy.context.scene

    @property
    def text(self):
        return bpy.data.objects["Text"]

    def image(self, text=None):
        (plane,) = [child for child in (text or self.text).children if child.wildglyph.is_plane]
        return plane.active_material.node_tree.nodes["Wildglyph Frames"].image

    def files(self, text=None):
        """The frames of the bake that is showing, and any stray file beside them."""
        folder = Path(bpy.path.abspath(self.image(text).filepath)).resolve().parent
        return sorted(file for file in folder.iterdir() if file.is_file())

    def bake(self, start=None, end=None):
        if start is not None:
            self.scene.frame_start, self.scene.frame_end = start, end
        assert bpy.ops.wildglyph.bake() == {"FINISHED"}
        return self.files(self.addon.blender.properties.text_of(bpy.context.object))

    def render(self, frame=1, engine="CYCLES"):
        if engine == "EEVEE":
            engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
        self.scene.render.engine = engine
        self.scene.frame_set(frame)
        bpy.ops.render.render()
        file = self.folder / "render.png"
        bpy.data.images["Render Result"].save_render(str(file))
        return self.read(file)

    def shot(self, text=None):
        """What a bake would be made from, and the corners of its canvas."""
        return self.addon.blender.sampling.sample_shot(bpy.context, text or self.text)

    def as_seen(self, pixels, corners, text):
        """A frame where the studio's camera, which looks straight down, would see it on its plane."""
        from PIL import Image

        render, span = self.scene.render, self.scene.camera.data.ortho_scale
        size = np.array((render.resolution_x, render.resolution_y))
        bpy.context.view_layer.update()
        placed = np.array([(text.matrix_world @ corner - self.scene.camera.location).xy for corner in corners])
        bottom_left, _, top_right, top_left = placed / span * size.max() * (1, -1) + size / 2
        steps = np.array([(top_right - top_left) / pixels.shape[1], (bottom_left - top_left) / pixels.shape[0]])
        back = np.linalg.inv(steps.T)
        affine = np.column_stack([back, -back @ top_left]).ravel()
        picture = Image.fromarray(pixels).transform(tuple(size), Image.AFFINE, affine, Image.BILINEAR)
        return np.asarray(picture) / 255

    def artwork(self, text=None, frames=(1,)):
        """The effect's clean artwork on each frame, as the camera would see it. It needs no network, so it is quick."""
        text = text or self.text
        text.wildglyph.style, text.wildglyph.clean = "maple", 1
        shot, corners = self.shot(text)
        renderer = self.addon.engine.Renderer(shot)
        return [self.as_seen(renderer.frame(frame), corners, text) for frame in frames]

    def state(self, text=None):
        """UNBAKED, FRESH, STALE or MISSING."""
        return self.addon.blender.staleness.bake_state(self.scene, text or self.text).name

    def draft(self, text=None):
        """Run the preview as its timer would, until it rests. Returns the draft's pixels, if one is showing."""
        deadline = time.monotonic() + 120
        while wait := self.addon.blender.preview.tick():
            assert time.monotonic() < deadline
            time.sleep(wait)
        image = self.addon.blender.viewport.draft_image(text or self.text)
        return image and np.array(image.pixels[:]).reshape(*image.size[:][::-1], 4)[::-1]

    @staticmethod
    def panel(name):
        """The words in one of the sidebar's panels."""
        panel, layout = getattr(bpy.types, f"WILDGLYPH_PT_{name}"), Layout()
        preferences = SimpleNamespace(system=SimpleNamespace(ui_scale=1))
        context = SimpleNamespace(
            **bpy.context.copy() | {"region": SimpleNamespace(width=900), "preferences": preferences}
        )
        panel.draw(SimpleNamespace(layout=layout), context)
        return layout.words

    @staticmethod
    def select(*objects):
        """The first becomes active."""
        bpy.ops.object.select_all(action="DESELECT")
        for obj in objects:
            obj.select_set(True)
        bpy.context.view_layer.objects.active = objects[0]

    @staticmethod
    def key(struct, name, values):
        for frame, value in values.items():
            setattr(struct, name, value)
            struct.keyframe_insert(name, frame=frame)

    @staticmethod
    def overlap(one, other):
        """Of two pictures' ink, from 0 to 1."""
        one, other = one[..., 3] > 0.5, other[..., 3] > 0.5
        return (one & other).sum() / (one | other).sum()

    @staticmethod
    def box(picture):
        """Left, top, right and bottom of the ink, in pixels."""
        rows, columns = np.nonzero(picture[..., 3] > 0.5)
        return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])

    def save(self, name):
        file = self.folder / name
        bpy.ops.wm.save_as_mainfile(filepath=str(file))
        return file

    @staticmethod
    def read(file):
        """(height, width, 4) sRGB from 0 to 1, straight alpha."""
        from PIL import Image  # From the zip's wheels.

        with Image.open(file) as image:
            return np.asarray(image) / 255

    @staticmethod
    def paint(file, pixels):
        """Replace a baked frame by a flat colour or a picture, so that a render shows which file it used, and how."""
        from PIL import Image

        Image.fromarray(np.array(pixels, np.uint8, ndmin=3)).save(file)


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    platform = {"linux": "linux-x64", "darwin": "macos-arm64", "win32": "windows-x64"}[sys.platform]
    subprocess.run(
        [sys.executable, ROOT / "tools/build_extension.py", "--platform", platform, "--out", out], check=True
    )
    (file,) = out.iterdir()
    return file


@pytest.fixture(scope="session")
def extension(extension_zip):
    """The installed package."""
    bpy.ops.extensions.package_install_files(filepath=str(extension_zip), repo="user_default", enable_on_install=True)
    yield importlib.import_module(EXTENSION)
    bpy.ops.preferences.addon_disable(module=EXTENSION)  # bpy 4.5 hangs at exit with classes still registered.
    USER_FOLDER.cleanup()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A folder of the test's own for the style library, trainings and the trainer."""
    monkeypatch.setenv("WILDGLYPH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def studio(extension, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    return Studio(tmp_path, extension)
