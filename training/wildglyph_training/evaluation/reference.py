"""The footage that a style was trained on, as its card's recipe describes it."""

import math
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from wildglyph.engine import Card, WildglyphError

from ..footage import read_footage
from ..frames import Picture, bounds, resized, subject
from ..recipe import Cut, Source
from .rivals import most_solid

_FRAMES = 60  # Of a clip.
_MIDDLING = 0.63  # A piece's usual length from centre to tip at ℓ = 0.5, over its layer's radius.
_MARGIN = 24
_CLOSE_UP = 256  # Style pixels a side.


@dataclass(frozen=True)
class Reference:
    frames: Picture  # (frames, height, width, 4) at the file's own scale.
    scale: tuple[float, float]  # Style pixels for each of its pixels, across and down.
    rate: float = 0.0  # A clip's frames a second.

    @classmethod
    def read(cls, card: Card, table: str, folder: Path) -> "Reference":
        """`table` is "structure" or "texture"."""
        try:
            source = Source(**card.training["recipe"][table])
        except (KeyError, TypeError) as error:
            raise WildglyphError(f"The card of {card.name} names no {table} footage. Leave out --footage.") from error
        frames = read_footage(source, folder)[:_FRAMES].permute(0, 2, 3, 1).contiguous().numpy()
        return cls(frames, source.scale, source.rate or card.rate)

    @classmethod
    def of_pieces(cls, card: Card, folder: Path) -> "Reference":
        """The photos of its pieces side by side, each at the scale of a middling piece in its largest layer."""
        try:
            cuts = [Cut(**table) for table in card.training["recipe"]["pieces"]]
        except (KeyError, TypeError) as error:
            raise WildglyphError(f"The card of {card.name} names no footage for its pieces.") from error
        parts = []
        for cut, code in zip(cuts, accumulate((len(cut.marks) for cut in cuts), initial=0), strict=False):
            radius = _MIDDLING * max(layer.radius for layer in card.scatter if code in layer.pieces)
            scale = radius / float(np.mean([math.dist(mark[:2], mark[2:4]) for mark in cut.marks]))
            picture = read_footage(cut, folder)[0].permute(1, 2, 0).contiguous().numpy()
            parts.append((picture[bounds(subject(picture), _MARGIN)], scale))
        first = parts[0][1]
        pictures = [resized(picture, scale / first, scale / first) for picture, scale in parts]
        height = max(map(len, pictures))
        padded = [np.pad(each, ((0, height - len(each)), (0, _MARGIN), (0, 0))) for each in pictures]
        return cls(np.concatenate(padded, 1)[None], (first, first))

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
