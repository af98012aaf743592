"""Reads a photo, a clip or a folder of frames as upright sRGB at a constant rate."""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import dropwhile
from pathlib import Path
from typing import Any, cast

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc, Interpolation, VideoReformatter
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, ImageSequence, UnidentifiedImageError

from wildglyph.engine import WildglyphError

MAX_PIXELS = 150_000_000
MAX_RATE = 30.0
MIN_CROP = 32

Box = tuple[int, int, int, int]
Size = tuple[int, int]

_PICTURES = ("JPEG", "PNG", "WEBP", "TIFF", "GIF")
_FRAME_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".gif"}
# These would open as TIFF or MP4, and give a thumbnail or one tile.
_RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef"}
_HEIF_BRANDS = {b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypmsf1", b"ftypavif", b"ftypavis"}
# No playlist's demuxer may run, and no demuxer may open anything.
_ONE_FILE = {"format_whitelist": "mov,matroska", "protocol_whitelist": "none"}
# What the decoders raise on a damaged file.
_DAMAGE = (OSError, EOFError, SyntaxError, ValueError, TypeError, LookupError, struct.error, av.FFmpegError)
_SCALING = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
# Linear light in BT.2020 and Display P3 to linear sRGB.
_GAMUTS: dict[int, list[list[float]]] = {
    ColorPrimaries.BT2020: [[1.6605, -0.5876, -0.0729], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1188]],
    ColorPrimaries.SMPTE432: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0982]],
}


@dataclass(frozen=True)
class Media:
    frames: NDArray[np.uint8]
    """(count, height, width, 4) sRGB with straight alpha, upright, in square pixels. A photo has one frame."""
    rate: float
    """Frames a second; 0 for a photo."""
    size: Size
    """The file's upright width and height, before cropping and shrinking."""


def read_media(
    path: Path,
    crop: Box | None = None,
    trim: tuple[float, float] | None = None,
    photo_side: int = 1600,
    clip_side: int = 640,
    seconds: float = 4.0,
) -> Media:
    """The middle `seconds` of the file or its trim. Whatever comes to a single frame is a photo.

    `crop` is left, top, right and bottom in the upright file's pixels; `trim` is start and end in seconds.
    """
    request = _Request(path, crop, trim, photo_side, clip_side, seconds)
    try:
        # Pillow warns of flawed metadata, and of sizes that are within our limit.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")
            return _read_folder(request) if path.is_dir() else _read_file(request)
    except Image.DecompressionBombError as error:
        raise WildglyphError(f"{path} has over {MAX_PIXELS // 10**6} megapixels. Export it smaller.") from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise WildglyphError(f"{path} cannot be read, and may be cut off or damaged: {cause}") from error


@dataclass(frozen=True)
class _Request:
    path: Path
    crop: Box | None
    trim: tuple[float, float] | None
    photo_side: int
    clip_side: int
    seconds: float

    def schedule(self, times: NDArray[Any]) -> tuple[list[int], float]:
        """The frames to keep and their rate, from the second at which each frame starts and the last one ends."""
        if len(times) == 2:
            if self.trim:
                raise WildglyphError(f"{self.path} is a photo, so it cannot be trimmed.")
            return [0], 0.0
        length = float(times[-1] - times[0])
        start, end = self.trim or (0, length)
        if not (0 <= start < min(end, length) and end <= length + 0.01):
            raise WildglyphError(f"The trim {start:g} to {end:g} must run forwards within the clip's {length:.2f} s.")
        average = (len(times) - 1) / length
        rate = min(average, MAX_RATE)
        count = max(1, int(min(end - start, self.seconds) * rate + 0.05))
        first = max(0, round(((start + end) * rate - count) / 2))
        # Looking in the middle of a frame keeps rounded timestamps from doubling or dropping one.
        moments = times[0] + (first + np.arange(count)) / rate + 0.5 / average
        return (np.searchsorted(times[:-1], moments, "right") - 1).tolist(), rate if count > 1 else 0.0

    def framing(self, size: Size, rate: float) -> tuple[Box, Size]:
        """The box to cut from an upright frame, and the size to shrink it to."""
        left, top, right, bottom = box = self.crop or (0, 0, *size)
        width, height = right - left, bottom - top
        if not (0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]):
            raise WildglyphError(
                f"The crop {list(box)} must be left, top, right and bottom within the picture's {size[0]}×{size[1]} px."
            )
        if self.crop and min(width, height) < MIN_CROP:
            raise WildglyphError(f"The crop {list(box)} must be at least {MIN_CROP} px wide and high.")
        scale = min(1, (self.clip_side if rate else self.photo_side) / max(width, height))
        return box, (max(1, round(width * scale)), max(1, round(height * scale)))


