"""A digest of Blender data that is the same on every frame, and whatever the data is called.

An animated property counts by its F-curves and drivers, not by its present value. Nothing is evaluated, so hidden
objects and long timelines cost no more than others.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy import types

from .animation import all_curves, resolve

# What only the interface reads, what changes by itself, and what `Digest` takes in by other means.
_IGNORED = frozenset(
    (
        *types.ID.bl_rna.properties.keys(),
        *("animation_data", "bakes", "child_particles", "cycles", "edit_bones", "edit_format", "hide", "materials"),
        *("node_warnings", "panels", "particles", "point_cache", "texspace_location", "texspace_size"),
        *("enum_definition", "paired_output", "textbox_state"),
    )
)
_IGNORED_PREFIXES = ("active", "bl_", "is_", "open_", "select", "show_")
_NODE_LAYOUT = frozenset(types.Node.bl_rna.properties.keys()) - {"mute"}
_TIME = frozenset(("frame_current", "frame_current_final", "frame_float", "frame_subframe"))
_TRANSFORM = (
    *("location", "rotation_mode", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    "constraints",
)
_PARENTING = ("matrix_parent_inverse", "parent_type", "delta_location", "delta_rotation_euler", "delta_scale")
# Modifiers and nodes whose result changes with no keyframe.
_CLOCKED = tuple(
    getattr(types, name)
    for name in (
        *(f"{kind}Modifier" for kind in ("Build", "Cloth", "DynamicPaint", "Explode", "Fluid", "MeshCache")),
        *(f"{kind}Modifier" for kind in ("MeshSequenceCache", "ParticleInstance", "SoftBody", "Wave")),
        *(f"GeometryNode{kind}" for kind in ("Bake", "InputActiveCamera", "InputSceneTime", "SelfObject")),
        "GeometryNodeSimulationOutput",
    )
)
_PLAIN_BLOCKS = (types.Armature, types.CacheFile, types.Curve, types.Key, types.Lattice, types.MetaBall, types.Texture)
_NUMEROUS = (
    *(types.BezierSplinePoint, types.LatticePoint, types.SplinePoint, types.TextCharacterFormat),
    *(types.ShapeKeyBezierPoint, types.ShapeKeyCurvePoint, types.ShapeKeyPoint),
)
_DTYPES = {"BOOLEAN": np.bool_, "FLOAT": np.float32, "INT": np.int32}


class Digest:
    """Takes in data, and everything that the data refers to."""

    def __init__(self) -> None:
        self.moves = False  # Whether anything taken in changes over time.
        self._hash = hashlib.sha1(usedforsecurity=False)
        self._seen: dict[Any, int] = {}
        self._animation: dict[types.ID, dict[tuple[int, str], list[tuple[types.FCurve, Any]]]] = {}
        self._definitions: dict[int, dict[str, Any]] = {}
        self._subject: types.Object | None = None  # Objects count by their place relative to this one.

    def text(self) -> str:
        return self._hash.hexdigest()

    def blocks(self) -> frozenset[int]:
        return frozenset(block.session_uid for block in self._animation)

    def add(self, *values: object) -> None:
        self._hash.update(repr(values).encode())

    def add_file(self, path: Path) -> None:
        """By content, which moving the project leaves alone."""
        try:
            status = path.stat()
            self.add(_file_digest(path, status.st_mtime_ns, status.st_size))
        except OSError:
            self.add("missing")

    def add_object(self, obj: Any, seen_from: types.Object | None) -> None:
        """An object's geometry as it lies in the space of `seen_from`, or of the world."""
        self._add_placement(obj, seen_from)
        if not self._is_new(obj):
            return
        outer, self._subject = self._subject, obj
        self.add_properties(obj, ("data", "modifiers"))
        if obj.type == "EMPTY":
            self.add_properties(obj, ("empty_display_size", "empty_image_offset", "instance_collection"))
        for bone in obj.pose.bones if obj.pose else ():
            self.add_properties(bone, _TRANSFORM)
        if obj.type == "MESH" and obj.modifiers:
            self._add_mesh_layers(obj)
        self._subject = outer

    def add_struct(self, struct: Any, ignored: Collection[str] = ()) -> None:
        if struct.as_pointer() and self._is_new(struct):  # Some unset pointers give an empty struct, not None.
            self.moves |= isinstance(struct, _CLOCKED)
            self.add(struct.bl_rna.identifier)
            self.add_properties(struct, [name for name in self._inputs(struct) if name not in ignored])

    def add_properties(self, struct: Any, names: Iterable[str]) -> None:
        for name in names:
            self._add_property(struct, name)

    def _add_property(self, struct: Any, name: str, index: int | None = None) -> None:
        value, keyed = struct.path_resolve(name), set()
        for curve, strip in self._curves(struct.id_data).get((struct.as_pointer(), name), ()):
            if index in {None, curve.array_index}:
                keyed.add(curve.array_index)
                self.add(name, curve.array_index)
                self._add_curve(curve, strip)
        prop = self._inputs(struct).get(name) or struct.bl_rna.properties.get(name)
        if isinstance(value, types.bpy_struct):
            self._add_pointer(value)
        elif prop and prop.type == "COLLECTION":
            self._add_items(value)
        elif hasattr(value, "__len__") and not isinstance(value, str | set):
            numbers = enumerate(np.ravel(value[:] if prop else list(value)).tolist())
            self.add(name, [number for at, number in numbers if at not in keyed and index in {None, at}])
        elif isinstance(value, set):
            self.add(name, sorted(value))
        # Leaving defaults out keeps the digest the same when a release of Blender adds a property.
        elif not keyed and value is not None and (name == "default_value" or value != getattr(prop, "default", None)):
            self.add(name, value)

    def _add_pointer(self, value: Any) -> None:
        if isinstance(value, types.Object):
            self.add_object(value, self._subject)
        elif isinstance(value, types.Modifier):
            self._add_modifier(value)
        elif not isinstance(value, types.ID) or isinstance(value, _PLAIN_BLOCKS):
            self.add_struct(value)
        elif self._is_new(value):
            self._add_block(value)

    def _add_block(self, block: Any) -> None:
        if isinstance(block, types.Mesh):
            self._add_columns(block.vertices, ("co",))
            self._add_columns(block.loops, ("vertex_index",))
            self._add_columns(block.polygons, ("loop_start", "material_index"))
            self._add_property(block, "shape_keys")
        elif isinstance(block, types.NodeTree):
            self._add_nodes(block)
        elif isinstance(block, types.Collection):
            self._add_items(block.all_objects)
        elif isinstance(block, types.Image) and (block.is_dirty or block.source == "GENERATED"):
            pixels = np.empty(len(block.pixels), np.float32)  # type: ignore[arg-type]
            block.pixels.foreach_get(pixels)  # type: ignore[attr-defined]
            self._hash.update(pixels.data)
        elif isinstance(block, types.Image | types.VectorFont) and block.packed_file:
            self.add(hashlib.sha1(block.packed_file.data, usedforsecurity=False).hexdigest())
        elif isinstance(block, types.Image | types.VectorFont):
            self.add_file(Path(bpy.path.abspath(block.filepath, library=block.library)))

    def _add_modifier(self, modifier: Any) -> None:
        self._add_property(modifier, "show_viewport")
        self.add_struct(modifier)
        if modifier.type == "NODES" and bpy.app.version < (5, 2):  # Its inputs were custom properties then.
            self.add_properties(modifier, [f'["{bpy.utils.escape_identifier(name)}"]' for name in modifier.keys()])  # noqa: SIM118
        if getattr(modifier, "texture_coords", None) == "GLOBAL":
            self._add_placement(modifier.id_data, None)

    def _add_nodes(self, tree: Any) -> None:
        for node in sorted(tree.nodes, key=lambda node: node.name):
            if node.type != "FRAME":
                self.add_struct(node, _NODE_LAYOUT)
            for socket in node.inputs or node.outputs:  # A Value node keeps its number in its output.
                if hasattr(socket, "default_value"):
                    self._add_property(socket, "default_value")
        ends = [(link.from_socket, link.to_socket) for link in tree.links if not link.is_muted]
        self.add(sorted([(socket.node.name, socket.identifier) for socket in pair] for pair in ends))

    def _add_mesh_layers(self, obj: Any) -> None:
        """What only a modifier can turn into shape."""
        for attribute in obj.data.attributes:
            if not attribute.name.startswith("."):
                self._add_columns(attribute.data)
        if obj.vertex_groups:
            self.add([[(each.group, each.weight) for each in vertex.groups] for vertex in obj.data.vertices])

    def _add_placement(self, obj: types.Object, seen_from: types.Object | None) -> None:
        """Ancestors that both have move both alike, so they do not count."""
        ours, theirs = _lineage(obj), _lineage(seen_from)
        outer, self._subject = self._subject, None  # Constraints work in the world.
        for each in (*ours, *theirs):
            if (each in ours) != (each in theirs) and self._is_new(("placement", each)):
                self.moves |= each.rigid_body is not None or each.parent_type != "OBJECT"
                self.add_properties(each, _TRANSFORM + _PARENTING)
        self._subject = outer

    def _add_items(self, items: Any) -> None:
        if len(items) and isinstance(items[0], _NUMEROUS) and not self._has_keys(items):
            self._add_columns(items)
        else:
            for item in items:
                self._add_pointer(item)

    def _has_keys(self, items: Any) -> bool:
        keyed = {pointer for pointer, name in self._curves(items.id_data) if name != "value"}
        return bool(keyed) and any(item.as_pointer() in keyed for item in items)

    def _add_columns(self, items: Any, names: Collection[str] | None = None) -> None:
        """Numbers of many items, a property at a time."""
        if not len(items):
            return
        for prop in [items[0].bl_rna.properties[name] for name in names] if names else self._inputs(items[0]).values():
            if prop.type in _DTYPES:
                column = np.empty(len(items) * max(1, prop.array_length), _DTYPES[prop.type])
                items.foreach_get(prop.identifier, column)
                self._hash.update(column.data)

    def _add_curve(self, curve: Any, strip: Any) -> None:
        self.moves = True
        if not self._is_new(curve):  # Drivers can form a circle.
            return
        self.add(curve.extrapolation, [(key.interpolation, key.easing) for key in curve.keyframe_points])
        self._add_columns(curve.keyframe_points)
        self._add_columns(curve.sampled_points)
        self._add_items(curve.modifiers)
        if strip:
            self.add_struct(strip, ("action_slot", "fcurves", "influence", "last_slot_identifier", "strip_time"))
        if curve.driver:
            self.add(curve.driver.type, curve.driver.expression)
            for variable in curve.driver.variables:
                self.add(variable.name, variable.type)
                for target in variable.targets:
                    self._add_target(variable.type, target)

    def _add_target(self, kind: str, target: Any) -> None:
        block = bpy.context.scene if kind == "CONTEXT_PROP" else target.id
        self.add(target.transform_type, target.transform_space, target.rotation_mode, target.bone_target)
        found = resolve(block, target.data_path) if block and kind.endswith("_PROP") else None
        if found and not found[1].startswith(("matrix_", "dimensions")):
            if found[1] not in _TIME:
                self._add_property(*found)
        elif isinstance(block, types.Object):
            self.add_object(block, None)

    def _curves(self, block: types.ID) -> dict[tuple[int, str], list[tuple[types.FCurve, Any]]]:
        if block not in self._animation:
            self._animation[block] = defaultdict(list)
            for curve, strip in all_curves(block):
                if found := resolve(block, curve.data_path):
                    self._animation[block][found[0].as_pointer(), found[1]].append((curve, strip))
        return self._animation[block]

    def _inputs(self, struct: Any) -> dict[str, Any]:
        """The definitions of the properties that can affect a shape, by name."""
        kind = struct.bl_rna.as_pointer()
        if kind not in self._definitions:
            self._definitions[kind] = {
                name: prop
                for name, prop in struct.bl_rna.properties.items()
                if name not in _IGNORED
                and not name.startswith(_IGNORED_PREFIXES)
                and not (prop.type == "STRING" and prop.subtype.endswith("PATH"))  # Save As rewrites these.
                and (not prop.is_readonly or prop.type in {"POINTER", "COLLECTION"})
            }
        return self._definitions[kind]

    def _is_new(self, thing: Any) -> bool:
        """Something met before counts by when it was met."""
        key = (thing.as_pointer(), type(thing)) if isinstance(thing, types.bpy_struct) else thing
        new = key not in self._seen
        self.add(self._seen.setdefault(key, len(self._seen)))
        return new


def _lineage(obj: types.Object | None) -> list[types.Object]:
    return [obj, *_lineage(obj.parent)] if obj else []


@lru_cache(64)
def _file_digest(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()
