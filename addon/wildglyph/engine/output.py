"""Image sequences on disk."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from .devices import cores
from .enlarge import Pixels
from .errors import WildglyphError
from .files import replacing
from .formats import FILE_FORMATS, FORMATS, Format
from .halo import halo as blurred_light
from .renderer import Renderer

# ruff: noqa: A002 - `format` is the word that users know.

_MOST_PIXELS = 2 * 3840 * 2160  # In the frames that are worked on at once: each takes about 30 bytes.
_MOST_WORKERS = 6  # More only wait for the simulation.


def frame_file(folder: Path | str, frame: int, format: str = "png") -> Path:
    return Path(folder, f"{frame:04}{FILE_FORMATS[format].suffix}")


def matte_file(folder: Path | str, frame: int, format: str = "png") -> Path:
    return frame_file(Path(folder, "matte"), frame, format)


def halo_file(folder: Path | str, frame: int) -> Path:
    return frame_file(Path(folder, "halo"), frame)


def write_frames(
    renderer: Renderer,
    folder: Path | str,
    frames: Iterable[int] | None = None,
    format: str = "png",
    matte: bool = False,
    bleed: bool = False,
    halo: bool = False,
) -> Iterator[Path]:
    """Write `frames` (default: all) as folder/0001.png and so on, yielding each path once its file is whole.

    `matte` also writes alpha as grey, in folder/matte. `bleed` gives transparent pixels the frame's mean colour,
    for renderers such as EEVEE that filter straight alpha and would darken the edges. `halo` also writes each
    frame's blurred light, in folder/halo, from which Blender makes a glow.
    """
    if format not in FORMATS:
        raise WildglyphError(f"Unknown format {format!r}. Choose from {', '.join(FORMATS)}.")
    kind = FILE_FORMATS[format]

    def write(finish: Callable[[], Pixels], frame: int) -> Path:
        pixels = finish()
        # The frame itself comes last: once it is there, so are its companions.
        if halo:
            _write(
                FILE_FORMATS["png"], blurred_light((pixels >> kind.bits - 8).astype(np.uint8)), halo_file(folder, frame)
            )
        if matte:
            _write(kind, np.ascontiguousarray(pixels[..., 3]), matte_file(folder, frame, format))
        return _write(kind, bleed_edges(pixels) if bleed else pixels, frame_file(folder, frame, format))

    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        width, height = renderer.shot.size
        workers = max(1, min(cores(), _MOST_PIXELS // (width * height), _MOST_WORKERS))
        pending: deque[Future[Path]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for frame in renderer.shot.frames if frames is None else frames:
                pending.append(pool.submit(write, renderer.begin(frame, kind.bits), frame))
                while pending and (len(pending) > workers or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    except OSError as error:
        raise WildglyphError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def _write(kind: Format, pixels: Pixels, path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as partial:
        kind.write(pixels, partial)
    return path


def bleed_edges(pixels: Pixels) -> Pixels:
    """Gives transparent pixels the mean colour, in place."""
    sample = pixels[::8, ::8]
    visible = sample[sample[..., 3] > 0]
    if len(visible):
        whole = pixels.view(f"u{4 * pixels.itemsize}")  # A pixel at a time is several times faster.
        np.copyto(whole, np.array([*visible[:, :3].mean(0), 0], pixels.dtype).view(whole.dtype), where=whole == 0)
    return pixels
