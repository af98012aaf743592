"""Node trees written as formulas. Materials and the compositor share their maths nodes, so one formula serves both."""

from collections.abc import Sequence
from typing import Any, TypeAlias

Source: TypeAlias = "Wire | float | tuple[float, ...]"

_COLUMN, _ROW = 200, 210  # Node editor units.


class Wire:
    """A node's output. Arithmetic on it adds nodes."""

    def __init__(self, graph: "Graph", socket: Any) -> None:
        self.graph, self.socket = graph, socket

    def __add__(self, other: Source) -> "Wire":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Source) -> "Wire":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Source) -> "Wire":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Source) -> "Wire":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Source) -> "Wire":
        """Blender's x / 0 is 0."""
        return self.graph.math("DIVIDE", self, other)

    def __pow__(self, other: Source) -> "Wire":
        return self.graph.math("POWER", self, other)


class Graph:
    """Adds to one tree. Untyped within, because the stubs describe one release's nodes and we build for two."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self.prefix = "CompositorNode" if tree.type == "COMPOSITING" else "ShaderNode"

    def node(self, kind: str, *sources: "Source | None", **settings: Any) -> Any:
        node = self.tree.nodes.new(kind)
        for setting, value in settings.items():
            setattr(node, setting, value)
        for socket, source in zip([socket for socket in node.inputs if socket.enabled], sources, strict=False):
            if source is not None:
                self.feed(socket, source)
        return node

    def add(self, kind: str, *sources: "Source | None", **settings: Any) -> list[Wire]:
        """The outputs of a new node, whose inputs are given in order."""
        return self.outputs(self.node(kind, *sources, **settings))

    def outputs(self, node: Any) -> list[Wire]:
        return [Wire(self, socket) for socket in node.outputs if socket.enabled]

    def feed(self, socket: Any, source: Source) -> None:
        if isinstance(source, Wire):
            self.tree.links.new(source.socket, socket)
        else:
            socket.default_value = (source,) * 3 if socket.type == "VECTOR" and not _is_vector(source) else source

    def math(self, operation: str, *sources: Source) -> Wire:
        """On numbers, or channel by channel if any source is a colour or a vector."""
        kind = "ShaderNodeVectorMath" if any(map(_is_vector, sources)) else "ShaderNodeMath"
        return self.add(kind, *sources, operation=operation)[0]

    def mix(self, amount: Source, start: Source, end: Source) -> Wire:
        kind = "VECTOR" if _is_vector(start) or _is_vector(end) else "FLOAT"
        return self.add("ShaderNodeMix", amount, start, end, data_type=kind)[0]

    def clamp(self, value: Source, low: float = 0.0, high: float = 1.0) -> Wire:
        return self.math("MINIMUM", self.math("MAXIMUM", value, low), high)

    def split(self, vector: Wire) -> list[Wire]:
        return self.add("ShaderNodeSeparateXYZ", vector)

    def join(self, *parts: Source) -> Wire:
        return self.add("ShaderNodeCombineXYZ", *parts)[0]

    def largest(self, vector: Wire) -> Wire:
        x, y, z = self.split(vector)
        return self.math("MAXIMUM", self.math("MAXIMUM", x, y), z)

    def value(self, label: str) -> Wire:
        return self.add("ShaderNodeValue", label=label)[0]

    def clear(self, keep: Any = None) -> None:
        """Remove every driver, and every node but one."""
        for curve in list(self.tree.animation_data.drivers if self.tree.animation_data else ()):
            if not (keep and curve.data_path.startswith(keep.path_from_id())):
                self.tree.animation_data.drivers.remove(curve)
        for node in list(self.tree.nodes):
            if node != keep:
                self.tree.nodes.remove(node)

    def arrange(self) -> None:
        """Columns from left to right, each node just before the first that it feeds."""
        feeds: dict[Any, list[Any]] = {node: [] for node in self.tree.nodes}
        for link in self.tree.links:
            feeds[link.from_node].append(link.to_node)
        depths: dict[Any, int] = {}

        def depth(node: Any) -> int:
            if node not in depths:
                depths[node] = max((depth(later) + 1 for later in feeds[node]), default=0)
            return depths[node]

        columns = [depth(node) for node in feeds]
        for index, (node, column) in enumerate(zip(feeds, columns, strict=True)):
            node.location = (-_COLUMN * column, -_ROW * columns[:index].count(column))


def follow(holder: Any, name: str, index: int, target: Any, path: str) -> None:
    """Make a property copy another, by a driver that runs no Python."""
    driver = holder.driver_add(name, index).driver
    driver.type = "SUM"
    source = driver.variables.new().targets[0]
    source.id_type = target.id_type
    source.id, source.data_path = target, path


def track(
    holder: Any, name: str, frames: range, values: Sequence[float], *, index: int = -1, loop: bool = False
) -> None:
    """Give a property a value for each frame. The curve is a driver's, so it stays out of the user's actions."""
    holder.driver_remove(name, index)
    if index < 0:
        setattr(holder, name, values[0])
    else:
        getattr(holder, name)[index] = values[0]
    if min(values) == max(values):
        return
    curve = holder.driver_add(name, index)
    first, count = frames.start, len(frames)
    curve.driver.expression = f"frame - {count} * floor((frame - {first}) / {count})" if loop else "frame"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.extrapolation = "CONSTANT"
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(frames))
    for point, frame, value in zip(curve.keyframe_points, frames, values, strict=True):
        point.co, point.interpolation = (frame, value), "LINEAR"
    curve.update()


def _is_vector(source: Source) -> bool:
    return source.socket.type != "VALUE" if isinstance(source, Wire) else isinstance(source, tuple)
