"""The compositor's node group, which lays a graded bake over a picture where the camera sees it."""

from typing import Any

import bpy
import numpy as np
from bpy.types import NodeTree, Object
from mathutils import Vector

from ..material import counter_agx
from ..nodes import Graph, Wire, follow, track
from ..sequences import halo_margin, has_halo, load, play
from ..storage import Frames
from . import groups
from .framing import Framing
from .grade import Grade, inside
from .shader import ramp_node

_RAMP_SETTINGS = ("color_mode", "interpolation", "hue_interpolation")
_NOWHERE = np.diag([0.0, 0.0, -1.0])  # Every pixel is behind the camera.


def new_overlay(text: Object) -> NodeTree:
    outputs = {"Image": "Color", "Title": "Color", "Matte": "Float"}
    tree: Any = groups.new_group(f"{text.name} Wildglyph", "CompositorNodeTree", {"Image": "Color"}, outputs)
    tree.interface.items_tree[-1].default_value = (0, 0, 0, 0)
    return tree  # type: ignore[no-any-return]


def build_overlay(tree: NodeTree, text: Object, corners: list[Vector], frames: Frames, framing: Framing) -> None:
    graph = Graph(tree)
    groups.empty(graph)
    grade = Grade(graph, text, frames)
    (screen,) = graph.add("CompositorNodeBoxMask")  # With no input, it is the size of the render.
    uv, ahead = _bake_coordinates(graph, screen, framing)
    picture = _sample(graph, _prefiltered(graph, _image(graph, text, frames, frames.file), screen, framing), uv)
    shown = inside(graph, uv) * ahead
    matte = picture[1] * shown
    halo = None
    if has_halo(frames):
        blurs = _image(graph, text, frames, frames.halo_file)
        halo = grade.halo(uv, halo_margin(corners, frames), lambda point: _sample(graph, blurs, point)[0]) * ahead
    ramp = graph.node("ShaderNodeValToRGB", name=groups.RAMP)
    colour, alpha = grade.picture(picture[0] * shown, matte, halo, ramp, grade.wild())
    colour, strength = counter_agx(graph, colour)
    (title,) = graph.add("CompositorNodeSetAlpha", colour * strength, alpha)
    # Alpha Over keeps its background's size, and footage may be smaller than the render.
    (clear,) = graph.add("CompositorNodeSetAlpha", screen, 0.0)
    ground = _over(graph, clear, graph.add("NodeGroupInput")[0])
    graph.add("NodeGroupOutput", _over(graph, ground, title), title, matte)
    graph.arrange()
    copy_ramp(tree, text)
    framing.note(tree, with_dials=False)


def copy_ramp(tree: Any, text: Object) -> None:
    """Drivers copy each stop of the material's ramp. This is needed again only when the ramp's make-up changes."""
    source, ramp = ramp_node(text).color_ramp, tree.nodes[groups.RAMP].color_ramp
    curves = [curve for curve in tree.animation_data.drivers if "color_ramp" in curve.data_path]
    same = all(getattr(ramp, name) == getattr(source, name) for name in _RAMP_SETTINGS)
    if same and len(curves) == 4 * len(source.elements):
        return
    for curve in curves:
        tree.animation_data.drivers.remove(curve)
    for name in _RAMP_SETTINGS:
        setattr(ramp, name, getattr(source, name))
    while len(ramp.elements) > 1:
        ramp.elements.remove(ramp.elements[-1])
    ramp.elements[0].position = source.elements[0].position
    for stop in source.elements[1:]:
        ramp.elements.new(stop.position)
    for copy, stop in zip(ramp.elements, source.elements, strict=True):
        follow(copy, "position", -1, source.id_data, stop.path_from_id("position"))
        for channel in range(3):
            follow(copy, "color", channel, source.id_data, f"{stop.path_from_id('color')}[{channel}]")


def _image(graph: Graph, text: Object, frames: Frames, file: Any) -> Wire:
    node = graph.node("CompositorNodeImage")
    play(node, load(f"{text.name} Overlay", frames, file), frames)
    return graph.outputs(node)[0]


def _tracked(graph: Graph, framing: Framing, vectors: Any) -> Wire:
    node = graph.node("ShaderNodeCombineXYZ", label="Framing")
    for socket, values in zip(node.inputs, vectors.T, strict=False):
        track(socket, "default_value", framing.numbers, values.tolist())
    return graph.outputs(node)[0]


def _bake_coordinates(graph: Graph, screen: Wire, framing: Framing) -> tuple[Wire, Wire]:
    """Each pixel's place on the bake, and 1 if that is in front of the camera."""
    inverses = np.array(
        [np.linalg.inv(view) if abs(np.linalg.det(view)) > 1e-12 else _NOWHERE for view in framing.views]
    )
    x, y, _ = graph.split(Wire(graph, graph.node("CompositorNodeImageCoordinates", screen).outputs["Normalized"]))
    across, up, origin = (_tracked(graph, framing, inverses[..., column]) for column in range(3))
    point = across * x + up * y + origin
    nearness = graph.split(point)[2]
    return graph.clamp(point / nearness, -100.0, 100.0), graph.math("GREATER_THAN", nearness, 0.0)


def _size(graph: Graph, image: Wire) -> Wire:
    return graph.add("CompositorNodeImageInfo", image)[0] * (1.0, 1.0, 0.0)


def _prefiltered(graph: Graph, image: Wire, screen: Wire, framing: Framing) -> Wire:
    """Blurred in step with how much it shrinks, or a render at 25% would sparkle."""
    depths = np.maximum(framing.views[:, 2] @ (0.5, 0.5, 1), 1e-6)[:, None]
    edges = [_tracked(graph, framing, framing.views[:, :2, axis] / depths) * _size(graph, screen) for axis in (0, 1)]
    shrink = _size(graph, image) / graph.join(*(graph.math("LENGTH", edge) for edge in edges), 1.0)
    return graph.add("CompositorNodeBlur", image, graph.clamp(shrink * shrink - 1, 0.0, 400.0) ** 0.5)[0]


def _sample(graph: Graph, image: Wire, uv: Wire) -> tuple[Wire, Wire]:
    """Premultiplied colour and alpha, filtered bilinearly."""

    def read(point: Wire, **settings: str) -> tuple[Wire, Wire]:
        # Map UV takes z as an alpha.
        (colour,) = graph.add("CompositorNodeMapUV", image, point * (1.0, 1.0, 0.0) + (0.0, 0.0, 1.0), **settings)
        return colour, graph.add("CompositorNodeSeparateColor", colour)[3]

    if bpy.app.version >= (5, 0):
        return read(uv)
    # Blender 4.5 enlarges into blocks.
    size = _size(graph, image)
    pixel = uv * size - 0.5
    corner = graph.math("FLOOR", pixel)
    x, y, _ = graph.split(pixel - corner)
    centres = [(dx, dy, 0.0) for dy in (0.5, 1.5) for dx in (0.5, 1.5)]
    taps = [read((corner + centre) / size, filter_type="NEAREST") for centre in centres]
    colour, alpha = (graph.mix(y, graph.mix(x, a, b), graph.mix(x, c, d)) for a, b, c, d in zip(*taps, strict=True))
    return colour, alpha


def _over(graph: Graph, background: Wire, foreground: Wire) -> Wire:
    node = graph.node("CompositorNodeAlphaOver")
    pictures = [socket for socket in node.inputs if socket.type == "RGBA"]  # Their places vary by release.
    for socket, wire in zip(pictures, (background, foreground), strict=True):
        graph.feed(socket, wire)
    return graph.outputs(node)[0]
