"""The one training that runs at a time. A timer follows it, because opening a file would end a modal operator."""

import contextlib
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..engine import WildglyphError
from . import icons, viewport
from .properties import effect, marked_objects
from .runs import Run
from .trainer import Trainer

_INTERVAL = 0.25  # Seconds between the timer's looks.
_GRACE = 60  # Seconds that the trainer has to save, once it is asked to stop,
_SHORT_GRACE = 10  # or when Blender is waiting for it.


@dataclass(frozen=True)
class Picture:
    icon: int
    file: Path


class Training:
    """Starts when made. Call `poll` until it returns True. The outcome is there to be shown until `close`."""

    def __init__(self, run: Run, *, matte_only: bool = False) -> None:
        self.run = run
        self.ended = False
        self.share = 0.0
        self.seconds_left: float | None = None
        self.text = "Starting the trainer…"  # What is being done, and in the end what came of it.
        self.problem = ""
        self.notes: list[str] = []
        self.pictures: dict[str, Picture] = {}  # "matte", then "preview".
        self.matte_text = ""
        self._matte_only = matte_only
        self._has_work = run.folder.exists()  # Worth resuming.
        self._deadline = math.inf
        self._claim = run.claim()
        try:
            self._trainer = Trainer(run.arguments + ["--matte-only"] * matte_only)
        except WildglyphError:
            self._release(keep=self._has_work)
            raise

    @property
    def stopping(self) -> bool:
        return self._deadline < math.inf

    def listen(self) -> None:
        """Take in the trainer's reports. Unlike `poll`, it never changes the scene."""
        try:
            for report in () if self.problem else self._trainer.reports():
                self._take(report)
        except WildglyphError as error:
            self.problem = str(error)

    def poll(self) -> bool:
        """True once it has ended, and any style that it made is in the library. `problem` says if it failed."""
        if self.ended:
            return True
        self.listen()
        if self.problem or self._trainer.finished or time.monotonic() > self._deadline:
            self._end()
        return self.ended

    def wait(self) -> None:
        while not self.poll():
            time.sleep(0.02)

    def stop(self, grace: float = _GRACE) -> None:
        """Ask the trainer to save and leave. `poll` goes on until it has."""
        self._deadline = min(self._deadline, time.monotonic() + grace)
        self._trainer.end_input()

    def halt(self) -> None:
        self.stop(_SHORT_GRACE)
        self.wait()

    def close(self) -> None:
        self.halt()
        self._trainer.close()

    def _take(self, report: dict[str, Any]) -> None:
        text = str(report.get("text") or "")
        match report:
            case {"event": "matte" | "preview" as kind, "picture": str(file)}:
                self._has_work = True
                self._show(kind, Path(file))
                if kind == "matte":
                    self.matte_text = text
            case {"event": "progress", "share": int(share) | float(share)}:
                self.share, self.seconds_left, self.text = share, report.get("seconds_left"), text
            case {"event": "note"} if text not in self.notes:
                self.notes.append(text)

    def _show(self, kind: str, file: Path) -> None:
        """From a copy, since the trainer may rewrite the file at any time."""
        with contextlib.suppress(OSError):
            png, copy = file.read_bytes(), self._trainer.scratch / f"{kind}.png"
            if (icon := icons.show(f"training {kind}", png)) is not None:
                copy.write_bytes(png)
                self.pictures[kind] = Picture(icon, copy)

    def _end(self) -> None:
        self._trainer.kill()
        self.ended, item = True, None
        try:
            item = self.run.publish()
        except WildglyphError as error:
            self.problem = self.problem or str(error)
        cut_short = self.stopping or self._matte_only
        if not (item or cut_short or self.problem):
            self.problem = "The trainer ended without writing a style."
        complete = not (cut_short or self.problem)
        self._release(keep=not complete and (self._has_work or item is not None))
        if item:
            _assign(item.identity, item.reference)
            self.text = f"{item.name}{'' if complete else ', as far as it got,'} is in the style picker."
        elif self.problem:
            self.text = ""
        else:
            self.text = "Resume to train with this matte." if self.pictures else "Stopped before there was a style."

    def _release(self, *, keep: bool) -> None:
        self._claim.close()
        if not keep:
            self.run.delete()


_latest: Training | None = None


def latest() -> Training | None:
    """The one that is running, or the last one until it is dismissed."""
    return _latest


def running() -> Training | None:
    return _latest if _latest and not _latest.ended else None


def start(run: Run, *, matte_only: bool = False) -> Training:
    global _latest  # noqa: PLW0603
    started = Training(run, matte_only=matte_only)
    dismiss()
    _latest = started
    bpy.app.timers.register(tick, persistent=True)
    viewport.redraw_sidebars()
    return started


def dismiss() -> None:
    """Also stops a training that is running."""
    global _latest  # noqa: PLW0603
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    if _latest:
        _latest.close()
    _latest = None


def tick() -> float | None:
    """Returns the seconds until the next look, or None when the training has ended."""
    if not (training := running()):
        return None
    training.listen()  # Even during a render, or the trainer would stall on a full pipe.
    if bpy.app.is_job_running("RENDER") or not training.poll():  # type: ignore[func-returns-value]
        viewport.redraw_sidebars()
        return _INTERVAL
    viewport.redraw()
    return None


def _assign(identity: str, reference: str) -> None:
    waiting = [obj for obj in marked_objects() if obj.is_editable and effect(obj).awaits == identity]
    for text in waiting:
        effect(text).style, effect(text).awaits = reference, ""
    manager: Any = bpy.context.window_manager
    if waiting and not bpy.app.background and manager.windows:
        with bpy.context.temp_override(window=manager.windows[0]):  # A timer has no window, and leaves no undo step.
            bpy.ops.ed.undo_push(message="New Style")
