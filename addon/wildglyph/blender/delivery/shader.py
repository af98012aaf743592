"""The node group that gives the plane its look and its light."""

from typing import Any

from bpy.types import NodeTree, Object
from mathutils import Vector

from ..nodes import Graph, Wire
from ..sequences import halo_margin, has_halo, load, play
from ..storage import Frames
from . import groups
from .grade import Grade, inside
from .look import look

# Linear colours: a violet flame, to show at once what the ramp does.
_STOPS = {0.15: (0.02, 0.0, 0.2, 1), 0.5: (0.35, 0.01, 0.8, 1), 0.72: (1.0, 0.12, 0.55, 1), 0.95: (1.0, 0.9, 0.8, 1)}


def ramp_node(text: Object) -> Any:
    tree = look(text).nodes if text.is_property_set("wildglyph_look") else None  # Reading it would store it.
    return tree.nodes.get(groups.RAMP) if tree else None


def is_duplicate(text: Object) -> bool:
    """Duplicating an object shares its node groups, whose drivers still read the original."""
    return ramp_node(text) is not None and groups.owner(look(text).nodes) != text


def build_look(text: Object, corners: list[Vector], frames: Frames) -> NodeTree:
    """Make the text's group, or rebuild it round its colour ramp."""
    name = f"{text.name} Look"
    if not look(text).nodes:
        picture = {"Color": "Color", "Alpha": "Float"}
        look(text).nodes = groups.new_group(name, "ShaderNodeTree", picture, picture | {"Strength": "Float"})
    elif is_duplicate(text):
        look(text).nodes = look(text).nodes.copy()
        look(text).nodes.name = name
    graph = Graph(look(text).nodes)
    ramp = ramp_node(text) or _new_ramp(graph)
    groups.empty(graph, keep=ramp)

    def sample_halo(point: Wire) -> Wire:
        node = graph.node("ShaderNodeTexImage", point, extension="EXTEND")
        play(node, blurs, frames)
        return graph.outputs(node)[0]

    grade = Grade(graph, text, frames)
    colour, alpha, *_ = graph.add("NodeGroupInput")
    (uv,) = graph.add("ShaderNodeUVMap")
    halo = None
    if has_halo(frames):
        blurs = load(f"{text.name} Halo", frames, frames.halo_file)
        halo = grade.halo(uv, halo_margin(corners, frames), sample_halo)
    alpha, wild = alpha * inside(graph, uv), grade.wild()
    picture_wires = grade.picture(colour * alpha, alpha, halo, ramp, wild)
    graph.add("NodeGroupOutput", *picture_wires, graph.mix(_is_seen(graph), grade.dial("light") * wild, 1.0))
    graph.arrange()
    return graph.tree  # type: ignore[no-any-return]


def _new_ramp(graph: Graph) -> Any:
    node = graph.node("ShaderNodeValToRGB", name=groups.RAMP)
    elements = node.color_ramp.elements
    elements[0].position, *_, elements[1].position = _STOPS
    for position in list(_STOPS)[1:-1]:
        elements.new(position)
    for element, colour in zip(elements, _STOPS.values(), strict=True):
        element.color = colour
    return node


def _is_seen(graph: Graph) -> Wire:
    """1 where a ray shows the title itself, directly or in a mirror or through glass; 0 where it gathers light."""
    rays = graph.node("ShaderNodeLightPath").outputs
    camera, glossy, singular = (Wire(graph, rays[f"Is {kind} Ray"]) for kind in ("Camera", "Glossy", "Singular"))
    return camera + glossy + singular
