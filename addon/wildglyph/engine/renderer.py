"""A shot's frames: structure, then texture, then the output size."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from threading import Lock

import numpy as np

from .artwork import artwork, settle
from .bed import Bed
from .enlarge import Pixels, enlarge
from .fields import Field, strength
from .pacing import change, miniature, needs_pacing, paced
from .painter import Painter, Painting
from .pieces import grow
from .rollout import Rollout
from .session import Session
from .shot import Pose, Shot
from .stage import Stage
from .stir import stir
from .strewing import Strewing
from .structure import Structure
from .view import View

_CALM = 0.1  # The clean mix only draws the flames in up to here, and then also gives way to the artwork.


class Renderer:
    """Gives any frame of a shot, in any order, with the same result. Ascending order is the fast one."""

    def __init__(self, shot: Shot, device: str | Session = "auto") -> None:
        self.shot = shot
        self._session = Session(device) if isinstance(device, str) else device
        shaper, self._texture = (self._session.runtime(name) for name in (shot.style, shot.texture or shot.style))
        self._runtimes = shaper, self._texture
        self._card = shaper.style.card
        borrowed = self._texture.style.card != self._card
        self._strewing = Strewing(grow(self._texture, shot.seed, borrowed), shot.seed, shot.period)
        # A photo style's outline is mostly its pieces', so a mash-up must keep their shapes.
        outlining = grow(shaper, shot.seed) if borrowed and self._card.source == "photo" else []
        self._outlining = Strewing(outlining, shot.seed, shot.period)
        self._structure = (Rollout if self._card.source == "clip" else Structure)(shot, shaper, self._session)
        self._painter = Painter(shot, self._texture)
        self._repaints = self._card.source == "clip" or self._card.flow.moves or borrowed
        self._painted: tuple[object, Callable[[], Painting]] | None = None  # After all that the picture depends on.
        self._pacing = self._pace()
        self._paced: Renderer | None = None  # Takes over once a loop's pace has been measured.
        self._artwork = lru_cache(1)(partial(artwork, shot))

    @property
    def device_note(self) -> str:
        """One line that says which device runs, and why not a faster one. It changes if a GPU fails."""
        return " ".join({runtime.note: 0 for runtime in self._runtimes})

    @property
    def device(self) -> str:
        return self._texture.device

    def frame(self, number: int, bits: int = 8) -> Pixels:
        """(height, width, 4) sRGB with straight alpha, in 8 or 16 bits, row 0 at the top."""
        return self.begin(number, bits)()

    def begin(self, number: int, bits: int = 8) -> Callable[[], Pixels]:
        """Does the part of `frame` that must be done in order. The rest may run in any thread, beside other frames."""
        shot, seconds = self.shot, self.shot.seconds(number)
        pose = shot.pose(number)
        if pose.empty:
            return partial(np.zeros, (shot.size[1], shot.size[0], 4), f"uint{bits}")
        stage = self._stage(pose)
        if shot.value("clean", number) == 1:
            return self._artwork(pose, stage, bits).copy
        for _ in self._pacing:
            pass
        if self._paced:
            return self._paced.begin(number, bits)
        key = pose, shot.wildness(number), (seconds, shot.value("speed", number)) if self._repaints else None
        if not self._painted or self._painted[0] != key:
            self._painted = key, _once(partial(self._paint, number, stage, self._structure.offset(number)))
        painting = self._painted[1]
        return lambda: self._finish(number, stage, painting(), bits)

    def rough_frame(self, number: int) -> Pixels | None:
        """Where `frame` has a long way to simulate, a quick picture with other flames on the same shape."""
        self.shot.check_frame(number)
        if self.shot.pose(number).empty or self.shot.value("clean", number) == 1:
            return None
        if self._paced:
            return self._paced.rough_frame(number)
        offset = self._structure.rough_offset(number)
        if offset is None and needs_pacing(self.shot, self._stage):
            offset = self._structure.offset(number)
        stage = self._stage(self.shot.pose(number))
        return None if offset is None else self._finish(number, stage, self._paint(number, stage, offset), 8)

    def catch_up(self, number: int) -> Iterator[None]:
        """Simulate up to a frame, pausing after each step."""
        for _ in self._pacing:  # `yield from` would close it when the caller drops this iterator.
            yield
        yield from (self._paced or self._structure).catch_up(number)

    def _pace(self) -> Iterator[None]:
        """Render a small loop once through, in miniature, to measure it."""
        if not needs_pacing(self.shot, self._stage):
            return
        probe = Renderer(miniature(self.shot), self._session)
        frames: list[Pixels] = []  # The first and the latest.
        steps: list[float] = []
        for number in self.shot.frames:
            yield from probe.catch_up(number)
            frame = probe.frame(number)
            steps += [change(before, frame) for before in frames[-1:]]
            frames[1:] = [frame]
            yield
        self._paced = Renderer(paced(self.shot, [*steps, change(frames[-1], frames[0])]), self._session)

    def _stage(self, pose: Pose) -> Stage:
        return self._session.stages.get(self.shot, pose)

    def _paint(self, number: int, stage: Stage, offset: Field) -> Painting:
        wildness = self.shot.wildness(number)
        gain = float(np.interp(wildness, np.linspace(0, 1, len(self._card.gain)), self._card.gain))
        offset = offset * np.where(offset > 0, np.float32(gain), np.float32(min(gain, 1)))  # Strokes must not thin.
        if not self._outlining.layers:
            return self._painter.paint(stage, offset, number)
        shapes = self._outlining.silhouette(Bed.of(stage, stage.distance), wildness, self.shot.seconds(number))
        return self._painter.paint(stage, offset, number, shapes)

    def _finish(self, number: int, stage: Stage, painting: Painting, bits: int) -> Pixels:
        shot, pose = self.shot, self.shot.pose(number)
        picture, wildness = painting.picture, shot.wildness(number)
        if self._card.source == "photo" and self._card.stir:
            amount = self._card.stir * strength(wildness)
            picture = stir(picture, stage, shot.seed, shot.seconds(number), shot.period, amount)
        view = View(stage.window, shot.size, shot.cap_pixels / stage.scale, shot.direction)
        bed = Bed.of(stage, painting.structure)
        strew = partial(self._strewing.draw, view=view, bed=bed, deformation=wildness, seconds=shot.seconds(number))
        picture = np.array([view.turn(plane) for plane in picture * stage.limits[1]])
        finish = strew if self._strewing.layers else None
        pixels = enlarge(self._texture, picture, view.upright.origin, view.zoom, shot.size, bits, finish)
        if (share := (shot.value("clean", number) - _CALM) / (1 - _CALM)) > 0:
            return settle(pixels, self._artwork(pose, stage, bits), share)
        return pixels


def _once(paint: Callable[[], Painting]) -> Callable[[], Painting]:
    """Frames that share a picture wait for the first to paint it."""
    lock, painted = Lock(), cache(paint)

    def shared() -> Painting:
        with lock:
            return painted()

    return shared
