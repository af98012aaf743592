"""The look as nodes: glow, colour ramp, tint, brightness and opacity. The material and the compositor share them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ...engine.colour import to_linear
from ...engine.halo import RADII
from ..material import LUMINANCE, luminance
from ..nodes import Graph, Wire, follow, track
from ..sequences import opened
from ..storage import Frames
from .look import DIALS, path

_HALO_DEPTH = 2.4  # A gamma on the halo's hue: dim yellow looks brown, and dim orange looks like firelight.
_PALEST = 0.012  # The least of any channel in a tint: with none at all, highlights could not pale.


@dataclass(frozen=True)
class Grade:
    """Builds nodes whose values follow one text's dials."""

    graph: Graph
    text: Object
    frames: Frames

    def dial(self, name: str) -> Wire:
        dial = DIALS[name]
        if isinstance(dial.default, tuple):
            node = self.graph.node("ShaderNodeCombineXYZ", label=dial.label)
            for channel, socket in enumerate(node.inputs):
                follow(socket, "default_value", -1, self.text, f"{path(name)}[{channel}]")
            return self.graph.outputs(node)[0]
        value = self.graph.value(dial.label)
        follow(value.socket, "default_value", -1, self.text, path(name))
        return value

    def wild(self) -> Wire:
        """1 for the style and 0 for the clean artwork, as baked: the control itself may have changed since."""
        value = self.graph.value("Not Clean")
        track(value.socket, "default_value", self.frames.numbers, wildness(self.frames), loop=self.frames.loop)
        return value

    def halo(self, uv: Wire, margin: tuple[float, float], sample: Callable[[Wire], Wire]) -> Wire:
        """The blurred light at a point of the frames. `sample` reads the halo file, which is a stack of blurs."""
        graph, count = self.graph, len(RADII)
        start, step = (*margin, 0.0), (0.0, 1 / count, 0.0)
        # Each blur ends in black, so clamping keeps a point outside it from straying into the next.
        within = graph.clamp((uv + start) / (1 + 2 * margin[0], 1 + 2 * margin[1], 1.0)) * (1.0, 1 / count, 0.0)
        level = graph.clamp(self.dial("glow_size")) * (count - 1)
        lower = graph.math("MINIMUM", graph.math("FLOOR", level), count - 2)
        tight = within + lower * step
        return graph.mix(level - lower, sample(tight), sample(tight + step))

    def picture(self, colour: Wire, alpha: Wire, halo: Wire | None, ramp: Any, wild: Wire) -> tuple[Wire, Wire]:
        """From premultiplied linear colour to straight colour and its alpha."""
        graph = self.graph
        if halo:
            # Screened, and with an alpha of its own, so that it survives in straight-alpha files and shows on white.
            halo = halo * (self.dial("glow") * wild)
            peak = graph.largest(halo)
            cover = 1 - graph.math("EXPONENT", graph.math("MAXIMUM", peak, 0.0) * -1)
            colour = colour + graph.math("MAXIMUM", halo / peak, 0.0) ** _HALO_DEPTH * cover * (1 - colour)
            alpha = alpha + cover * (1 - alpha)
        colour = graph.math("MAXIMUM", colour / alpha, 0.0)
        graph.feed(ramp.inputs[0], self._tone(colour) ** 0.7 * 0.62)
        colour = graph.mix(self.dial("ramp_amount") * wild, colour, graph.outputs(ramp)[0])
        colour = self._tinted(colour, self.dial("tint_amount") * wild)
        return colour * graph.mix(wild, 1.0, self.dial("brightness")), alpha * graph.clamp(self.dial("opacity"))

    def _tinted(self, colour: Wire, amount: Wire) -> Wire:
        """Mid-tones take the tint, shadows a deeper shade of it and highlights a paler one, as in a real flame."""
        graph = self.graph
        tint = graph.math("MAXIMUM", self.dial("tint"), 1e-6)
        tint_hue, _, tint_value = self._hsv(tint)
        tone = graph.clamp(self._tone(colour), 0.0, 1.8)
        depth = 2.2 - tone * 1.2
        shade = tint_value ** graph.clamp(depth) * graph.clamp(tone) ** 0.45
        new_hue, new_saturation, _ = self._hsv(graph.math("MAXIMUM", tint / tint_value, _PALEST) ** depth)
        hue, saturation, value = self._hsv(colour)
        # Hues turn round the wheel, because a plain mix of orange and blue is grey. The wheel is cut at cyan, far
        # from flames and leaves, so that all of a picture turns the same way.
        tint_hue = graph.math("WRAP", tint_hue, 0.5, -0.5)
        new_hue = graph.math("WRAP", new_hue - tint_hue, 0.5, -0.5) + tint_hue
        hue = graph.math("FRACT", graph.mix(amount, graph.math("WRAP", hue, 0.5, -0.5), new_hue))
        saturation, value = graph.mix(amount, saturation, new_saturation), value * graph.mix(amount, 1.0, shade)
        return graph.add(f"{graph.prefix}CombineColor", hue, saturation, value, mode="HSV")[0]

    def _tone(self, colour: Wire) -> Wire:
        """Brightness, with 1 for what is usual in this bake."""
        return luminance(self.graph, colour) / min(0.8, float(mid_tone(self.frames) @ LUMINANCE))

    def _hsv(self, colour: Wire) -> list[Wire]:
        return self.graph.add(f"{self.graph.prefix}SeparateColor", colour, mode="HSV")[:3]


def wildness(frames: Frames) -> list[float]:
    return [1 - clean for clean in frames.clean or [0.0] * len(frames.numbers)]


@lru_cache(8)
def mid_tone(frames: Frames) -> NDArray[np.float64]:
    """The style's usual linear colour, so that dark leaves and bright flames both take a tint as it was picked."""
    wild = wildness(frames)
    wildest = np.array(frames.numbers)[np.greater(wild, max(wild) - 0.05)]
    tones = []
    for number in np.unique(np.quantile(wildest, (0.25, 0.5, 0.75), method="nearest")):
        with opened(frames.file(int(number))) as image:
            pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
            image.pixels.foreach_get(pixels.ravel())  # type: ignore[attr-defined]
            solid = pixels[pixels[..., 3] > 0.9, :3]
            tones.append(solid if image.is_float else to_linear(solid))
    usual = np.concatenate(tones)
    return np.asarray(np.median(usual, axis=0).clip(0.02, 1) if len(usual) else (0.5, 0.5, 0.5), np.float64)


def inside(graph: Graph, uv: Wire) -> Wire:
    """1 on the frames, and 0 in the margin round them."""
    return graph.math("LESS_THAN", graph.largest(graph.math("ABSOLUTE", (uv - 0.5) * (1.0, 1.0, 0.0))), 0.5)