def _read_file(request: _Request) -> Media:
    path = request.path
    if not path.is_file():
        raise WildglyphError(f"There is no file or folder {path}.")
    # A file opened by its descriptor has no name for FFmpeg to take as a pattern.
    with path.open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        if path.suffix.lower() in _RAW_SUFFIXES or file.read(12)[4:] in _HEIF_BRANDS:
            raise WildglyphError(f"{path} is a HEIC, AVIF or camera raw photo. Export it as JPEG.")
        with suppress(UnidentifiedImageError), Image.open(file, formats=_PICTURES) as image:
            return _read_picture(image, request)
        file.seek(0)
        try:
            container = av.open(file, "r", container_options=_ONE_FILE)
        except (av.FFmpegError, OSError) as error:
            raise WildglyphError(
                f"{path} is cut off, or is not a JPEG, PNG, WebP, TIFF, GIF, MP4, MOV or WebM file."
            ) from error
        with container:
            return _read_video(container, request)


def _read_folder(request: _Request) -> Media:
    files = sorted(
        (file for file in request.path.glob("[!.]*") if file.suffix.lower() in _FRAME_SUFFIXES and file.is_file()),
        key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(20), file.name.lower()),
    )
    if not files:
        raise WildglyphError(f"The folder {request.path} holds no JPEG, PNG, WebP, TIFF or GIF frames.")
    picks, rate = request.schedule(np.arange(len(files) + 1) / MAX_RATE)
    frames, sizes = [], []
    for pick in picks:
        try:
            with Image.open(files[pick], formats=_PICTURES) as image:
                upright = _upright(image)
                sizes.append(upright.size)
                if sizes[-1] != sizes[0]:
                    raise WildglyphError(f"The frames {files[picks[0]]} and {files[pick].name} differ in size.")
                frames.append(_developed(upright, *request.framing(upright.size, rate)))
        except _DAMAGE as error:
            raise WildglyphError(f"The frame {files[pick]} cannot be read: {error}") from error
    return Media(np.stack(frames), rate, sizes[0])


def _read_picture(image: Image.Image, request: _Request) -> Media:
    # The further pages of an MPO or a TIFF are previews and depth maps, not moments.
    pages, delays = [0], [0.0]
    if image.format == "TIFF":
        pages = [int(np.argmax([page.width * page.height for page in ImageSequence.Iterator(image)]))]
    elif image.format != "MPO" and getattr(image, "is_animated", False):
        # An animated PNG may begin with a poster.
        pages, delays = list(range(image.info.get("default_image", 0), cast(Any, image).n_frames)), []
        for page in pages:
            image.seek(page)
            delays.append(_upright(image).info.get("duration", 0))
    # Browsers show a frame of 10 ms or less for 100 ms.
    picks, rate = request.schedule(np.cumsum([0, *(delay if delay > 10 else 100 for delay in delays)]) / 1000)
    frames = []
    for pick in picks:
        image.seek(pages[pick])
        upright = _upright(image)
        frames.append(_developed(upright, *request.framing(upright.size, rate)))
    return Media(np.stack(frames), rate, upright.size)


