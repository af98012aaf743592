"""Starts the worker and follows its reports, without blocking and without threads."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ..engine import Shot, WildglyphError

if sys.platform == "win32":
    import _winapi
    import msvcrt

    _CREATION_FLAGS = subprocess.CREATE_NO_WINDOW

    def _has_input(pipe: int) -> bool:
        try:
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
        except BrokenPipeError:
            return True  # The read will give the end of the file.

else:
    import select

    _CREATION_FLAGS = 0

    def _has_input(pipe: int) -> bool:
        return bool(select.select([pipe], [], [], 0)[0])


class Worker:
    """A child process writing a shot's frames into a folder."""

    def __init__(self, shot: Shot, folder: Path) -> None:
        self.device_note = ""
        self.written = 0
        self._unfinished_line = b""
        self._scratch = tempfile.TemporaryDirectory(prefix="wildglyph-", ignore_cleanup_errors=True)
        self._log = Path(self._scratch.name, "log")
        shot_file = Path(self._scratch.name, "shot")
        shot.save(shot_file)
        package = Path(__file__).parents[1]
        # The child imports from where Blender does, bundled wheels included, and not from the user's own Pythons.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment["PYTHONPATH"] = os.pathsep.join([str(package.parent), *sys.path])
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-s", "-P", "-m", f"{package.name}.worker", shot_file, folder],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                creationflags=_CREATION_FLAGS,
            )
        assert self._process.stdout
        self._pipe = self._process.stdout

    def poll(self) -> bool:
        """Take in the latest reports. True once every frame is written; raises if the worker failed."""
        while _has_input(self._pipe.fileno()):
            chunk = os.read(self._pipe.fileno(), 65536)
            if not chunk:
                self._check_exit()
                return True
            *lines, self._unfinished_line = (self._unfinished_line + chunk).split(b"\n")
            for event in map(json.loads, lines):
                if "error" in event:
                    raise WildglyphError(event["error"])
                self.device_note = event.get("device", self.device_note)
                self.written = event.get("written", self.written)
        return False

    def close(self) -> None:
        """Stop the process if it is still running, and release what it held."""
        self._process.kill()
        self._process.wait()
        self._pipe.close()
        self._scratch.cleanup()

    def _check_exit(self) -> None:
        if status := self._process.wait():
            log = self._log.read_text(errors="replace").strip()
            print(log, file=sys.stderr)
            last_words = log.rpartition("\n")[2]
            raise WildglyphError(f"The bake stopped unexpectedly, with status {status}. {last_words}".strip())
