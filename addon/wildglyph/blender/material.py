"""The plane's self-lit material. It is made of ordinary nodes, so it renders without the add-on."""

from typing import Any, cast

import bpy
from bpy.types import Context, Material, ShaderNodeTexImage

_FRAMES = "Wildglyph Frames"

# AgX turns bright orange beige and white grey. Against that, a gamma deepens colours (more saturation would clip their
# shading away), and only the lightest are lifted to where they bleach: strength = _LEVEL + _LIFT * luminance ** _KNEE.
_GAMMA = 1.5
_LEVEL = 0.9
_LIFT = 4.0
_KNEE = 8.0


def new_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.surface_render_method = "BLENDED"
    material.diffuse_color = (1.0, 0.4, 0.1, 0.2)  # Solid shading shows no texture, so let the scene show through.
    tree = material.node_tree
    assert tree
    tree.nodes.clear()

    def add(kind: str, location: tuple[int, int], inputs: dict[int, Any], **settings: str) -> Any:
        """A node whose inputs, by position, are sockets to link or values to set."""
        node: Any = tree.nodes.new(f"ShaderNode{kind}")
        node.location = location
        for setting, value in settings.items():
            setattr(node, setting, value)
        for index, source in inputs.items():
            if isinstance(source, float):
                node.inputs[index].default_value = source
            else:
                tree.links.new(source, node.inputs[index])
        return node

    frames = add("TexImage", (-1100, 300), {}, name=_FRAMES, extension="EXTEND")
    colour, alpha = frames.outputs
    amount = add("Value", (-800, -200), {}, label="AgX Compensation").outputs[0]
    _switch_off_under_standard(amount)

    gamma = add("MapRange", (-400, 220), {0: amount, 3: 1.0, 4: _GAMMA}).outputs[0]
    deeper = add("Gamma", (-200, 200), {0: colour, 1: gamma}).outputs[0]
    lightness = add("Math", (-800, 0), {0: colour, 1: _KNEE}, operation="POWER").outputs[0]
    lifted = add("Math", (-600, 0), {0: lightness, 1: _LIFT, 2: _LEVEL}, operation="MULTIPLY_ADD").outputs[0]
    strength = add("MapRange", (-400, -50), {0: amount, 3: 1.0, 4: lifted}).outputs[0]

    emission = add("Emission", (0, 100), {0: deeper, 1: strength}).outputs[0]
    clear = add("BsdfTransparent", (0, 220), {}).outputs[0]
    surface = add("MixShader", (200, 300), {0: alpha, 1: clear, 2: emission}).outputs[0]
    add("OutputMaterial", (400, 300), {0: surface})
    tree.nodes.active = frames
    return material


def frames_node(material: Material | None) -> ShaderNodeTexImage | None:
    """The node that holds the bake, if this is our material and the user has left it in place."""
    tree = material.node_tree if material else None
    return cast("ShaderNodeTexImage | None", tree.nodes.get(_FRAMES)) if tree else None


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
