import re
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from wildglyph.engine import WildglyphError
from wildglyph_training.own import media
from wildglyph_training.own.media import read_media

Y, X = np.mgrid[:64, :96]
CLEAN = np.dstack([30 + 2 * X, 30 + 3 * Y, 190 - X - Y, np.full_like(X, 255)]).astype(np.uint8)
SHEER = np.dstack([CLEAN[..., :3], np.clip(8 * X - 200, 0, 255)]).astype(np.uint8)
PHOTO = Image.fromarray(CLEAN[..., :3])
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])


def distance(pixels, clean):
    assert pixels.shape == clean.shape
    return np.abs(pixels.astype(float) - clean).mean((0, 1)).max()


def numbered(count):
    return [np.full((32, 48, 3), 4 * number, np.uint8) for number in range(count)]


def numbers(clip):
    return np.rint(clip.frames[..., 1].mean((1, 2)) / 4).astype(int).tolist()


def film(path, pictures, codec="libx264", pixels="yuv420p", rate=10, stamps=None, sound=0, muxing=None, **tags):
    """`stamps` count frames at `rate`, `sound` is in seconds, and `tags` go to the encoder."""
    matrix, turn = tags.pop("matrix", None), tags.pop("turn", None)
    with path.open("wb") as file, av.open(file, "w", options=muxing) as container:
        if sound:
            audio = container.add_stream("libopus", 8000, layout="mono")
        if len(pictures):
            options = {"libx264": {"crf": "8", "g": "8"}, "libx265": {"x265-params": "log-level=none:keyint=8:qp=4"}}
            stream = container.add_stream(codec, rate, options.get(codec, {"crf": "4", "b": "1M", "g": "8"}))
            coder = stream.codec_context
            coder.height, coder.width, coder.pix_fmt = *pictures[0].shape[:2], pixels
            for name, value in tags.items():
                setattr(coder, name, value)
            if turn:
                stream.set_display_rotation(*turn)
            for stamp, picture in zip(stamps or range(len(pictures)), pictures, strict=True):
                layout = "rgb48le" if picture.dtype == np.uint16 else "rgba" if picture.shape[2] == 4 else "rgb24"
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), layout)
                frame = frame.reformat(format=pixels, dst_colorspace=matrix, dst_color_range=tags.get("color_range"))
                frame.pts = stamp
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), np.int16), "s16", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(audio.encode(silence) + audio.encode())
    return path


def animation(path, pictures, **options):
    first, *rest = (Image.fromarray(each) for each in pictures)
    first.save(path, save_all=True, append_images=rest, lossless=True, **options)
    return path


def refusal(path, **options):
    with pytest.raises(WildglyphError) as caught:
        read_media(path, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture
def photo(tmp_path):
    PHOTO.save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return film(tmp_path_factory.mktemp("clip") / "clip.mp4", numbered(60))


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.JPG", "RGB"), ("a.jpg", "CMYK"), ("a.png", "RGBA"), ("a.webp", "RGB"), ("a.TIF", "CMYK"), ("a.gif", "RGB")],
)
def test_a_photo_is_the_same_in_every_format(tmp_path, name, mode):
    PHOTO.convert(mode).save(tmp_path / name, **({} if "TIF" in name else {"quality": 95}))
    read = read_media(tmp_path / name)
    assert (len(read.frames), read.frames.dtype, read.rate, read.size) == (1, np.uint8, 0, (96, 64))
    assert distance(read.frames[0], CLEAN) < 4


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_photo_is_turned_upright_before_the_crop(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x112] = 6
    PHOTO.rotate(90, expand=True).save(tmp_path / f"a.{suffix}", exif=exif)
    read = read_media(tmp_path / f"a.{suffix}", crop=(50, 10, 90, 60))
    assert read.size == (96, 64)
    assert distance(read.frames[0], CLEAN[10:60, 50:90]) < 3


