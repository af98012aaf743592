import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildglyph.engine.fields import ALIGN, DEPTH, REACH, dilate, signed_distance, strength
from wildglyph.engine.noise import Flow, noise
from wildglyph.engine.tiles import tiles


@given(st.floats(5, 40), st.floats(50, 70), st.floats(50, 70))
def test_distance_to_a_disc_is_within_a_fraction_of_a_pixel(radius, x, y):
    rows, columns = np.mgrid[:120, :130]
    exact = (radius - np.hypot(columns - x, rows - y)).astype(np.float32)
    error = signed_distance(np.clip(exact + 0.5, 0, 1)) - exact.clip(-REACH, DEPTH)
    assert np.abs(error).max() < 1.1
    assert np.abs(error[np.abs(exact) < 0.4]).max() < 0.01


@given(st.integers(0, 25), st.integers(1, 30), st.integers(1, 30))
def test_dilating_takes_the_greatest_in_a_square(radius, height, width):
    values = np.random.default_rng(radius).random((height, width))
    squares = np.lib.stride_tricks.sliding_window_view(np.pad(values, radius), (2 * radius + 1,) * 2)
    np.testing.assert_array_equal(dilate(values, radius), squares.max((2, 3)))


def test_strength_runs_from_nothing_to_all():
    values = strength(np.linspace(0, 1, 50))
    assert (values[0], values[-1]) == (0, pytest.approx(1))
    assert (np.diff(values) > 0).all()


@given(st.integers(-(2**70), 2**70), st.floats(-5, 4000))
def test_noise_depends_on_seed_place_and_time_alone(seed, seconds):
    flow = Flow(rise=100, churn=2, stretch=1.5)
    large = noise(seed, seconds, (96, 80), flow)
    np.testing.assert_array_equal(noise(seed, seconds, (48, 32), flow), large[:, :32, :48])
    assert abs(np.corrcoef(large[0].ravel(), noise(seed + 1, seconds, (96, 80), flow)[0].ravel())[0, 1]) < 0.4


@pytest.mark.parametrize("seconds", [0, 0.1, 0.25, 977.3])
def test_noise_keeps_unit_variance(seconds):
    assert noise(3, seconds, (400, 400), Flow(churn=2), step=4).std((1, 2)) == pytest.approx(1, abs=0.08)


def test_noise_rises_at_the_speed_of_its_flow():
    now, later = (noise(0, seconds, (32, 64), Flow(rise=20)) for seconds in (0, 0.5))
    np.testing.assert_allclose(later[:, :-10], now[:, 10:], atol=1e-5)


@given(st.integers(1, 400), st.integers(1, 400), st.integers(16, 200))
def test_tiles_cover_what_is_occupied_once_and_skip_the_rest(height, width, side):
    occupied = np.random.default_rng(side).random((height, width)) < 0.0005
    visits = np.zeros((height, width), int)
    for tile in tiles(occupied, side, ALIGN):
        visits[tile.core] += 1
        assert occupied[tile.core].any()
        assert all(span.start % ALIGN == 0 for span in tile.window)
    assert visits.max() <= 1
    assert visits[occupied].all()
