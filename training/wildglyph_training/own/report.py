"""Tells a person, or Blender, how a run goes. docs/own-style.md lists the events."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

_EVERY = 1.0  # Seconds between reports of progress.


class Report:
    def __init__(self, as_json: bool) -> None:
        self._json, self._last = as_json, 0.0
        layout = "{desc} {percentage:3.0f}%|{bar}|{postfix}"
        self._bar = tqdm(total=1, bar_format=layout, leave=False, disable=as_json or None, dynamic_ncols=True)

    def matte(self, picture: Path, text: str) -> None:
        self._send("matte", f"{text} See {picture}", picture=str(picture), text=text)

    def preview(self, picture: Path, first: bool) -> None:
        line = f"The style can be used from now on, and will get better. See {picture}"
        self._send("preview", line if first else "", picture=str(picture))

    def note(self, text: str) -> None:
        self._send("note", text, text=text)

    def progress(self, text: str, share: float, seconds_left: float) -> None:
        if time.monotonic() - self._last < _EVERY:
            return
        self._last, left = time.monotonic(), max(0, round(seconds_left))
        self._send("progress", "", share=round(share, 3), seconds_left=left, text=text)
        self._bar.set_description_str(text, refresh=False)
        self._bar.set_postfix_str(f"{left // 60}:{left % 60:02} left", refresh=False)
        self._bar.update(share - self._bar.n)

    def done(self, text: str) -> None:
        self.close()
        self._send("done", text, text=text)

    def close(self) -> None:
        self._bar.close()

    def _send(self, event: str, line: str, **values: object) -> None:
        if line := json.dumps({"event": event, **values}) if self._json else line:
            try:
                self._bar.write(line)
                sys.stdout.flush()
            except OSError:  # Whoever was reading has gone, which must not cost the style.
                with suppress(OSError):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
