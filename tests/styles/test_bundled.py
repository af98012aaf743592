"""What the bundled styles promise. `wildglyph-train evaluate` measures more."""

import io
import json
from dataclasses import asdict, fields
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageDraw

from wildglyph.engine import (
    MORPH,
    Cues,
    Renderer,
    Shape,
    Shot,
    Style,
    Timing,
    bundled_styles,
    number_labels,
    set_numbers,
)
from wildglyph.engine.fields import REACH, signed_distance
from wildglyph_training import evaluation as scores
from wildglyph_training.lettering import FONTS
from wildglyph_training.recipe import Recipe

every_style = pytest.mark.parametrize("style", bundled_styles())


def frames(style, deformation, count=1, text="B6", **values):
    shot = Shot(shape=Shape.from_text(text), style=style, deformation=(deformation,) * count, **values)
    renderer = Renderer(shot, "cpu")
    return np.stack([renderer.frame(number) for number in shot.frames])


def holes(pixels):
    """How many counters there are, leaving out chinks between leaves or flames."""
    image, count = Image.fromarray(np.uint8(pixels[..., 3] > 127)).copy(), -1  # The outside is not one.
    while len(clear := np.argwhere(np.asarray(image) == 0)):
        ImageDraw.floodfill(image, clear[0, ::-1].tolist(), 1)
        count += len(clear) - (np.asarray(image) == 0).sum() > 120
    return count


@every_style
def test_the_file_is_small_credited_and_built_from_the_recipe_beside_it(style):
    opened = Style.open(style)
    assert opened.path.stat().st_size < 4e6
    assert "MIT" in opened.card.credit or "CC0" in opened.card.credit
    assert Image.open(io.BytesIO(opened.thumbnail)).getbbox()
    recipe = Recipe.load(opened.path.with_suffix(".toml"))
    defaults = {field.name: field.default for field in fields(Recipe)}
    assert defaults | opened.card.training["recipe"] == json.loads(json.dumps(asdict(recipe)))


@every_style
@pytest.mark.parametrize(("text", "face"), [("R2D8", None), ("Wax", "LiberationSerif-Bold.ttf")])
def test_the_outline_moves_further_at_each_third(style, text, face):
    masks = scores.response(style, [0, 1 / 3, 2 / 3, 1], text, face)
    moved = [scores.difference(masks[0], mask) for mask in masks]
    assert min(np.diff(moved)) >= 0.03
    assert moved[-1] >= 0.25


@every_style
def test_deformation_has_no_jumps(style):
    masks = scores.response(style, np.linspace(0, 1, 21).tolist(), "5")
    steps = [scores.difference(*pair) for pair in pairwise(masks)]
    assert max(steps) < 0.5 * scores.difference(masks[0], masks[-1])


@every_style
def test_letters_are_clean_at_zero(style):
    ink = Shape.from_text("B6").coverage
    size = (ink.shape[1] + 80, ink.shape[0] + 80)
    alpha = frames(style, 0, size=size, height=192)[0, ..., 3]
    assert scores.difference(alpha > 127, np.pad(ink, 40) > 127) < 0.01


@every_style
def test_tesseract_reads_unseen_faces_at_a_half(style):
    assert not set(scores.FACES) & set(FONTS)
    assert scores.legibility(style, 0.5) >= 0.9


@every_style
@pytest.mark.parametrize("values", [{"size": (600, 400)}, {"size": (960, 540), "height": 450}])
def test_alpha_is_zero_away_from_the_letters_and_at_the_border(style, values):
    (clean,), wild = frames(style, 0, **values), frames(style, 1, 12, **values)
    assert not wild[:, [0, -1]].any()
    assert not wild[:, :, [0, -1]].any()
    cap = values.get("height", 196)
    reach = round(REACH * cap / 192)
    assert not wild[:, signed_distance(clean[..., 3] / np.float32(255), reach + 1) < -reach].any()


@every_style
@pytest.mark.parametrize("size", [(400, 270), (1280, 900)])
def test_soft_edges_have_the_styles_own_colour_not_black_or_white(style, size):
    (pixels,) = frames(style, 0.7, size=size)
    edge = pixels[(pixels[..., 3] > 16) & (pixels[..., 3] < 200)][:, :3].astype(int)
    assert (edge.max(1) < 75).mean() < 0.01
    assert (edge.min(1) > 170).mean() < 0.02


@every_style
def test_a_countdown_is_readable_in_the_middle_of_every_second(style):
    labels = number_labels(9, 0)
    starts, last = Timing().plan(len(labels), 1, 24)
    cues = Cues(tuple(set_numbers(labels, Shape.from_line)), starts, MORPH)
    renderer = Renderer(Shot(shape=cues, style=style, size=(200, 256), deformation=(0.6,) * last, swell=0.5), "cpu")
    middles = [renderer.frame(start + 12) for start in starts]
    clean = [np.asarray(shape.ink(renderer.shot.cap_pixels, (100, 128), (200, 256))) > 127 for shape in cues.shapes]
    nearest = [np.argmin([scores.difference(pixels[..., 3] > 127, mask) for mask in clean]) for pixels in middles]
    assert nearest == list(range(10))
    assert list(map(holes, middles)) == [1, 2, 0, 1, 0, 1, 0, 0, 0, 1]


def test_fire_burns_evenly_for_a_thousand_frames():
    motion = scores.motion("fire", 0.7, 1000)
    pace, apart = motion.change[:, 0], motion.change.mean(0)
    assert np.ptp(motion.area) < 0.1 * motion.area.mean()
    assert np.ptp(pace) < 0.25 * pace.mean()
    assert 0.03 < apart[0] < 0.8 * apart[-1]
    assert (np.diff(apart) > -0.005).all()  # A strobe would bring the outline back after some number of frames.
    assert motion.flicker < 0.02


def test_flames_rise_and_the_texture_goes_with_them():
    outline, inside = scores.rise("fire", 0.6)
    assert outline >= 2
    assert abs(inside - outline) <= 2


def test_maple_stirs_gently():
    masks = frames("maple", 0.6, 49, size=(400, 270))[..., 3] > 127
    later = scores.difference(masks[0], masks[-1])
    assert 0.02 < later < 0.3
    assert 0 < max(scores.difference(*pair) for pair in pairwise(masks)) < 0.3 * later
