"""The plane's self-lit material. It is made of ordinary nodes, so it renders without the add-on."""

from typing import Any, cast

import bpy
from bpy.types import Context, Material, NodeTree, ShaderNodeTexImage

from .nodes import Graph, Wire

_FRAMES = "Wildglyph Frames"
_LOOK = "Wildglyph Look"

# AgX turns bright orange beige and white grey. Against that, a gamma deepens colours (more saturation would clip their
# shading away), and only the lightest are lifted to where they bleach: strength = _LEVEL + _LIFT * luminance ** _KNEE.
_GAMMA = 1.5
_LEVEL = 0.9
_LIFT = 4.0
_KNEE = 8.0
LUMINANCE = (0.2126, 0.7152, 0.0722)


def new_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.surface_render_method = "BLENDED"
    material.diffuse_color = (1.0, 0.4, 0.1, 0.0)  # Solid shading shows no texture, so the viewport paints it on.
    graph = Graph(material.node_tree)
    graph.clear()
    colour, alpha = graph.add("ShaderNodeTexImage", name=_FRAMES, extension="EXTEND")
    (emission,) = graph.add("ShaderNodeEmission", *counter_agx(graph, colour))
    (clear,) = graph.add("ShaderNodeBsdfTransparent")
    graph.add("ShaderNodeOutputMaterial", *graph.add("ShaderNodeMixShader", alpha, clear, emission))
    graph.arrange()
    graph.tree.nodes.active = frames_node(material)
    return material


def frames_node(material: Material | None) -> ShaderNodeTexImage | None:
    """The node that holds the bake, if this is our material and the user has left it in place."""
    tree = material.node_tree if material else None
    return cast("ShaderNodeTexImage | None", tree.nodes.get(_FRAMES)) if tree else None


def set_look(material: Material, look: NodeTree) -> None:
    """Put the look between the frames and whatever they feed, which also upgrades a material of version 0.1."""
    graph = Graph(material.node_tree)
    if node := graph.tree.nodes.get(_LOOK):
        node.node_tree = look
        return
    frames = graph.tree.nodes[_FRAMES]
    fed = [[link.to_socket for link in socket.links] for socket in frames.outputs]
    node = graph.node("ShaderNodeGroup", *graph.outputs(frames), name=_LOOK, label=_LOOK, node_tree=look)
    node.location = frames.location
    frames.location.x -= 300
    *picture, light = graph.outputs(node)
    for wire, sockets in zip(picture, fed, strict=True):
        for socket in sockets:
            graph.feed(socket, wire)
    for emission in [each for each in graph.tree.nodes if each.type == "EMISSION"]:
        strength = emission.inputs["Strength"]
        lit = light * (Wire(graph, strength.links[0].from_socket) if strength.links else strength.default_value)
        lit.socket.node.location = (emission.location.x, emission.location.y - 300)
        graph.feed(strength, lit)


def luminance(graph: Graph, colour: Wire) -> Wire:
    return graph.math("DOT_PRODUCT", colour, LUMINANCE)


def counter_agx(graph: Graph, colour: Wire) -> tuple[Wire, Wire]:
    """A colour and a strength whose product looks right in the scene's view transform."""
    amount = graph.value("AgX Compensation")
    _switch_off_under_standard(amount.socket)
    lifted = graph.clamp(luminance(graph, colour)) ** _KNEE * _LIFT + _LEVEL
    return colour ** graph.mix(amount, 1.0, _GAMMA), graph.mix(amount, 1.0, lifted)


def view_settings(context: Context) -> Any:
    """Untyped, because the view transforms come from the colour configuration and the stubs know none of them."""
    assert context.scene
    return context.scene.view_settings


def _switch_off_under_standard(socket: Any) -> None:
    """A driver, so that it follows the scene without the add-on. Simple expressions need no script permission."""
    driver = socket.driver_add("default_value").driver
    view = driver.variables.new()
    view.name, view.type = "view", "CONTEXT_PROP"
    view.targets[0].context_property = "ACTIVE_SCENE"
    view.targets[0].data_path = "view_settings.view_transform"
    driver.expression = "view != 0"  # Standard is first in every release; AgX's number varies.
