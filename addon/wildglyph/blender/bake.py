"""One bake, from sampling the scene to showing the frames. The scene changes only once every frame is written."""

import bpy
from bpy.types import Context, Object

from ..engine import WildglyphError
from . import delivery, record, storage
from .operator_base import being_baked
from .process import Worker
from .properties import effect
from .record import current_bake as current_bake
from .sampling import sample_shot

# By the text's session_uid: Undo and renaming can happen mid-bake, and neither references nor names survive both.
_running: dict[int, "Bake"] = {}


class Bake:
    """Starts when made. Call `poll` until it returns True, and `close` in any case."""

    def __init__(self, context: Context, text: Object) -> None:
        self._text_uid = text.session_uid
        self._shot, self._corners = sample_shot(context, text)
        self._frames = storage.create(text.name, self._shot.frames)
        self._shown = False
        try:
            self._worker = Worker(self._shot, self._frames.folder)
        except OSError as error:
            storage.delete(self._frames)
            raise WildglyphError(f"The bake could not start: {error}.") from error
        _running[self._text_uid] = self
        being_baked.add(self._text_uid)

    @property
    def progress(self) -> float:
        return self._worker.written / len(self._shot.frames)

    @property
    def status(self) -> str:
        return f"Baking {self._worker.written} / {len(self._shot.frames)}"

    @property
    def summary(self) -> str:
        frames, (width, height) = self._shot.frames, self._shot.size
        return f"Baked frames {frames[0]} to {frames[-1]} at {width} × {height}. {self._worker.device_note}"

    def poll(self) -> bool:
        """True once the frames are on the plane; raises WildglyphError if they never will be."""
        if not self._worker.poll():
            return False
        text = next((obj for obj in bpy.data.objects if obj.session_uid == self._text_uid), None)
        if text is None or text.type != "FONT":
            raise WildglyphError("The text was deleted during the bake.")
        storage.keep(self._frames)
        self._shown = True
        record.remember(text, (self._corners, self._frames), "", [])
        delivery.show(text, self._corners, self._frames)
        effect(text).enabled = True
        effect(text).last_bake = self.summary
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
