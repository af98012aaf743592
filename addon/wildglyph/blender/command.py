"""Runs the `wildglyph` command from Blender, to its end."""

import time
from pathlib import Path
from typing import Any

from .process import Child

_PREFIX = "wildglyph: "


class Command(Child):
    def finish(self, *arguments: Path | str) -> list[dict[str, Any]]:
        """Its reports. A refusal is raised in its own words."""
        self.start("cli", *arguments)
        reports: list[dict[str, Any]] = []
        while not self.finished:
            time.sleep(0.01)
            reports += self.reports()
        return reports

    def failure(self, status: int, last_words: str) -> str:
        return (
            last_words.removeprefix(_PREFIX) if last_words.startswith(_PREFIX) else super().failure(status, last_words)
        )
