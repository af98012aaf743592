"""A Text object as a countdown or a list of words. Its own body is only ever read."""

import re
import string
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

from bpy.types import Object, Scene, TextCurve

from ..engine import Cues, Shape, Timing, WildglyphError, canvas_extent, number_labels, set_numbers
from .animation import all_curves
from .artwork import material_colour
from .camera import room_in_shot
from .lettering import cap_line, check_font, set_words
from .properties import effect, frame_rate
from .shapes import Subject
from .sheet import Array, Sheet

PLACEMENT = ("align_x", "align_y", "offset_x", "offset_y", "extrude")
_SAFE = 0.94  # Of the view. Long lines are set small, with small flames, which would leave them no margin.


@dataclass(frozen=True)
class Plan:
    """The numbers, then the words, and the frame on which each is whole."""

    numbers: list[str]
    words: list[str]
    starts: tuple[int, ...]
    last_frame: int


def plan(scene: Scene, text: Object) -> Plan:
    settings = effect(text).countdown
    if effect(text).mode == "COUNTDOWN":
        numbers = number_labels(settings.start, settings.end, settings.step, settings.digits, settings.clock)
        words = [message] if (message := _lines(settings.message)) else []
    else:
        numbers, words = [], [_lines(line) for line in cast("TextCurve", text.data).body.strip().splitlines()]
        if not any(words):
            raise WildglyphError(f'"{text.name}" is empty: type one word on each line.')
    starts, last_frame = _timing(scene, settings).plan(
        len(numbers or words), scene.frame_start, frame_rate(scene), message=bool(numbers and words)
    )
    return Plan(numbers, words, tuple(starts), last_frame)


def cued_subject(
    scene: Scene, text: Object, projections: dict[int, Array], flames: dict[str, float]
) -> tuple[Subject, tuple[float, float]]:
    """The subject and its canvas, which is the same whatever the words are, so that new words spoil no other frames."""
    cues, settings, curve = plan(scene, text), effect(text).countdown, cast("TextCurve", text.data)
    check_font(curve.font)
    colour = material_colour(text.material_slots[0].material if text.material_slots else None)
    baseline, cap = cap_line(curve)

    def shape(words: str) -> Shape:
        triangles = set_words(curve, words)
        if not len(triangles):
            raise WildglyphError(f'The font of "{text.name}" draws nothing for {words!r}.')
        return Shape.from_triangles(triangles, cap, origin=(0, baseline + cap / 2), colour=colour)

    characters = sorted({*string.digits, *"".join(cues.numbers)}) if cues.numbers else []
    numbers = _set_numbers(tuple(cues.numbers), tuple((each, shape(each)) for each in characters))
    widest = max((number.extent[0] for number in numbers), default=0)
    x = curve.offset_x + {"CENTER": 0, "RIGHT": -0.5}.get(curve.align_x, 0.5) * widest * cap
    y = curve.offset_y + cap_line(curve, align_y=curve.align_y)[0] + cap / 2
    sheet = Sheet.facing_z((x, y, curve.extrude + curve.bevel_depth), cap)

    # What matters to a message is the view once the last number has landed.
    landed = min(cues.starts[max(0, len(numbers) - 1)], max(projections, default=0))
    least = canvas_extent(numbers or [shape("H").centred()], **flames)
    room = room_in_shot([matrix for frame, matrix in projections.items() if frame >= landed], sheet)
    width, height = room or _like_the_render(scene, least)
    width, height = max(width, 1), max(height, 1)  # Text at the very edge of the frame still gets a legible message.
    fit = (width * _SAFE * settings.size, height * _SAFE * settings.size)
    words = [shape(each).fitted(fit, **flames) if each else None for each in cues.words]
    canvas = (max(width, fit[0], least[0]), max(height, fit[1], least[1]))
    return Subject(Cues((*numbers, *words), cues.starts, settings.morph), sheet), canvas


def ignored(text: Object) -> list[str]:
    """What the Text object has that a countdown or a word list leaves out."""
    curve = cast("TextCurve", text.data)
    present = {
        "modifiers": any(modifier.show_viewport for modifier in text.modifiers),
        "keyed font settings": any(all_curves(curve)),
        "Text on Curve": curve.follow_curve,
        "text boxes": any(box.width or box.height or box.x or box.y for box in curve.text_boxes),
        "per-letter formatting": any(
            each.use_bold or each.use_italic or each.use_underline or each.use_small_caps or each.material_index
            for each in curve.body_format
        ),
        "character spacing in numbers": effect(text).mode == "COUNTDOWN" and curve.space_character != 1,
    }
    return [name for name, found in present.items() if found]


@lru_cache(8)  # A ten-minute clock takes too long to set on every edit of a draft.
def _set_numbers(labels: tuple[str, ...], glyphs: tuple[tuple[str, Shape], ...]) -> list[Shape]:
    return set_numbers(labels, dict(glyphs).__getitem__) if labels else []


def _lines(words: str) -> str:
    """A text field cannot hold a line break, so a bar stands for one."""
    return "\n".join(line.strip() for line in re.split(r"[|\n]", words)).strip()


def _timing(scene: Scene, settings: Any) -> Timing:
    markers = tuple(sorted({marker.frame for marker in scene.timeline_markers}))
    if settings.timing == "MARKERS" and not markers:
        raise WildglyphError("The timeline has no markers: press M over it to add one for each number or word.")
    return Timing(
        seconds=settings.seconds,
        bpm=settings.bpm if settings.timing == "BPM" else None,
        markers=markers if settings.timing == "MARKERS" else (),
        anchor=None if settings.timing == "MARKERS" else _anchor(scene, settings),
        hold=settings.hold,
    )


def _anchor(scene: Scene, settings: Any) -> int | None:
    if settings.anchor != "MARKER":
        return settings.anchor_frame if settings.anchor == "FRAME" else None
    marker = scene.timeline_markers.get(settings.anchor_marker)
    if marker is None:
        raise WildglyphError(f'The timeline has no marker "{settings.anchor_marker}" to land on. Choose one.')
    return marker.frame


def _like_the_render(scene: Scene, least: tuple[float, float]) -> tuple[float, float]:
    """The smallest rectangle of the render's proportions that holds `least`."""
    aspect = scene.render.resolution_x / scene.render.resolution_y
    height = max(least[1], least[0] / aspect)
    return height * aspect, height
