import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildglyph.engine.alphabet.curves import Fitting, fit, flattened
from wildglyph.engine.alphabet.finish import Finish
from wildglyph.engine.alphabet.outline import Outline, evenly, trace
from wildglyph.engine.alphabet.samples import Sample
from wildglyph.engine.alphabet.skeleton import skeleton
from wildglyph.engine.fields import resample


def blobs(seed):
    field = resample(np.random.default_rng(seed).normal(size=(1, 6, 6)).astype(np.float32), (120, 120))[0]
    edge = np.minimum(np.arange(120), np.arange(120)[::-1])
    return np.minimum(field, np.minimum(edge, edge[:, None]) / 10 - 0.55).astype(np.float32)


@given(st.integers(0, 10**6))
def test_tracing_fitting_and_painting_give_back_the_ink(seed):
    field = blobs(seed)
    outline = Outline.joined(trace(field, 0))
    assert outline.area == pytest.approx((field > 0).sum(), rel=0.02)
    painted = flattened(fit(outline, Fitting(0.3, 2.5))).paint(120, 120)
    assert ((painted > 0.5) != (field > 0)).sum() < 0.04 * outline.area


@given(st.integers(0, 10**6))
def test_a_skeleton_is_thin_and_keeps_every_piece_and_hole(seed):
    ink = blobs(seed) > 0
    bones = skeleton(ink)

    def topology(mask):
        return sorted(len(piece.rings) for piece in trace(mask.astype(np.float32), 0.4))

    assert topology(bones) == topology(ink)
    assert not (bones & ~ink).any()
    assert (bones[1:, 1:] & bones[1:, :-1] & bones[:-1, 1:] & bones[:-1, :-1]).sum() <= 2


@given(st.floats(0, 1.5), st.floats(20, 60))
def test_a_box_gets_its_four_corners_back_and_a_disc_has_none(angle, side):
    box = Outline((np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) * (side, 20.0),)).turned(angle).moved(70)
    (contour,) = fit(trace(Outline((evenly(box.rings[0], 1),)).paint(140, 140, 8), 0.5)[0], Fitting(0.35, 2.5))
    assert contour[:, 2].tolist() == [1] * 4
    assert np.linalg.norm(contour[:, None, :2] - box.points, axis=2).min(0).max() < 0.9

    disc = (side - np.hypot(*np.mgrid[-70:70, -70:70])).astype(np.float32)
    (contour,) = fit(trace(disc, 0)[0], Fitting(0.2, 2.5))
    assert len(contour) <= 16
    assert not contour[:, 2].any()


def test_finish_follows_the_samples(desk):
    def finish(face, rough=0):
        samples = []
        for letter in "HEART":
            ink = desk.ink(desk.faces[face], letter, 300).astype(np.float32)
            outline = Outline.joined(trace(ink[::-1], 0.5))
            wobble = [rough * np.sin(np.arange(len(ring)) / 2.5)[:, None] for ring in outline.rings]
            outline = Outline(tuple(ring + each for ring, each in zip(outline.rings, wobble, strict=True)))
            samples.append(Sample(letter, outline.scaled(1 / 215), 1 / 215))
        return Finish.of(samples)

    assert finish("LiberationSans-Bold").sharp == (True, True)
    assert not finish("FreeMonoBold").sharp[1]
    assert not any(len(finish(face).roughness) for face in ("LiberationSans-Bold", "FreeSerif", "DancingScript-Bold"))
    assert len(finish("LiberationSans-Bold", 1).roughness)
