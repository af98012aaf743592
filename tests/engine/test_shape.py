import shutil
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from wildglyph.engine import Shape, Shot, WildglyphError

SERIF = ImageFont.truetype("DejaVuSerif.ttf").path
WEDGE = [[(0, 0), (2, 0), (0, 1)]]


@pytest.mark.parametrize("font", [None, SERIF])
def test_capitals_are_one_cap_high_in_any_font(font):
    assert Shape.from_text("HEH", font).extent[1] == pytest.approx(1, abs=0.02)


def test_lines_are_centred_whatever_their_line_endings():
    ink = Shape.from_text("HHHHH\nH").coverage
    assert np.flatnonzero(ink[-1])[[0, -1]].mean() == pytest.approx(ink.shape[1] / 2, abs=3)
    np.testing.assert_array_equal(Shape.from_text("HHHHH \r\nH\r\n").coverage, ink)


def test_accents_are_the_same_composed_or_not_and_font_paths_are_only_text(tmp_path):
    font = shutil.copy(SERIF, tmp_path / "шрифт [1] $HOME.ttf")
    composed, apart = (Shape.from_text(unicodedata.normalize(form, "Été"), font) for form in ("NFC", "NFD"))
    np.testing.assert_array_equal(composed.coverage, apart.coverage)


def test_invisible_characters_from_pasted_text_change_nothing():
    pasted = Shape.from_text("\ufeffNEW\u00a0YE\u200bAR")
    np.testing.assert_array_equal(pasted.coverage, Shape.from_text("NEW YEAR").coverage)


@given(st.floats(1e-3, 1e3), st.floats(-100, 100))
def test_triangles_fill_the_same_in_any_unit_and_place_with_y_up(unit, shift):
    shape = Shape.from_triangles((np.array(WEDGE) + shift) * unit, unit)
    assert shape.extent == pytest.approx((2, 1), abs=0.01)
    assert shape.coverage.mean() / 255 == pytest.approx(0.5, abs=0.01)
    assert shape.coverage[-5].sum() > 10 * shape.coverage[5].sum()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Shape.from_text(" \n\t"), "empty"),
        (lambda: Shape.from_text("火", SERIF), "U\\+706B"),
        (lambda: Shape.from_text("A", "nowhere.ttf"), "nowhere.ttf was not found"),
        (lambda: Shape.from_text("A", __file__), "not a font"),
        (lambda: Shape.from_text("W" * 900), "limit"),
        (lambda: Shape.from_text("W" * 10**6), "limit"),
        (lambda: Shape.from_triangles([], 1), "empty"),
        (lambda: Shot(shape=Shape.from_triangles(WEDGE, 1e-6), style="fire"), "limit"),
        (lambda: Shape.from_triangles(np.array(WEDGE) * np.nan, 1), "no usable size"),
    ],
)
def test_refusals_name_their_cause(make, cause):
    with pytest.raises(WildglyphError, match=cause):
        make()
