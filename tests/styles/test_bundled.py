"""What the bundled styles promise. `wildglyph-train evaluate` measures more."""

import io
import json
from dataclasses import asdict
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
from wildglyph.engine.fields import REACH, dilate, signed_distance
from wildglyph.engine.session import Session
from wildglyph_training import evaluation as scores
from wildglyph_training.evaluation.artists import Take, styled
from wildglyph_training.evaluation.flow import Movement
from wildglyph_training.evaluation.sharpness import Enlargement, fine_detail
from wildglyph_training.evaluation.words import Word
from wildglyph_training.frames import premultiplied
from wildglyph_training.lettering import FONTS
from wildglyph_training.recipe import Recipe

every_style = pytest.mark.parametrize("style", bundled_styles())
CLIPS = [name for name in bundled_styles() if Style.open(name).card.source == "clip"]
SESSION = Session("cpu")


def frames(style, deformation, count=1, text="B6", **values):
    shot = Shot(shape=Shape.from_text(text), style=style, deformation=(deformation,) * count, **values)
    renderer = Renderer(shot, SESSION)
    return np.stack([renderer.frame(number) for number in shot.frames])


def holes(pixels):
    """How many counters there are, leaving out chinks between leaves or flames."""
    image, count = Image.fromarray(np.uint8(pixels[..., 3] > 127)).copy(), -1  # The outside is not one.
    while len(clear := np.argwhere(np.asarray(image) == 0)):
        ImageDraw.floodfill(image, clear[0, ::-1].tolist(), 1)
        count += len(clear) - (np.asarray(image) == 0).sum() > 120
    return count


def test_there_are_eight_styles_and_three_of_them_flow():
    assert len(bundled_styles()) >= 8
    assert CLIPS == ["fire", "smoke", "water"]
    assert "simulated" in Style.open("water").card.credit


@every_style
def test_the_file_is_small_credited_and_built_from_the_recipe_beside_it(style):
    opened = Style.open(style)
    assert opened.path.stat().st_size < 4e6
    assert any(licence in opened.card.credit for licence in ("MIT", "CC0", "public domain"))
    assert Image.open(io.BytesIO(opened.thumbnail)).getbbox()
    recipe = Recipe.load(opened.path.with_suffix(".toml"))
    assert json.dumps(asdict(Recipe.of(opened.card.training["recipe"]))) == json.dumps(asdict(recipe))


@every_style
@pytest.mark.parametrize(("text", "face"), [("R8", None), ("Wa", "LiberationSerif-Bold.ttf")])
def test_the_outline_moves_further_at_each_third(style, text, face):
    masks = scores.response(styled(style, SESSION), [0, 1 / 3, 2 / 3, 1], text, face)
    moved = [scores.difference(masks[0], mask) for mask in masks]
    assert min(np.diff(moved)) >= 0.03
    assert moved[-1] >= 0.25


@every_style
def test_deformation_has_no_jumps(style):
    masks = scores.response(styled(style, SESSION), np.linspace(0, 1, 11).tolist(), "5")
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
    assert scores.legibility(styled(style, SESSION), 0.5) >= 0.9


@every_style
@pytest.mark.parametrize("values", [{"size": (600, 400)}, {"size": (960, 540), "height": 450}])
def test_alpha_is_zero_away_from_the_letters_and_at_the_border(style, values):
    (clean,), wild = frames(style, 0, **values), frames(style, 1, 4, **values)
    assert not wild[:, [0, -1]].any()
    assert not wild[:, :, [0, -1]].any()
    cap = values.get("height", 196)
    reach = round(REACH * cap / 192)
    assert not wild[:, signed_distance(clean[..., 3] / np.float32(255), reach + 1) < -reach].any()


@every_style
@pytest.mark.parametrize("size", [(400, 270), (1280, 900)])
def test_soft_edges_have_the_styles_own_colour_not_black_or_white(style, size):
    (pixels,) = frames(style, 0.7, size=size)
    edge, body = (
        pixels[mask][:, :3] for mask in ((pixels[..., 3] > 16) & (pixels[..., 3] < 128), pixels[..., 3] >= 128)
    )
    assert (edge.max(1) < 0.6 * np.percentile(body.max(1), 2)).mean() < 0.01
    assert (edge.min(1) > np.percentile(body.min(1), 98) + 30).mean() < 0.02


