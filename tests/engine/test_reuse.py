"""Fingerprints, drafts and shot files: whatever is reused must be what rendering afresh would give."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildglyph.engine import CONTROLS, MORPH, Cues, Preview, Renderer, Shape, Shot, bundled_styles, fingerprints
from wildglyph.engine.session import Session

ONE, TWO, WORD = (Shape.from_text(text) for text in ("1", "2", "-"))
COUNT = 8
SESSION = Session("cpu")
BASE = Shot(shape=Cues((ONE, TWO), (1, 6), MORPH), style="fire", size=(64, 80), height=30, deformation=(0.6,) * COUNT)


def frames(shot, order=None):
    renderer = Renderer(shot, SESSION)
    return {number: renderer.frame(number) for number in order or shot.frames}


def changed(before, after):
    return [
        frame for frame, old, new in zip(after.frames, *map(fingerprints, (before, after)), strict=False) if old != new
    ]


@settings(max_examples=14)
@given(st.sampled_from(["fire", "maple"]), st.sampled_from(list(CONTROLS)), st.integers(0, COUNT - 1), st.booleans())
def test_equal_fingerprints_mean_equal_pixels_in_any_order(style, control, index, slow):
    before = replace(BASE, style=style, speed=0.2 if slow else 1, reveal=0.9, swell=0.1)
    track = [before.value(control, frame) for frame in before.frames]
    track[index] = 0.35
    after = replace(before, **{control: tuple(track)})
    old, new, redone = frames(before), frames(after, [5, 6, 7, 8, 1, 2, 3, 4]), changed(before, after)
    assert min(redone, default=COUNT) > index or not redone
    for frame in set(after.frames) - set(redone):
        np.testing.assert_array_equal(new[frame], old[frame])


def test_only_frames_that_can_have_changed_get_new_fingerprints():
    greeted = replace(BASE, shape=Cues((ONE, TWO, WORD), (1, 6, 8)))
    assert changed(greeted, replace(BASE, shape=Cues((ONE, TWO, WORD.scaled(0.5)), (1, 6, 8)))) == [8]
    assert changed(BASE, replace(BASE, deformation=(0.6,) * 20)) == []
    blip = {"deformation": (0.6, 0.6, 1, 0.6, 0.6, 0.6, 0.6, 0.6)}
    assert changed(BASE, replace(BASE, **blip)) == [3, 4, 5, 6, 7, 8]
    assert changed(replace(BASE, style="maple"), replace(BASE, style="maple", **blip)) == [3]
    assert len(changed(replace(BASE, loop=True), replace(BASE, loop=True, **blip))) == COUNT
    ends = replace(BASE, reveal=(0,) + (1,) * 7, clean=(0,) * 7 + (1,))
    assert changed(ends, replace(ends, style="maple")) == [2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"texture": "maple"}, {"direction": 5}, {"size": (64, 82)}, {"height": 31}, {"loop": True}]
)
def test_a_setting_of_the_whole_shot_changes_every_fingerprint(change):
    assert len(changed(BASE, replace(BASE, **change))) == COUNT


def test_a_draft_is_quick_at_first_and_exact_in_the_end():
    preview, long = Preview("cpu"), replace(BASE, deformation=(0.6,) * 40)
    edited = replace(long, deformation=(0.6,) * 36 + (1,) * 4)
    bursts = []
    for shot, frame in ((long, 40), (edited, 40), (edited, 20), (replace(long, speed=0.3, loop=True), 39)):
        next(preview.pictures(shot, 7))  # Dropped half-way, as when the user moves on.
        rough, *pauses, exact = preview.pictures(shot, frame)
        bursts.append(len(pauses))
        np.testing.assert_array_equal(exact, frames(shot, [frame])[frame])
        assert np.abs(rough[..., 3] / 255 - exact[..., 3] / 255).sum() < 0.6 * exact[..., 3].sum() / 255
    assert max(bursts[1:3]) < bursts[0] / 2  # An edit and a jump resume from states that were kept.


def test_a_preview_notices_that_a_style_file_was_rewritten(tmp_path):
    preview, path = Preview("cpu"), tmp_path / "mine.wgstyle"
    shot = Shot(shape=ONE, style=str(path), size=(64, 80))
    for name in ("maple", "ivy"):
        path.write_bytes(bundled_styles()[name].read_bytes())
        *_, picture = preview.pictures(shot, 1)
    np.testing.assert_array_equal(picture, frames(shot)[1])


def test_a_shot_of_every_kind_of_shape_survives_its_file(tmp_path):
    wedge = Shape.from_triangles([[(0, 0), (1, 0), (0, 1)]], 1, colour=(1, 0.5, 0))
    logo = Shape.from_image(wedge.artwork(40, (30, 30), (60, 60)))
    cues = Cues((None, Shape.joined([wedge, ONE]), logo, logo), (1, 2, 3, 4), 0.1)
    shot = replace(BASE, shape=cues, texture="maple", loop=True, reveal=tuple(np.linspace(0, 1, COUNT)))
    shot.save(tmp_path / "shot")
    loaded = Shot.load(tmp_path / "shot")
    assert loaded == shot
    assert fingerprints(loaded) == fingerprints(shot)
