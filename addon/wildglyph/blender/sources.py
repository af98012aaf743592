"""Which objects an effect stands in for. A logo of several objects belongs to one of them; the rest are its parts."""

from bpy.types import Context, Object
from mathutils import Matrix

from .properties import effect, is_source, marked_objects, text_of


def source_objects(text: Object) -> list[Object]:
    """The effect's owner and its parts, from the back to the front."""
    parts = [obj for obj in marked_objects() if effect(obj).part_of == text and obj.users_collection and is_source(obj)]
    return sorted([text, *parts], key=lambda obj: effect(obj).layer)


def chosen_sources(context: Context) -> list[Object]:
    """What Add Effect would act on, the owner first."""
    active = text_of(context.object)
    free = [
        obj
        for obj in context.selected_objects or ()
        if text_of(obj) == obj and obj.type != "EMPTY" and obj.is_editable and not effect(obj).enabled
    ]
    # Selecting an imported SVG's collection leaves the active object as it was: nothing, a light, the default cube.
    passed_over = active and active.type == "MESH" and not effect(active).enabled and not active.select_get()
    if active is None or (passed_over and any(obj.type == "CURVE" for obj in free)):
        return free
    if active in free and active.type != "FONT":
        return [active, *(obj for obj in free if obj != active)]
    return [active]


def join_parts(owner: Object, parts: list[Object]) -> None:
    """Make one logo. Parts become the owner's children, so that it moves whole, unless that would alter any motion."""
    # Blender numbers an SVG's objects in the order in which they are painted.
    for layer, obj in enumerate(sorted([owner, *parts], key=lambda obj: obj.name)):
        effect(obj).layer = layer
    at_rest = not owner.animation_data and not owner.constraints
    for part in parts:
        effect(part).part_of = owner
        effect(part).adopted = at_rest and part.parent == owner.parent and part.parent_type == "OBJECT"
        if effect(part).adopted:
            _reparent(part, owner, _to_parent(owner).inverted_safe())


def release_parts(owner: Object) -> None:
    for part in source_objects(owner):
        if part != owner and effect(part).adopted and part.parent == owner:
            _reparent(part, owner.parent, _to_parent(owner))
        effect(part).part_of, effect(part).adopted = None, False


def relative_matrix(part: Object, owner: Object) -> Matrix:
    """From a part's space to the owner's. A child's is exact, however the owner is moved or shrunk to nothing."""
    if part == owner:
        return Matrix.Identity(4)
    if part.parent == owner and part.parent_type == "OBJECT" and not part.constraints:
        return _to_parent(part)
    return owner.matrix_world.inverted_safe() @ part.matrix_world


def _to_parent(obj: Object) -> Matrix:
    return obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis.copy()


def _reparent(part: Object, parent: Object | None, change: Matrix) -> None:
    """`change` goes from the old parent's space to the new one's."""
    inverse = change @ part.matrix_parent_inverse if part.parent else change
    part.parent = parent
    if parent:
        part.matrix_parent_inverse = inverse
    else:
        part.matrix_basis = inverse @ part.matrix_basis
