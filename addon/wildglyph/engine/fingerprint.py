"""Digests of all that a frame depends on, so that a rebake can keep the frames that cannot have changed."""

import hashlib
from functools import cache
from pathlib import Path

from .pacing import steady
from .shot import Pose, Shot
from .style import Style, find_style


def fingerprints(shot: Shot) -> list[str]:
    """One for each frame. On one machine and device, equal fingerprints mean equal pixels, even in different shots."""
    canvas = (_engine(), shot.size, float(shot.cap_pixels), float(shot.direction), shot.seed)
    loop = shot.loop and (shot.period, _plain(shot.opening), steady(shot) and len(shot.frames))  # What paces it.
    look = _digest(canvas, _file(shot.style), _file(shot.texture or shot.style), loop)
    pasts = lineages(shot) if Style.open(shot.style).card.source == "clip" else [""] * len(shot.frames)

    def fingerprint(frame: int, past: str) -> str:
        pose, clean = shot.pose(frame), shot.value("clean", frame)
        if pose.empty:
            return _digest(_engine(), shot.size)
        if clean == 1:
            return _digest(canvas, _plain(pose))
        return _digest(look, past, _moment(shot, frame), clean)

    return [fingerprint(frame, past) for frame, past in zip(shot.frames, pasts, strict=True)]


def lineages(shot: Shot) -> list[str]:
    """For each frame, all that a clip style's simulation has been through: in a loop, the whole shot."""
    chain = [_digest(_file(shot.style), shot.seed, float(shot.direction), shot.period)]
    for frame in shot.frames:
        chain.append(_digest(chain[-1], _moment(shot, frame)))
    return chain[-1:] * len(shot.frames) if shot.loop else chain[1:]


def _moment(shot: Shot, frame: int) -> tuple[object, ...]:
    return _plain(shot.pose(frame)), shot.wildness(frame), shot.seconds(frame), shot.value("speed", frame)


def _plain(pose: Pose) -> tuple[object, ...]:
    shapes = [shape and shape.digest for shape in (pose.figure.shape, pose.figure.next_shape)]
    return shapes, pose.figure.blend, pose.front, pose.feature_size


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def _file(style: str) -> str:
    with find_style(style).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _engine() -> str:
    """Another release may draw other flames, which must not be spliced onto these."""
    return _digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
