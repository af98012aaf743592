"""Writes a subject down as footage and an ordinary recipe, at the scale that suits the strokes of type."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from wildglyph.engine.noise import Flow

from ..frames import Picture, Pixels, bounds, premultiplied, resized, straight
from ..recipe import Cut, Laying, Recipe, Source
from . import dressing
from .imaging import SURVEY, blurred, sized, surveyed
from .motion import Motion
from .patches import Patch, extent, streaks, tongues
from .subject import Subject
from .things import CutOut

_ALPHA = (0, 0, 0, 1, 0)
_WISP = 42  # Style pixels from a middling wisp's centre to its tip.
_PLUME = 150  # Style pixels.
_MARGIN = 64  # Style pixels of emptiness round the footage, so that whole crops fit.
_ALIKE = 0.055  # The most by which two things may differ and still be crossed.
_LONG = 2.3  # Things this much longer than wide lie along the strokes.
_FLAME = Flow(rise=150, churn=1.4, stretch=2.2)
_FROM_FIRE = {"piece": "smoke", "glyph": "fire", "texture": "fire", "detail": "fire"}
_STEPS = {"piece": 30000, "glyph": 3000, "predict": 10000, "texture": 5000, "detail": 3000}  # More does no good.


def draft(subject: Subject, rate: float, folder: Path, say: Callable[[str], None], **given: Any) -> Recipe:
    """`given` are the recipe's values that do not depend on the subject."""
    if subject.things:
        values = _of_things(subject.things, folder)
    elif len(subject.frames) == 1:
        values = _of_vapour(subject, folder)
    else:
        values = _of_clip(subject, rate, folder, say)
    survey = _survey(subject.frames)
    if subject.glows and dressing.sparse(survey):
        values |= dressing.glittering(survey, values["scatter"])
    return Recipe(steps=_STEPS, plain_font=True, luminous=subject.glows, **values, **given)


def _of_things(things: list[CutOut], folder: Path) -> dict[str, Any]:
    pictures = [np.rint(255 * thing.picture).astype(np.uint8) for thing in things]
    shapes = [np.argwhere(picture[..., 3] > 127)[:, ::-1].astype(np.float32) for picture in pictures]
    axes = [np.linalg.eigh(np.cov(points.T)) for points in shapes]
    long = np.median([values[1] / (values[0] + 1) for values, _ in axes]) > _LONG**2
    # Round things stay upright, and so keep their light from above.
    facing = "out" if things[0].angle is not None else "along" if long else "up"
    cuts, bulks = [], []
    for index, (thing, points, (_, vectors)) in enumerate(zip(things, shapes, axes, strict=True)):
        (x, y), radius = cv2.minEnclosingCircle(points)
        angle = math.atan2(vectors[0, 1], -vectors[1, 1]) if facing == "along" else thing.angle or 0
        path, mark = _save(pictures[index], folder / f"piece-{index}.png"), Patch(x, y, angle).mark(radius + 1, 1)
        cuts.append(Cut(path=path, key=_ALPHA, solid=True, alone=True, marks=(mark,)))
        bulks.append(math.sqrt(len(points) / math.pi) / radius)
    icons = [sized(premultiplied(picture), (24, 24)) for picture in pictures]
    pairs = sorted((np.abs(icons[a] - icons[b]).mean(), a, b) for a, b in combinations(range(len(icons)), 2))
    crosses = [(a, b) for unlike, a, b in pairs[:3] if unlike < _ALIKE and facing == "up"]
    colours = np.concatenate([picture[picture[..., 3] > 127, :3] for picture in pictures]) / np.float32(255)
    layers = dressing.heaped(len(things), float(np.median(bulks)), facing, float(colours.mean()), crosses)
    reach = math.dist(cuts[0].marks[0][:2], cuts[0].marks[0][2:])
    source = replace(_source(pictures[0][None], 0.63 * layers[-1].radius / reach, folder / "subject"), threshold=0.5)
    return {
        "structure": source,
        "texture": source,
        "look": dressing.undergrowth(colours),
        "pieces": tuple(cuts),
        "scatter": layers,
        "inset": 4,
        "start": {"piece": "sakura", "glyph": "maple", "texture": "maple", "detail": "maple"},
    }


def _of_vapour(subject: Subject, folder: Path) -> dict[str, Any]:
    picture = premultiplied(subject.frames[0])
    alpha = surveyed(picture[..., 3])
    radius = float(np.clip(0.25 * extent(alpha)[0], 22, 60))
    zoom = max(picture.shape[:2]) / SURVEY
    inner, outer = streaks(picture, radius, 6), tongues(picture, radius, 4)
    source = _source(subject.frames, _WISP / radius / zoom, folder / "subject")
    look = dressing.body(surveyed(picture)[None], _WISP / radius, subject.glows)
    values = {
        "structure": source,
        "texture": replace(source, smoothing=1.5),
        "look": look,
        "pieces": (_wisps(subject.frames[0], inner + outer, radius * zoom, folder / "wisps.png"),),
        "scatter": dressing.drifting(len(inner), len(outer), float(alpha[alpha > 0.1].mean()), subject.glows),
        "start": _FROM_FIRE | {"glyph": "cloud"},
    }
    if look.warm:  # Even in a photo, flames rise.
        return values | {
            "scatter": dressing.streaming(len(inner + outer), _FLAME.rise, True),
            "flow": _FLAME,
            "gain": (0.55, 0.75, 0.85),
            "start": _FROM_FIRE,
        }
    return values


