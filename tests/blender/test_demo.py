"""`make demo`, small."""

import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np


def test_demo_writes_a_video_and_a_scene_with_its_bake(studio, extension, pytestconfig):
    # The demo imports the package by its plain name; here that is the installed extension, with its wheels.
    folders = [Path(module.__file__).parents[1] for module in (extension, sys.modules["PIL"])]
    script = pytestconfig.rootpath / "examples/countdown.py"
    options = ["--width=160", "--fps=2", "--start=1", "--message=", f"--out={studio.folder}"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    del environment["BLENDER_USER_RESOURCES"]
    subprocess.run([sys.executable, script, *options], env=environment, check=True)

    bpy.ops.wm.open_mainfile(filepath=str(studio.folder / "scene.blend"))
    files = studio.files(bpy.data.objects["Title"])
    assert [file.parents[2] for file in files] == [studio.folder] * 4
    video = bpy.data.images.load(str(studio.folder / "video.mp4"))
    assert (video.frame_duration, tuple(video.size)) == (4, (160, 90))
    red = np.reshape(video.pixels[:], (90, 160, 4))[..., 0]
    assert red[:, 60:100].max() > 0.9
    assert 0.05 < red[:5, :20].mean() < 0.3  # The footage shows beside it.