@pytest.mark.parametrize(("name", "pages"), [("a.mpo", [CLEAN, CLEAN[::-1]]), ("a.tif", [CLEAN[::4, ::4], CLEAN])])
def test_previews_and_depth_maps_are_not_frames(tmp_path, name, pages):
    (frame,) = read_media(animation(tmp_path / name, [page[..., :3] for page in pages])).frames
    assert distance(frame, CLEAN) < 3


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(("written", "read"), [([2, 1, 0], [0, 1, 2, 3]), ([0], [0, 0, 0, 3])])
def test_sixteen_bits(tmp_path, suffix, written, read):
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), CLEAN[..., written].astype(np.uint16) * 257)
    assert distance(read_media(tmp_path / f"a.{suffix}").frames[0], CLEAN[..., read]) == 0


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_a_palette_keeps_its_transparency(tmp_path, suffix):
    image = Image.fromarray((X > 40).astype(np.uint8))
    image.putpalette([0, 255, 0, 200, 30, 40])
    image.save(tmp_path / f"a.{suffix}", transparency=0)
    (frame,) = read_media(tmp_path / f"a.{suffix}").frames
    assert (frame[:, :41, 3] == 0).all()
    assert (frame[:, 41:] == (200, 30, 40, 255)).all()


def test_a_display_p3_photo_becomes_srgb(tmp_path):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {b"rXYZ": (0.5151, 0.2412, -0.001), b"gXYZ": (0.292, 0.6922, 0.0419), b"bXYZ": (0.1571, 0.0666, 0.7841)}
    for tag, xyz in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(65536 * each) for each in xyz))
    light = ((CLEAN[..., :3] / 255 + 0.055) / 1.055) ** 2.4 @ TO_P3.T
    stored = np.dstack([np.rint(255 * (1.055 * light ** (1 / 2.4) - 0.055)), SHEER[..., 3]]).astype(np.uint8)
    Image.fromarray(stored).save(tmp_path / "a.png", icc_profile=bytes(profile))
    assert distance(read_media(tmp_path / "a.png").frames[0], SHEER) < 1 < 5 < distance(stored, SHEER)


def test_a_broken_profile_is_ignored(photo):
    PHOTO.save(photo, icc_profile=b"not a profile")
    assert distance(read_media(photo).frames[0], CLEAN) == 0


