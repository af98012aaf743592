"""Drafts of a shot that is being edited: something at once, and the exact picture when there is time."""

from collections.abc import Iterator

from .enlarge import Pixels
from .renderer import Renderer
from .runtime import Runtime
from .session import Session
from .shot import Shot

_MEMORY = 256 * 2**20


class Preview:
    """Keep one for as long as the editing goes on: it reuses whatever an edit leaves valid."""

    def __init__(self, device: str = "auto") -> None:
        self._session = Session(device, _MEMORY)
        self._renderer: Renderer | None = None
        self._styles: list[Runtime] = []

    def pictures(self, shot: Shot, frame: int) -> Iterator[Pixels | None]:
        """A rough picture if the exact one is slow, None between bursts of work, and last the exact one.

        Drop the iterator as soon as another picture is wanted.
        """
        styles = [self._session.runtime(name) for name in (shot.style, shot.texture or shot.style)]  # New if rewritten.
        if not self._renderer or self._renderer.shot != shot or self._styles != styles:
            self._renderer, self._styles = Renderer(shot, self._session), styles
        renderer = self._renderer
        if (rough := renderer.rough_frame(frame)) is not None:
            yield rough
            yield from renderer.catch_up(frame)
        yield renderer.frame(frame)
