"""Shares a run's minutes among its networks, and writes the style again and again as they learn."""

import time
from collections.abc import Callable

from torch import nn

from wildglyph.engine import Card

from ..overseer import CHECKPOINT_SECONDS, Overseer, Progress
from ..pipeline import Build
from .report import Report

# In the order of training, which puts first what shows most.
_THINGS = {"piece": 0.6, "texture": 0.2, "glyph": 0.13, "detail": 0.07}
_VAPOUR = {"piece": 0.3, "texture": 0.5, "glyph": 0.16, "detail": 0.04}
_FLAME = {"piece": 0.3, "texture": 0.65, "detail": 0.05}  # A photo of flames keeps the outline that fire has learned.
_CLIP = {"piece": 0.1, "texture": 0.45, "predict": 0.41, "detail": 0.04}  # Its glyph network only lights the fire.
_WORTHWHILE = {"texture": 12, "glyph": 22, "predict": 45, "detail": 4}  # Seconds, with preparing.
_LEARNS = {"piece": "pieces", "texture": "colours", "glyph": "outline", "predict": "motion", "detail": "fine detail"}
_FIRST_PREVIEW = 15  # Seconds of training. Each wait is longer than the last.


class Budget(Overseer):
    def __init__(
        self,
        build: Build,
        seconds: float,
        left: Callable[[], float],
        publish: Callable[[dict[str, nn.Module]], None],
        report: Report,
    ) -> None:
        """`left` gives what remains of the `seconds`. `publish` writes the style, with networks that are learning."""
        self._build, self._seconds, self._left, self._publish, self._report = build, seconds, left, publish, report
        self._shares = {name: share for name, share in _shares(build.card).items() if not build.finished(name)}
        self._name, self._wait, self._closing = "", float(_FIRST_PREVIEW), 4.0
        self.learning: dict[str, nn.Module] = {}

    def spend(self) -> None:
        for name in reversed(list(self._shares)):  # The time of what is not worth starting goes to the rest.
            self._weigh(name)
        for name in list(self._shares):
            if self._weigh(name):
                self._name = name
                self._tell("Preparing")
                self._build.train(name, self)
                self.learning = {}
                del self._shares[name]

    def begin(self, name: str, progress: Progress) -> float:
        return self._allowance(name, progress.share)

    def stepped(self, progress: Progress, losses: dict[str, float], average: nn.Module) -> None:  # noqa: ARG002
        self.learning = {self._name: average}
        self._tell("Learning")

    def due(self, unsaved: float) -> bool:
        return unsaved > self._wait

    def saved(self, *_: object) -> None:
        if self._left() > 3 * self._closing:
            began = time.monotonic()
            self._publish(self.learning)
            self._closing = 2 + time.monotonic() - began
        self._wait = min(2 * self._wait, CHECKPOINT_SECONDS)

    def diverged(self, name: str, step: int) -> None:
        self._report.note(
            f"Learning the {_LEARNS[name]} diverged after {step} steps: it was getting worse, not better. "
            "Its best state is kept, and the rest goes on."
        )

    def _weigh(self, name: str) -> bool:
        """Whether a network is worth training in the time that it would get. If not, it is struck off."""
        if name == "piece" or self._build.begun(name) or self._allowance(name, 0) >= _WORTHWHILE[name]:
            return True
        del self._shares[name]
        if name in {"texture", "predict"}:
            self._report.note(f"There is no time to learn the {_LEARNS[name]}. Allow more minutes for that.")
        return False

    def _allowance(self, name: str, done: float) -> float:
        own = self._shares[name]
        rest = own * (1 - done)
        return (self._left() - 2 * self._closing) * rest / (sum(self._shares.values()) - own + rest + 1e-9)

    def _tell(self, verb: str) -> None:
        left = self._left()
        self._report.progress(f"{verb} the {_LEARNS[self._name]}", min(1, max(0, 1 - left / self._seconds)), left)


def _shares(card: Card) -> dict[str, float]:
    if card.source == "clip":
        return _CLIP
    return _FLAME if card.flow.moves else _VAPOUR if card.scatter[-1].life else _THINGS
