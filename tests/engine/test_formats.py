import numpy as np
import OpenEXR
import png
import pytest
from PIL import Image

from wildglyph.engine import Renderer, Shape, Shot, write_frames


@pytest.fixture(scope="module")
def renderer():
    return Renderer(Shot(shape=Shape.from_text("8"), style="fire", size=(161, 203)), "cpu")


def write(renderer, folder, kind, **options):
    (path,) = write_frames(renderer, folder / "ïmages [1]", format=kind, matte=True, **options)
    return path, path.parent / "matte" / path.name


def read_png(path):
    width, height, rows, _ = png.Reader(bytes=path.read_bytes()).read()
    return np.array(list(rows)).reshape(height, width, -1)


def test_16_bits_are_the_same_picture_with_finer_steps(renderer, tmp_path):
    deep, matte = map(read_png, write(renderer, tmp_path, "png16"))
    plain = renderer.frame(1)
    seen = plain[..., 3] > 0
    np.testing.assert_allclose(deep[seen] / 257, plain[seen], atol=0.51)
    assert len(np.unique(deep[..., 3])) > 1000
    np.testing.assert_array_equal(matte[..., 0], deep[..., 3])


@pytest.mark.parametrize("bleed", [False, True])
def test_exr_is_half_linear_and_premultiplied(renderer, tmp_path, bleed):
    beauty, matte = (OpenEXR.File(str(path)).channels() for path in write(renderer, tmp_path, "exr", bleed=bleed))
    pixels, straight = beauty["RGBA"].pixels, renderer.frame(1) / 255
    linear = np.where(straight <= 0.04045, straight / 12.92, ((straight + 0.055) / 1.055) ** 2.4)
    assert pixels.dtype == np.float16
    np.testing.assert_allclose(pixels[..., :3], linear[..., :3] * straight[..., 3:], atol=0.008)
    np.testing.assert_allclose(pixels[..., 3], straight[..., 3], atol=0.005)
    np.testing.assert_array_equal(matte["Y"].pixels, pixels[..., 3])


def test_bleeding_colours_only_what_is_transparent(renderer, tmp_path):
    bled, matte = (np.asarray(Image.open(path)) for path in write(renderer, tmp_path, "png", bleed=True))
    plain = renderer.frame(1)
    np.testing.assert_array_equal(bled[matte > 0], plain[plain[..., 3] > 0])
    assert bled[0, 0, 0] > 200
    assert bled[0, 0, 3] == 0
