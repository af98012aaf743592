"""A shot's values as one .npz file: JSON, and an array for each drawing however often it is used."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from .cues import Cues
from .drawing import Bitmap, Drawing, Polygons
from .shape import Layer, Shape

_KINDS = {kind.__name__: kind for kind in (Cues, Shape, Layer)}


def save_values(path: Path | str, values: dict[str, Any]) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, Drawing):
            arrays[value.digest] = value.data
            return {"kind": "Drawing", "digest": value.digest}
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        return {"kind": type(value).__name__} | {name: getattr(value, name) for name in value.__dataclass_fields__}

    text = json.dumps(values, default=plain)
    with Path(path).open("wb") as file:
        np.savez(file, values=np.frombuffer(text.encode(), np.uint8), **arrays)


def load_values(path: Path | str) -> dict[str, Any]:
    with np.load(path) as archive:
        arrays = dict(archive)
    text = arrays.pop("values").tobytes()
    drawings = {name: Bitmap(data) if data.dtype == np.uint8 else Polygons(data) for name, data in arrays.items()}

    def rebuilt(values: dict[str, Any]) -> Any:
        kind = values.pop("kind", None)
        values = {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
        if kind == "Drawing":
            return drawings[values["digest"]]
        return _KINDS[kind](**values) if kind else values

    loaded: dict[str, Any] = json.loads(text, object_hook=rebuilt)
    return loaded
