"""The automatic matte, scale and motion."""

import dataclasses
from functools import partial

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

from wildglyph.engine import WildglyphError
from wildglyph_training.detail import DetailLesson
from wildglyph_training.frames import premultiplied
from wildglyph_training.hub import Hub
from wildglyph_training.networks import DetailNet
from wildglyph_training.own.drafting import draft
from wildglyph_training.own.given import Given
from wildglyph_training.own.motion import Motion
from wildglyph_training.own.segments import segments
from wildglyph_training.own.subject import find_subject
from wildglyph_training.planes import centres
from wildglyph_training.studio import Studio
from wildglyph_training.texture import CROP

Y, X = np.mgrid[-1:1:200j, -1.5:1.5:300j]
CENTRES = ((-0.9, -0.4), (0, 0.35), (0.9, -0.3), (-0.8, 0.55))


def mottle(seed, grain, shape=X.shape):
    plane = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal(shape), (0, 0), grain)
    return plane / plane.std()


def puff(seed=0):
    return np.clip(1.9 - 3 * np.hypot(X / 1.3, Y) + 0.15 * mottle(seed, 5), 0, 1)


def berries():
    return np.max([np.clip(100 * (0.26 - np.hypot(X - x, Y - y)) + 0.5, 0, 1) for x, y in CENTRES], 0)


def garden(seed=0):
    return np.dstack([0.25 + 0.07 * mottle(seed, 4), 0.5 + 0.12 * mottle(seed + 1, 3), 0.2 + 0.05 * mottle(seed, 2)])


def laid(colour, alpha, ground):
    """One opaque frame."""
    rgb = np.multiply(colour, alpha[..., None]) + np.multiply(ground, 1 - alpha[..., None])
    return rgba(rgb, np.ones_like(alpha))


def rgba(colour, alpha):
    planes = np.dstack([np.broadcast_to(colour, (*alpha.shape, 3)), alpha])
    return np.rint(255 * planes.clip(0, 1)).astype(np.uint8)[None]


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def nothing_found(*_):
    return []


SKY = np.dstack([0.25 + 0.12 * Y, 0.45 + 0.12 * Y, 0.8 + 0.05 * Y])


@pytest.mark.parametrize(
    ("colour", "ground", "name"),
    [
        ((0.2, 0.5, 1), (0, 0, 0), "black"),
        ((0.2, 0.5, 1), (0.06, 0.06, 0.06), "black"),
        ((0.1, 0, 0.6), (1, 1, 1), "white"),
        ((0.8, 0, 0.1), (0.93, 0.93, 0.9), "white"),
        ((1, 0.1, 0.6), (0.1, 0.75, 0.2), "plain"),
        ((1, 1, 1), SKY, "plain"),
    ],
)
def test_a_plain_ground_is_keyed_out_and_leaves_no_fringe(colour, ground, name):
    alpha = puff()
    subject = find_subject(laid(colour, alpha, ground), None, nothing_found)
    cut = subject.frames[0] / 255
    assert name in subject.how
    assert subject.glows == (name == "black")
    assert not subject.things
    assert not cut[alpha == 0, 3].any()
    assert cut[alpha == 1, 3].min() > 0.95
    soft = (alpha > 0.3) & (alpha < 0.7)
    assert np.abs(cut[soft, :3] - colour).mean() < 0.1  # The picture's own pixels there are half ground.


def test_transparency_is_the_matte_whatever_colour_hides_under_it():
    frames = rgba(np.where(puff()[..., None] > 0, (0.9, 0.9, 1), garden()), puff())
    subject = find_subject(frames, None, nothing_found)
    np.testing.assert_allclose(premultiplied(subject.frames), premultiplied(frames), atol=0.01)


def test_a_given_matte_replaces_the_automatic_one_and_clears_its_edges():
    alpha, colour = puff(), (0.9, 0.1, 0.7)
    matte = np.rint(255 * alpha).astype(np.uint8)[None]
    cut = find_subject(laid(colour, alpha, garden()), matte, nothing_found).frames[0]
    np.testing.assert_array_equal(cut[..., 3], matte[0])
    assert np.abs(cut[(alpha > 0.4) & (alpha < 0.7), :3] / 255 - colour).mean() < 0.08


