"""The child process that bakes for Blender: `python -m wildglyph.worker SHOT FOLDER`.

It reports on stdout, one JSON object a line: {"device": note} once, then {"written": count} after each frame, or
{"error": message}. If Blender dies, the next report fails on the closed pipe, which ends the worker too.
"""

import json
import os
import sys

import numpy as np

from .engine import Renderer, Shot, WildglyphError, write_frames
from .engine.enlarge import Pixels


class TextureRenderer(Renderer):
    """Gives transparent pixels the frame's mean colour. EEVEE filters straight alpha, so black would darken edges."""

    def frame(self, number: int) -> Pixels:
        pixels = super().frame(number)
        sample = pixels[::8, ::8]
        visible = sample[sample[..., 3] > 0]
        if len(visible):
            clear = np.array([*visible[:, :3].mean(0), 0], np.uint8).view(np.uint32)
            whole = pixels.view(np.uint32)  # A pixel at a time is several times faster.
            np.copyto(whole, clear, where=whole == 0)
        return pixels


def main(shot_file: str, folder: str) -> int:
    # Native libraries print to stdout, so the reports keep the pipe to themselves and the rest goes to stderr.
    with os.fdopen(os.dup(1), "w") as pipe:
        os.dup2(2, 1)

        def report(**event: str | int) -> None:
            print(json.dumps(event), file=pipe, flush=True)

        try:
            renderer = TextureRenderer(Shot.load(shot_file))
            report(device=renderer.device_note)
            for count, _ in enumerate(write_frames(renderer, folder), 1):
                report(written=count)
        except WildglyphError as error:
            report(error=str(error))
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