def _upright(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    return ImageOps.exif_transpose(image)


def _developed(image: Image.Image, box: Box, size: Size) -> NDArray[np.uint8]:
    """A picture in any mode and profile, cut and shrunk, as sRGB with straight alpha."""
    profile = image.info.get("icc_profile")
    if box != (0, 0, *image.size):
        image = image.crop(box)
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image) * np.float32(255 if image.mode == "F" else 1 / 257)
        image = Image.fromarray(levels.clip(0, 255).round().astype(np.uint8))
    mode = {"L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    full_mode = f"{mode}A" if image.has_transparency_data else mode
    if image.mode != full_mode:
        image = image.convert(full_mode)
    image = _shrunk(image, size)
    pixels = np.array(image.convert("RGBA"))
    if profile:
        # As in any viewer, a profile that does not fit its picture is ignored.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            pixels[..., :3] = ImageCms.profileToProfile(image.convert(mode), BytesIO(profile), srgb, outputMode="RGB")
    return pixels


def _shrunk(image: Image.Image, size: Size) -> Image.Image:
    """Pillow premultiplies while it resamples."""
    return image.resize(size, Image.Resampling.LANCZOS)


def _read_video(container: InputContainer, request: _Request) -> Media:
    streams = [each for each in container.streams.video if not each.disposition & av.stream.Disposition.attached_pic]
    if not streams:
        raise WildglyphError(f"{request.path} has no picture, only sound or data.")
    stream = streams[0]
    if not stream.codec_context:
        raise WildglyphError(f"The codec of {request.path} cannot be decoded. Export it as H.264 or ProRes.")
    stamps, keys = _timeline(container, stream)
    picks, rate = request.schedule(np.array(stamps) * float(stream.time_base or 1))
    decoded = _decoded(container, stream, max(key for key in keys if key[0] <= stamps[picks[0]]))
    frame = next(decoded, None)
    if frame is None:
        raise EOFError("no frame can be decoded.")
    projector = _Projector(frame, float(stream.sample_aspect_ratio or 1), request, rate)
    frames = np.empty((len(picks), *projector.shrunk[::-1], 4), np.uint8)
    for index, pick in enumerate(picks):
        while frame and (frame.pts or 0) < stamps[pick]:
            frame = next(decoded, None)
        if frame is None:
            raise EOFError("frames are missing.")
        frames[index] = projector.show(frame)
    return Media(frames, rate, projector.size)


def _timeline(container: InputContainer, stream: av.VideoStream) -> tuple[list[int], list[tuple[int, int]]]:
    """When each frame starts and the last one ends, and when each keyframe is shown and decoded.

    The packets are the source, because a header's length may be the sound's, or missing as in a browser's recording.
    """
    shown, keys, count, end = [], [], 0, 0.0
    for packet in container.demux():
        if packet.pts is None or packet.is_corrupt:
            continue
        end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream:
            count += 1
            if packet.is_keyframe:
                keys.append((packet.pts, packet.pts if packet.dts is None else packet.dts))
            if keys and packet.pts >= keys[0][0] and not packet.is_discard:
                shown.append((packet.pts, packet.duration or 0))
    # An MP4 lists every packet; a WebM states only its length, which the last frame's duration may be part of.
    stated = (container.duration or 0) / av.time_base if "webm" in container.format.name else 0
    if not shown or count < len(stream.index_entries) or end + end / count + 0.25 < stated:
        raise EOFError("it ends before its last frame.")
    stamps = sorted({stamp for stamp, _ in shown})
    last = max(shown)[1] or (stamps[-1] - stamps[0]) // max(1, len(stamps) - 1)
    return [*stamps, stamps[-1] + last], keys


def _decoded(container: InputContainer, stream: av.VideoStream, key: tuple[int, int]) -> Iterator[av.VideoFrame]:
    decoder = stream.codec_context
    # FFmpeg's own VP8 and VP9 decoders drop alpha.
    library = {"vp8": "libvpx", "vp9": "libvpx-vp9"}.get(decoder.name)
    if library and "1" in (stream.metadata.get("alpha_mode"), stream.metadata.get("ALPHA_MODE")):
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(library, "r"))
    # Each thread holds frames of its own.
    decoder.thread_type, decoder.thread_count = "AUTO", 4
    container.seek(key[1], stream=stream)
    for packet in dropwhile(lambda packet: packet.pts != key[0], container.demux(stream)):
        yield from decoder.decode(packet)


