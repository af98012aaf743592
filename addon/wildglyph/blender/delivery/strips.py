"""A bake as an image strip, with as much of its look as strips can show."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Color, Vector
from numpy.typing import NDArray

from ...engine import WildglyphError
from ...engine.halo import RADII
from ..nodes import track
from ..sequences import halo_margin, has_halo, opened
from ..storage import Frames, blend_path
from .framing import Framing, picture_size
from .grade import mid_tone, wildness

_OWNER, _IS_GLOW, _FIRST = "wildglyph_owner", "wildglyph_is_glow", "wildglyph_first"
_TINT = "Wildglyph Tint"
_GLOW = 0.5  # Screening display values gives more light than the nodes add.
_PALING = 0.3  # Of the saturation: enough to give every channel something to scale.


def strips(text: Object) -> list[Any]:
    """The text's strips in every scene. The user may have cut them into several."""
    editors = filter(None, (scene.sequence_editor for scene in bpy.data.scenes))
    return [strip for editor in editors for strip in editor.strips_all if strip.get(_OWNER) == text]


def show_strips(
    scene: Scene, home: Scene, text: Object, corners: list[Vector], frames: Frames, framing: Framing
) -> None:
    """Make or update the strips in `scene`, which may be another than `home`, the scene whose camera frames them."""
    editor: Any = scene.sequence_editor_create()
    editor.show_missing_media = False  # Drawing its warning can crash a render.
    scene.render.use_sequencer = True
    # A loop fills the scene; the rest of a bake's range is there too.
    numbers = frames.numbers
    if frames.loop:
        numbers = range(min(numbers.start, framing.numbers.start), max(numbers.stop, framing.numbers.stop))
    steps = np.subtract(framing.numbers, frames.numbers.start)
    wild = np.take(wildness(frames), steps, mode="wrap" if frames.loop else "clip")
    glow = np.clip(framing.dial("glow") * wild * _GLOW, 0, None) * has_halo(frames)
    brightness = np.maximum(1 + (framing.dial("brightness") - 1) * wild, 0)
    tinted = np.clip(framing.dial("tint_amount") * wild, 0, 1)
    above = 0
    for is_glow, file in {True: frames.halo_file, False: frames.file}.items():
        own = [strip for strip in strips(text) if strip.id_data == scene and strip[_IS_GLOW] == is_glow]
        if is_glow and not glow.any():
            _remove(own)
            continue
        files = [file(frames.numbers[(number - frames.numbers.start) % len(frames.numbers)]) for number in numbers]
        size = _size(files[0])
        for strip in _playing(editor, own, f"{text.name} Glow" if is_glow else text.name, files, numbers):
            strip[_OWNER], strip[_IS_GLOW] = text, is_glow
            if is_glow:
                strip.blend_type, above = "SCREEN", max(above, strip.channel)
            elif strip.channel < above:  # A glow that came later must still go behind.
                strip.channel = above + 1
            framing.note(strip, with_dials=True)
            box = _crop_glow(strip, size, halo_margin(corners, frames), framing) if is_glow else (0, 0, 1, 1)
            _place(strip, size, box, _screen(scene, home), framing)
            put = _tracker(strip, framing)
            put("blend_alpha", np.clip(framing.dial("opacity"), 0, 1))
            put("color_multiply", (brightness * glow if is_glow else brightness) ** (1 / 2.2))  # Of display values.
            _tint(strip, framing, tinted, mid_tone(frames))


def remove_strips(text: Object) -> None:
    _remove(strips(text))


def _remove(own: list[Any]) -> None:
    for strip in own:
        scene = strip.id_data
        for curve in list(scene.animation_data.drivers if scene.animation_data else ()):
            if curve.data_path.startswith(strip.path_from_id()):
                scene.animation_data.drivers.remove(curve)
        (strip.parent_meta() or scene.sequence_editor).strips.remove(strip)


def _playing(editor: Any, own: list[Any], name: str, files: list[Path], numbers: range) -> Iterator[Any]:
    """Strips that fit the new files keep the user's cuts, fades and modifiers. Otherwise a new one replaces them."""
    if not own or any((strip[_FIRST], len(strip.elements)) != (numbers.start, len(files)) for strip in own):
        _remove(own)
        own = [_new_strip(editor, name, files, numbers.start)]
    for strip in own:
        strip.directory = os.path.join(blend_path(files[0].parent), "")  # noqa: PTH118 - Path would drop one / of //.
        for element, file in zip(strip.elements, files, strict=True):
            element.filename = file.name
        is_linear = files[0].suffix == ".exr"
        strip.colorspace_settings.name = "Linear Rec.709" if is_linear else "sRGB"
        strip.alpha_mode = "PREMUL" if is_linear else "STRAIGHT"
        strip.invalidate_cache("RAW")
        yield strip


