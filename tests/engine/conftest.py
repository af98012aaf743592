from functools import cache

import numpy as np
import pytest

from wildglyph.engine import Renderer, Shape, Shot
from wildglyph.engine.session import Session


@pytest.fixture(scope="session")
def film():
    """Renders a small shot to premultiplied (frames, height, width, 4) floats, loading each style only once."""
    session = Session("cpu")
    eight = cache(lambda: Shape.from_text("8"))

    def render(count=1, only=None, **values):
        level = values.pop("deformation", 0.6)
        defaults = {"shape": eight(), "style": "fire", "size": (120, 150)}
        shot = Shot(deformation=tuple(np.broadcast_to(level, count).tolist()), **defaults | values)
        renderer = Renderer(shot, session)
        frames = np.stack([renderer.frame(number) for number in only or shot.frames]) / np.float32(255)
        frames[..., :3] *= frames[..., 3:]
        return frames

    return render
