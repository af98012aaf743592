"""The automatic matte: what the designer's picture is of, and what kind of stuff that is."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from wildglyph.engine import WildglyphError

from ..frames import Mask, Picture, Pixels, premultiplied, straight
from .imaging import blurred, depth, parts, slope, surveyed
from .keying import Ground, incandescent, unmixed
from .moving import MovingSubject
from .patches import tufts
from .segments import Segment, Segmenter
from .things import CutOut, Thing, choose, cut_out, hardness, interest, window

_HARD, _CRISP = 0.6, 0.68  # Of `hardness`: for one thing, and for foliage as against a cloud.
_BULKY = 0.6  # The share of a solid that lies well within its edge.
_LEAST, _MOST = 0.002, 0.97  # Of the picture, for the matte.
_OWN_MATTE = "give a matte that is white on the subject and black round it"


@dataclass(frozen=True)
class Subject:
    frames: Pixels  # Straight RGBA.
    how: str  # For the user.
    glows: bool = False
    things: list[CutOut] = field(default_factory=list)  # If it consists of any.


def find_subject(frames: Pixels, matte: Pixels | None, segmenter: Segmenter) -> Subject:
    """`matte` is (count, height, width), with one frame or as many as `frames`."""
    ground = Ground.find(np.median([_colour(frame) for frame in _few(frames)], 0).astype(np.float32))
    cut, how = _cutter(frames, matte, ground)
    if not cut:
        return _in_a_scene(_colour(frames[0]), segmenter)
    keyed = np.stack([straight(cut(index)) for index in range(len(frames))])
    _check(keyed[..., 3], how)
    exact = matte is not None or _transparent(frames)
    flame = incandescent(premultiplied(keyed[len(keyed) // 2]))
    on_black = _glowing(frames[len(frames) // 2], ground) if exact else bool(ground and ground.black)
    vapour = Subject(keyed, how, flame or on_black)
    if len(frames) > 1:
        return vapour
    if ground and not exact:
        return (None if flame and ground.black else _on_a_ground(frames[0], vapour, ground, segmenter)) or vapour
    return (None if on_black else _in_a_matte(vapour, segmenter)) or vapour


def _in_a_matte(vapour: Subject, segmenter: Segmenter) -> Subject | None:
    """The things or the tufts that it consists of, if it is opaque and has a hard edge."""
    picture = vapour.frames[0] / np.float32(255)
    alpha = surveyed(picture[..., 3])
    body = alpha > 0.3 * alpha.max()
    inner = alpha[depth(body) > 1.5]
    if hardness(body, alpha) < _HARD or (inner > 0.9).sum() < 0.8 * inner.size:
        return None
    colour, found = _colour(vapour.frames[0]), _islands(body)
    if len(found) < 3:  # They may touch.
        found += segmenter(colour, interest(colour) * body)
    chosen = _covering(found, colour, body) or tufts(colour, body)
    return Subject(vapour.frames, vapour.how, things=[cut_out(each, picture, exact=True) for each in chosen])


def _on_a_ground(frame: Pixels, vapour: Subject, ground: Ground, segmenter: Segmenter) -> Subject | None:
    """As `_in_a_matte`. The key takes a solid's shading, and its likeness to the ground, for translucence."""
    colour = _colour(frame)
    full = ground.full([colour], solid=True)
    alpha = surveyed(ground.key(colour, full)[..., 3])
    body = alpha > 0.3 * alpha.max()
    if hardness(body, alpha) < _HARD / 2:
        return None
    found = segmenter(colour, interest(colour) * body)
    found = [each for each in found if hardness(each.mask, alpha) > _HARD or _within(each, alpha)]
    if chosen := _covering(found, colour, body):
        return _of_things(colour, chosen, f"{vapour.how}, with Segment Anything")
    if hardness(body, surveyed(ground.contrast(colour))) < _CRISP:
        return None
    if ground.black:  # Sparks and lightning have hard edges too, but no bulk.
        bulky = (depth(body)[body] > 4).mean() > _BULKY
        chosen = choose(_islands(body), colour) if bulky else []
        return _of_things(colour, chosen, vapour.how) if chosen else None
    solid = straight(ground.key(colour, 0.55 * full))
    picture = solid / np.float32(255)
    cut_outs = [cut_out(tuft, picture, exact=True) for tuft in tufts(colour, body)]
    return Subject(solid[None], vapour.how, things=cut_outs)


