"""The footage that a style was trained on, as its card's recipe describes it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wildglyph.engine import Card, WildglyphError

from ..footage import read_footage
from ..recipe import Source
from .frames import Picture, resized
from .rivals import most_solid

_FRAMES = 60  # Of a clip.
_CLOSE_UP = 256  # Style pixels a side.


@dataclass(frozen=True)
class Reference:
    frames: Picture  # (frames, height, width, 4) at the file's own scale.
    scale: tuple[float, float]  # Style pixels for each of its pixels, across and down.

    @classmethod
    def read(cls, card: Card, table: str, folder: Path) -> "Reference":
        """`table` is "structure" or "texture"."""
        try:
            source = Source(**card.training["recipe"][table])
        except (KeyError, TypeError) as error:
            raise WildglyphError(f"The card of {card.name} names no {table} footage. Leave out --footage.") from error
        return cls(read_footage(source, folder)[:_FRAMES].permute(0, 2, 3, 1).contiguous().numpy(), source.scale)

    def scaled(self, zoom: float = 1) -> Picture:
        """With `zoom` pixels to a style pixel."""
        return np.stack([resized(frame, self.scale[0] * zoom, self.scale[1] * zoom) for frame in self.frames])

    def spread(self, count: int) -> "Reference":
        """At most `count` frames, evenly spaced."""
        return Reference(self.frames[:: -(-len(self.frames) // count)], self.scale)

    def close_up(self) -> "Reference":
        """The middle frame, about its most solid part: little enough to enlarge."""
        frame = self.frames[len(self.frames) // 2]
        window = []
        for span, scale, length in zip(most_solid(frame[..., 3]), self.scale[::-1], frame.shape, strict=False):
            side = round(_CLOSE_UP / scale)
            start = max(0, min((span.start + span.stop - side) // 2, length - side))
            window.append(slice(start, start + side))
        return Reference(frame[None, window[0], window[1]], self.scale)
