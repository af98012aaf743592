"""Keeps the plane, the compositor and the sequencer in step with an effect's bake."""

from bpy.app.handlers import persistent
from bpy.types import Depsgraph, NodeTree, Object, Scene
from mathutils import Vector

from ...engine import WildglyphError
from ..plane import find_plane, remove_plane, show_plane
from ..record import Baked, current_bake
from ..sources import source_objects
from ..storage import Frames
from . import compositor, groups, visibility
from .framing import sample_framing
from .look import add_dials, look
from .overlay import build_overlay, copy_ramp, new_overlay
from .shader import build_look, is_duplicate, ramp_node
from .strips import remove_strips, show_strips, strips

_known_scenes: set[int] = set()


def show(text: Object, corners: list[Vector], frames: Frames) -> None:
    """Show a bake on the plane, and everywhere else that the last one was."""
    _separate(text)
    _show_in_scene(text, (corners, frames))
    for scene, node in compositor.overlays(text):
        build_overlay(node.node_tree, text, corners, frames, sample_framing(home(text, scene), text, corners))
    for scene in {strip.id_data for strip in strips(text)}:
        _show_strips(scene, text, (corners, frames))


def remove(text: Object) -> None:
    """Take the bake out of everywhere, and bring the source objects back. The dials stay, with their keys."""
    _leave_2d(text)
    remove_plane(text)
    tree, look(text).nodes = look(text).nodes, None
    if tree:
        groups.discard(tree)
    for obj in source_objects(text):
        visibility.restore(obj)


def to_plane(text: Object) -> None:
    baked = whole_bake(text)
    _leave_2d(text)
    _show_in_scene(text, baked)
    _show_to_camera(text, seen=True)


def to_compositor(text: Object, scene: Scene) -> None:
    baked = whole_bake(text)
    show(text, *baked)
    if all(other != scene for other, _ in compositor.overlays(text)):
        overlay = new_overlay(text)
        build_overlay(overlay, text, *baked, sample_framing(scene, text, baked[0]))
        compositor.insert(scene, overlay)
    _show_to_camera(text, seen=False)


def to_strip(text: Object, scene: Scene) -> None:
    baked = whole_bake(text)
    show(text, *baked)
    if all(strip.id_data != scene for strip in strips(text)):
        _show_strips(scene, text, baked)
    _show_to_camera(text, seen=False)


def whole_bake(text: Object) -> Baked:
    baked = current_bake(text)
    if baked is None:
        raise WildglyphError(f'"{text.name}" has no bake yet. Press Bake first.')
    frames = baked[1]
    if missing := next((file for file in map(frames.file, frames.numbers) if not file.exists()), None):
        raise WildglyphError(f"The baked frame {missing} is missing. Bake again.")
    return baked


def with_look(text: Object) -> Baked:
    """The bake, once it has the look that a bake of version 0.1 lacks."""
    baked = whole_bake(text)
    if not ramp_node(text):
        _show_in_scene(text, baked)
    return baked


def home(text: Object, scene: Scene) -> Scene:
    """The scene whose camera sees the text. From Blender 5 on, the sequencer often has a scene of its own."""
    return scene if scene in text.users_scene or not text.users_scene else text.users_scene[0]


@persistent  # type: ignore[untyped-decorator]
def follow_edits(scene: Scene, depsgraph: Depsgraph) -> None:
    """Give a duplicate a plane and a look of its own, and carry new ramp stops over to the compositor."""
    if depsgraph.mode != "VIEWPORT":
        return
    changed = [update.id.original for update in depsgraph.updates if update.id]
    if scene.session_uid not in _known_scenes:  # A copied scene reports none of its objects as new.
        _known_scenes.add(scene.session_uid)
        changed.extend(scene.objects)
    for block in changed:
        if isinstance(block, Object) and block.is_editable:
            _separate(block)
        elif isinstance(block, NodeTree) and block.type == "SHADER" and (text := groups.owner(block)):
            for _, node in compositor.overlays(text):
                copy_ramp(node.node_tree, text)


def _separate(duplicate: Object) -> None:
    """Does nothing to an object whose look is its own."""
    baked = current_bake(duplicate) if is_duplicate(duplicate) else None
    if not (baked and baked[1].file(baked[1].numbers.start).exists()):
        return
    old_look = look(duplicate).nodes
    original = groups.owner(old_look)
    _show_in_scene(duplicate, baked)
    # Copying an object copies no compositor node. Copying its whole scene does, and that node is the duplicate's.
    for scene, node in compositor.overlays(original) if original else ():
        if scene in duplicate.users_scene and original not in list(scene.objects):
            compositor.hand_over(node, {original: duplicate, old_look: look(duplicate).nodes})
    _show_to_camera(duplicate, seen=not _is_flat(duplicate))


def _is_flat(text: Object) -> bool:
    """Whether the title is in the compositor or on a strip, where the plane would double it."""
    return bool(compositor.overlays(text) or strips(text))


def _show_in_scene(text: Object, baked: Baked) -> None:
    add_dials(text, baked[1])
    had_plane = find_plane(text) is not None
    show_plane(text, *baked, build_look(text, *baked))
    if not had_plane:
        _show_to_camera(text, seen=not _is_flat(text))
    for obj in source_objects(text):
        visibility.hide(obj)


def _show_strips(scene: Scene, text: Object, baked: Baked) -> None:
    show_strips(scene, home(text, scene), text, *baked, sample_framing(home(text, scene), text, baked[0]))


def _show_to_camera(text: Object, *, seen: bool) -> None:
    """A plane that the camera does not see still lights the scene and shows in its mirrors."""
    plane = find_plane(text)
    assert plane
    plane.visible_camera = seen


def _leave_2d(text: Object) -> None:
    _separate(text)
    for scene, node in compositor.overlays(text):
        compositor.take_out(scene, node)
    remove_strips(text)
