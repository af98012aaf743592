import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from wildglyph.engine import Renderer, Shape, Shot, WildglyphError

HOLE, HAIRLINE = np.s_[96:104, 96:104], np.s_[97:103, 185:300]  # On a canvas the size of the logo's file.


@pytest.fixture(scope="module")
def logo():
    """A two-coloured ring with a small hole, and a hairline. Its ink is 140 pixels high, in the middle of the file."""
    image = Image.new("RGBA", (1360, 800))
    draw = ImageDraw.Draw(image)
    draw.ellipse((120, 120, 679, 679), "#0050c8")
    draw.rectangle((250, 200, 550, 260), "#c81e28")
    draw.ellipse((350, 350, 449, 449), (0, 0, 0, 0))
    draw.rectangle((720, 396, 1239, 399), "#0050c8")
    return image.reduce(4)


def place(shape, **values):
    return {"shape": shape, "size": (340, 200), "height": 140} | values


def on(ground, image):
    return Image.alpha_composite(Image.new("RGBA", image.size, ground), image).convert("RGB")


@pytest.mark.parametrize("bits", [8, 16])
def test_the_clean_mix_ends_on_the_very_pixels_of_the_file(logo, bits):
    shot = Shot(**place(Shape.from_image(logo), style="fire", deformation=(0.9, 0.9), clean=(0.9, 1)))
    pixels = Renderer(shot, "cpu").frame(2, bits) >> bits - 8
    np.testing.assert_array_equal(pixels[..., 3], np.asarray(logo)[..., 3])
    np.testing.assert_allclose(on("white", Image.fromarray(pixels.astype(np.uint8))), on("white", logo), atol=2)


def test_the_clean_mix_arrives_without_a_jump(film):
    frames = film(21, style="maple", clean=tuple(np.linspace(0, 1, 21)))
    steps = np.abs(np.diff(frames, axis=0)).mean((1, 2, 3))
    assert steps.max() < 0.2 * np.abs(frames[-1] - frames[0]).mean()
    assert steps[-1] < 0.2 * steps.max()


@pytest.mark.parametrize("style", ["fire", "maple"])
@pytest.mark.parametrize("deformation", [0.3, 1])
def test_holes_stay_open_and_hairlines_whole(film, logo, style, deformation):
    for frame in film(9, [1, 9], **place(Shape.from_image(logo), style=style, deformation=deformation)):
        assert frame[HOLE][..., 3].mean() < 0.25
        assert frame[HAIRLINE][..., 3].max(0).min() > 0.3


@pytest.mark.parametrize("style", ["fire", "maple"])
def test_a_broad_area_is_filled_with_light_and_shade_and_not_a_flat_colour(film, style):
    block = Shape.from_triangles([[(0, 0), (2, 0), (0, 2)], [(2, 2), (2, 0), (0, 2)]], 1)
    middle = film(shape=block, style=style, size=(500, 500), height=192)[0, 170:330, 170:330]
    assert middle[..., 3].mean() > 0.75
    assert middle[..., 0].std() > 0.08


def save_rotated(logo, file):
    exif = Image.Exif()
    exif[0x0112] = 6
    logo.rotate(90, expand=True).save(file, "PNG", exif=exif)


WAYS = {
    "on white": lambda logo, file: on("white", logo).save(file, "PNG"),
    "on a colour": lambda logo, file: on("#f0e060", logo).save(file, "PNG"),
    "light on dark": lambda logo, file: ImageOps.invert(on("white", logo)).save(file, "PNG"),
    "JPEG": lambda logo, file: on("white", logo).save(file, "JPEG", quality=92),
    "CMYK": lambda logo, file: on("white", logo).convert("CMYK").save(file, "TIFF"),
    "palette": lambda logo, file: logo.quantize().save(file, "PNG"),
    "16-bit grey": lambda logo, file: Image.fromarray(np.array(logo)[..., 3] * np.uint16(257)).save(file, "PNG"),
    "opaque alpha": lambda logo, file: on("white", logo).convert("RGBA").save(file, "PNG"),
    "rotated": save_rotated,
}


@pytest.mark.parametrize("way", WAYS)
def test_a_logo_is_the_same_shape_however_it_was_saved(logo, tmp_path, way):
    WAYS[way](logo, tmp_path / "logo [1]")
    ours, wanted = (
        np.asarray(Shape.from_image(source).ink(140, (170, 100), logo.size)) > 127
        for source in (tmp_path / "logo [1]", logo)
    )
    assert (ours ^ wanted).sum() < 0.03 * wanted.sum()
    assert ours[HAIRLINE].any(0).all()


def test_flames_are_as_large_on_a_small_file_as_on_a_large_one(logo):
    caps = [Shape.from_image(logo.resize((340 * zoom, 200 * zoom))).cap for zoom in (1, 6)]
    assert caps[0] == pytest.approx(caps[1], rel=0.1)


def test_layers_keep_their_colours_and_places():
    wedge = np.array([[(0, 0), (1, 0), (0, 1)]])
    red, blue = (
        Shape.from_triangles(np.add(wedge, (x, 0)), 1, (0, 0), tint) for x, tint in ((0, (1, 0, 0)), (-1, (0, 0, 1)))
    )
    artwork = Shape.joined([red, blue]).artwork(20, (20, 20), (40, 40))
    assert [artwork.getpixel(at) for at in ((24, 16), (4, 16), (24, 24))] == [
        (255, 0, 0, 255),
        (0, 0, 255, 255),
        (0,) * 4,
    ]


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda file: None, "not found"),  # noqa: ARG005
        (lambda file: file.write_text("<svg/>"), "cannot be read"),
        (lambda file: Image.new("RGBA", (9, 9)).save(file), "blank"),
        (lambda file: Image.new("RGB", (9, 9), "white").save(file), "blank"),
        (lambda file: Image.linear_gradient("L").save(file), "no plain ground"),
        (lambda file: Image.new("1", (9000, 9000)).save(file), "limit"),
    ],
)
def test_refusals_name_their_cause(tmp_path, save, cause):
    save(tmp_path / "logo.png")
    with pytest.raises(WildglyphError, match=cause):
        Shape.from_image(tmp_path / "logo.png")
