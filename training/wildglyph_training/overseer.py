"""What the training loop reports to, and takes its time from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from wildglyph.engine import WildglyphError

from .sheets import save_sheet

CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Progress:
    step: int = 0
    share: float = 0.0  # Of the network's steps or of its time, whichever is further on.
    seconds: float = 0.0


class Overseer:
    """This one shows a progress bar, sets no time, and lets a run that diverges fail."""

    _bar: "tqdm[None]"

    def begin(self, name: str, progress: Progress) -> float:
        """The seconds that the rest of a network's training may take."""
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        self._bar = tqdm(None, name, 1, initial=progress.share, mininterval=2, dynamic_ncols=True, bar_format=layout)
        return math.inf

    def stepped(self, progress: Progress, losses: dict[str, float], average: nn.Module) -> None:  # noqa: ARG002
        """`losses` are the latest that were read."""
        self._bar.set_postfix(losses, refresh=False)
        self._bar.update(progress.share - self._bar.n)
        if progress.share == 1:
            self._bar.close()

    def due(self, unsaved: float) -> bool:
        """Whether to write a checkpoint, after so many seconds without one."""
        return unsaved > CHECKPOINT_SECONDS

    def saved(self, preview: Callable[[], list[Tensor]], sheet: Path) -> None:
        """A checkpoint has been written."""
        with torch.no_grad():
            save_sheet(preview(), sheet)

    def diverged(self, name: str, step: int) -> None:
        """If this returns, the network keeps its best state and counts as finished."""
        raise WildglyphError(f"The {name} network diverged at step {step}. Try another seed.")
