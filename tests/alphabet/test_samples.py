import numpy as np
import pytest
from PIL import Image, ImageDraw

from wildglyph.engine import WildglyphError
from wildglyph.engine.alphabet import read_samples
from wildglyph.engine.alphabet.sources import character_named

PAPERS = {
    "clean": {},
    "chalk": {"pen": (240, 240, 230), "paper": (30, 60, 40), "noise": 4},
    "yellow ink": {"pen": (250, 210, 0)},
    "red on green, as light as each other": {"pen": (220, 60, 60), "paper": (40, 150, 60)},
    "a photo": {"pen": (30, 40, 130), "paper": (230, 220, 190), "tilt": -7, "shade": 0.45, "noise": 5},
    "tilted the other way": {"tilt": 4},
}


def matches(desk, samples, font, least=0.85):
    scores = [desk.likeness(each.outline, desk.ink(font, each.character)) for each in samples.letters]
    assert min(scores) > least, scores


@pytest.mark.parametrize("paper", PAPERS)
def test_a_word_gives_its_letters_on_any_paper(desk, tmp_path, paper):
    font = desk.faces["DejaVuSerif-Bold"]
    file = desk.scan(desk.ink(font, "Tip toe jig"), tmp_path / "a scan [1].jpg", **PAPERS[paper])
    samples = read_samples(file, "Tip toe jig")
    assert "".join(each.character for each in samples.letters) == "Tiptoejig"
    matches(desk, samples, font)


@pytest.mark.parametrize(
    ("face", "word"), [("DancingScript-Bold", "Garden"), ("FreeSerifBoldItalic", "fifty?!"), ("Lato-Bold", '"Hi!",I.')]
)
def test_joined_and_overhanging_letters_are_parted(desk, tmp_path, face, word):
    file = desk.scan(desk.ink(desk.faces[face], word, 240), tmp_path / "word.png")
    areas = [each.outline.area for each in read_samples(file, word).letters]
    assert areas == pytest.approx([desk.ink(desk.faces[face], each, 240).sum() for each in word], rel=0.25)


def test_separate_shapes_are_not_cut_however_strange(desk, tmp_path):
    samples = read_samples(desk.scan(desk.ink(desk.faces["DejaVuSans"], "and ship"), tmp_path / "word.png"), "xzkeBlq")
    assert all(
        desk.likeness(each.outline, desk.ink(desk.faces["DejaVuSans"], real)) > 0.85
        for each, real in zip(samples.letters, "andship", strict=True)
    )


def test_each_letter_may_have_its_own_colour_and_dust_and_rules_are_not_ink(desk, tmp_path):
    font = desk.faces["Lato-Black"]
    ink = desk.ink(font, "MONDAY")
    pens = np.where(np.arange(ink.shape[1])[:, None] < 360, (0, 0, 90), (250, 170, 0))
    picture = Image.fromarray(np.uint8(ink[..., None] * pens + (1 - ink[..., None]) * 255))
    draw = ImageDraw.Draw(picture)
    draw.line((0, 250, picture.width, 250), (200, 215, 245), 2)
    for x, y in ((20, 30), (400, 300), (500, 20)):
        draw.ellipse((x, y, x + 4, y + 4), "black")
    picture.save(tmp_path / "word.png")
    matches(desk, read_samples(tmp_path / "word.png", "MONDAY"), font)


@pytest.mark.parametrize("colours", [("black", "white"), ("white", "black"), ("white", None)])
def test_letters_need_no_margin_and_no_common_size(desk, tmp_path, colours):
    font, (pen, paper) = desk.faces["Lato-Black"], colours
    for size, letter in zip((90, 300, 150, 200), "BEOT", strict=True):
        mask = Image.fromarray(np.uint8(255 * desk.ink(font, letter, size)))
        picture = Image.new("RGBA", mask.size, paper or 0)
        picture.paste(pen, mask=mask)
        picture.crop(mask.getbbox()).save(tmp_path / f"{letter}.png")
    (tmp_path / "._B.png").write_bytes(b"macOS")
    (tmp_path / "Thumbs.db").write_bytes(b"Windows")
    samples = read_samples(tmp_path)
    assert len(samples.letters) == 4
    matches(desk, samples, font)


def test_tilted_letters_are_set_upright_but_italics_keep_their_slant(desk, tmp_path):
    for face, tilt in (("LiberationSans-Regular", 4), ("LiberationSans-Italic", 0)):
        for letter in "HETO":
            desk.scan(desk.ink(desk.faces[face], letter), tmp_path / f"{letter}.png", tilt=tilt)
        matches(desk, read_samples(tmp_path), desk.faces[face])


def test_names_of_files():
    names = ("A", "a", "A_lower", "a-upper", "A2", "A (1)", "A copy", "A.001", "7", "seven", "question", "&", "e\u0301")
    assert "".join(map(character_named, names)) == "AaaAAAAA77?&é"
    assert not any(map(character_named, ("scan", "IMG_0042", "12", "Curve.001", "Ж")))


@pytest.mark.parametrize(
    ("word", "spelling", "cause"),
    [
        ("HOUSE", "HOUSEBOAT", "do not divide"),
        ("HOUSE", "HOUSES", "do not divide"),
        ("HOUSE", "HOSE", "do not divide"),
        ("HOUSE", None, "spelling"),
        ("HOUSE", " ", "0 letters"),
        ("HOUSE", "H" * 41, "41 letters"),
        ("ДОМ", "ДОМ", "no plain Latin"),
        (" ", "A", "blank"),
        ("ONE\nTWO", "ONETWO", "several lines"),
    ],
)
def test_a_picture_that_is_not_its_spelling_is_refused(desk, tmp_path, word, spelling, cause):
    ink = np.vstack([desk.ink(desk.faces["DejaVuSansMono"], line) for line in word.split("\n")])
    with pytest.raises(WildglyphError, match=cause):
        read_samples(desk.scan(ink, tmp_path / "word.png", noise=2), spelling)


def test_wrong_files_are_named(desk, tmp_path):
    with pytest.raises(WildglyphError, match="0 pictures"):
        read_samples(tmp_path)
    with pytest.raises(WildglyphError, match="not found"):
        read_samples(tmp_path / "absent")
    (tmp_path / "cut.ttf").write_bytes(desk.faces["Lato-Black"].read_bytes()[:5000])
    with pytest.raises(WildglyphError, match=r"cut\.ttf is not a font"):
        read_samples(tmp_path / "cut.ttf")
    (tmp_path / "A.png").write_bytes(b"not a picture")
    with pytest.raises(WildglyphError, match=r"A\.png cannot be read"):
        read_samples(tmp_path)
    (tmp_path / "scan 1.png").write_bytes(b"")
    with pytest.raises(WildglyphError, match=r"scan 1\.png is not named"):
        read_samples(tmp_path)
