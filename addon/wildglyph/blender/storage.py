"""Where bakes live, and when they are deleted.

Every bake gets a new folder, so no cache in Blender can show old frames. A bake is deleted only if this run of Blender
wrote it and no saved file has ever pointed to it: other versions of the .blend may still need the rest.
"""

import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..engine import WildglyphError
from ..engine.files import unfinished
from ..engine.output import frame_file, halo_file, matte_file
from ..worker import frame_files

_BAKES = "wildglyph_bakes"


@dataclass(frozen=True)
class Frames:
    """The files of one bake."""

    folder: Path
    numbers: range
    format: str = "png"
    matte: bool = False
    loop: bool = False  # It repeats outside its range.
    clean: tuple[float, ...] = ()  # The mix into the artwork on each frame; empty if there is none on any.
    luminous: bool = False  # Its style gives light.

    def file(self, number: int) -> Path:
        return frame_file(self.folder, number, self.format)

    def matte_file(self, number: int) -> Path:
        return matte_file(self.folder, number, self.format)

    def halo_file(self, number: int) -> Path:
        return halo_file(self.folder, number)


_never_saved: set[Frames] = set()


def file_stem(name: str) -> str:
    """Any text as the start of a file's name."""
    return re.sub(r"\W+", "_", name)[:32]


def absolute(path: str) -> Path:
    """A path as typed in Blender. Links stay as they are: an environment's Python is one."""
    return Path(os.path.expanduser(bpy.path.abspath(path))).absolute()  # noqa: PTH111 - Path's raises on ~nobody.


def new_folder(name: str) -> Path:
    """An empty folder beside the .blend, or among the user's Blender data while the file is unsaved."""
    root = Path(bpy.data.filepath).parent / _BAKES if bpy.data.filepath else _unsaved_root()
    folder = root / f"{file_stem(name)}-{secrets.token_hex(4)}"
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise WildglyphError(f"Cannot make a folder for the bake in {root}: {error.strerror}.") from error
    return folder


def delete(frames: Frames) -> None:
    """Remove our own files, and the folder if that leaves it empty."""
    with contextlib.suppress(OSError):
        files = [
            file
            for number in frames.numbers
            for file in frame_files(frames.folder, number, frames.format, frames.matte)
        ]
        for file in files:
            file.unlink(missing_ok=True)
            unfinished(file).unlink(missing_ok=True)  # What a cancelled worker was writing.
        for folder in sorted({file.parent for file in files}, reverse=True):
            if folder.exists():
                folder.rmdir()


def keep(frames: Frames) -> None:
    """Record a finished bake just before it replaces the last one, which thus stays on disk for Undo."""
    _delete_unused()
    _never_saved.add(frames)


def blend_path(path: Path) -> str:
    """Relative to the .blend if it lies beside it, so that the project's folder can move."""
    beside = bpy.data.filepath and path.is_relative_to(Path(bpy.data.filepath).parent)
    return bpy.path.relpath(str(path)) if beside else str(path)


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    _before_leaving()


def _unsaved_root() -> Path:
    # Not the temporary folder, which Blender empties on exit: File > Recover still needs its frames.
    return Path(bpy.utils.user_resource("DATAFILES", path=_BAKES))


def _paths() -> Iterator[tuple[Any, str]]:
    """Everything that can point into a bake, with the name of its path."""
    for image in bpy.data.images:
        yield image, "filepath"
    for scene in bpy.data.scenes:
        for strip in scene.sequence_editor.strips_all if scene.sequence_editor else ():
            if strip.type == "IMAGE":
                yield strip, "directory"


def _set_path(holder: Any, name: str, path: str) -> None:
    setattr(holder, name, path + os.sep if name == "directory" else path)


def _in_use() -> set[Frames]:
    folders = {Path(path).resolve().parent for path in bpy.utils.blend_paths(absolute=True)}
    folders |= {folder.parent for folder in folders}  # A matte alone keeps its bake.
    return {frames for frames in _never_saved if frames.folder.resolve() in folders}


def _delete_unused() -> None:
    for frames in _never_saved - _in_use():
        delete(frames)
        _never_saved.remove(frames)


@persistent  # type: ignore[untyped-decorator]
def _before_save(blend_file: str, *_: object) -> None:
    """Bring bakes made in an unsaved file to the project. They are copied because Undo can return to the originals."""
    root, project = _unsaved_root().resolve(), Path(blend_file).absolute().parent
    copied = set()
    try:
        for holder, name in _paths() if blend_file else ():
            path = Path(bpy.path.abspath(getattr(holder, name))).resolve()
            if root in path.parents and path.exists():
                relative = Path(_BAKES, path.relative_to(root))
                if (bake := relative.parts[1]) not in copied:
                    shutil.copytree(root / bake, project / _BAKES / bake, dirs_exist_ok=True)
                    copied.add(bake)
                # A first save keeps // paths as they are; later ones read them against the old location.
                _set_path(holder, name, blend_path(project / relative) if bpy.data.filepath else f"//{relative}")
    finally:
        _never_saved.difference_update(_in_use())


@persistent  # type: ignore[untyped-decorator]
def _after_save(*_: object) -> None:
    """After Save Copy or a failed save the file is still unsaved, so // means nothing: return to the originals."""
    if not bpy.data.filepath:
        for holder, name in _paths():
            if (path := getattr(holder, name)).startswith(f"//{_BAKES}"):
                _set_path(holder, name, str(_unsaved_root().parent / path.removeprefix("//")))


@persistent  # type: ignore[untyped-decorator]
def _before_leaving(*_: object) -> None:
    _delete_unused()
    _never_saved.clear()


_HANDLERS = {
    "save_pre": _before_save,
    "save_post": _after_save,
    "save_post_fail": _after_save,
    "load_pre": _before_leaving,
}
