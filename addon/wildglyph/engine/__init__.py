"""Turns a shape and a style into frames. Needs numpy, Pillow and onnxruntime; never bpy or torch."""

from .errors import WildglyphError
from .output import write_frames
from .renderer import Renderer
from .runtime import DEVICES
from .shape import Shape
from .shot import Shot
from .style import Card, Style, bundled_styles

__all__ = ["DEVICES", "Card", "Renderer", "Shape", "Shot", "Style", "WildglyphError", "bundled_styles", "write_frames"]
