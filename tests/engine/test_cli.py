import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from wildglyph.cli import main
from wildglyph.engine import Renderer, Shape, Shot
from wildglyph.engine.devices import import_onnxruntime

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
        (["--height", "0"], "above 0"),
        (["--speed", "9"], "0 to 4"),
        (["--direction", "inf"], "degrees"),
        (["--colour", "blau"], "#ff8800"),
        (["--image", "logo.png"], "not allowed"),
        (["--texture", "lava"], "fire, ivy"),
        (["--style", "lava"], "fire, ivy"),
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


def heights(folder, *frames):
    boxes = [
        Image.open(folder / f"{frame:04}.png").getchannel("A").point(lambda a: a > 127).getbbox() for frame in frames
    ]
    return [bottom - top for _, top, _, bottom in boxes]


def sequence(folder, *words):
    return main([*words, "--style", "maple", "--size", "160x90", "--out", str(folder), "--deformation", "0"])


@pytest.mark.parametrize(("fps", "last"), [("24", 264), ("25", 275), ("29.97", 330)])
def test_ten_to_zero_lasts_eleven_seconds(tmp_path, capsys, fps, last):
    assert sequence(tmp_path, "countdown", "10", "0", "--fps", fps, "--only", str(last)) == 0
    assert sequence(tmp_path, "countdown", "10", "0", "--fps", fps, "--only", str(last + 1)) != 0
    assert f"1 to {last}." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--fps", "1e300"], "frame rate"),
        (["--anchor", "9" * 30], "not a frame"),
        (["--deformation", "9" * 400 + ":1"], "not a frame"),
        (["--markers", "1,9"], "a marker each"),
        (["--seconds", "1e6"], "100,000"),
        (["--size", "0x0"], "canvas"),
    ],
)
def test_a_countdown_refuses_nonsense_in_one_line(tmp_path, capsys, options, cause):
    assert main(["countdown", "3", "0", "--style", "fire", "--out", str(tmp_path), *options]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_numbers_share_a_scale_and_each_message_or_word_has_its_own_fit(tmp_path):
    timing = ["--fps", "4", "--morph", "0"]
    assert sequence(tmp_path / "count", "countdown", "100", "3", "--step", "97", "--message", "HEH HEH", *timing) == 0
    assert sequence(tmp_path / "words", "words", "H", "HEH HEH", "--bpm", "120", *timing) == 0
    assert sequence(tmp_path / "title", "render", "HEH HEH") == 0
    hundred, three, message = heights(tmp_path / "count", 1, 5, 24)
    assert hundred == three
    assert [message] == heights(tmp_path / "title", 1) == heights(tmp_path / "words", 4)
    assert heights(tmp_path / "words", 2)[0] > 1.5 * message


def test_a_logo_with_keys_in_another_format(tmp_path):
    Shape.from_text("O", colour=(0, 0, 1)).artwork(50, (40, 40), (80, 80)).save(tmp_path / "logo.png")
    keys = ["--frames", "1-3", "--reveal", "1:0,2:1", "--clean", "2:0,3:1", "--format", "png16", "--matte"]
    assert sequence(tmp_path, "render", "--image", str(tmp_path / "logo.png"), *keys) == 0
    empty, styled, clean = (np.asarray(Image.open(tmp_path / f"000{frame}.png")) for frame in (1, 2, 3))
    assert not empty.any()
    assert [pixels[pixels[..., 3] > 200, :3].mean(0).argmax() for pixels in (styled, clean)] == [0, 2]
    assert len(list((tmp_path / "matte").iterdir())) == 3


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
