import numpy as np
import pytest

from wildglyph.engine import Shape

every_kind = pytest.mark.parametrize("style", ["fire", "maple"])
BAR = Shape.from_triangles([[(0, 0), (2, 0), (0, 0.2)], [(2, 0.2), (2, 0), (0, 0.2)]], 1)


def steps(frames):
    return np.abs(np.roll(frames, -1, 0) - frames).mean((1, 2, 3))


def middle(frame):
    """Of the ink, from the middle of the canvas: (right, up)."""
    y, x = np.indices(frame.shape[:2]) - np.reshape(frame.shape[:2], (2, 1, 1)) / 2
    return np.array([np.average(axis, weights=frame[..., 3]) for axis in (x, -y)])


@every_kind
@pytest.mark.parametrize("control", ["reveal", "burn"])
def test_a_front_runs_from_nothing_to_all_without_a_jump(film, style, control):
    progress = np.linspace(0, 1, 17) if control == "reveal" else np.linspace(1, 0, 17)
    frames = film(17, shape=BAR, style=style, size=(200, 100), speed=0, **{control: tuple(progress)})
    area = frames[..., 3].sum((1, 2)) / frames[-1, ..., 3].sum()
    assert not frames[0].any()
    assert 0.3 < area[8] < 0.7
    assert np.abs(np.diff(area)).max() < 0.17
    assert np.sign(middle(frames[8])[0]) == (-1 if control == "reveal" else 1)


@pytest.mark.parametrize("degrees", [0, 90, 180, -90, 45])
@pytest.mark.parametrize("values", [{}, {"direction": 60}, {"direction": 60, "clean": 1}])
def test_a_reveal_goes_the_way_it_is_told_whichever_way_the_style_goes(film, degrees, values):
    ring = Shape.from_text("O")
    (frame,) = film(shape=ring, style="maple", reveal=0.4, reveal_direction=degrees, softness=0.1, **values)
    behind = -middle(frame) / np.linalg.norm(middle(frame))
    assert behind @ (np.cos(np.radians(degrees)), np.sin(np.radians(degrees))) > 0.9


def test_softness_widens_the_front(film):
    def width(softness):
        block = Shape.from_triangles([[(0, 0), (3, 0), (0, 2)], [(3, 2), (3, 0), (0, 2)]], 1)
        shown = film(shape=block, size=(200, 200), reveal=0.5, softness=softness, clean=1)[0, 60:140, :, 3].mean(0)
        return ((shown > 0.05) & (shown < 0.95)).sum()

    assert width(0) < 5 < 40 < width(1)


@pytest.mark.parametrize("style", ["fire", "maple", "lightning"])
@pytest.mark.parametrize(("count", "fps"), [(12, 24), (48, 23.976)])
def test_every_step_of_a_loop_is_like_the_others_and_none_goes_back(film, style, count, fps):
    frames = film(count, style=style, fps=fps, loop=True, seed=count)
    pace = steps(frames) / np.median(steps(frames))
    assert 0.6 < pace.min() <= pace.max() < 1.3
    # Played back and forth, each frame would have a twin.
    apart = [np.abs(np.roll(frames, shift, 0) - frames).mean((1, 2, 3)).min() for shift in range(3, count // 2 + 1)]
    assert min(apart) > np.median(steps(frames))
    # Two pictures dissolved together would be softer and less opaque.
    for measure in (np.abs(np.diff(frames[..., 3], axis=2)), frames[..., 3] > 0.8):
        assert measure.mean((1, 2)).min() > 0.75 * measure.mean()


def test_a_gust_on_one_thin_letter_is_paced_away(film):
    pace = steps(film(48, shape=Shape.from_text("I"), loop=True, seed=4))  # Left alone, its ninth step is 1.4.
    assert pace.max() < 1.2 * np.median(pace)


@every_kind
def test_speed_scales_time_and_zero_freezes(film, style):
    np.testing.assert_array_equal(film(3, [3], style=style, speed=2), film(5, [5], style=style))
    stopping = steps(film(5, style=style, speed=(1, 1, 0, 0, 0)))
    assert stopping[0] > 0
    assert not stopping[2:4].any()


def test_direction_turns_the_flames_and_not_the_letters(film):
    disc = Shape.from_text(".").scaled(3).with_cap(1)
    for degrees, way in {0: (0, 1), 90: (-1, 0), -135: (0.7, -0.7)}.items():
        frames = film(12, [1, 6, 12], shape=disc, size=(200, 200), height=100, direction=degrees, deformation=1)
        lean = middle(frames.mean(0))
        assert lean @ way > 0.8 * np.linalg.norm(lean) > 1
    upright, turned = (film(deformation=0, height=90, direction=degrees)[..., 3] for degrees in (0, 37))
    assert np.abs(upright - turned).mean() < 0.003


def test_feature_size_scales_the_leaves_at_any_resolution(film):
    def reach(feature_size, zoom):
        values = {"size": (300 * zoom, 200 * zoom), "height": 100 * zoom, "feature_size": feature_size}
        rows = np.flatnonzero((film(shape=BAR, style="maple", deformation=1, **values)[0, ..., 3] > 0.5).any(1))
        return (np.ptp(rows) / zoom - 20) / 2

    assert reach(2, 1) > 2.5 * reach(0.5, 1)
    assert reach(2, 3) == pytest.approx(reach(2, 1), rel=0.1)


@pytest.mark.parametrize(("style", "texture"), [("fire", "maple"), ("maple", "fire")])
def test_a_mash_up_has_the_outline_of_one_style_and_the_colours_of_the_other(film, style, texture):
    mixed, shaper, painter = (
        film(style=a, texture=b)[0] for a, b in ((style, texture), (style, None), (texture, None))
    )
    assert np.abs(mixed - shaper)[..., 3].mean() < 0.8 * np.abs(mixed - painter)[..., 3].mean()
    hue, other, wanted = (frame.sum((0, 1))[:3] / frame[..., 0].sum() for frame in (mixed, shaper, painter))
    assert np.linalg.norm(hue - wanted) < 0.3 * np.linalg.norm(hue - other)
