"""Image sequences on disk."""

import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from .enlarge import Pixels
from .errors import WildglyphError
from .files import replacing
from .renderer import Renderer


def frame_file(folder: Path | str, frame: int) -> Path:
    return Path(folder, f"{frame:04}.png")


def write_frames(renderer: Renderer, folder: Path | str, frames: Iterable[int] | None = None) -> Iterator[Path]:
    """Write `frames` (default: all) as folder/0001.png and so on, yielding each path once its file is whole."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(1) as encoder:  # One frame is encoded while the next is computed.
            pending: Future[Path] | None = None
            for frame in renderer.shot.frames if frames is None else frames:
                pixels = renderer.frame(frame)
                if pending:
                    yield pending.result()
                pending = encoder.submit(_write_png, pixels, frame_file(folder, frame))
            if pending:
                yield pending.result()
    except OSError as error:
        raise WildglyphError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def _write_png(pixels: Pixels, path: Path) -> Path:
    with replacing(path) as partial:
        Image.fromarray(pixels).save(partial, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return path