def _of_clip(subject: Subject, rate: float, folder: Path, say: Callable[[str], None]) -> dict[str, Any]:
    zoom = max(subject.frames.shape[1:3]) / SURVEY
    survey = _survey(subject.frames)
    thickness = np.median([extent(picture[..., 3])[1] for picture in survey])
    scale = float(
        np.interp(thickness, (28, 46, 75, 110, 200), (1.6, 1, 0.6, 0.6, 0.9))
    )  # One plume, or a wall of them.
    motion = Motion.of(subject.frames, rate, scale / zoom)
    for note in motion.notes:
        say(note)
    moments, radius, cuts = _moments(motion.frames), 1.25 * _WISP / scale, []
    for index, frame in enumerate(moments):
        patches = [replace(patch, angle=0) for patch in tongues(premultiplied(frame), radius, 1, motion.rise)]
        cuts.append(_wisps(frame, patches, radius * zoom, folder / f"wisps-{index}.png"))
    look = dressing.body(survey, scale, subject.glows)
    front = _front(motion.frames, round(_PLUME * zoom / scale), motion.rise > 0)
    rise = motion.rise * float(np.interp(abs(motion.rise), (60, 170), (1.1, 1.5)))  # Edges of strokes hold it back.
    return {
        "structure": _source(front, scale / zoom, folder / "outline", density=1, margin=8),
        "texture": replace(_source(moments, scale / zoom, folder / "subject"), smoothing=1.5),
        "look": look,
        "pieces": tuple(cuts),
        "scatter": dressing.streaming(len(cuts), rise, subject.glows),
        "laying": Laying(spacing=36, reach=85, drips=False),
        "flow": Flow(round(rise, 1), round(0.4 + abs(rise) / 200, 2), 1.8),
        "rate": round(motion.rate, 3),
        "gain": (0.5, 0.8, 0.95, 1, 1.05) if look.warm else (0.35, 0.6, 0.8, 0.9),
        "start": _FROM_FIRE | {"predict": "fire" if look.warm else "smoke"},
    }


def _survey(frames: Pixels) -> Picture:
    return np.stack([surveyed(premultiplied(frame)) for frame in _moments(frames)])


def _moments(frames: Pixels) -> Pixels:
    """A few from all through a clip, of those in which the subject shows well."""
    amounts = frames[..., 3].sum((1, 2))
    full = np.flatnonzero(amounts >= 0.4 * np.percentile(amounts, 90))
    return frames.take(full[:: -(-len(full) // 8)], 0)


def _wisps(frame: Pixels, patches: list[Patch], radius: float, path: Path) -> Cut:
    zoom = max(frame.shape[:2]) / SURVEY
    marks = tuple(patch.mark(radius / zoom, zoom) for patch in patches)
    return Cut(path=_save(_faded(frame), path), key=_ALPHA, threshold=0.05, width=0.62, feather=0.5, marks=marks)


def _source(frames: Pixels, scale: float, folder: Path, density: int = 2, margin: int = _MARGIN) -> Source:
    """Close round the subject, with at most `density` pixels to a style pixel. The detail network needs two."""
    shrink = min(1, density * scale)
    part, border = bounds(frames[..., 3].max(0) > 10), (round(margin * max(shrink / scale, 1.3)),) * 2
    folder.mkdir(exist_ok=True)
    for index, frame in enumerate(frames):
        picture = resized(premultiplied(_faded(frame)[part]), shrink, shrink)
        _save(straight(np.pad(picture, (border, border, (0, 0)))), folder / f"{index:03}.png")
    return Source(path=folder.name, key=_ALPHA, scale=(scale / shrink,) * 2, threshold=0.3, smoothing=2.2)


def _front(frames: Pixels, length: int, rising: bool) -> Pixels:
    """So many pixels each way about a plume's leading end. The rest would never reach a stroke."""
    usual = blurred((frames[..., 3] > 75).mean(0, np.float32), 2)
    rows, _ = bounds(usual > 0.4 * usual.max())
    end = rows.start if rising else rows.stop
    part = frames[:, max(0, end - length) : end + length]
    middle = int(blurred(part[..., 3].mean(0, np.float32), length / 4).sum(0).argmax())
    return part[:, :, max(0, middle - length) : middle + length]


def _faded(frame: Pixels) -> Pixels:
    """What the picture's edge cuts off dies away there, or that straight edge would be learned."""
    height, width = frame.shape[:2]
    y, x = (
        np.minimum(np.arange(side), np.arange(side)[::-1]) / (0.01 * max(height, width)) for side in (height, width)
    )
    faded = frame.copy()
    faded[..., 3] = np.rint(frame[..., 3] * np.minimum(y[:, None], x).clip(max=1))
    return faded


def _save(pixels: Pixels, path: Path) -> str:
    Image.fromarray(pixels).save(path, compress_level=1)
    return path.name
