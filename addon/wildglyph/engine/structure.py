"""The structure pass: how far the style moves the outline, as an offset to the shape's distance field."""

from collections.abc import Iterator
from functools import partial

from .fields import COARSE, LEAST, REACH, Field
from .noise import noise, periodic
from .runtime import Runtime
from .session import Session
from .shot import Shot
from .stage import Stage
from .tiles import HALO, SIDE, run_tiled, tiles


class Structure:
    """The glyph network alone, which serves photo styles. Offsets are (1, height, width) on a stage's coarse grid."""

    def __init__(self, shot: Shot, runtime: Runtime, session: Session) -> None:
        self._shot, self._runtime, self._session = shot, runtime, session
        self._card = runtime.style.card

    def offset(self, frame: int) -> Field:
        stage = self._session.stages.get(self._shot, self._shot.pose(frame))
        return self._run(
            "glyph", stage, self._shot.wildness(frame), noise=self._noise(stage, self._shot.seconds(frame))
        )

    def rough_offset(self, frame: int) -> Field | None:
        """A quick stand-in, if `offset` would be slow."""

    def catch_up(self, frame: int) -> Iterator[None]:  # noqa: ARG002
        """Does the slow part of `offset` in short bursts."""
        yield from ()

    def _noise(self, stage: Stage, seconds: float) -> Field:
        return stage_noise(self._shot, self._runtime, stage, seconds, COARSE)

    def _run(self, network: str, stage: Stage, deformation: float, **inputs: Field) -> Field:
        shape = stage.coarse_distance
        parts = list(tiles(shape[0] > 1 - REACH, SIDE // COARSE, HALO // COARSE))
        run = partial(self._runtime.run, network, deformation=max(deformation, LEAST))
        return run_tiled(run, parts, 1, shape=shape, **inputs)


def stage_noise(shot: Shot, runtime: Runtime, stage: Stage, seconds: float, step: int = 1) -> Field:
    """The noise that a style's networks take."""
    flow, (width, height) = runtime.style.card.flow, stage.window.size
    size = width // step, height // step
    sample = partial(noise, shot.seed, size=size, flow=flow, step=step, corner=stage.window.corner)
    return periodic(sample, seconds, shot.period if flow.moves else 0)
