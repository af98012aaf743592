"""Asks the previewer for drafts and takes in its answers. Nothing here waits."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bpy.types import Depsgraph, Object, Scene

from ..engine import WildglyphError
from ..previewer import Request
from . import library
from .camera import projection
from .chosen import preference
from .process import Child
from .properties import effect
from .sampling import Samples, build_shot, glance_values, is_drawn, scene_frames
from .shapes import read_drawing
from .viewport import Picture

_SIDE = 640  # Pixels along a draft's longer side.

_serials = itertools.count(1)


@dataclass
class Draft:
    """One effect's."""

    picture: Picture | None = None
    problem: str = ""
    busy: bool = False  # The exact picture is yet to come.
    awaited: int = 0  # The request that has had no answer yet, if any.
    latest: int = 0
    asked: tuple[object, int] | None = None  # What the scene was like at that request, and the frame.
    shot: Path | None = None
    corners: list[tuple[float, ...]] = field(default_factory=list)


class Drafts:
    def __init__(self) -> None:
        self.by_effect: dict[int, Draft] = {}  # By the object's session_uid.
        self._child: Child | None = None
        self._styles: dict[Path, object] = {}  # The version of each that the previewer has loaded.

    @property
    def busy(self) -> bool:
        return any(draft.busy for draft in self.by_effect.values())

    def ask(self, scene: Scene, depsgraph: Depsgraph, text: Object, version: object, *, follows: bool) -> Draft:
        """Keep up with the scene. `version` differs whenever anything but the frame does; the shape `follows` that.

        A request waits until the last one has had its first answer. So a drag shows pictures all the way, no request
        queues behind another, and the scene is read no faster than it can be drawn.
        """
        draft = self.by_effect.setdefault(text.session_uid, Draft())
        wanted = version, scene.frame_current
        if draft.asked != wanted and not draft.awaited:
            edited = not draft.asked or draft.asked[0] != version
            draft.asked, draft.problem, draft.latest, draft.busy = wanted, "", next(_serials), False
            try:
                self._send(scene, depsgraph, text, draft, edited=edited, follows=follows)
            except (WildglyphError, OSError) as error:
                draft.problem = str(error)
                _replace_shot(draft, None)
                _replace_picture(draft, None)
        return draft

    def collect(self) -> None:
        if any(library.version(file) != loaded for file, loaded in self._styles.items()):
            self.close()  # A retrained style leaves the shot equal, so the previewer would keep its old networks.
        try:
            for report in self._child.reports() if self._child else ():
                self._take(report)
        except WildglyphError as error:  # The next edit starts another process.
            failed = {uid: Draft(problem=str(error), asked=draft.asked) for uid, draft in self.by_effect.items()}
            self.close()
            self.by_effect = failed

    def keep_only(self, uids: set[int]) -> None:
        for uid in self.by_effect.keys() - uids:
            draft = self.by_effect[uid]
            if not draft.busy:  # The previewer may still need its shot.
                _replace_picture(draft, None)
                _replace_shot(self.by_effect.pop(uid), None)

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child, self.by_effect, self._styles = None, {}, {}

    def _send(
        self, scene: Scene, depsgraph: Depsgraph, text: Object, draft: Draft, *, edited: bool, follows: bool
    ) -> None:
        if not self._child:
            child = Child("preview")
            child.start("previewer", child.scratch)
            self._child = child
        if edited or follows or not draft.shot:
            samples = Samples(glance_values(scene, text))
            if is_drawn(text):
                samples.drawings[scene.frame_start] = drawing = read_drawing(text, depsgraph)
                if follows and not drawing:
                    _replace_picture(draft, Picture(None, ()))
                    return
            if (matrix := projection(scene, depsgraph, text)) is not None:
                samples.projections[scene.frame_end] = matrix
            shot, corners = build_shot(scene, text, samples, draft_side=_SIDE)
            for style in map(Path, filter(None, (shot.style, shot.texture))):
                self._styles.setdefault(style, library.version(style))
            file = self._child.scratch / f"shot-{draft.latest}"
            shot.save(file)
            _replace_shot(draft, file)
            draft.corners = [corner[:] for corner in corners]
        frame = shown_frame(scene_frames(scene), scene.frame_current, effect(text).loop)
        self._child.send(
            Request(
                effect=text.session_uid,
                serial=draft.latest,
                shot=str(draft.shot),
                frame=frame,
                device=preference("device", "auto"),
                corners=draft.corners,
            )
        )
        draft.awaited, draft.busy = draft.latest, True

    def _take(self, report: dict[str, Any]) -> None:
        draft = self.by_effect.get(report["effect"], Draft())
        current = report["serial"] == draft.latest
        if "picture" in report and (current or draft.awaited):
            _replace_picture(draft, Picture(report["picture"], report["corners"]))
        elif "picture" in report:
            Path(report["picture"]).unlink()
        if current:
            draft.awaited, draft.busy = 0, "done" not in report
            if "error" in report:
                draft.problem = report["error"]
                _replace_picture(draft, None)


def shown_frame(frames: range, frame: int, loop: bool) -> int:
    """Outside its range a loop repeats, and anything else holds."""
    return frames[(frame - frames.start) % len(frames)] if loop else min(max(frame, frames[0]), frames[-1])


def _replace_picture(draft: Draft, picture: Picture | None) -> None:
    if draft.picture and draft.picture.file:
        Path(draft.picture.file).unlink(missing_ok=True)
    draft.picture = picture


def _replace_shot(draft: Draft, file: Path | None) -> None:
    if draft.shot:
        draft.shot.unlink(missing_ok=True)
    draft.shot = file
