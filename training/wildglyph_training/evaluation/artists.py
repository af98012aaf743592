"""Anything that draws text is an Artist, so that a style and its rivals are measured by the same code."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wildglyph.engine import Renderer, Shape, Shot
from wildglyph.engine.fields import CAP
from wildglyph.engine.session import Session

from ..frames import Pixels
from ..lettering import find_font
from .words import Word

_TICKS = 600  # A shot's frames a second: a multiple of the usual rates. Only those that a take asks for are painted.


@dataclass(frozen=True)
class Take:
    """What to draw. By default it is one frame at the styles' own scale, on the least canvas."""

    word: Word
    deformation: float
    seconds: tuple[float, ...] = (0.0,)  # In any order.
    seed: int = 0
    cap: float = CAP
    canvas: tuple[int, int] | None = None

    @property
    def shape(self) -> Shape:
        return _shape(self.word)

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.shape.padded_extent
        return self.canvas or (round(width * self.cap), round(height * self.cap))

    @property
    def ink(self) -> Pixels:
        """(height, width) coverage of the plain text."""
        width, height = self.size
        return np.asarray(self.shape.ink(self.cap, (width / 2, height / 2), self.size))

    def shot(self, style: str, frames: int, fps: float) -> Shot:
        return Shot(
            shape=self.shape,
            style=style,
            size=self.size,
            height=self.cap,
            fps=fps,
            seed=self.seed,
            deformation=(self.deformation,) * frames,
        )


Artist = Callable[[Take], Pixels]  # Gives (len(seconds), height, width, 4).


def styled(style: str, session: Session | None = None) -> Artist:
    shared = session or Session()

    def draw(take: Take) -> Pixels:
        numbers = [1 + round(seconds * _TICKS) for seconds in take.seconds]
        renderer = Renderer(take.shot(style, max(numbers), _TICKS), shared)
        frames = {number: renderer.frame(number) for number in sorted(set(numbers))}
        return np.stack([frames[number] for number in numbers])

    return draw


def as_artist(style: str | Artist) -> Artist:
    return styled(style) if isinstance(style, str) else style


@lru_cache(32)
def _shape(word: Word) -> Shape:
    return Shape.from_text(word.text, word.face and find_font(word.face))
