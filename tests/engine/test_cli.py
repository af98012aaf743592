import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from wildglyph.cli import main
from wildglyph.engine import Renderer, Shape, Shot
from wildglyph.engine.runtime import import_onnxruntime

without_cuda = pytest.mark.skipif(
    "CUDAExecutionProvider" in import_onnxruntime().get_available_providers(), reason="this onnxruntime has CUDA"
)


def render(folder, *options, text="Hi"):
    return main(["render", text, "--style", "fire", "--size", "200x120", "--out", str(folder), *options])


def test_styles_are_listed_with_their_source(capsys):
    assert main(["styles", "--json"]) == 0
    sources = {card["name"]: card["source"] for card in json.loads(capsys.readouterr().out)}
    assert sources.items() >= {"fire": "clip", "maple": "photo"}.items()


def test_keys_are_joined_linearly_and_a_part_equals_the_whole(tmp_path):
    options = ["--frames", "3-7", "--only", "6-7", "--deformation", "6:1,4:0", "--fps", "30", "--seed", "5"]
    assert render(tmp_path, *options, "--device", "cpu") == 0
    values = {"deformation": (0, 0, 0.5, 1, 1), "first_frame": 3, "fps": 30, "seed": 5}
    whole = Renderer(Shot(shape=Shape.from_text("Hi"), style="fire", size=(200, 120), **values), "cpu")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0006.png", "0007.png"]
    np.testing.assert_array_equal(Image.open(tmp_path / "0007.png"), whole.frame(7))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--frames", "9-2"], "rising range"),
        (["--frames", "1-999999999"], "100,000"),
        (["--only", "2"], "outside the shot"),
        (["--deformation", "1:0,5:1.5"], "0 to 1"),
        (["--deformation", "nan"], "0 to 1"),
        (["--deformation", "1:0,1:1"], "two keys"),
        (["--deformation", "0,5"], "such as 0.6"),
        (["--size", "large"], "1920x1080"),
        (["--height", "700"], "do not fit"),
        (["--style", "lava"], "fire, maple"),
        (["--font", "lost.ttf"], "not found"),
        (["--out", __file__], "Cannot write"),
        pytest.param(["--device", "cuda"], "CUDA is not available", marks=without_cuda),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(tmp_path, capsys, options, cause):
    assert render(tmp_path / "out", *options) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


@without_cuda
def test_auto_says_which_device_runs(tmp_path, capsys):
    assert render(tmp_path) == 0
    assert "Running on the CPU" in capsys.readouterr().out


def test_rendering_imports_neither_torch_nor_bpy_and_leaves_no_telemetry(tmp_path):
    script = """
import os, sys
from wildglyph.cli import main
assert main(["render", "I", "--style", "maple", "--size", "64x64", "--out", sys.argv[1]]) == 0
assert not {"torch", "bpy", "scipy", "wildglyph_training"} & set(sys.modules)
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    home = tmp_path / "home"
    home.mkdir()
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("ORT_", "XDG_"))}
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, env=environment | {"HOME": str(home)})
    assert (tmp_path / "0001.png").is_file()
    assert not list(home.iterdir())
