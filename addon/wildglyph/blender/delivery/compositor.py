"""Puts an effect's node into the user's own compositor tree, and takes it out again."""

from typing import Any

import bpy
from bpy.types import NodeTree, Object, Scene

from . import groups

_BEFORE = "wildglyph_compositor"  # On the scene: how its compositor was before the first title went in.
_WIDTH = 240  # Room for our node, in node editor units.
_HAS_OWN_TREE = bpy.app.version < (5, 0)  # Later scenes use a node group.


def overlays(text: Object) -> list[tuple[Scene, Any]]:
    """The text's nodes in every scene."""
    return [
        (scene, node) for scene in bpy.data.scenes for node in _titles(scene) if groups.owner(node.node_tree) == text
    ]


def insert(scene: Any, overlay: NodeTree) -> Any:
    """Between the output and whatever fed it."""
    was_on = scene.use_nodes if _HAS_OWN_TREE else _tree(scene) is not None
    first = not _titles(scene)
    output = _output(scene)
    tree = output.id_data
    if first:
        scene[_BEFORE] = {"on": was_on, "used": scene.render.use_compositing, "nodes": len(tree.nodes)}
    scene.render.use_compositing = True
    node = tree.nodes.new("CompositorNodeGroup")
    node.node_tree, node.location, node.width = overlay, output.location_absolute, _WIDTH - 60
    output.location.x += _WIDTH
    for link in output.inputs[0].links:
        tree.links.new(link.from_socket, node.inputs[0])
    tree.links.new(node.outputs[0], output.inputs[0])
    return node


def take_out(scene: Any, node: Any) -> None:
    """Join what fed the node to what it fed."""
    tree, overlay = node.id_data, node.node_tree
    for socket in [link.to_socket for link in node.outputs[0].links]:
        if socket.node.type in {"COMPOSITE", "GROUP_OUTPUT"}:
            socket.node.location.x -= _WIDTH
        for link in node.inputs[0].links:
            tree.links.new(link.from_socket, socket)
    tree.nodes.remove(node)
    groups.discard(overlay)
    before = None if _titles(scene) else scene.get(_BEFORE)
    if before:
        if before["nodes"] == len(tree.nodes):  # Otherwise the user has begun to use the compositor since.
            scene.render.use_compositing = before["used"]
            if not before["on"]:
                switch_off(scene)
        del scene[_BEFORE]


def hand_over(node: Any, targets: dict[Any, Any]) -> None:
    """Give a copied scene's node a group of its own, whose drivers read the copies in place of the originals."""
    node.node_tree = node.node_tree.copy()
    for curve in node.node_tree.animation_data.drivers:
        for target in (variable.targets[0] for variable in curve.driver.variables):
            if target.id in targets:
                target.id = targets[target.id]


def switch_off(scene: Any) -> None:
    if _HAS_OWN_TREE:
        scene.use_nodes = False
    elif tree := scene.compositing_node_group:
        scene.compositing_node_group = None
        groups.discard(tree)


def _tree(scene: Any) -> Any:
    return scene.node_tree if _HAS_OWN_TREE else scene.compositing_node_group


def _titles(scene: Scene) -> list[Any]:
    nodes = _tree(scene).nodes if _tree(scene) else ()
    return [node for node in nodes if node.type == "GROUP" and groups.owner(node.node_tree)]


def _output(scene: Any) -> Any:
    """The node whose first input is the final picture. A tree that has none gets one, fed by the render."""
    if _HAS_OWN_TREE:
        scene.use_nodes = True
    elif not scene.compositing_node_group:
        scene.compositing_node_group = groups.new_group(f"{scene.name} Compositor", "CompositorNodeTree", {}, {})
    tree = _tree(scene)
    if not _HAS_OWN_TREE and not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kind = "CompositorNodeComposite" if _HAS_OWN_TREE else "NodeGroupOutput"
    if outputs := [node for node in tree.nodes if node.bl_idname == kind]:
        # 4.5 does not tell which Composite node counts, but it is the one that was active last.
        return max(
            outputs,
            key=lambda node: (getattr(node, "is_active_output", node == tree.nodes.active), node.inputs[0].is_linked),
        )
    output, layers = tree.nodes.new(kind), tree.nodes.new("CompositorNodeRLayers")
    layers.scene, layers.location.x = scene, -400
    tree.links.new(layers.outputs[0], output.inputs[0])
    return output
