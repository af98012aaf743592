"""Starts a child process and follows its reports, without blocking and without threads."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..engine import WildglyphError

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


class Child:
    """One of the package's modules in a process of its own, with a scratch folder that lasts until `close`."""

    def __init__(self, job: str) -> None:
        self.finished = False
        self._job = job  # As messages name it.
        self._unfinished_line = b""
        self._scratch = tempfile.TemporaryDirectory(prefix="wildglyph-", ignore_cleanup_errors=True)
        self.scratch = Path(self._scratch.name)
        self._process: Any = None

    def start(self, module: str, *arguments: Path) -> None:
        package = Path(__file__).parents[1]
        # The child imports from where Blender does, bundled wheels included, and not from the user's own Pythons.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment["PYTHONPATH"] = os.pathsep.join([str(package.parent), *sys.path])
        environment["OPENBLAS_NUM_THREADS"] = (
            "1"  # After each halo, its idle threads would spin on the networks' cores.
        )
        with (self.scratch / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-s", "-P", "-m", f"{package.name}.{module}", *arguments],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                creationflags=_CREATION_FLAGS,
            )

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # `reports` will tell why the process has gone.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")

    def reports(self) -> Iterator[dict[str, Any]]:
        """Those that have come since the last call. Raises if the process has failed."""
        pipe = self._process.stdout.fileno()
        while not self.finished and _has_input(pipe):
            chunk = os.read(pipe, 65536)
            if not chunk:
                self._check_exit()
                self.finished = True
            *lines, self._unfinished_line = (self._unfinished_line + chunk).split(b"\n")
            yield from map(json.loads, lines)

    def close(self) -> None:
        """Stop the process if it is still running, and release what it held."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process.stdin.close()
            self._process.stdout.close()
        self._scratch.cleanup()

    def _check_exit(self) -> None:
        if status := self._process.wait():
            log = (self.scratch / "log").read_text(errors="replace").strip()
            print(log, file=sys.stderr)
            last_words = log.rpartition("\n")[2]
            raise WildglyphError(f"The {self._job} stopped unexpectedly, with status {status}. {last_words}".strip())
