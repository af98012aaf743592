"""Runs the alphabet network: outlines in, distance fields and measures out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..devices import open_session
from ..errors import WildglyphError
from ..fields import Field, distance_to
from ..style import models_folder
from .frame import CHARACTERS, OUTSIDE, SIDE, SPAN, bones, reach
from .outline import Outline, ring_area

_FINENESS = 3  # Pixels to a cell, while distances are measured.
_DEEPEST = 20  # Cells.
_PINHOLE = 1.5  # Cells. Smaller holes and specks are the grain of the ink, not part of the letter.


class Model:
    def __init__(self, path: Path | str | None = None) -> None:
        self.path = Path(path or models_folder() / "alphabet.onnx")
        try:
            self._session = open_session(self.path.read_bytes())
        except WildglyphError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise WildglyphError(f"The alphabet model {self.path} cannot be read: {error}") from error
        if self._session.get_modelmeta().custom_metadata_map.get("characters") != CHARACTERS:
            raise WildglyphError(f"{self.path} is not an alphabet model for this release of Wildglyph.")

    def draw(self, given: str, fields: Field, measures: Field, placed: bool, wanted: str) -> tuple[Field, Field]:
        """Unless the samples are `placed`, only the proportions among their measures count."""
        feed: dict[str, NDArray[np.generic]] = {
            "fields": fields,
            "bones": bones(fields),
            "letters": _numbers(given),
            "measures": measures.astype(np.float32),
            "placed": np.full(1, placed, np.float32),
            "wanted": _numbers(wanted),
        }
        drawn, measured = self._session.run(None, {name: values[None] for name, values in feed.items()})
        return drawn[0], measured[0]


def framed(outline: Outline) -> Field:
    """An outline as the network sees it."""
    side = SIDE * _FINENESS
    scale = SPAN * _FINENESS / outline.size.max()
    placed = outline.moved(-outline.centre).scaled(scale).moved(side / 2)
    solid = Outline(tuple(ring for ring in placed.rings if abs(ring_area(ring)) > (_PINHOLE * _FINENESS) ** 2))
    inside = (solid.paint(side, side)[::-1] > 0.4).astype(np.float32)
    field = distance_to(1 - inside, _DEEPEST * _FINENESS) - distance_to(inside, OUTSIDE * _FINENESS + 1) - inside + 0.5
    width, height = reach(outline.size) * scale
    box = (side - width) / 2, (side - height) / 2, (side + width) / 2, (side + height) / 2
    softened = Image.fromarray(field / _FINENESS).transform(
        (2 * SIDE,) * 2, Image.Transform.EXTENT, box, Image.Resampling.BILINEAR
    )
    return np.asarray(softened.reduce(2)).clip(min=-OUTSIDE)


def _numbers(characters: Sequence[str]) -> NDArray[np.int64]:
    return np.array([CHARACTERS.index(each) for each in characters], np.int64)
