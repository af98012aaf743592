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
    """A process, with a scratch folder that lasts until `close`."""

    def __init__(self, job: str) -> None:
        self.finished = False
        self._job = job  # As messages name it.
        self._unfinished_line = b""
        self._scratch = tempfile.TemporaryDirectory(prefix="wildglyph-", ignore_cleanup_errors=True)
        self.scratch = Path(self._scratch.name)
        self._process: Any = None

    def start(self, module: str, *arguments: Path | str) -> None:
        """Run one of the package's modules. It imports from where Blender does, bundled wheels included."""
        package = Path(__file__).parents[1]
        self.run(
            [sys.executable, "-s", "-P", "-m", f"{package.name}.{module}", *arguments],
            PYTHONPATH=os.pathsep.join([str(package.parent), *sys.path]),
            OPENBLAS_NUM_THREADS="1",  # After each halo, its idle threads would spin on the networks' cores.
        )

    def run(self, command: list[Path | str], **variables: str) -> None:
        """Run any program. Settings that were meant for Blender's Python, or for the user's own, do not reach it."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        with (self.scratch / "log").open("wb") as log:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**inherited, "PYTHONIOENCODING": "utf-8", **variables},
                creationflags=_CREATION_FLAGS,
            )

    def end_input(self) -> None:
        self._process.stdin.close()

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
            yield from filter(None, map(_report, lines))

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self.finished = True

    def close(self) -> None:
        """Stop the process if it is still running, and release what it held."""
        if self._process:
            self.kill()
            self.end_input()
            self._process.stdout.close()
        self._scratch.cleanup()

    def failure(self, status: int, last_words: str) -> str:
        return f"The {self._job} stopped unexpectedly, with status {status}. {last_words}".strip()

    def _check_exit(self) -> None:
        if status := self._process.wait():
            log = (self.scratch / "log").read_text("utf-8", errors="replace").strip()
            print(log, file=sys.stderr)
            raise WildglyphError(self.failure(status, log.rpartition("\n")[2]))


def _report(line: bytes) -> dict[str, Any] | None:
    """None for whatever else a library prints."""
    try:
        report = json.loads(line)
    except ValueError:
        return None
    return report if isinstance(report, dict) else None
