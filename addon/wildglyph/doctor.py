"""`wildglyph doctor`: tries a frame on each device."""

import platform
import time
from collections.abc import Iterator

from .engine import Renderer, Shape, Shot, WildglyphError
from .engine.devices import NAMES, import_onnxruntime

_FRAMES = 4


def findings() -> Iterator[str]:
    """A line at a time, the CPU first, so that a driver that crashes leaves the rest on show."""
    version, system = import_onnxruntime().__version__, f"{platform.system()} {platform.machine()}"
    yield f"Python {platform.python_version()} and onnxruntime {version} on {system}."
    shot = Shot(shape=Shape.from_text("7"), style="fire", size=(256, 256), deformation=(0.6,) * (_FRAMES + 1))
    for device in reversed(NAMES):
        try:
            renderer = Renderer(shot, device)
            renderer.frame(1)
            start = time.perf_counter()
            for number in shot.frames[1:]:
                renderer.frame(number)
            yield f"A small frame takes {(time.perf_counter() - start) / _FRAMES * 1000:.0f} ms on {NAMES[device]}."
        except WildglyphError as error:
            yield str(error)
    yield f"Left to itself, Wildglyph uses {NAMES[Renderer(shot).device]}."
