"""Turns shapes and a style into frames. It never imports bpy or torch."""

from .controls import CONTROLS, Control
from .countdown import Timing, number_labels, set_numbers
from .cues import MORPH, Cues
from .devices import DEVICES
from .errors import WildglyphError
from .fingerprint import fingerprints
from .formats import FORMATS
from .output import write_frames
from .preview import Preview
from .renderer import Renderer
from .shape import Shape, canvas_extent
from .shot import Shot
from .style import Card, Style, bundled_styles

__all__ = [
    "CONTROLS",
    "DEVICES",
    "FORMATS",
    "MORPH",
    "Card",
    "Control",
    "Cues",
    "Preview",
    "Renderer",
    "Shape",
    "Shot",
    "Style",
    "Timing",
    "WildglyphError",
    "bundled_styles",
    "canvas_extent",
    "fingerprints",
    "number_labels",
    "set_numbers",
    "write_frames",
]
