import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildglyph.engine import Renderer, Shape, Shot, Style, WildglyphError, bundled_styles

FIRE = bundled_styles()["fire"]


def altered(folder, changes):
    path = folder / "altered.wgstyle"
    with zipfile.ZipFile(FIRE) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            content = changes.get(name, source.read(name))
            if content is not None:
                target.writestr(name, content)
    return path


def card(**values):
    with zipfile.ZipFile(FIRE) as source:
        return json.dumps(json.loads(source.read("card.json")) | values)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"card.json": card(format=99)}, "newer Wildglyph"),
        ({"card.json": card(rate=float("nan"))}, "damaged"),
        ({"card.json": card(source=["clip"])}, "damaged"),
        ({"card.json": card(gain=[])}, "damaged"),
        ({"card.json": card(scatter=[{"pieces": [0], "radius": 150, "spacing": 4}])}, "damaged"),
        ({"card.json": card(scatter=[{"pieces": [99], "radius": 9, "spacing": 9}])}, "piece network"),
        ({"piece.onnx": None}, "damaged"),
        ({"card.json": "[1"}, "damaged"),
        ({"predict.onnx": None}, "damaged"),
        ({"texture.onnx": b"not a network"}, "damaged"),
        ({"texture.onnx": Style.open("fire").networks["detail"]}, "texture network"),
        ({"thumbnail.png": bytes(70 * 2**20)}, "limit"),
    ],
)
def test_a_faulty_style_is_refused_in_one_line(tmp_path, changes, cause):
    shot = Shot(shape=Shape.from_text("."), style=str(altered(tmp_path, changes)), size=(64, 64))
    with pytest.raises(WildglyphError, match=cause) as refusal:
        Renderer(shot, "cpu").frame(1)
    assert "\n" not in str(refusal.value)


def test_a_file_in_format_1_still_opens_and_stirs(tmp_path):
    old = {key: value for key, value in json.loads(card()).items() if key not in {"scatter", "gain"}}
    changes = {
        "card.json": json.dumps(old | {"format": 1, "source": "photo", "stir": 2, "flow": {}}),
        "piece.onnx": None,
    }
    shot = Shot(shape=Shape.from_text("I"), style=str(altered(tmp_path, changes)), size=(64, 64), deformation=(1, 1))
    first, second = map(Renderer(shot, "cpu").frame, shot.frames)
    assert first[32, 32, 3] > 100
    assert (first != second).any()


@given(share=st.floats(0.001, 0.99), cut=st.booleans())
def test_a_cut_or_corrupted_file_is_called_damaged(tmp_path_factory, share, cut):
    content = bytearray(FIRE.read_bytes())
    place = int(share * len(content))
    content[place : None if cut else place + 64] = bytes(64)
    path = tmp_path_factory.getbasetemp() / "corrupt.wgstyle"
    path.write_bytes(content)
    with pytest.raises(WildglyphError, match="damaged"):
        Style.open(path)
