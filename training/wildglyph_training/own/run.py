"""One run of `wildglyph-train style`, from the designer's file to the style's."""

import hashlib
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from wildglyph.engine import Style, WildglyphError
from wildglyph.engine.files import replacing
from wildglyph.engine.style import SUFFIX, models_folder

from .. import features
from ..hub import Hub
from ..pipeline import Build, Paths
from ..recipe import Recipe
from .budget import Budget
from .drafting import draft
from .given import Given
from .report import Report
from .segments import segments
from .showing import save_matte, save_preview
from .stopping import stoppable, undisturbed
from .subject import find_subject

MINUTES = {"photo": 5.0, "clip": 10.0}
LEAST_MINUTES, MOST_MINUTES = 0.5, 1440
_RESUMED = 20  # The least seconds that a resumed run gets.


@dataclass(frozen=True, kw_only=True)
class Order:
    reference: Path
    out: Path
    name: str | None = None
    minutes: float | None = None
    matte: Path | None = None
    crop: tuple[int, int, int, int] | None = None
    trim: tuple[float, float] | None = None
    work: Path | None = None
    features: Path | None = None
    matte_only: bool = False
    json: bool = False


def learn_style(order: Order, device: torch.device, began: float | None = None) -> None:
    """`began` is the `time.monotonic` from which the minutes count."""
    if order.minutes is not None and not LEAST_MINUTES <= order.minutes <= MOST_MINUTES:
        raise WildglyphError(f"The minutes must be from {LEAST_MINUTES} to {MOST_MINUTES}.")
    report = Report(order.json)
    try:
        with stoppable(by_input=order.json):
            report.done(_Run(order, device, report, began or time.monotonic()).finish())
    except KeyboardInterrupt:
        if not order.json:
            raise
        report.done("Stopped before anything was learned.")
    except OSError as error:
        raise WildglyphError(f"The style cannot be written: {error}") from error
    finally:
        report.close()


class _Run:
    """Its folder is named for all that it was given, so the same command finds it again and no other does."""

    def __init__(self, order: Order, device: torch.device, report: Report, began: float) -> None:
        self._order, self._device, self._report, self._began = order, device, report, began
        self._hub, self._shown = Hub(report.note), False
        self._given = given = Given.read(order.reference, order.matte, order.crop, order.trim)
        self._name, self._minutes = order.name or order.out.stem, order.minutes or MINUTES[given.kind]
        digest = hashlib.sha256(repr((self._name, self._minutes, given.rate, given.frames.shape)).encode())
        for pixels in (given.frames, given.matte):
            digest.update(b"" if pixels is None else np.ascontiguousarray(pixels).data)
        self._folder = (order.work or order.out.with_name(f"{order.out.stem}-training")) / digest.hexdigest()[:10]
        self._style, self._timesheet = self._folder / f"style{SUFFIX}", self._folder / "seconds.txt"
        self._spent = float(self._timesheet.read_text()) if self._timesheet.exists() else 0.0
        self._check_out()

    def finish(self) -> str:
        """Gives the last words."""
        out, recipe = self._order.out, self._recipe()
        if self._order.matte_only:
            return "Nothing has been trained yet."
        out.parent.mkdir(parents=True, exist_ok=True)
        if self._style.exists() and Style.open(self._style).card.training["finished"]:
            self._deliver()
            return f"Wrote {out}, which was already trained."
        paths = Paths(
            footage=self._folder,
            sketch=models_folder() / "sketch.safetensors",
            work=self._folder / "networks",
            out=self._style,
            features=self._order.features or self._hub.fetch(*features.MODEL),
        )
        build = Build(recipe, paths, self._device)
        publish = partial(self._publish, build)
        overseer = Budget(build, 60 * self._minutes, self._left, publish, self._report)
        try:
            overseer.spend()
        except KeyboardInterrupt:
            if overseer.learning:
                publish(overseer.learning)
            if not self._style.exists():
                raise
            self._deliver()
            return f"Stopped. {out} holds the style so far, and the same command goes on from here."
        with suppress(KeyboardInterrupt):  # It comes only once the style is written.
            publish({}, finished=True)
        return f"Wrote {out}."

    def _left(self) -> float:
        return max(60 * self._minutes - self._spent, _RESUMED) - self._elapsed()

    def _elapsed(self) -> float:
        return time.monotonic() - self._began - self._hub.seconds

    def _check_out(self) -> None:
        """An earlier style may be replaced only if the work folder keeps a copy of it."""
        out = self._order.out
        if out.exists() and not any(_same(out, kept) for kept in self._folder.parent.glob(f"*/*{SUFFIX}")):
            raise WildglyphError(f"{out} already exists. Choose another name, or delete it.")

    def _recipe(self) -> Recipe:
        path, caption, given = self._folder / "recipe.toml", self._folder / "cut-out.txt", self._given
        if path.exists():
            self._report.matte(self._folder / "cut-out.png", caption.read_text("utf-8"))
            return Recipe.load(path)
        subject = find_subject(given.frames, given.matte, partial(segments, self._hub, self._device))
        self._folder.mkdir(parents=True, exist_ok=True)
        count, middle = len(subject.things), len(given.frames) // 2
        text = f"Cut out by {subject.how}" + (f": {count} piece{'s' * (count > 1)}." if count else ".")
        caption.write_text(text, "utf-8")
        self._report.matte(save_matte(given.frames[middle], subject.frames[middle], self._folder), text)
        draft(
            subject,
            given.rate,
            self._folder,
            self._report.note,
            name=self._name,
            description=f"Learned from a {given.kind}",
            batch=32 if self._device.type == "cuda" else 8,
            lettering=_words(self._minutes),
        ).save(path)
        return Recipe.load(path)

    def _publish(self, build: Build, learning: dict[str, nn.Module], finished: bool = False) -> None:
        with undisturbed():
            build.export(learning, run=self._folder.name, finished=finished)
            self._deliver()
            with replacing(self._timesheet) as partial_file:
                partial_file.write_text(f"{self._spent + self._elapsed():.1f}")
            self._report.preview(save_preview(self._style, self._folder), first=not self._shown)
            self._shown = True

    def _deliver(self) -> None:
        with replacing(self._order.out) as partial_file:
            shutil.copyfile(self._style, partial_file)


def _words(minutes: float) -> int:
    """How many to train on. Preparing each takes a few seconds."""
    return round(min(3 + minutes, 32))


def _same(first: Path, second: Path) -> bool:
    """Whether they are of one run, though one may be further on."""
    try:
        runs = [Style.open(path).card.training.get("run") for path in (first, second)]
    except WildglyphError:
        return False
    return runs[0] is not None and runs[0] == runs[1]
