"""Where a user's styles, unfinished trainings and trainer live. tools/make_trainer.py runs this file without bpy.

Not among Blender's own folders: it deletes an extension's on uninstall, and each of its releases has another.
"""

import os
import sys
from pathlib import Path


def user_folder() -> Path:
    if chosen := os.environ.get("WILDGLYPH_HOME"):
        folder = Path(chosen)
    elif sys.platform == "win32":
        folder = Path(os.environ.get("LOCALAPPDATA") or "~/AppData/Local", "Wildglyph")
    elif sys.platform == "darwin":
        folder = Path("~/Library/Application Support/Wildglyph")
    else:
        folder = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "wildglyph")
    return folder.expanduser().absolute()


def default_environment() -> Path:
    return user_folder() / "trainer"