@pytest.mark.parametrize(
    ("frames", "level", "cause"),
    [
        (laid((1, 1, 1), 0 * X, (0, 0, 0)), None, "black ground is empty"),
        (laid((1, 1, 1), 0 * X, (1, 1, 1)), None, "white ground is empty"),
        (rgba((1, 0, 0), 0 * X), None, "transparency is empty"),
        (laid((1, 0, 0), puff(), garden()), 0, "given matte is empty"),
        (laid((1, 0, 0), puff(), garden()), 255, "given matte is full"),
        (np.concatenate([rgba(garden(seed), 1 + 0 * X) for seed in range(9)]), None, "Everything in the clip moves"),
    ],
)
def test_an_empty_or_a_full_matte_is_refused_with_advice(frames, level, cause):
    matte = None if level is None else np.full((1, *X.shape), level, np.uint8)
    with pytest.raises(WildglyphError, match=f"{cause}.*give a matte"):
        find_subject(frames, matte, nothing_found)


def test_a_solid_on_black_keeps_its_shading_but_thin_lights_still_glow():
    disc = np.clip(100 * (0.7 - np.hypot(X, Y)), 0, 1)
    solid = find_subject(laid((0.7 + 0.3 * X)[..., None], disc, (0, 0, 0)), None, nothing_found)
    assert (solid.glows, len(solid.things)) == (False, 1)
    assert solid.frames[0, np.hypot(X, Y) < 0.6, 3].min() == 255
    arcs = find_subject(laid((0.8, 0.8, 1), disc * (np.sin(25 * X) > 0.8), (0, 0, 0)), None, nothing_found)
    assert (arcs.glows, arcs.things) == (True, [])


def test_a_glow_stays_translucent_within_a_hard_matte():
    matte = np.uint8(255 * ((puff() > 0) & (X < 0.3)))[None]
    subject = find_subject(laid((0.2, 0.5, 1), puff(), (0, 0, 0)), matte, nothing_found)
    assert subject.glows
    assert not subject.things
    assert np.abs(subject.frames[0, ..., 3] - matte[0] * puff()).mean() < 3


@pytest.mark.parametrize("size", [(64, 64), (900, 64)])
def test_a_small_picture_still_gives_every_network_enough_to_learn_from(size, tmp_path, workshop):
    frames = np.array(Image.fromarray(laid((0.2, 0.5, 1), puff(), (0, 0, 0))[0]).resize(size))[None]
    recipe = draft(find_subject(frames, None, nothing_found), 0, tmp_path, print, name="small")
    studio = Studio(recipe, tmp_path, workshop / "sketch.safetensors", torch.device("cpu"))
    assert DetailLesson(DetailNet(), studio.sharp_pictures(), 1).losses().generator["rebuild"].isfinite()
    assert len(centres(studio.reference()[:, 4:], CROP))
    assert studio.pieces[:, 3].amax((1, 2)).min() > 0.1


def test_sparks_get_more_pieces_than_a_vapour_and_only_a_haze_under_them(tmp_path):
    sparks, vapour = (
        draft(find_subject(laid((0.3, 0.6, 1), alpha, (0, 0, 0)), None, nothing_found), 0, tmp_path, print, name="")
        for alpha in (np.clip(2 * mottle(0, 1) - 5, 0, 1), puff())
    )
    assert sparks.scatter[-1].spacing < vapour.scatter[-1].spacing
    assert max(sparks.look.lightest) < 0.5 < max(vapour.look.lightest)


def test_segment_anything_finds_each_thing_in_a_scene():
    shaded = np.dstack([0.85 + 0.03 * mottle(3, 1), 0.15 + 0.03 * mottle(4, 1), 0.2 + 0 * X])
    subject = find_subject(laid(shaded, berries(), garden()), None, partial(segments, Hub(), torch.device("cpu")))
    assert len(subject.things) == len(CENTRES)
    assert overlap(subject.frames[0, ..., 3] > 127, berries() > 0.5) > 0.88


