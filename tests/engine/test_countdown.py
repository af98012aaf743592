from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from wildglyph.engine import MORPH, Cues, Shape, Shot, Timing, WildglyphError, number_labels, set_numbers
from wildglyph.engine.cues import Figure

SQUARES = tuple(Shape.from_triangles([[(0, 0), (side, 0), (0, 1)]], 1) for side in (1, 2, 3))


@pytest.mark.parametrize(
    ("arguments", "labels"),
    [
        ((3, 0), "3 2 1 0"),
        ((1, 3), "1 2 3"),
        ((5, 5), "5"),
        ((10, 0, 4), "10 6 2 0"),
        ((10, 8, 1, 2), "10 09 08"),
        ((1, -1, 1, 2), "01 00 -01"),
        ((61, 59, 1, 1, True), "01:01 01:00 00:59"),
    ],
)
def test_labels(arguments, labels):
    assert number_labels(*arguments) == labels.split()


def test_digits_keep_their_places_in_a_font_whose_digits_differ_in_width():
    font = ImageFont.truetype("Lato-Black.ttf").path
    glyph = {digit: Shape.from_line(digit, font) for digit in "0123456789"}
    narrow = glyph | {"1": Shape.from_line("I", font)}
    shapes = set_numbers(["18", "88", "81", "8"], narrow.__getitem__)
    assert shapes[0].box[2] == pytest.approx(shapes[1].box[2])
    assert shapes[2].box[0] == pytest.approx(shapes[1].box[0])
    assert shapes[3].centre == pytest.approx((0, 0), abs=0.01)
    assert len({shape.cap for shape in shapes}) == 1


@given(st.sampled_from([Fraction(30000, 1001), Fraction(24000, 1001), 25, 60]), st.sampled_from([None, 128, 93.5]))
def test_no_number_lands_more_than_half_a_frame_off_in_an_hour(fps, bpm):
    starts, last = Timing(bpm=bpm).plan(3600, 1001, float(fps))
    exact = 1001 + np.arange(3601) * float(fps) * (60 / bpm if bpm else 1)
    assert np.abs(np.array([*starts, last + 1]) - exact).max() <= 0.5 + 1e-6


def test_anchors_markers_and_messages():
    assert Timing(anchor=100).plan(3, 1, 25) == ((50, 75, 100), 124)
    assert Timing(anchor=100, hold=2).plan(3, 1, 25, message=True) == ((50, 75, 100, 125), 174)
    assert Timing(markers=(30, 5, 40)).plan(3, 1, 25) == ((5, 30, 40), 49)
    assert Timing(markers=(5, 30, 40, 90), hold=1).plan(3, 1, 25, message=True) == ((5, 30, 40, 90), 114)


@given(st.lists(st.integers(3, 90), min_size=2, max_size=2), st.floats(0, 5), st.sampled_from([24, 29.97, 60]))
def test_each_shape_is_whole_and_calm_in_the_middle_of_its_time(gaps, morph, fps):
    cues = Cues(SQUARES, tuple(np.cumsum([1, *gaps]).tolist()), morph)
    for shape, (start, end) in zip(SQUARES, pairwise(cues.starts), strict=False):
        assert cues.figure(start, fps) == cues.figure((start + end) // 2, fps) == Figure(shape)
        assert cues.pulse(start, fps) == 1
        assert cues.pulse(start + round(0.5 * (end - start) + 0.01), fps) == 0 or end - start < 10


def test_a_swell_raises_deformation_on_the_beat_only():
    shot = Shot(shape=Cues(SQUARES, (1, 25, 49), MORPH), style="fire", deformation=(0.4,) * 72, swell=0.5)
    assert [shot.wildness(frame) for frame in (13, 25, 37)] == pytest.approx([0.4, 0.7, 0.4])


def test_in_a_loop_the_last_shape_turns_into_the_first():
    shot = Shot(shape=Cues(SQUARES, (1, 25, 49), MORPH), style="fire", deformation=(0.4,) * 48, loop=True)
    figure = shot.pose(48).figure
    assert (figure.shape, figure.next_shape) == (SQUARES[1], SQUARES[0])
    assert figure.blend > 0.9


@pytest.mark.parametrize("style", ["fire", "maple"])
def test_a_morph_has_no_jump_and_leaves_unchanged_digits_alone(film, style):
    cues = Cues(tuple(set_numbers(["21", "20"], Shape.from_line)), (1, 17), 0.6)
    frames = film(20, shape=cues, style=style, size=(200, 150), deformation=0)[..., 3]
    whole = np.abs(frames[-1] - frames[0]).sum()
    assert np.abs(np.diff(frames, axis=0)).sum((1, 2)).max() < 0.4 * whole
    assert frames.sum((1, 2)).min() > 0.95 * frames[0].sum()
    assert np.abs(frames - frames[0])[..., :95].max() < 0.1


def test_the_fire_burns_on_through_a_change_of_number(film):
    first, second = set_numbers(["81", "80"], Shape.from_line)
    values = {"count": 14, "only": [13, 14], "size": (240, 150), "height": 70}
    steady, changing = film(shape=first, **values), film(shape=Cues((first, second), (1, 12)), **values)
    step = np.abs(steady[1] - steady[0])[:, :105].mean()
    assert np.abs(changing - steady)[:, :, :105].mean() < 0.5 * step
    assert np.abs(changing - steady)[:, :, 120:].mean() > step


@pytest.mark.parametrize("speed", [0, 0.2])
def test_slow_or_frozen_flames_leave_no_ghost_of_the_last_number(film, speed):
    eight, one = set_numbers(["8", "1"], Shape.from_line)
    (frame,) = film(8, [8], shape=Cues((eight, one), (1, 5)), speed=speed, height=70)
    assert frame[85:110, 30:50, 3].max() < 0.2


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: number_labels(10, 0, 0), "step"),
        (lambda: number_labels(10**9, 0), "limit"),
        (lambda: number_labels(3, 0, digits=99), "digits"),
        (lambda: Timing(bpm=0), "BPM"),
        (lambda: Timing(seconds=float("nan")), "seconds"),
        (lambda: Timing(seconds=0.01).plan(3, 1, 24), "less than a frame"),
        (lambda: Timing(markers=(1, 9)).plan(3, 1, 24), "a marker each"),
        (lambda: Cues(SQUARES, (1, 5, 5)), "frame of its own"),
        (lambda: Cues(SQUARES, (1, 5, 9), -1), "morph"),
        (lambda: Shot(shape=Cues((None,), (1,)), style="fire"), "empty on every frame"),
    ],
)
def test_refusals_name_their_cause(make, cause):
    with pytest.raises(WildglyphError, match=cause):
        make()
