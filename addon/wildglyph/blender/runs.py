"""Unfinished trainings. Each has a folder, with its options and the trainer's files, from which it can resume."""

import contextlib
import json
import shutil
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

from ..engine import WildglyphError
from ..engine.style import SUFFIX
from . import library
from .user_folder import user_folder

if sys.platform == "win32":
    import msvcrt

    def _lock(file: IO[bytes]) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(file: IO[bytes]) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


_OPTIONS = "options.json"


@dataclass(frozen=True)
class Run:
    source: str  # The photo, clip or folder of frames.
    name: str
    options: dict[str, str]  # The trainer's, without their dashes.
    identity: str = field(default_factory=library.new_identity)  # Of the style that it makes.

    @property
    def folder(self) -> Path:
        return _root() / self.identity

    @property
    def out(self) -> Path:
        """Not in the library, where each of the trainer's previews would start the drafts again."""
        return self.folder / f"style{SUFFIX}"

    @property
    def arguments(self) -> list[str]:
        options = {"out": self.out, "work": self.folder / "work", "name": self.name, **self.options}
        return ["style", self.source, "--json", *(f"--{name}={value}" for name, value in options.items())]

    def claim(self) -> IO[bytes]:
        """Record the run, and keep any other Blender off it until the returned file is closed."""
        try:
            with contextlib.ExitStack() as undo:
                self.folder.mkdir(parents=True, exist_ok=True)
                lock = undo.enter_context((self.folder / "lock").open("ab"))
                if _is_taken(lock):
                    raise WildglyphError(f"Another Blender is training {self.name}.")
                if not (self.folder / _OPTIONS).exists():
                    (self.folder / _OPTIONS).write_text(json.dumps(asdict(self)))
                undo.pop_all()
        except OSError as error:
            raise WildglyphError(f"Cannot write to {self.folder}: {error.strerror}.") from error
        return lock

    def publish(self) -> library.Item | None:
        """Put the style so far in the library, if there is one."""
        return library.add(self.out, self.identity)[0] if self.out.exists() else None

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def unfinished() -> list[Run]:
    """The latest first."""
    runs = []
    for file in sorted(_root().glob(f"*/{_OPTIONS}"), key=library.version, reverse=True):
        with contextlib.suppress(OSError, TypeError, ValueError):
            runs.append(Run(**json.loads(file.read_bytes()) | {"identity": file.parent.name}))
    return runs


def find(identity: str) -> Run:
    """The latest, if no identity is given."""
    for run in unfinished():
        if identity in {"", run.identity}:
            return run
    raise WildglyphError("There is no such unfinished training.")


def _is_taken(lock: IO[bytes]) -> bool:
    """Takes it if not. Some network disks have no locks, which is no reason to refuse."""
    try:
        _lock(lock)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


def _root() -> Path:
    return user_folder() / "runs"
