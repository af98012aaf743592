"""A clip style's structure: frame initialisation and prediction (the paper's Algorithm 1), on the style's own clock."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from .fields import DEPTH, HISTORY, LEAST, REACH, Field, displace, ease
from .fingerprint import lineages
from .runtime import Runtime
from .session import Session
from .shot import Pose, Shot
from .stage import Stage
from .state import Plane, State
from .structure import Structure

PRE_ROLL = 20  # Steps before the first frame, so that the shot opens on a fire that is already burning.
_MEMORY = 0.98  # Of each offset, as the predictor sees it. With all of it, plumes linger and the area wanders.
_CLOSING = 24  # Steps in which the end of a loop is steered onto its start.
_LINGER = 0.85  # How much of the flames stays behind where the shape has gone. Slow ones would stay too long.
_SETTLE = 5  # Steps in which flames take to a new shape,
_SLOW = 0.5  # and the speed below which they would come too late.
_ROUGH = 3  # Steps for a rough picture.
_KEPT = 12  # Steps between the states that a session keeps.

Given = tuple[Pose, float]


class Rollout(Structure):
    """Only the last few steps are at hand: going back starts again, or from a state that the session kept."""

    def __init__(self, shot: Shot, runtime: Runtime, session: Session) -> None:
        super().__init__(shot, runtime, session)
        self._lap = max(1, round(shot.period * self._card.rate)) if shot.period else 0  # Steps in a loop.
        self._rate = self._lap / shot.period if self._lap else self._card.rate
        self._closing = min(_CLOSING, self._lap)
        self._first = -PRE_ROLL - self._closing
        # The rollout is chaotic: rounding keeps two frame rates from parting over a last digit.
        self._positions = np.round(shot.clock * self._rate, 6)
        self._recent: deque[State] = deque(maxlen=_SETTLE + 2)
        self._settled = lru_cache(2)(self._settle)

    def offset(self, frame: int) -> Field:
        for _ in self.catch_up(frame):
            pass
        shot, step = self._shot, self._step(frame)
        given = self._given_on(frame)
        stage = self._session.stages.get(shot, given[0])
        early = np.float32(step - self._positions[frame - shot.first_frame])

        def between(before: State, after: State) -> Field:
            start, end = (state.offset.on(stage) for state in (before, after))
            return end + (start - end) * early

        offset = between(self._state(step - 1), self._state(step))
        if slowness := self._slowness(frame):
            settled = between(self._settled(step - 1 if early else step, given), self._settled(step, given))
            offset = offset + (settled - offset) * np.float32(slowness)
        return offset

    def rough_offset(self, frame: int) -> Field | None:
        """A few steps from the latest state, though that may be of another time or another shape."""
        step, given = self._step(frame), self._given_on(frame)
        self._resume(frame)
        if self._recent and step - self._recent[-1].step <= _ROUGH:
            return None
        state = self._session.latest or self._ignite(given)
        state = replace(state, step=step - _ROUGH, lead_in=())
        for _ in range(_ROUGH):
            state = self._advance(state, given)
        return state.offset.values

    def catch_up(self, frame: int) -> Iterator[None]:
        self._resume(frame)
        if not self._recent:
            self._recent.append(self._ignite(self._given(self._first)[1]))
        while (state := self._recent[-1]).step < self._step(frame):
            cause, given = self._given(state.step + 1)
            state = self._advance(state, given, _LINGER * min(1, self._shot.value("speed", cause)) ** 2)
            self._recent.append(state)
            if self._session.memory and state.step % _KEPT == 0:
                self._session.keep(self._lineage(state.step), state)
            yield
        self._session.latest = self._recent[max(-len(self._recent), -1 - _ROUGH)]

    def _resume(self, frame: int) -> None:
        """Move to the last known state from which the frame's steps can be reached."""
        needed = max(self._first, self._step(frame) - 1 - (_SETTLE if self._slowness(frame) else 0))
        if self._recent and self._recent[0].step > needed:
            self._recent.clear()
        reached = self._recent[-1].step if self._recent else self._first
        for step in range(needed - needed % _KEPT, reached, -_KEPT) if self._session.memory else ():
            if state := self._session.recall(self._lineage(step), step):
                self._recent.clear()
                self._recent.append(state)
                return

    def _ignite(self, given: Given) -> State:
        stage = self._session.stages.get(self._shot, given[0])
        first, last = (self._noise(stage, (self._first - back) / self._rate) for back in (HISTORY - 1, 0))
        offsets = [
            self._run("glyph", stage, given[1], noise=first + (last - first) * share)
            for share in np.linspace(0, 1, HISTORY, dtype=np.float32)
        ]
        history = tuple(_remembered(stage, offset, given[1]) for offset in offsets)
        return State(self._first, given, Plane.of(stage, stage.coarse_distance), Plane.of(stage, offsets[-1]), history)

    def _advance(self, state: State, given: Given, linger: float = 0) -> State:
        step, lead_in = state.step + 1, state.lead_in
        stage = self._session.stages.get(self._shot, given[0])
        shape, history = (
            Plane.of(stage, stage.coarse_distance),
            np.concatenate([plane.on(stage, -DEPTH) for plane in state.history]),
        )
        if given[0] != state.given[0]:
            # Where the shape has grown, the past is given the new ink too, or it would catch fire late. Where it has
            # gone, some of the past lingers and burns out.
            before = state.shape.on(stage, -REACH)
            grown = np.maximum(shape.values.clip(min=-DEPTH) - before.clip(min=-DEPTH), 0)
            gone = np.maximum(before - shape.values, 0) * np.float32(1 - linger)
            history = np.maximum(history - gone, np.minimum(history, -DEPTH)) + grown
        offset = self._run("predict", stage, given[1], history=history, noise=self._noise(stage, step / self._rate))
        # A rollout never forgets its start, so periodic noise alone does not close a loop. The last steps are drawn
        # toward those that led into the first frame, and the predictor, which sees the result, keeps it one fire.
        left = self._lap - step
        if -self._closing < step <= 0:
            lead_in = (*lead_in, Plane.of(stage, offset))
        elif step > 0 and 0 <= left < len(lead_in):
            offset = offset + (lead_in[-1 - left].on(stage) - offset) / np.float32(left + 1)
        structures = (*(Plane.of(stage, each[None]) for each in history[1:]), _remembered(stage, offset, given[1]))
        return State(step, given, shape, Plane.of(stage, offset), structures, lead_in)

    def _settle(self, step: int, given: Given) -> State:
        """The state at `step`, had the last few steps already been given this. Frozen flames must fit their shape."""
        state = self._state(max(self._first, step - _SETTLE))
        while state.step < step and self._state(state.step + 1).given == given:
            state = self._state(state.step + 1)
        while state.step < step:
            state = self._advance(state, given)
        return state

    def _state(self, step: int) -> State:
        return self._recent[step - self._recent[0].step]

    def _step(self, frame: int) -> int:
        return math.ceil(float(self._positions[frame - self._shot.first_frame]))

    def _slowness(self, frame: int) -> float:
        return 1 - ease(self._shot.value("speed", frame) / _SLOW)

    def _given_on(self, frame: int) -> Given:
        return self._shot.pose(frame), max(round(self._shot.wildness(frame), 6), LEAST)

    def _given(self, step: int) -> tuple[int, Given]:
        """The first frame that needs a step, and what held when it began. So no frame depends on a later one."""
        frames, begun = self._shot.frames, (step - 1) % self._lap if self._lap else step - 1
        index = self._index(begun)
        frame = frames[index % len(frames)]
        pose, after = self._given_on(frame)
        if not index:
            return frame, (pose, after)
        _, before = self._given_on(frames[index - 1])
        start, end = self._positions[index - 1 : index + 1]
        return frame, (pose, round(float(before + (after - before) * (begun - start) / (end - start)), 6))

    def _index(self, position: int) -> int:
        """Of the first frame past a position."""
        return int(np.searchsorted(self._positions, position, "right"))

    def _lineage(self, step: int) -> str:
        return self._lineages[min(self._index(step - 1), len(self._lineages) - 1)]

    @cached_property
    def _lineages(self) -> list[str]:
        return lineages(self._shot)


def _remembered(stage: Stage, offset: Field, deformation: float) -> Plane:
    return Plane.of(stage, displace(stage.coarse_distance, _MEMORY * offset, deformation))