@every_style
@pytest.mark.parametrize(
    "word",
    [
        Word("ö", "Cantarell-Light.otf"),
        Word("B", "LeagueSpartan-Black.otf"),
        Word("e", "DancingScript-Regular.otf"),
        Word("国", "wqy-microhei.ttc"),
    ],
    ids=["light", "heavy", "script", "Chinese"],
)
def test_strokes_stay_whole_and_counters_open_in_any_type(style, word):
    take = Take(word, 0.5)
    (pixels,), depth = styled(style, SESSION)(take), signed_distance(take.ink / np.float32(255))
    middle = (depth > 0) & (depth >= dilate(depth, 1) - 0.3)
    hollow = (depth < -5) & (depth <= 0.8 - dilate(-depth, 2))  # Along the middle of each gap.
    assert (pixels[middle, 3] > 90).mean() > 0.95
    assert (pixels[hollow & (depth > -40), 3] < 128).mean() > 0.8


@every_style
def test_a_large_frame_is_its_draft_with_finer_detail(style):
    take = Take(Word("r"), 0.5, cap=700, canvas=(800, 1100))
    each = Enlargement.draw(styled(style, SESSION), take)
    assert each.scores(each.large)["draft_error"] < 0.06
    assert fine_detail(each.large) > 1.1 * fine_detail(each.lanczos)


@every_style
def test_motion_is_smooth_and_reaches_the_inside_of_the_letters(style):
    take = Take(Word("S"), 0.5, (0, 1 / 24, 2), cap=96)
    now, near, far = premultiplied(styled(style, SESSION)(take))
    assert 0 < np.abs(near - now).sum() < 0.7 * np.abs(far - now).sum()
    assert np.abs(far - now)[signed_distance(take.ink / np.float32(255)) > 3].mean() > 0.01


@pytest.mark.parametrize("style", CLIPS)
def test_a_clip_style_flows_the_way_its_card_says(style):
    card = Style.open(style).card
    film = styled(style, SESSION)(Take(Word("S"), 0.5, tuple(np.arange(16) / card.rate)))
    flow = Movement.of(film, card.rate, streaming=True).scores()
    assert flow["direction"] == pytest.approx(90 if card.flow.rise > 0 else 270, abs=20)
    assert 0.4 < flow["pace"] / abs(card.flow.rise) < 1.6


@every_style
def test_the_painted_picture_has_no_checkerboard(style):
    noise = np.random.default_rng(0).standard_normal((4, 1, 1), np.float32).repeat(64, 1).repeat(64, 2)
    flat = np.full((1, 64, 64), 12, np.float32)
    picture = SESSION.runtime(style).run("texture", structure=flat, shape=flat, noise=noise, deformation=0.5)
    phases = picture[:, 16:48, 16:48].reshape(4, 16, 2, 16, 2).mean((1, 3))
    assert np.ptp(phases, (1, 2)).max() < 1 / 255


@every_style
def test_a_countdown_is_readable_in_the_middle_of_every_second(style):
    labels = number_labels(9, 0)
    starts, last = Timing().plan(len(labels), 1, 24)
    cues = Cues(tuple(set_numbers(labels, Shape.from_line)), starts, MORPH)
    renderer = Renderer(Shot(shape=cues, style=style, size=(200, 256), deformation=(0.6,) * last, swell=0.5), SESSION)
    middles = [renderer.frame(start + 12) for start in starts]
    clean = [np.asarray(shape.ink(renderer.shot.cap_pixels, (100, 128), (200, 256))) > 127 for shape in cues.shapes]
    nearest = [np.argmin([scores.difference(pixels[..., 3] > 127, mask) for mask in clean]) for pixels in middles]
    assert nearest == list(range(10))
    assert list(map(holes, middles)) == [1, 2, 0, 1, 0, 1, 0, 0, 0, 1]


def test_fire_burns_evenly_for_a_thousand_frames():
    motion = scores.motion("fire", 0.7, 1000, "8")
    pace, apart = motion.change[:, 0], motion.change.mean(0)
    assert np.ptp(motion.area) < 0.1 * motion.area.mean()
    assert np.ptp(pace) < 0.25 * pace.mean()
    assert 0.03 < apart[0] < 0.8 * apart[-1]
    assert (np.diff(apart) > -0.005).all()  # A strobe would bring the outline back after some number of frames.
    assert motion.flicker < 0.02


def test_flames_rise_and_the_texture_goes_at_the_clips_pace():
    outline, inside = scores.rise("fire", 0.6)
    assert outline >= 2
    assert inside == pytest.approx(Style.open("fire").card.flow.rise / 24, abs=2)


@pytest.mark.parametrize("style", ["maple", "ivy", "sakura", "cloud"])
def test_photo_styles_stir_gently(style):
    masks = frames(style, 0.6, 25, "S", size=(200, 270))[..., 3] > 127
    later = scores.difference(masks[0], masks[-1])
    assert 0.01 < later < 0.3
    assert 0 < max(scores.difference(*pair) for pair in pairwise(masks)) < 0.3 * later
