"""`make demo`, small."""

import os
import subprocess
import sys
from pathlib import Path

import bpy


def test_demo_writes_a_video_and_a_scene_with_its_bake(studio, extension, pytestconfig):
    # The demo imports the package by its plain name; here that is the installed extension, with its wheels.
    folders = [Path(module.__file__).parents[1] for module in (extension, sys.modules["PIL"])]
    command = [
        sys.executable,
        pytestconfig.rootpath / "tools/demo.py",
        "--width=160",
        "--frames=4",
        "--out",
        studio.folder,
    ]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}, check=True)

    bpy.ops.wm.open_mainfile(filepath=str(studio.folder / "demo.blend"))
    files = studio.files(bpy.data.objects["Title"])
    assert [file.parents[2] for file in files] == [studio.folder] * 4
    video = bpy.data.images.load(str(studio.folder / "demo.mp4"))
    assert (video.frame_duration, tuple(video.size)) == (4, (160, 90))
    assert max(video.pixels[:][::4]) > 0.5
