"""Each measure on frames whose answer is known, and one small evaluation."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageFont

from wildglyph.engine import Card, Style
from wildglyph.engine.session import Session
from wildglyph_training.cli import main
from wildglyph_training.evaluation import FACES, film, legibility, pictures, read, run, table
from wildglyph_training.evaluation.artists import Take, styled
from wildglyph_training.evaluation.deformation import PROBE, response_scores
from wildglyph_training.evaluation.distributions import sliced_wasserstein
from wildglyph_training.evaluation.film import Film
from wildglyph_training.evaluation.flow import Movement, boiling
from wildglyph_training.evaluation.likeness import COARSE_LAYERS, ResNet, distance
from wildglyph_training.evaluation.rivals import clipped, interpolated, most_solid
from wildglyph_training.evaluation.sharpness import Enlargement
from wildglyph_training.evaluation.table import Report
from wildglyph_training.evaluation.words import FEW, WORDS, Word
from wildglyph_training.frames import premultiplied
from wildglyph_training.lettering import FONTS

DISC = np.hypot(*np.mgrid[-48:48, -48:48]) < 30


def mottle(seed=0, shape=(96, 96), grain=2):
    plane = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal(shape), (0, 0), grain)
    return (128 + 45 * plane / plane.std()).clip(0, 255)


def rgba(brightness, alpha):
    return np.stack(np.broadcast_arrays(brightness, brightness, brightness, alpha), -1).astype(np.uint8)


def streaming(step, count=24):
    """A pattern that goes up by `step` pixels a frame, behind a disc that stands still."""
    return np.stack([rgba(np.roll(mottle(), -step * index, 0), DISC * 255) for index in range(count)])


def plain(take, opacity=1):
    return np.stack([rgba(255, take.ink * opacity)] * len(take.seconds))


def test_there_are_a_hundred_characters_in_unseen_families():
    assert sum(len(word.text.replace(" ", "")) for word in WORDS) >= 100
    ours, trained = ({ImageFont.truetype(face).getname()[0] for face in faces if face} for faces in (FACES, FONTS))
    assert not ours & trained


def test_translucent_text_is_read_and_an_empty_frame_is_not():
    assert legibility(lambda take: plain(take, 0.3), 0, FEW[:3]) == 1
    assert legibility(lambda take: plain(take, take.word != FEW[0]), 0, FEW[:3]) == pytest.approx(8 / 11)
    assert read(np.zeros((40, 90, 4), np.uint8)) == ""


def test_a_response_that_comes_all_at_once_is_uneven():
    even, sudden = (
        response_scores([np.arange(100) < width for width in widths]) for widths in ((100, 80, 60), (100, 60, 60))
    )
    assert even == pytest.approx({"response": 0.4, "unevenness": 0, "least_step": 1})
    assert sudden == pytest.approx({"response": 0.4, "unevenness": 0.5, "least_step": 0})


def test_the_sliced_distance_of_a_shift_is_its_mean_projection():
    cloud = np.random.default_rng(0).standard_normal((2000, 2), np.float32)
    assert sliced_wasserstein(cloud, cloud[::-1]) == pytest.approx(0, abs=1e-6)
    assert sliced_wasserstein(cloud, cloud + np.float32([3, 0])) == pytest.approx(6 / np.pi, rel=0.1)


def test_features_tell_another_grain_from_more_of_the_same():
    network = ResNet()
    first, again, coarse = (
        network.describe([premultiplied(rgba(mottle(seed, (128, 128), grain), 255))], COARSE_LAYERS)
        for seed, grain in ((0, 2), (1, 2), (2, 8))
    )
    assert distance(again, first) < 0.5 * distance(coarse, first)


@pytest.mark.parametrize(("step", "direction"), [(3, 90), (-5, 270)])
def test_flow_finds_the_direction_and_pace_within_a_still_outline(step, direction):
    scores = Movement.of(streaming(step), 30, streaming=True).scores()
    assert scores["direction"] == pytest.approx(direction, abs=5)
    assert scores["pace"] == pytest.approx(30 * abs(step), rel=0.1)
    assert scores["reshaping"] == 0


def test_motion_is_nearest_to_a_clip_that_goes_the_same_way_at_the_same_pace():
    clip, *others = (Movement.of(streaming(step, 12), 30, streaming=True) for step in (4, 3, 1, -4))
    assert clip.against(clip)["motion_distance"] == 0
    near, slow, backward = (other.against(clip)["flow_distance"] for other in others)
    assert near < slow < backward


def test_a_sway_neither_boils_nor_reshapes():
    sway = np.stack([np.roll(rgba(mottle(), DISC * 255), index, 1) for index in range(4)])
    boil = np.stack([rgba(mottle(index), DISC * 255) for index in range(4)])
    growth = np.stack([rgba(mottle(), (mottle(index, grain=5) > 128) * 255) for index in range(4)])
    assert boiling(sway) < 0.1 < 0.5 < boiling(boil)
    assert Movement.of(sway, 1, streaming=False).reshaping < 0.1 < 1 < Movement.of(growth, 1, streaming=False).reshaping


def test_flicker_drift_and_inside_motion():
    def score(draw):
        frames = np.stack([draw(index) for index in range(40)])
        return Film(frames[:10], frames[30:], frames[1:11:5], frames[20:30:5], DISC & np.roll(DISC, 20, 0)).scores()

    noisy, still = score(lambda index: rgba(mottle(index), DISC * 255)), score(lambda _: rgba(200, DISC * 255))
    assert (noisy["flicker"], noisy["inside_motion"]) == pytest.approx((1, 1), abs=0.15)
    assert noisy["area_drift"] == 0
    assert not any(still.values())
    assert score(lambda index: rgba(50 + 4 * index, DISC * 255))["flicker"] == pytest.approx(1 / 20)
    halved = score(lambda index: rgba(200, DISC * (np.arange(96) < (96 if index < 20 else 48)) * 255))
    assert halved["area_drift"] == pytest.approx(2 / 3, abs=0.03)


def test_type_drawn_large_is_finer_than_its_enlarged_draft_and_agrees_with_it():
    each = Enlargement.draw(plain, Take(PROBE, 0, cap=240, canvas=(320, 320)))
    large, lanczos = each.scores(each.large), each.scores(each.lanczos)
    assert large["fine_detail"] > 1.5 * lanczos["fine_detail"]
    assert large["draft_error"] < 0.03


def test_the_clipped_rival_fills_the_text_from_the_solid_part_and_deforms_it():
    alpha = np.zeros((120, 150), np.float32)
    alpha[40:110, 70:140] = 1
    assert alpha[most_solid(alpha)].shape == (64, 64)
    draw = clipped(np.stack([alpha] * 4, -1)[None], Card(name="square", source="photo"))
    take = Take(PROBE, 0)
    assert (draw(take)[0, ..., 3] == take.ink).all()
    assert (draw(replace(take, deformation=1))[0, ..., 3] != take.ink).mean() > 0.03


def test_the_interpolated_rival_moves_without_the_predictor(tmp_path, monkeypatch):
    session, fire, networks = Session("cpu"), Style.open("fire"), []
    runtime = type(session.runtime("fire"))
    original = runtime.run
    monkeypatch.setattr(runtime, "run", lambda self, name, **fed: networks.append(name) or original(self, name, **fed))
    first, second = interpolated(fire, session, tmp_path)(Take(Word("I"), 0.5, (0, 0.5)))
    assert (first != second).any()
    assert "predict" not in networks
    styled("fire", session)(Take(Word("I"), 0.5))
    assert "predict" in networks


def test_the_table_says_who_wins():
    style = {"legibility": 0.8, "flicker": 0.9, "distance": 1, "distance_at_1": 1, "flow_distance": 1}
    style["motion_distance"] = 1
    rivals = {
        "clipped": {"distance": 2, "distance_at_1": 0.5},
        "interpolated": {"flow_distance": 2, "motion_distance": 2},
    }
    text = table(Report("test", {"style": style, **rivals}))
    assert all(line in text for line in ("DOES NOT beat clipped", "beats interpolated", "NOT legible", "TOO MUCH"))


def test_the_command_writes_the_evidence(workshop, tmp_path, monkeypatch, capsys):
    maple, source = Style.open("maple"), {"path": "photo.png", "ground": [255, 255, 255]}
    card = replace(maple.card, training={"recipe": {"pieces": [source | {"marks": [[96, 96, 96, 50]]}]}})
    replace(maple, path=tmp_path / "leaves.wgstyle", card=card).save()
    small = Take(PROBE, 0.5, cap=280, canvas=(480, 600))
    for name, value in {"FEW": (PROBE,), "_COMPARED": (PROBE,), "DIGIT": small, "TITLE": small}.items():
        monkeypatch.setattr(run, name, value)
    monkeypatch.setattr(pictures, "SPECIMENS", {"bold": PROBE})
    monkeypatch.setattr(film, "_EARLY", 7)
    monkeypatch.setattr(film, "_LATE", 2)
    monkeypatch.chdir(tmp_path)

    assert main(["evaluate", "leaves.wgstyle", "--footage", str(workshop), "--quick"]) == 0
    out = tmp_path / "out" / "evaluation" / "leaves"
    for name in ("sheet.png", "sharpness.png", "rivals.png", "animation.webp"):
        with Image.open(out / name) as image:
            assert image.getbbox()
    written = json.loads((out / "scores.json").read_text())
    assert set(written["beats"]) == {"clipped", "lanczos"}
    assert set(written["scores"]["clipped"]) < set(written["scores"]["style"])
    assert np.isfinite([value for scores in written["scores"].values() for value in scores.values()]).all()
    assert "Boiling" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [["nothing"], ["maple", "--footage", "nowhere"], ["maple", "--out", __file__]])
def test_errors_are_one_line(arguments, capsys):
    assert main(["evaluate", *arguments]) == 1
    assert capsys.readouterr().err.count("\n") == 1