def test_shrinking_leaves_no_fringe(tmp_path):
    cutout = np.where((X > 40)[..., None], (255, 0, 0, 255), (0, 255, 0, 0)).astype(np.uint8)
    Image.fromarray(cutout).save(tmp_path / "a.png")
    for path, side in (tmp_path / "a.png", 48), (film(tmp_path / "a.mov", [cutout] * 2, "qtrle", "argb"), 24):
        frame = read_media(path, photo_side=48, clip_side=24).frames[0]
        assert frame.shape == (side * 2 // 3, side, 4)
        assert not frame[frame[..., 3] > 0, 1].any()


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
def test_an_animation_follows_its_delays(tmp_path, suffix):
    read = read_media(animation(tmp_path / f"a.{suffix}", numbered(4), duration=[40, 240, 80, 40]))
    assert (numbers(read), read.rate) == ([1, 1, 1, 2], pytest.approx(10))


def test_a_gif_without_delays_plays_as_in_a_browser(tmp_path):
    assert read_media(animation(tmp_path / "a.gif", numbered(4), duration=0)).rate == pytest.approx(10)


def test_the_poster_of_an_animated_png_is_left_out(tmp_path):
    assert numbers(read_media(animation(tmp_path / "a.png", numbered(4), default_image=True))) == [1, 2, 3]


def test_a_folder_is_read_in_number_order(tmp_path):
    folder = tmp_path / "take [1]"
    (folder / "old.png").mkdir(parents=True)
    for name in ("._f1.png", "Thumbs.db", "notes.txt"):
        (folder / name).write_text("other")
    assert "holds no" in refusal(folder)
    for number, picture in enumerate(numbered(12)):
        Image.fromarray(picture).save(folder / f"f{number}.{'PNG' if number % 2 else 'tiff'}")
    read = read_media(folder)
    assert (numbers(read), read.rate) == (list(range(12)), pytest.approx(30))
    assert numbers(read_media(folder, trim=(0.1, 0.2))) == [3, 4, 5]
    PHOTO.save(folder / "f12.png")
    assert "f12.png differ in size" in refusal(folder)
    (folder / "f12.png").write_text("other")
    assert "f12.png cannot be read" in refusal(folder)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv420p10le"])
@pytest.mark.parametrize("levels", [1, 2])
@pytest.mark.parametrize(("matrix", "tag"), [("ITU709", 1), ("ITU601", 6), ("BT2020", 9)])
def test_video_matrices_and_ranges(tmp_path, pixels, levels, matrix, tag):
    path = film(tmp_path / "a.MP4", [CLEAN] * 2, pixels=pixels, matrix=matrix, colorspace=tag, color_range=levels)
    assert distance(read_media(path).frames[1], CLEAN) < 2


def test_untagged_hd_is_bt709(tmp_path):
    strip = np.full((16, 1280, 4), (40, 200, 60, 255), np.uint8)
    path = film(tmp_path / "a.mp4", [strip] * 2, matrix="ITU709")
    assert distance(read_media(path).frames[0], strip[::2, ::2]) < 3


def in_bt2020(path, light, transfer):
    """`light` is linear sRGB, with white at 1."""
    light = light @ TO_2020.T
    if transfer == 16:
        power = (light * 0.0203) ** 0.15930176
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    elif transfer == 18:
        scene = 0.203 * light * (0.203 * light @ [[0.2627], [0.678], [0.0593]]) ** (-1 / 6)
        signal = np.where(scene < 1 / 12, np.sqrt(3 * scene), 0.178833 * np.log(abs(12 * scene - 0.284669)) + 0.559911)
    else:
        signal = light ** (1 / 2.4)
    pictures = [(signal * 65535).astype(np.uint16)] * 2
    return film(
        path, pictures, pixels="yuv420p10le", matrix="BT2020", colorspace=9, color_primaries=9, color_trc=transfer
    )


@pytest.mark.parametrize("transfer", [1, 16, 18])
def test_hdr_and_wide_gamut_look_like_the_sdr_picture(tmp_path, transfer):
    path = in_bt2020(tmp_path / "a.mov", (CLEAN[..., :3] / 255) ** 2.4, transfer)
    assert distance(read_media(path).frames[0], CLEAN) < 3


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_highlights_keep_their_shape(tmp_path, transfer):
    path = in_bt2020(tmp_path / "a.mov", np.dstack([1 + X // 32] * 3), transfer)
    white, brighter, brightest = read_media(path).frames[0, 32, 16::32, 1]
    assert 228 < white < brighter < brightest < 255


@pytest.mark.parametrize(("turns", "mirrored"), [(1, False), (2, False), (3, False), (0, True), (1, True)])
def test_a_video_is_turned_upright_before_the_crop(tmp_path, turns, mirrored):
    stored = np.rot90(CLEAN[:, ::-1] if mirrored else CLEAN, -turns)
    path = film(tmp_path / "a.mov", [stored] * 2, turn=(90 * turns, mirrored))
    read = read_media(path, crop=(32, 8, 96, 48), clip_side=32)
    assert read.size == (96, 64)
    assert distance(read.frames[0], cv2.resize(CLEAN[8:48, 32:], (32, 20))) < 2


@pytest.mark.parametrize("turns", [0, 1])
def test_video_pixels_become_square(tmp_path, turns):
    path = film(tmp_path / "a.mp4", [CLEAN[:, ::2]] * 2, sample_aspect_ratio=Fraction(2), turn=(90 * turns,))
    assert distance(read_media(path).frames[0], np.rot90(CLEAN, turns)) < 3


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.mov", "prores_ks", "yuva444p10le"),
        ("a.mov", "png", "rgba"),
        ("a.mov", "qtrle", "argb"),
        ("a.webm", "libvpx-vp9", "yuva420p"),
    ],
)
def test_video_keeps_its_alpha(tmp_path, name, codec, pixels):
    assert distance(read_media(film(tmp_path / name, [SHEER] * 2, codec, pixels)).frames[1], SHEER) < 2


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"sound": 8}),
        ("a.mp4", {"stamps": range(50, 110)}),
        ("a.mp4", {"muxing": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.mov", {"codec": "libx265"}),
        ("a.webm", {"codec": "libvpx", "sound": 8}),
        ("a.webm", {"codec": "libvpx", "stamps": range(50, 110)}),
        ("a.webm", {"codec": "libvpx", "muxing": {"live": "1"}}),
    ],
)
def test_the_middle_of_a_clip_or_its_trim_is_kept(tmp_path, name, options):
    path = film(tmp_path / name, numbered(60), **options)
    read = read_media(path)
    assert (numbers(read), read.rate) == (list(range(10, 50)), pytest.approx(10, 0.01))
    assert numbers(read_media(path, trim=(0, 0.5))) == list(range(5))
    assert numbers(read_media(path, trim=(2.3, 2.9))) == list(range(23, 29))
    assert numbers(read_media(path, trim=(4, 6), seconds=1)) == list(range(45, 55))
    assert numbers(read_media(path, trim=(5.5, 6))) == list(range(55, 60))


def test_frames_that_an_edit_hides_are_left_out(tmp_path):
    assert numbers(read_media(film(tmp_path / "a.mov", numbered(20), stamps=range(-5, 15)))) == list(range(5, 20))


