import string

import numpy as np
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from wildglyph.cli import main
from wildglyph.engine import WildglyphError
from wildglyph.engine.alphabet import Model, complete_font, read_samples
from wildglyph.engine.alphabet.base_font import outline_of
from wildglyph.engine.alphabet.font_file import CAP
from wildglyph.engine.alphabet.frame import CHARACTERS
from wildglyph.engine.alphabet.hollow import are_hollow
from wildglyph.engine.alphabet.slant import slant_of
from wildglyph.engine.fields import dilate
from wildglyph_training.alphabet.judging import broken, readings

# None of these fonts is in the model's training set.
HANDS = {
    "bold": ("Cantarell-ExtraBold", "BRAVEs"),
    "hairline": ("Cantarell-Thin", "Hamper"),
    "italic": ("FreeSerifBoldItalic", "Wonder"),
}


@pytest.fixture(scope="module", params=HANDS)
def made(request, desk, tmp_path_factory):
    (face, word), folder = HANDS[request.param], tmp_path_factory.mktemp("font")
    file = desk.scan(desk.ink(desk.faces[face], word, 300), folder / "word.png", tilt=2)
    return desk.faces[face], word, complete_font(read_samples(file, word), folder / "hand.ttf", model=desk.model)


def outlines(file):
    font = TTFont(file)
    return lambda character: outline_of(font, font.getBestCmap()[ord(character)])


def test_a_font_is_sound_legible_and_like_its_samples(desk, made):
    face, word, done = made
    assert desk.sanitised(done.font)
    assert set(done.given) == set(word)
    assert set(CHARACTERS + "ÀÇÉÑÖÅéïšžőą\u2019\u2013 ") <= set(done.given + done.added)
    read = [seen for kind in readings(done.font).values() for each, seen in kind if each.isalnum()]
    assert np.mean(read) > 0.93
    assert not broken(done.font, "".join(each for each in CHARACTERS[:62] if each not in word))

    new, real = outlines(done.font), outlines(face)
    weights = [
        new(each).thickness / new("H").size[1] / real(each).thickness * real("H").size[1] for each in "DLUhnu035"
    ]
    assert 0.85 < np.median(weights) < 1.2
    assert slant_of(new("L")) == pytest.approx(slant_of(real("L")), abs=0.07)
    assert all(desk.likeness(new(each), desk.ink(face, each, 300)) > 0.6 for each in word)


def test_letters_keep_their_lines_and_their_room(made):
    _, _, done = made
    new, font = outlines(done.font), TTFont(done.font)
    for each in "EFHILTZ0123456789":
        assert (new(each).low[1], new(each).high[1]) == pytest.approx((0, CAP), abs=0.07 * CAP), each
    assert np.ptp([new(each).high[1] for each in "acemnorsuvwxz"]) < 0.08 * CAP
    assert all(new(each).low[1] < -0.15 * CAP for each in "gjpqy")
    assert all(new(accented).high[1] > new(plain).high[1] + 0.1 * CAP for accented, plain in ("ÉE", "ñn", "üu"))
    assert len(new("í").rings) == 2
    assert font["OS/2"].usWinDescent >= -font["head"].yMin
    room = [font["hmtx"][each][0] - new(each).size[0] for each in "HNOnou"]
    assert -0.25 * CAP < min(room) < max(room) < 0.35 * CAP
    assert font["kern"].kernTables[0]["A", "V"] < 0
    assert max(len(font["glyf"][each].coordinates) for each in string.ascii_letters if each not in done.given) < 250


def test_the_command_takes_one_letter_or_all_and_marks_them(desk, tmp_path, capsys):
    face, marked = desk.faces["LiberationSerif-Bold"], []
    for letters in ("R", string.ascii_uppercase):
        for each in letters:
            desk.scan(desk.ink(face, each), tmp_path / f"{each}.png")
        desk.scan(desk.ink(face, "R", 170), tmp_path / "R 2.png")
        assert main(["alphabet", str(tmp_path), "--out", str(tmp_path / "Моя рука.ttf")]) == 0
        assert f"Kept {len(letters)} " in capsys.readouterr().out
        assert desk.sanitised(tmp_path / "Моя рука.ttf")
        marked.append((np.asarray(Image.open(tmp_path / "Моя рука.proof.png")) == (255, 217, 138)).all(2).sum())
    assert 22 < marked[1] / marked[0] < 28
    assert TTFont(tmp_path / "Моя рука.ttf")["name"].getDebugName(1) == "Моя рука"


