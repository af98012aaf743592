"""An object's evaluated faces, as triangles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Collection, Depsgraph, Material, Mesh, Object
from numpy.typing import NDArray

Points = NDArray[np.float32]


class Faces(NamedTuple):
    triangles: Points  # (count, 3 corners, xyz)
    material: Material | None


def read_faces(evaluated: Object, depsgraph: Depsgraph | None = None) -> list[Faces]:
    """In the object's space, by material. With a depsgraph, what its Geometry Nodes leave as instances counts too."""
    slots = [slot.material for slot in evaluated.material_slots]
    if depsgraph and any(modifier.type == "NODES" for modifier in evaluated.modifiers):
        return list(_reference_faces(evaluated, depsgraph, slots))
    mesh = evaluated.to_mesh()
    faces = list(_mesh_faces(mesh, slots)) if mesh else []
    evaluated.to_mesh_clear()
    return faces


def transformed(faces: list[Faces], matrices: Any) -> list[Faces]:
    """A copy of the faces for each 4 × 4 matrix."""
    stack = np.array(matrices, np.float32).reshape(-1, 1, 4, 4)
    turn, shift = stack[..., :3, :3].swapaxes(-1, -2), stack[..., None, :3, 3]
    return [Faces((triangles @ turn + shift).reshape(-1, 3, 3), material) for triangles, material in faces]


def _mesh_faces(mesh: Mesh, materials: list[Material | None]) -> Iterator[Faces]:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
    indices = np.empty(len(corners), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    mesh.loop_triangles.foreach_get("material_index", indices)
    for index in np.unique(indices):
        yield Faces(points[corners[indices == index]], materials[min(index, len(materials) - 1)] if materials else None)


def _reference_faces(reference: Any, depsgraph: Depsgraph, slots: list[Material | None]) -> Iterator[Faces]:
    """The faces of an object, a collection or a geometry set, any of which can be instanced."""
    if isinstance(reference, Collection):
        for obj in reference.all_objects:
            evaluated = obj.evaluated_get(depsgraph)
            matrix = evaluated.matrix_world.copy()
            matrix.translation -= reference.instance_offset
            yield from transformed(list(_reference_faces(evaluated, depsgraph, slots)), matrix)
    elif isinstance(reference, Object):
        if reference.type in {"CURVE", "FONT", "MESH"}:
            whole: Any = reference.evaluated_get(depsgraph)
            yield from _reference_faces(whole.evaluated_geometry(), depsgraph, slots)
    elif reference is not None:
        if mesh := reference.mesh:
            yield from _mesh_faces(mesh, list(mesh.materials) if any(mesh.materials) else slots)
        if cloud := reference.instances_pointcloud():
            matrices, indices = np.empty((len(cloud.points), 4, 4), np.float32), np.empty(len(cloud.points), np.int32)
            cloud.attributes["instance_transform"].data.foreach_get("value", matrices.ravel())
            cloud.attributes[".reference_index"].data.foreach_get("value", indices)
            references = reference.instance_references()
            for index in np.unique(indices):
                faces = list(_reference_faces(references[index], depsgraph, slots))
                yield from transformed(faces, matrices[indices == index].swapaxes(1, 2))  # Stored by column.