class _Projector:
    """Turns a video's frames into upright, cut and shrunk sRGB."""

    def __init__(self, frame: av.VideoFrame, aspect: float, request: _Request, rate: float) -> None:
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        self.turned = abs(b) > abs(a)
        self.steps = [-1 if each < 0 else 1 for each in ((b, c) if self.turned else (d, a))]
        width, height = round(frame.width * aspect), frame.height
        self.size = (height, width) if self.turned else (width, height)
        box, self.shrunk = request.framing(self.size, rate)
        # FFmpeg shrinks much faster than Pillow, but does not premultiply.
        sheer = frame.format.has_palette or any(each.is_alpha for each in frame.format.components)
        cut = np.subtract(box[2:], box[:2])
        kept = cut if sheer else np.array(self.shrunk)
        whole = np.rint(self.size * kept / cut).astype(int)
        corner = np.minimum(np.rint(box[:2] * kept / cut).astype(int), whole - kept)
        self.window = slice(corner[1], corner[1] + kept[1]), slice(corner[0], corner[0] + kept[0])
        self.scaled: list[int] = (whole[::-1] if self.turned else whole).tolist()
        # Players take untagged HD as BT.709, where FFmpeg would take BT.601.
        untagged = frame.colorspace == 2 and frame.color_range != 2 and max(frame.width, frame.height) >= 1280
        self.colorspace = Colorspace.ITU709 if untagged else None
        self.reformatter = VideoReformatter()

    def show(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        wide = frame.color_trc in _HDR or frame.color_primaries in _GAMUTS
        layout = "rgba64le" if wide else "rgba"
        pixels: NDArray[Any] = self.reformatter.reformat(
            frame, self.scaled[0], self.scaled[1], layout, self.colorspace, interpolation=_SCALING
        ).to_ndarray()
        pixels = (pixels.swapaxes(0, 1) if self.turned else pixels)[:: self.steps[0], :: self.steps[1]][self.window]
        if wide:
            signal = pixels / np.float32(65535)
            signal[..., :3] = _standard(signal[..., :3], frame.color_trc, frame.color_primaries)
            pixels = (signal * 255).round().astype(np.uint8)
        return np.asarray(_shrunk(Image.fromarray(pixels), self.shrunk))


def _standard(signal: NDArray[Any], transfer: int, primaries: int) -> NDArray[Any]:
    """HDR or wide-gamut video as its SDR picture, by BT.2100's curves and BT.2408's white of 203 nits.

    FFmpeg's own mapping either clips a flame's highlights or dims white to 60%.
    """
    if transfer == ColorTrc.SMPTE2084:
        power = signal ** (1 / 78.84375)
        light = (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.15930176) * (10000 / 203)
    elif transfer == ColorTrc.ARIB_STD_B67:
        scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        light = scene * (scene @ np.array([[0.2627], [0.678], [0.0593]], np.float32)) ** 0.2 * (1000 / 203)
    else:
        light = signal**2.4
    if primaries in _GAMUTS:
        light = np.maximum(light @ np.array(_GAMUTS[primaries], np.float32).T, 0)
    if transfer in _HDR:
        # Above 0.6 the brightest channel rolls off towards 1, and the others follow it to keep the hue.
        excess = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2]).clip(0.6)[..., None] - 0.6
        light *= (0.6 + 0.4 * excess / (excess + 0.4)) / (0.6 + excess)
    return cast(NDArray[Any], np.minimum(light, 1) ** (1 / 2.4))