@pytest.mark.parametrize(("rate", "step"), [(24, 1), (60, 2), (120, 4)])
def test_rounded_timestamps_keep_an_even_pace(tmp_path, rate, step):
    read = read_media(film(tmp_path / "a.webm", numbered(48), "libvpx", rate=rate))
    assert (numbers(read), read.rate) == (list(range(0, 48, step)), pytest.approx(rate / step, 0.01))


def test_a_variable_rate_becomes_its_average(tmp_path):
    read = read_media(film(tmp_path / "a.webm", numbered(6), "libvpx", rate=20, stamps=[0, 2, 8, 9, 10, 11]))
    assert (numbers(read), read.rate) == ([0, 1, 1, 1, 3, 5], pytest.approx(10))


@pytest.mark.parametrize(("name", "codec"), [("a.mov", "libx264"), ("a.webm", "libvpx-vp9")])
def test_tags_that_are_not_utf_8_do_no_harm(tmp_path, name, codec):
    path = film(tmp_path / name, numbered(10), codec)
    stored = path.read_bytes()
    assert b"Lavf" in stored
    path.write_bytes(re.sub(b"Lav[cf]", "Café".encode("latin-1"), stored))
    assert numbers(read_media(path)) == list(range(10))


def test_a_single_frame_is_a_photo(tmp_path, clip):
    assert read_media(film(tmp_path / "a.mp4", [CLEAN])).rate == 0
    read = read_media(clip, trim=(2, 2.1))
    assert (numbers(read), read.rate) == ([20], 0)


@pytest.mark.parametrize("name", ["my clip [1] 100%.mp4", "f%03d.png", "concat:a.mp4", "file:a.mp4", "火 огонь.mp4"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, clip, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(clip.read_bytes())
    assert numbers(read_media((tmp_path / name).relative_to(tmp_path), seconds=0.2)) == [29, 30]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile a.mp4\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\na.mp4\n#EXT-X-ENDLIST\n"),
        ("empty.mp4", ""),
        ("words.jpg", "words"),
    ],
)
def test_playlists_and_other_files_are_refused(tmp_path, clip, name, text):
    (tmp_path / "a.mp4").write_bytes(clip.read_bytes())
    (tmp_path / name).write_text(text)
    assert "is not a JPEG" in refusal(tmp_path / name)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.gif", "a.mov", "a.mp4", "a.webm"])
def test_a_cut_off_file_is_refused(tmp_path, name):
    path, noise = tmp_path / name, np.random.default_rng(0).integers(0, 255, (20, 32, 32, 3), np.uint8)
    if name in ("a.mov", "a.mp4"):
        film(path, noise, muxing={"movflags": "frag_keyframe+empty_moov"} if name == "a.mp4" else None)
    elif name == "a.webm":
        film(path, noise, "libvpx")
    else:
        PHOTO.save(path)
    whole = path.read_bytes()
    for share in (0.02, 0.3, 0.7):
        path.write_bytes(whole[: int(share * len(whole))])
        assert "cut off" in refusal(path)


def test_refusals_name_the_cause(tmp_path, photo, monkeypatch):
    assert "no file" in refusal(tmp_path / "missing.png")
    assert "only sound" in refusal(film(tmp_path / "a.mp4", [], sound=1))
    assert "cannot be trimmed" in refusal(photo, trim=(0, 1))
    (tmp_path / "a.HEIC").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    PHOTO.save(tmp_path / "a.DNG", "TIFF")
    for name in ("a.HEIC", "a.DNG"):
        assert "Export it as JPEG" in refusal(tmp_path / name)
    monkeypatch.setattr(media, "MAX_PIXELS", 6000)
    assert "megapixels" in refusal(photo)


@pytest.mark.parametrize("crop", [(-1, 0, 40, 32), (0, 0, 97, 32), (0, 0, 40, 65), (40, 0, 0, 32), (0, 0, 31, 32)])
def test_a_bad_crop_is_refused(photo, clip, crop):
    assert "The crop" in refusal(photo, crop=crop)
    assert "The crop" in refusal(clip, crop=crop)


@pytest.mark.parametrize("trim", [(-1, 2), (5, 7), (3, 2), (2, 2), (np.nan, 2), (1, np.nan), (0, np.inf)])
def test_a_bad_trim_is_refused(clip, trim):
    assert "within the clip's 6.00 s" in refusal(clip, trim=trim)