def _new_strip(editor: Any, name: str, files: list[Path], first: int) -> Any:
    top = max((strip.channel for strip in editor.strips), default=0)
    free = [number for number, channel in enumerate(editor.channels) if number > top and not channel.mute]
    if not free:
        raise WildglyphError("The sequencer has no free channel above its strips.")
    strip = editor.strips.new_image(name, str(files[0]), free[0], first)
    for file in files[1:]:
        strip.elements.append(file.name)
    strip[_FIRST] = first
    strip.blend_type = "ALPHA_OVER"
    return strip


def _size(file: Path) -> tuple[int, int]:
    with opened(file) as image:
        return image.size[0], image.size[1]


def _screen(scene: Scene, home: Scene) -> NDArray[np.float64]:
    """The camera's picture in the sequencer's pixels, fitted inside them if it is another scene's."""
    shares = np.divide(picture_size(home), picture_size(scene))
    return np.asarray(shares / shares.max() * (scene.render.resolution_x, scene.render.resolution_y), np.float64)


def _crop_glow(strip: Any, size: tuple[int, int], margin: tuple[float, float], framing: Framing) -> tuple[float, ...]:
    """Show one blur of the stack, and give the box that the whole stack then has on the bake."""
    count = len(RADII)
    level = round(float(np.clip(framing.dial("glow_size"), 0, 1).mean()) * (count - 1))
    strip.crop.min_y, strip.crop.max_y = size[1] // count * level, size[1] // count * (count - 1 - level)
    width, height = 1 + 2 * margin[0], 1 + 2 * margin[1]
    return -margin[0], -margin[1] - level * height, width, count * height


def _place(strip: Any, size: tuple[int, int], box: tuple[float, ...], screen: Any, framing: Framing) -> None:
    """Strips have no perspective, so match the view at the bake's middle. `box` is left, bottom, width, height."""
    middle = framing.views @ (0.5, 0.5, 1)
    depth = np.where(middle[:, 2:] > 1e-6, middle[:, 2:], np.inf)  # What is behind the camera shrinks to nothing.
    centre = middle[:, :2] / depth
    right, up = ((framing.views[:, :2, axis] - centre * framing.views[:, 2:, axis]) / depth * screen for axis in (0, 1))
    offset = (centre - 0.5) * screen
    # A strip is flipped after its transform, so a mirrored title is placed upside down.
    mirrored = right[:, 0] * up[:, 1] < right[:, 1] * up[:, 0]
    for vector in (right, up, offset):
        vector[mirrored, 1] *= -1
    angle = np.unwrap(np.arctan2(right[:, 1], right[:, 0]))
    height = up[:, 1] * np.cos(angle) - up[:, 0] * np.sin(angle)
    upright = np.stack([-np.sin(angle), np.cos(angle)], 1) * height[:, None]
    offset += right * (box[0] + box[2] / 2 - 0.5) + upright * (box[1] + box[3] / 2 - 0.5)
    put = _tracker(strip.transform, framing)
    put("offset_x", offset[:, 0])
    put("offset_y", offset[:, 1])
    put("rotation", angle)
    put("scale_x", np.linalg.norm(right, axis=1) * box[2] / size[0])
    put("scale_y", height * box[3] / size[1])
    _tracker(strip, framing)("use_flip_y", mirrored)


def _tint(strip: Any, framing: Framing, amount: Any, usual: Any) -> None:
    """Strips cannot mix channels, so this pales the picture and then scales each channel to the tint."""
    _tracker(strip, framing)("color_saturation", 1 - _PALING * amount)
    modifier = strip.modifiers.get(_TINT)
    if not (modifier or amount.any()):
        return
    strip.use_float = True  # In bytes the modifier blackens transparent pixels, which Blender 5 then filters in.
    balance = (modifier or strip.modifiers.new(_TINT, "COLOR_BALANCE")).color_balance
    balance.correction_method = "OFFSET_POWER_SLOPE"
    usual, *tints = (np.array(Color(each).from_scene_linear_to_srgb()) for each in (usual, *framing.dial("tint")))
    paled = usual + (usual.max() - usual) * _PALING
    # A slope only: the modifier works on premultiplied colour, so a power would darken the edges.
    slopes = 1 + (tints / paled - 1) * amount[:, None]
    for channel, slope in enumerate(slopes.T):
        track(balance, "slope", framing.numbers, slope.tolist(), index=channel)


def _tracker(holder: Any, framing: Framing) -> Callable[[str, Any], None]:
    return lambda name, values: track(holder, name, framing.numbers, values.tolist())