def test_samples_keep_detail_that_the_network_cannot_see_and_the_same_bytes_come_again(desk, tmp_path):
    ink = desk.ink(desk.faces["Lato-Black"], "H", 1000)
    ink[(np.indices(ink.shape) % 40 < 5).all(0)] = 0  # Holes of a third of a cell.
    desk.scan(ink, tmp_path / "H.png")
    fonts = [complete_font(read_samples(tmp_path), tmp_path / each / "a.ttf", model=desk.model).font for each in "12"]
    assert fonts[0].read_bytes() == fonts[1].read_bytes()
    assert len(outlines(fonts[0])("H").rings) > 100
    assert desk.likeness(outlines(fonts[0])("H"), ink) > 0.97
    assert len(outlines(fonts[0])("N").rings) == 1


@pytest.mark.parametrize(("face", "flavour"), [("Lato-Bold", None), ("Cantarell-Bold", "woff2")])
def test_a_font_keeps_all_that_it_had(desk, tmp_path, face, flavour):
    kept, cutter, font = "ABCDEFGHIJKLMNOPQRSTUVWXYZ Ж€", subset.Subsetter(), TTFont(desk.faces[face])
    cutter.populate(text=kept)
    cutter.subset(font)
    font.flavor, source = flavour, tmp_path / f"trial.{flavour or 'ttf'}"
    font.save(source)
    done = complete_font(read_samples(source), tmp_path / "whole.ttf", model=desk.model)
    whole, new, old = TTFont(done.font), outlines(done.font), outlines(source)
    assert desk.sanitised(done.font)
    assert set(done.given) == set(kept)
    for each in kept.replace(" ", ""):
        assert np.abs(new(each).points - old(each).points).max() <= 1
        assert whole["hmtx"][whole.getBestCmap()[ord(each)]][0] == font["hmtx"][font.getBestCmap()[ord(each)]][0]
    assert whole["GPOS"].compile(whole) == font["GPOS"].compile(font)
    assert whole["name"].getDebugName(0) == font["name"].getDebugName(0)
    assert new("7").high[1] == pytest.approx(old("H").high[1], rel=0.05)
    with pytest.raises(WildglyphError, match=r"another name|\.ttf"):
        complete_font(read_samples(source), source, model=desk.model)


def test_small_samples_keep_their_shape_and_absurd_ones_are_refused(desk, tmp_path):
    desk.scan(desk.ink(desk.faces["Lato-Bold"], "H", 26), tmp_path / "H.png")
    new = outlines(complete_font(read_samples(tmp_path), tmp_path / "small.ttf", model=desk.model).font)
    assert desk.likeness(new("H"), desk.ink(desk.faces["Lato-Bold"], "H")) > 0.8
    desk.scan(np.pad(np.ones((3, 300)), 20), tmp_path / "A.png")
    with pytest.raises(WildglyphError, match="'A' is far too"):
        complete_font(read_samples(tmp_path), tmp_path / "small.ttf", model=desk.model)


def test_the_model_is_small_and_others_are_refused(desk, tmp_path):
    assert desk.model.path.stat().st_size < 6e6
    (tmp_path / "cut.onnx").write_bytes(desk.model.path.read_bytes()[:1000])
    with pytest.raises(WildglyphError, match="cannot be read"):
        Model(tmp_path / "cut.onnx")


def test_hollow_letters_give_hollow_letters_and_looped_ones_do_not(desk, tmp_path):
    solid = desk.ink(desk.faces["Lato-Black"], "F O R E S T", 240).astype(np.float32)
    samples = read_samples(desk.scan(np.minimum(solid, dilate(1 - solid, 6)), tmp_path / "word.png"), "FOREST")
    new = outlines(complete_font(samples, tmp_path / "hollow.ttf", model=desk.model).font)
    assert [len(new(each).rings) for each in "L70"] == [2, 2, 4]
    assert new("L").thickness == pytest.approx(new("E").thickness, rel=0.2)
    script = desk.scan(desk.ink(desk.faces["DancingScript-Regular"], "h e l l o", 240), tmp_path / "word.png")
    assert not are_hollow(list(read_samples(script, "hello").letters))
