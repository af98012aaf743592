"""A bake's files as Blender images."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Image
from mathutils import Vector

from ..engine.halo import MARGIN
from .storage import Frames, blend_path


def load(name: str, frames: Frames, file: Callable[[int], Path]) -> Image:
    """One of the bake's sequences. `file` gives its file for a frame."""
    image = bpy.data.images.load(blend_path(file(frames.numbers.start)))
    image.name = name
    image.source = "SEQUENCE" if len(frames.numbers) > 1 else "FILE"
    return image


def play(node: Any, image: Image, frames: Frames) -> None:
    """Have an image node, in a material or the compositor, show a sequence in step with the timeline."""
    first, count = frames.numbers.start, len(frames.numbers)
    old_image, node.image = node.image, image
    remove_unused(old_image)
    # Blender shows file clamp(frame - frame_start + 1, 0, frame_duration) + frame_offset. Putting our first file at
    # the 0 makes it hold before the bake's range, as the last file does after it; otherwise those frames are magenta.
    # A cycle never reaches the 0.
    lead = 0 if frames.loop else 1
    user = getattr(node, "image_user", node)
    user.frame_start, user.frame_duration, user.frame_offset = first + lead, count - lead, first - 1 + lead
    user.use_cyclic, user.use_auto_refresh = frames.loop, True


@contextmanager
def opened(file: Path) -> Iterator[Image]:
    """A picture or a movie, for a look at it."""
    image = bpy.data.images.load(str(file))
    try:
        yield image
    finally:
        bpy.data.images.remove(image)


def has_halo(frames: Frames) -> bool:
    """Bakes of version 0.1 have none."""
    return frames.halo_file(frames.numbers.start).exists()


def halo_margin(corners: list[Vector], frames: Frames) -> tuple[float, float]:
    """How far the halo reaches beyond the frames on each side, as shares of their width and height."""
    width, height = (corners[1] - corners[0]).length, (corners[3] - corners[0]).length
    reach = MARGIN * min(width, height) * has_halo(frames)
    return reach / width, reach / height


def widened(corners: list[Vector], margin: tuple[float, float]) -> list[Vector]:
    right, up = (corners[1] - corners[0]) * margin[0], (corners[3] - corners[0]) * margin[1]
    return [
        corner + step for corner, step in zip(corners, (-right - up, right - up, right + up, up - right), strict=True)
    ]


def remove_unused(*blocks: ID | None) -> None:
    """In order, so that removing one can free the next."""
    for block in blocks:
        if block and not block.users:
            bpy.data.batch_remove([block])