def test_a_material_that_fills_the_picture_is_cut_into_tufts():
    subject = find_subject(rgba(garden(), 1 + 0 * X), None, nothing_found)
    assert len(subject.things) > 3
    assert 0.05 < subject.frames[..., 3].mean() / 255 < 0.6


@pytest.mark.parametrize("shake", [0, 9])
def test_what_moves_is_parted_from_a_scene_even_if_the_camera_shakes(shake):
    alphas = [np.clip(20 * (0.25 - np.hypot(X - 0.4, Y + step / 12 - 0.5)), 0, 1) for step in range(12)]
    scenes = [np.roll(garden(), shake * step, 1) for step in range(12)]
    frames = np.concatenate([laid((0.9, 0.2, 0.8), *each) for each in zip(alphas, scenes, strict=True)])
    cut = find_subject(frames, None, nothing_found).frames
    assert overlap(cut[..., 3] > 127, np.array(alphas) > 0.5) > 0.85


@pytest.mark.parametrize("frame", [rgba((0.8, 0.1, 0.2), berries()), laid((0.2, 0.5, 1), puff(), (0, 0, 0))])
def test_a_photo_gives_the_same_recipe_at_400_and_at_4000_pixels(frame, tmp_path):
    def drafted(width):
        folder = tmp_path / str(width)
        folder.mkdir()
        Image.fromarray(frame[0]).resize((width, width * 2 // 3), Image.Resampling.BICUBIC).save(folder / "photo.tif")
        given = Given.read(folder / "photo.tif", None, None, None)
        recipe = draft(find_subject(given.frames, None, nothing_found), 0, folder, print, name="photo")
        subject = Image.open(folder / "subject" / "000.png")
        footage = np.multiply(subject.crop(subject.getbbox()).size, recipe.texture.scale)
        tables = [dataclasses.asdict(each) for each in (recipe.look, *recipe.scatter)]
        return [*footage, *(value for table in tables for value in table.values() if isinstance(value, float | int))]

    assert drafted(400) == pytest.approx(drafted(4000), rel=0.06, abs=0.02)


@pytest.mark.parametrize(
    ("right", "down", "rise", "note"),
    [(0, -3, 90, ""), (0, 2, -60, ""), (3, 0, 90, "right"), (-3, 0, 90, "left"), (0, -8, 175, "speed")],
)
def test_a_clip_is_measured_turned_upright_and_slowed_if_it_would_flicker(right, down, rise, note):
    texture = 0.5 + 0.2 * mottle(0, 4, (96, 96))
    frames = np.concatenate([rgba((1, 1, 1), np.roll(texture, (down * at, right * at), (0, 1))) for at in range(12)])
    motion = Motion.of(frames, 30, 1)
    assert motion.rise == pytest.approx(rise, rel=0.15)
    assert note in "".join(motion.notes)
    assert bool(note) == bool(motion.notes)
    assert Motion.of(motion.frames, motion.rate, 1).rise == pytest.approx(rise, rel=0.15)


@pytest.mark.parametrize("form", ["whole", "small", "cropped", "cut-out"])
def test_a_matte_follows_the_crop_in_whatever_form_it_comes(form, tmp_path):
    crop, matte = (30, 20, 200, 190), Image.fromarray(np.uint8(255 * puff()))
    Image.fromarray(rgba(garden(), 1 + 0 * X)[0]).save(tmp_path / "photo.png")
    forms = {"whole": matte, "small": matte.reduce(2), "cropped": matte.crop(crop)}
    forms.get(form, Image.fromarray(rgba((0, 0, 0), puff())[0])).save(tmp_path / "matte.png")
    given = Given.read(tmp_path / "photo.png", tmp_path / "matte.png", crop, None)
    assert np.abs(given.matte[0] - np.float32(matte.crop(crop))).mean() < 1.5


def test_a_matte_of_another_shape_is_refused(tmp_path):
    for name, size in (("photo", (300, 200)), ("matte", (200, 300))):
        Image.new("L", size).save(tmp_path / f"{name}.png")
    with pytest.raises(WildglyphError, match="not the shape of the reference"):
        Given.read(tmp_path / "photo.png", tmp_path / "matte.png", None, None)
