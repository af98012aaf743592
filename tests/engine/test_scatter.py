import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildglyph.engine.bed import Bed
from wildglyph.engine.guards import Outline
from wildglyph.engine.pieces import Pieces, blend
from wildglyph.engine.scatter import Layer, Places, place
from wildglyph.engine.window import Window

LEAVES = Layer(pieces=(0,), radius=30, spacing=20, reach=25, sway=0.1, tilt=0.5)
WISPS = Layer(pieces=(0,), radius=60, spacing=24, girth=0.15, facing="along", disorder=0, opacity=0.9, life=1, rise=40)
DROPS = Layer(pieces=(0,), radius=6, spacing=24, stray=40, life=0.7, rise=-60)


def bed(*bars, size=(320, 256), corner=(0, 0)):
    """Each bar is left, top, right, bottom."""
    ink = np.zeros(size[::-1], np.float32)
    for left, top, right, bottom in bars:
        ink[top - corner[1] : bottom - corner[1], left - corner[0] : right - corner[0]] = 1
    outline = Outline.of(ink)
    return Bed(Window(*corner, *size), outline, outline.distance.clip(-20, 20), outline.distance + 96)


BAR = bed((140, 50, 180, 210))


def placed(layer, ground=BAR, deformation=0.7, seconds=0.0, period=0.0, key=0):
    return place(layer, key, ground, deformation, seconds, period)


def drawn(places, layer=LEAVES, size=(320, 256), picture=None):
    y, x = np.mgrid[-32:32, -32:32] + 0.5
    disc = np.float32([0.9, 0.2, 0.1, 1])[:, None, None] * np.float32(29 - np.hypot(x, y)).clip(0, 1)
    canvas = np.zeros((4, *size[::-1]), np.float32)
    Pieces(layer, [disc if picture is None else picture]).draw(canvas, places, np.ones(size[::-1], np.float32))
    return canvas


def one(**values):
    usual = {"x": 50, "y": 50, "radius": 20, "angle": 0, "across": 1, "pick": 0, "light": 1, "opacity": 1}
    return Places(**{name: np.array([value], float) for name, value in (usual | values).items()})


@given(st.sampled_from([LEAVES, WISPS, DROPS]), st.integers(0, 99), st.floats(0, 0.99), st.floats(0, 500))
def test_nothing_pops_as_time_and_deformation_pass(layer, key, deformation, seconds):
    before, after = (
        drawn(placed(layer, BAR, deformation + step, seconds + step, key=key), layer)[3] for step in (0, 0.001)
    )
    assert np.abs(after - before).max() < 0.45


@given(st.sampled_from([LEAVES, WISPS, DROPS]), st.floats(0.2, 30), st.floats(0, 1))
def test_a_loop_returns_to_the_same_pieces(layer, period, share):
    first, again = (drawn(placed(layer, seconds=(share + lap) * period, period=period), layer) for lap in (0, 1))
    assert np.abs(first - again).max() < 0.01


def test_pieces_do_not_depend_on_the_window():
    wider = bed((140, 50, 180, 210), size=(480, 352), corner=(-96, -48))
    np.testing.assert_allclose(drawn(placed(LEAVES, wider)), drawn(placed(LEAVES)), atol=0.02)


def test_pieces_reach_further_with_deformation_but_leave_a_narrow_gap_open():
    pair = bed((100, 50, 150, 210), (170, 50, 220, 210))
    calm, wild = (drawn(placed(replace(LEAVES, girth=0.9), pair, level))[3] > 0.5 for level in (0.2, 1))
    assert calm[:, :90].sum() == 0 < wild[:, :90].sum()
    assert not wild[80:180, 159:161].any()


def test_a_hairline_gets_smaller_pieces_than_a_stem():
    hairline, stem = (np.median(placed(LEAVES, ground, 0.3).radius) for ground in (bed((158, 50, 161, 210)), BAR))
    assert 3 < hairline < 0.75 * stem


@pytest.mark.parametrize(("bar", "upright"), [((140, 20, 180, 236), True), ((40, 110, 280, 150), False)])
def test_wisps_lie_along_their_stroke(bar, upright):
    assert (np.median(np.abs(np.cos(placed(WISPS, bed(bar)).angle))) > 0.95) == upright


@given(st.floats(20, 80), st.floats(20, 80), st.floats(1.5, 19), st.floats(-4, 4), st.floats(0.4, 1), st.booleans())
def test_a_piece_is_drawn_whole_and_to_a_fraction_of_a_pixel(x, y, radius, angle, across, mirrored):
    alpha = drawn(one(x=x, y=y, radius=radius, angle=angle, across=-across if mirrored else across), size=(100, 100))[3]
    rows, columns = np.indices(alpha.shape) + 0.5
    assert alpha.sum() == pytest.approx(math.pi * (radius * 28.5 / 32) ** 2 * across, rel=0.2 if radius < 5 else 0.04)
    assert (np.average(columns, weights=alpha), np.average(rows, weights=alpha)) == pytest.approx((x, y), abs=0.2)


def test_a_tip_turns_clockwise():
    arrow = np.zeros((4, 64, 64), np.float32)
    arrow[:, 4:20, 28:36] = 1
    rows, columns = np.nonzero(drawn(one(angle=math.pi / 2), size=(100, 100), picture=arrow)[3] > 0.5)
    assert (columns.mean(), rows.mean()) == pytest.approx((62, 49.5), abs=1)


def test_a_shadow_darkens_other_pieces_and_leaves_the_background_clear():
    two = Places(*map(np.concatenate, zip(vars(one(x=40)).values(), vars(one(x=60)).values(), strict=True)))
    plain, shaded = (drawn(two, replace(LEAVES, shadow=shadow), (100, 100)) for shadow in (0, 0.6))
    assert shaded[0, 50, 40] < 0.9 * plain[0, 50, 40]
    assert not shaded[:, plain[3] == 0].max() > 0.01


@given(st.integers(0, 999))
def test_a_variant_crosses_two_different_codes_of_its_layer(seed):
    weights = blend((1, 3, 4), 6, np.random.default_rng(seed))
    used = np.flatnonzero(weights.max((1, 2)))
    assert len(used) == 2
    assert set(used) <= {1, 3, 4}
    np.testing.assert_allclose(weights.sum(0), 1, atol=1e-6)
