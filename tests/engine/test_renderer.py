import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from wildglyph.engine import (
    Renderer,
    Shape,
    Shot,
    WildglyphError,
    output,
    painter,
    rollout,
    structure,
    write_frames,
)
from wildglyph.engine import enlarge as enlarging

SHAPE = Shape.from_text("8")
every_kind = pytest.mark.parametrize("style", ["fire", "sakura"])  # A vapour from a clip, and solids from a photo.


def make(style="fire", **values):
    return Renderer(Shot(**{"shape": SHAPE, "style": style, "size": (160, 200)} | values), "cpu")


def over_black(pixels):
    return pixels[..., :3] * (pixels[..., 3:] / 255)


@every_kind
def test_a_frame_depends_only_on_the_shot_and_its_number(style):
    values = (0.2, 0.2, 1, 0, 0.5, 0.5, 0.9, 0.9, 0.3, 0.3)
    forward, jumping = (make(style, deformation=values, first_frame=-2) for _ in range(2))
    frames = {number: forward.frame(number) for number in forward.shot.frames}
    for number in (7, 6, 5, 4, 3, -2, 2, 2):
        np.testing.assert_array_equal(jumping.frame(number), frames[number])


@every_kind
def test_the_seed_changes_the_design(style):
    assert np.abs(over_black(make(style, seed=1).frame(1)) - over_black(make(style, seed=2).frame(1))).mean() > 2


@every_kind
@pytest.mark.parametrize("keyed", [False, True])
def test_24_and_60_fps_agree(style, keyed):
    slow, fast = (
        make(style, fps=fps, deformation=tuple(np.linspace(0.2 if keyed else 0.9, 0.9, fps + 1))) for fps in (24, 60)
    )
    for twelfths in (0, 1, 7, 12):
        ours, theirs = slow.frame(1 + 2 * twelfths), fast.frame(1 + 5 * twelfths)
        assert np.abs(over_black(ours) - over_black(theirs)).max() < 3


@every_kind
def test_letters_are_clean_on_the_very_frame_where_deformation_drops_to_zero(style):
    dropped = make(style, deformation=(1, 1, 0, 1)).frame(3)
    np.testing.assert_allclose(dropped[..., 3], make(style, deformation=(0,)).frame(1)[..., 3], atol=40)


@given(st.integers(40, 700), st.integers(40, 700), st.floats(0.3, 1))
def test_any_canvas_is_filled_exactly_with_the_text_centred_at_its_height(width, height, share):
    cap = share * min(width, height) * 0.95
    pixels = make("maple", size=(width, height), height=cap, deformation=(0,)).frame(1)
    left, top, right, bottom = Image.fromarray(pixels[..., 3] > 100).getbbox()
    assert pixels.shape == (height, width, 4)
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((width / 2, height / 2), abs=1 + cap / 200)
    assert bottom - top == pytest.approx(cap * SHAPE.extent[1], abs=2 + cap / 150)


@every_kind
@pytest.mark.parametrize("zoom", [2, 4, 6, 10])
def test_a_larger_canvas_shows_the_same_design(style, zoom):
    draft, large = (over_black(make(style, size=(160 * each, 200 * each)).frame(1)) for each in (1, zoom))
    assert np.abs(large.reshape(200, zoom, 160, zoom, 3).mean((1, 3)) - draft).mean() < 2


@every_kind
def test_tiles_leave_no_seams(style, monkeypatch):
    values = {"shape": Shape.from_text("HOT   8"), "size": (2600, 800), "deformation": (1,)}
    monkeypatch.setattr(rollout, "PRE_ROLL", 2)
    monkeypatch.setattr(enlarging, "_TILE", 4096)
    whole = over_black(make(style, **values).frame(1))
    for module, name in ((painter, "SIDE"), (structure, "SIDE"), (enlarging, "_TILE")):
        monkeypatch.setattr(module, name, 400)
    assert np.abs(over_black(make(style, **values).frame(1)) - whole).max() < 4


def test_files_hold_the_frames_and_nothing_else_is_touched(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    source = make(deformation=(0.5, 0.6), first_frame=1001)
    paths = list(write_frames(source, tmp_path))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1001.png", "1002.png", "notes.txt"]
    np.testing.assert_array_equal(Image.open(paths[1]), source.frame(1002))


@pytest.mark.parametrize(
    "change",
    [
        {"size": (0, 100)},
        {"size": (9000, 100)},
        {"deformation": ()},
        {"deformation": (np.nan,)},
        {"fps": 0},
        {"height": 5e3},
    ],
)
def test_nonsense_is_refused(change):
    with pytest.raises(WildglyphError):
        dataclasses.replace(Shot(shape=SHAPE, style="fire"), **change)


@every_kind
def test_frames_that_are_finished_side_by_side_are_the_same(style, tmp_path, monkeypatch):
    monkeypatch.setattr(output, "cores", lambda: 4)
    values = {
        "deformation": (0.5, 0.5, 0.5, 0.9, 0.2, 0.2),
        "clean": (0, 0, 0, 0, 0.5, 1),
        "reveal": (0, 0.5, 1, 1, 1, 1),
    }
    paths, alone = list(write_frames(make(style, **values), tmp_path)), make(style, **values)
    assert [int(path.stem) for path in paths] == list(alone.shot.frames)
    for path in paths:
        np.testing.assert_array_equal(Image.open(path), alone.frame(int(path.stem)))
