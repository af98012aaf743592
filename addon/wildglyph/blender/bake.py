"""One bake, from sampling the scene to showing the frames. The scene changes only once every frame is written."""

import json
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Context, Object

from ..engine import WildglyphError
from ..worker import Job
from . import delivery, record, storage, viewport
from .chosen import preference
from .operator_base import being_baked
from .process import Child
from .properties import effect, is_source
from .record import current_bake
from .sampling import sample_shot
from .staleness import survey

_running: dict[int, "Bake"] = {}  # By the text's session_uid.


class Bake:
    """Starts when made. Call `poll` until it returns True, and `close` in any case."""

    def __init__(self, context: Context, text: Object) -> None:
        assert context.scene
        settings = effect(text)
        self._text_uid = text.session_uid
        self._shot, self._corners = sample_shot(context, text)
        self._signature = survey(context.scene, text).signature  # Edits made during the bake must leave it stale.
        clean = tuple(self._shot.value("clean", frame) for frame in self._shot.frames)
        self._frames = storage.Frames(
            storage.new_folder(text.name),
            self._shot.frames,
            settings.format,
            settings.matte,
            settings.loop,
            clean if any(clean) else (),
        )
        self._news: dict[str, Any] = {"written": 0, "reused": 0}
        self._shown = False
        self._worker = Child("bake")
        try:
            shot_file, job_file = self._worker.scratch / "shot", self._worker.scratch / "job"
            self._shot.save(shot_file)
            job_file.write_text(json.dumps(_job(text, self._frames)))
            self._worker.start("worker", shot_file, job_file)
        except OSError as error:
            self.close()
            raise WildglyphError(f"The bake could not start: {error}.") from error
        _running[self._text_uid] = self
        being_baked.add(self._text_uid)

    @property
    def progress(self) -> float:
        return int(self._news["written"]) / len(self._shot.frames)

    @property
    def status(self) -> str:
        return f"Baking {self._news['written']} / {len(self._shot.frames)}"

    @property
    def summary(self) -> str:
        frames, (width, height), reused = self._shot.frames, self._shot.size, self._news["reused"]
        work = f" Redid {len(frames) - reused} of {len(frames)}." if reused else ""
        return f"Baked frames {frames[0]} to {frames[-1]} at {width} × {height}.{work} {self._news['device']}"

    def poll(self) -> bool:
        """True once the frames are delivered; raises WildglyphError if they never will be."""
        for news in self._worker.reports():
            if "error" in news:
                raise WildglyphError(news["error"])
            self._news |= news
        if not self._worker.finished:
            return False
        text = next((obj for obj in bpy.data.objects if obj.session_uid == self._text_uid), None)
        if text is None or not is_source(text) or not text.users_collection:
            raise WildglyphError("The object was deleted during the bake.")
        frames = replace(self._frames, luminous=self._news["luminous"])
        viewport.clear()
        storage.keep(frames)
        self._shown = True
        effect(text).enabled = True
        effect(text).last_bake = self.summary
        record.remember(text, (self._corners, frames), self._signature, self._news["fingerprints"])
        delivery.show(text, self._corners, frames)
        return True

    def close(self) -> None:
        """Stop the worker. An unfinished bake leaves nothing behind."""
        _running.pop(self._text_uid, None)
        being_baked.discard(self._text_uid)
        self._worker.close()
        if not self._shown:
            storage.delete(self._frames)


def running_bake(text: Object) -> Bake | None:
    return _running.get(text.session_uid)


def cancel_all() -> None:
    for bake in list(_running.values()):
        bake.close()


def _job(text: Object, frames: storage.Frames) -> Job:
    _, old = current_bake(text) or (None, frames)
    return Job(
        device=preference("device", "auto"),
        folder=str(frames.folder),
        format=frames.format,
        matte=frames.matte,
        old_folder=str(old.folder),
        old_frames=dict(zip(effect(text).baked.fingerprints.split(), old.numbers, strict=False)),
    )
