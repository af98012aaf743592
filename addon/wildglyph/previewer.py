"""The child process that draws Blender's drafts: `python -m wildglyph.previewer FOLDER`. It ends with its input.

Each line of input is a Request, which replaces any earlier one for the same effect. Each report repeats the request
and adds "picture" (a file in FOLDER, for Blender to delete), or at the end "done" and perhaps "error".
"""

import itertools
import json
import queue
import sys
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, TypedDict

from PIL import Image

from .engine import Preview, Shot, WildglyphError
from .engine.output import bleed_edges
from .worker import reporting

_EFFECTS = 4  # Whose simulations are kept in memory.

_picture_numbers = itertools.count()
_load = lru_cache(_EFFECTS)(Shot.load)


class Request(TypedDict):
    effect: int
    serial: int
    shot: str  # A file, whose name changes whenever its content does.
    frame: int
    device: str
    corners: list[tuple[float, ...]]


@lru_cache(_EFFECTS)
def _preview(_effect: int, device: str) -> Preview:
    return Preview(device)


def _answer(request: Request, folder: str) -> Iterator[dict[str, Any] | None]:
    """Reports, and None wherever a newer request may take over."""
    try:
        for pixels in _preview(request["effect"], request["device"]).pictures(_load(request["shot"]), request["frame"]):
            if pixels is None:
                yield None
                continue
            file = Path(folder, f"draft-{next(_picture_numbers)}.png")
            bleed_edges(pixels)
            Image.fromarray(pixels).save(file, compress_level=0)
            yield {"picture": str(file)}
    except WildglyphError as error:
        yield {"done": True, "error": str(error)}
    else:
        yield {"done": True}


def main(folder: str) -> None:
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in itertools.chain(sys.stdin, [""]):
            lines.put(line)

    threading.Thread(target=listen, daemon=True).start()
    jobs: dict[int, tuple[Request, Iterator[dict[str, Any] | None]]] = {}
    with reporting() as report:
        while True:
            while not (jobs and lines.empty()):  # With nothing to do, this sleeps until a line comes.
                if not (line := lines.get()):
                    return
                request: Request = json.loads(line)
                jobs[request["effect"]] = request, _answer(request, folder)
            for effect, (request, answer) in list(jobs.items()):
                if news := next(answer):
                    report(**request, **news)
                    if "done" in news:
                        del jobs[effect]


if __name__ == "__main__":
    main(*sys.argv[1:])