def _cutter(frames: Pixels, matte: Pixels | None, ground: Ground | None) -> tuple[Callable[[int], Picture] | None, str]:
    """What gives each frame's premultiplied subject, and what it goes by."""
    if matte is None and _transparent(frames):
        seen = _few(frames)[..., 3]
        gain = np.float32(np.clip(250 / np.percentile(seen[seen > 5], 98) if seen.max() > 5 else 1, 1, 4))  # If faint.
        return lambda index: _denser(premultiplied(frames[index]), gain), "its transparency"
    full = ground.full([_colour(frame) for frame in _few(frames)]) if ground else 1.0
    if matte is not None:
        _check(matte, "the given matte")
        dark = ground if _glowing(frames[len(frames) // 2], ground) else None
        return lambda index: _matted(frames[index], matte[index % len(matte)], dark, full), "the given matte"
    if ground:
        return lambda index: ground.key(_colour(frames[index]), full), f"its {ground.name} ground"
    if len(frames) > 1:
        subject = MovingSubject([_colour(frame) for frame in _few(frames)])
        return lambda index: subject.cut(_colour(frames[index])), "what moves, with GrabCut"
    return None, ""


def _denser(cut: Picture, gain: np.float32) -> Picture:
    return np.asarray(cut * np.minimum(gain, 1 / cut[..., 3:].clip(1e-3)))


def _matted(frame: Pixels, matte: Pixels, dark: Ground | None, full: float) -> Picture:
    """A glow on a `dark` ground stays translucent within the matte."""
    colour, alpha = _colour(frame), matte / np.float32(255)
    if _transparent(frame) or dark:
        return np.asarray((dark.key(colour, full) if dark else premultiplied(frame)) * alpha[..., None], np.float32)
    return unmixed(colour, alpha)


def _glowing(frame: Pixels, ground: Ground | None) -> bool:
    """Whether it shows light on black, and not a solid."""
    if not (ground and ground.black) or _transparent(frame):
        return False
    glow = ground.key(_colour(frame), ground.full([_colour(frame)]))
    alpha = surveyed(glow[..., 3])
    return bool((alpha > 0.3).any()) and (incandescent(glow) or hardness(alpha > 0.3, alpha) < _CRISP)


def _islands(body: Mask) -> list[Segment]:
    return [Segment(part) for part in parts(body, 60)]


def _covering(found: list[Segment], colour: Picture, body: Mask) -> list[Thing]:
    """The best of the things within a body, if together they make up most of what is in focus."""
    found = [each for each in found if body[each.mask].mean() > 0.6]
    covered = np.any([np.zeros_like(body), *(each.mask for each in found)], 0)
    detail = slope(surveyed(colour).mean(2)) ** 2
    return choose(found, colour) if detail[blurred(covered, 1) > 0.1].sum() >= 0.4 * detail.sum() else []


def _within(segment: Segment, alpha: Picture) -> bool:
    """Whether it lies among others, so that the key says nothing about its edge."""
    return bool(alpha[(blurred(segment.mask, 2) > 0.1) & ~segment.mask].mean() > 0.6 and segment.confidence > 0.88)


def _in_a_scene(colour: Picture, segmenter: Segmenter) -> Subject:
    night = Ground.at_night(colour)
    glow = night.key(colour, night.full([colour])) if night else None
    if glow is None or not incandescent(glow):
        chosen = choose(segmenter(colour, interest(colour)), colour)
        if sum(thing.mask.mean() for thing in chosen) > (0.012 if len(chosen) > 5 else 0.035):  # Less is a stray find.
            return _of_things(colour, chosen, "Segment Anything")
    if glow is not None and _LEAST < (glow[..., 3] > 0.2).mean() < 0.3:
        return Subject(straight(glow)[None], "what shines in the dark", glows=True)
    wanted = blurred(interest(colour), 1.5)
    body = wanted > 0.45 * np.percentile(wanted, 97)
    if body.mean() < 0.4:
        return _of_things(colour, tufts(colour, body), "tufts of what stands out")
    return _of_things(colour, tufts(colour), "tufts of what fills the picture")


def _of_things(colour: Picture, chosen: list[Thing], how: str) -> Subject:
    alpha, cut_outs = np.zeros_like(colour[..., 0]), []
    picture = np.dstack([colour, alpha])
    for thing in chosen:
        cut_outs.append(cut_out(thing, picture, exact=False))
        under = alpha[window(thing, picture)]
        np.maximum(under, cut_outs[-1].picture[..., 3], out=under)
    frames = straight(unmixed(colour, alpha))[None]
    _check(frames[..., 3], how)
    return Subject(frames, how, things=cut_outs)


def _check(alpha: Pixels, how: str) -> None:
    share = float(np.mean([(frame > 50).mean() for frame in _few(alpha)]))
    if share < _LEAST:
        raise WildglyphError(f"The matte from {how} is empty. Crop closer to the subject, or {_OWN_MATTE}.")
    if share > _MOST:
        raise WildglyphError(
            f"The matte from {how} is full, so there is no outline to learn. Crop wider, or {_OWN_MATTE}."
        )


def _transparent(frames: Pixels) -> bool:
    return bool((frames[..., 3] < 128).mean() > 0.02)


def _colour(frame: Pixels) -> Picture:
    return np.ascontiguousarray(premultiplied(frame)[..., :3])


def _few(frames: Pixels) -> Pixels:
    return frames[:: -(-len(frames) // 12)]
