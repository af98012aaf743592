"""Tiny synthetic footage and recipes, so that the trainer's tests need no download."""

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from wildglyph_training.features import BLOCKS, WIDTHS
from wildglyph_training.networks import SketchNet
from wildglyph_training.pipeline import Paths

COMMON = """
batch = 4
lettering = 1
steps = { piece = 2, glyph = 4, predict = 3, texture = 2, detail = 4 }
[look]
core = 0.5
tip = 0.3
"""
RECIPES = {
    "clip": """
[structure]
path = "clip"
[texture]
path = "clip/0.png"
[laying]
spacing = 60
reach = 50
[flow]
rise = 60
churn = 2
""",
    "photo": """
[structure]
path = "photo.png"
ground = [255, 255, 255]
[texture]
path = "photo.png"
ground = [255, 255, 255]
[[pieces]]
path = "photo.png"
ground = [255, 255, 255]
solid = true
marks = [[96, 96, 96, 50]]
[[scatter]]
pieces = [0]
radius = 30
spacing = 30
reach = 30
sway = 0.1
""",
}


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """A folder with a clip, a photo, a recipe for each, and untrained sketch and VGG weights."""
    folder = tmp_path_factory.mktemp("workshop")
    y, x = np.mgrid[-96:96, -96:96]
    (folder / "clip").mkdir()
    for frame in range(7):
        flame = np.clip(3 - 3 * np.hypot((x - 4 * np.sin(y / 9 + frame)) / 18, y / 50), 0, 1)
        Image.fromarray((flame[..., None] * (255, 140, 20)).astype(np.uint8)).save(folder / "clip" / f"{frame}.png")
    leaf = np.hypot(x, y) < 30 + 14 * np.cos(5 * np.arctan2(x, -y))
    Image.fromarray(np.where(leaf[..., None], (200, 30, 40), 255).astype(np.uint8)).save(folder / "photo.png")
    for source, text in RECIPES.items():
        (folder / f"{source}.toml").write_text(f'name = "tiny {source}"\nstir = 2{COMMON}{text}')

    torch.manual_seed(0)
    save_file(SketchNet().state_dict(), folder / "sketch.safetensors")
    weights, inputs = {}, 3
    for block, width in zip(BLOCKS, WIDTHS, strict=True):
        for index in block:
            weights[f"features.{index}.weight"] = torch.randn(width, inputs, 3, 3) / (2 * inputs**0.5)
            weights[f"features.{index}.bias"] = torch.zeros(width)
            inputs = width
    save_file(weights, folder / "vgg.safetensors")
    return folder


@pytest.fixture
def paths(workshop, tmp_path):
    return Paths(
        footage=workshop,
        sketch=workshop / "sketch.safetensors",
        features=workshop / "vgg.safetensors",
        work=tmp_path / "work",
        out=tmp_path / "tiny.wgstyle",
    )
