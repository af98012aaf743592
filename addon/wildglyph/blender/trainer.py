"""Finds and starts the trainer, which has a Python environment of its own, so that torch never enters Blender."""

import sys
from pathlib import Path

from ..engine import WildglyphError
from .chosen import preference
from .process import Child
from .storage import absolute
from .user_folder import default_environment

SET_UP = f"{'py' if sys.platform == 'win32' else 'python3'} tools/make_trainer.py"
ADVICE = "To install it, run this in Wildglyph's source folder:"

_PROGRAMS = [Path(folder, f"wildglyph-train{suffix}") for folder in ("bin", "Scripts", "") for suffix in ("", ".exe")]


class Trainer(Child):
    def __init__(self, arguments: list[str]) -> None:
        program = require_program()
        super().__init__("trainer")
        try:
            self.run([program, *arguments])
        except OSError as error:
            self.close()
            raise WildglyphError(f"{program} does not start: {error.strerror}. {ADVICE} {SET_UP}") from error

    def failure(self, status: int, last_words: str) -> str:
        """The trainer's own refusals, unlike a crash, end in a line that is meant for the user."""
        if last_words and 0 < status < 128:
            return last_words.removeprefix("wildglyph-train: ")
        return super().failure(status, last_words)


def find_program() -> Path | None:
    """The preferences may name the environment, its folder of programs, or one of those."""
    chosen = _chosen() or default_environment()
    try:
        folder = chosen.parent if chosen.is_file() else chosen
        return next((folder / program for program in _PROGRAMS if (folder / program).is_file()), None)
    except OSError:
        return None


def require_program() -> Path:
    if not (program := find_program()):
        raise WildglyphError(f"{obstacle()} {ADVICE} {SET_UP}")
    return program


def obstacle() -> str:
    """Why there is no program."""
    if chosen := _chosen():
        return f"There is no trainer in {chosen}. Correct or clear that path in Wildglyph's preferences."
    return "New styles need the trainer, which is not installed."


def _chosen() -> Path | None:
    path = preference("trainer", "").strip()
    return absolute(path) if path else None
