"""The node groups that belong to an effect."""

from typing import Any

import bpy
from bpy.types import NodeTree, Object

from ..nodes import Graph
from ..sequences import remove_unused

RAMP = "Wildglyph Ramp"


def new_group(name: str, kind: Any, inputs: dict[str, str], outputs: dict[str, str]) -> NodeTree:
    tree: Any = bpy.data.node_groups.new(name, kind)
    for side, sockets in {"INPUT": inputs, "OUTPUT": outputs}.items():
        for label, socket_type in sockets.items():
            tree.interface.new_socket(label, in_out=side, socket_type=f"NodeSocket{socket_type}")
    return tree  # type: ignore[no-any-return]


def owner(tree: Any) -> Object | None:
    """The text whose dials drive a group of ours. Unlike a stored pointer, this does not keep a deleted text alive."""
    if not (tree and tree.animation_data and RAMP in tree.nodes):
        return None
    targets = (variable.targets[0] for curve in tree.animation_data.drivers for variable in curve.driver.variables)
    return next(
        (target.id for target in targets if isinstance(target.id, Object) and "wildglyph_" in target.data_path), None
    )


def empty(graph: Graph, keep: Any = None) -> None:
    images = _images(graph.tree)
    graph.clear(keep)
    remove_unused(*images)


def discard(tree: NodeTree) -> None:
    remove_unused(tree, *_images(tree))


def _images(tree: Any) -> set[Any]:
    return {getattr(node, "image", None) for node in tree.nodes}
