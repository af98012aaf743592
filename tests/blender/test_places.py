"""One click to the compositor or to a strip, and back."""

import shutil

import bpy
import numpy as np
import pytest

PLACES = ["to_compositor", "to_strip"]


def deliver(place):
    assert getattr(bpy.ops.wildglyph, place)() == {"FINISHED"}


def centre(picture):
    return picture[picture.shape[0] // 2, picture.shape[1] // 2] * 255


def tree_of(scene):
    return scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.node_tree


def links_of(scene):
    return {(link.from_node.name, link.from_socket.name, link.to_node.name) for link in tree_of(scene).links}


def add_footage(studio, place, pixels):
    """As the user's own nodes or strip."""
    scene, file = studio.scene, studio.folder / "footage.png"
    studio.paint(file, pixels)
    if place == "to_strip":
        scene.sequence_editor_create().strips.new_image("Footage", str(file), 3, 1).frame_final_duration = 20
        return
    if bpy.app.version >= (5, 0):
        scene.compositing_node_group = tree = bpy.data.node_groups.new("Mine", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output = tree.nodes.new("NodeGroupOutput")
    else:
        scene.use_nodes = True
        tree, output = scene.node_tree, scene.node_tree.nodes["Composite"]
    footage, exposure = tree.nodes.new("CompositorNodeImage"), tree.nodes.new("CompositorNodeExposure")
    footage.image = bpy.data.images.load(str(file))
    tree.links.new(footage.outputs[0], exposure.inputs[0])
    tree.links.new(exposure.outputs[0], output.inputs[0])


@pytest.fixture
def leaves(studio):
    studio.text.wildglyph.style = "maple"
    studio.text.wildglyph.deformation = 0.2
    bpy.ops.wildglyph.use_standard()
    return studio


@pytest.mark.parametrize("place", PLACES)
def test_title_is_where_the_moving_camera_sees_it_at_any_percentage(leaves, place):
    camera, render = leaves.scene.camera, leaves.scene.render
    camera.data.type, camera.data.shift_x = "PERSP", 0.1
    leaves.text.scale, leaves.text.rotation_euler = (-1.5, 1.2, 1), (0, 0.7 * (place == "to_compositor"), 0.3)
    for frame, location in {1: (0.3, 0.2, 5), 2: (-0.9, -0.2, 6)}.items():
        camera.location = location
        camera.keyframe_insert("location", frame=frame)
    render.resolution_x, render.resolution_y = 320, 192
    leaves.bake(1, 2)
    expected = {}
    for frame, render.resolution_percentage in {1: 50, 2: 100}.items():
        expected[frame] = leaves.render(frame)
    deliver(place)

    for frame, render.resolution_percentage in {1: 50, 2: 100}.items():
        assert leaves.overlap(leaves.render(frame), expected[frame]) > 0.9


@pytest.mark.parametrize("place", PLACES)
def test_footage_is_untouched_and_removal_restores_it(leaves, place):
    footage = np.random.default_rng(0).integers(0, 256, (96, 160, 4)) | (0, 0, 0, 255)
    leaves.bake()
    title = leaves.render()[..., 3]
    add_footage(leaves, place, footage)
    links = links_of(leaves.scene) if place == "to_compositor" else None
    deliver(place)
    deliver(place)
    changed = np.abs(leaves.render() * 255 - footage).max(-1) > 0.5

    assert changed[title > 0.9].all()
    assert not changed[:, :40].any()
    assert changed.sum() < 1.3 * (title > 0).sum()
    if place == "to_strip":
        assert [strip.channel for strip in leaves.scene.sequence_editor.strips] == [3, 4]
    else:
        assert [node.type for node in tree_of(leaves.scene).nodes].count("GROUP") == 1

    leaves.text.name = "Renamed"
    bpy.ops.wildglyph.remove()
    assert leaves.render() * 255 == pytest.approx(footage)
    assert links is None or links_of(leaves.scene) == links
    assert not [block for block in (*bpy.data.node_groups, *bpy.data.images) if block.name.startswith("Text")]


@pytest.mark.parametrize("place", PLACES)
def test_no_fringe_on_white(leaves, place):
    (file,) = leaves.bake()
    baked = leaves.read(file)
    behind = baked[0, 0, :3].copy()  # Strips filter straight alpha, and rely on the colour of transparent pixels.
    baked[..., :3] = behind
    leaves.paint(file, (baked * 255).round())
    add_footage(leaves, place, np.full((96, 160, 4), 255))
    leaves.text.scale = (1.7,) * 3
    deliver(place)
    assert behind[0] > 0.6
    assert leaves.render().min((0, 1))[:3] == pytest.approx(behind, abs=0.01)  # No pixel is darker than the leaves.


@pytest.mark.parametrize("place", ["to_plane", *PLACES])
def test_frames_are_in_step_and_a_loop_repeats(leaves, place):
    leaves.text.wildglyph.loop = True
    files = leaves.bake(11, 13)
    for channel, file in enumerate(files):
        leaves.paint(file, np.tile((*(255 * (channel == index) for index in range(3)), 128), (8, 8, 1)))
    leaves.scene.frame_start, leaves.scene.frame_end = 9, 18
    deliver(place)
    shown = np.array([centre(leaves.render(frame)) for frame in (9, 10, 11, 13, 14, 18)])

    assert shown[:, :3].argmax(1).tolist() == [1, 2, 0, 2, 0, 1]
    assert shown[:, 3] == pytest.approx(128, abs=2)  # Not doubled by the plane.


def test_rebake_updates_every_place_and_formats_look_alike(leaves):
    leaves.text.wildglyph.style = "fire"
    leaves.bake()
    for place in PLACES:
        deliver(place)
    first, render = leaves.render(), leaves.scene.render
    leaves.text.data.body = "O"
    seen = {}
    for leaves.text.wildglyph.format in ("png", "png16", "exr"):
        leaves.bake()
        pictures = seen[leaves.text.wildglyph.format] = []
        for render.use_sequencer, render.use_compositing in ((True, False), (False, True), (False, False)):
            leaves.text.children[0].visible_camera = not (render.use_sequencer or render.use_compositing)
            pictures.append(leaves.render())

    reference = seen["png"][1]
    assert leaves.overlap(reference, first) < 0.6
    lit = reference[..., 3] > 0.1
    for pictures in seen.values():
        for picture, png in zip(pictures, seen["png"], strict=True):
            assert np.abs(picture - png)[lit].mean() < 0.012
            assert np.abs(picture - reference)[lit].mean() < 0.04


def test_several_titles_stack_and_leave_one_at_a_time(leaves):
    leaves.text.location.x, leaves.text.data.body = -0.8, "F"
    leaves.bake()
    deliver("to_compositor")
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.location.x = 0.8
    deliver("to_compositor")
    left, right = np.split(leaves.render()[..., 3], 2, axis=1)
    assert left.sum() == pytest.approx(right.sum(), rel=0.05)

    bpy.context.view_layer.objects.active, leaves.text.location.y = leaves.text, 9
    bpy.ops.wildglyph.remove()
    assert leaves.render()[..., 3] == pytest.approx(np.hstack([0 * left, right]))

    bpy.context.view_layer.objects.active = copy
    bpy.ops.wildglyph.remove()
    assert not bpy.data.node_groups
    assert tree_of(leaves.scene) is None or not leaves.scene.use_nodes


@pytest.mark.parametrize("place", PLACES)
def test_copy_of_a_scene_delivers_its_own_title(leaves, place):
    leaves.bake()
    deliver(place)
    original, expected = leaves.scene, leaves.render()
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.context.object["wildglyph_opacity"] = 0.5
    deliver(place)
    assert leaves.render()[..., 3] == pytest.approx(expected[..., 3] / 2, abs=0.02)

    bpy.ops.wildglyph.remove()
    bpy.context.window.scene = original
    assert leaves.render() == pytest.approx(expected)


def test_matte_output_is_the_alpha_before_the_grade(leaves):
    leaves.text.wildglyph.matte = True
    leaves.bake()
    deliver("to_compositor")
    alpha = leaves.render()[..., 3]
    leaves.text["wildglyph_glow"] = 2.0
    tree = tree_of(leaves.scene)
    (node,) = [node for node in tree.nodes if node.type == "GROUP"]
    tree.links.new(node.outputs["Matte"], node.outputs["Image"].links[0].to_socket)
    leaves.scene.view_settings.view_transform = "Raw"
    assert leaves.render()[..., 0] == pytest.approx(alpha, abs=0.01)


def test_rebake_keeps_a_strips_trim_and_the_project_can_move(leaves):
    leaves.bake(1, 3)
    deliver("to_strip")
    leaves.scene.sequence_editor.strips[0].frame_final_start = 2
    (leaves.folder / "project").mkdir()
    leaves.save("project/title.blend")
    leaves.text.data.body = "O"
    leaves.bake()
    expected = leaves.render(2)
    leaves.save("project/title.blend")
    moved = (leaves.folder / "project").rename(leaves.folder / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "title.blend"))

    assert not leaves.render(1)[..., 3].any()
    assert expected[..., 3].any()
    assert leaves.render(2) == pytest.approx(expected)


@pytest.mark.parametrize("place", PLACES)
def test_undo_takes_a_delivery_back(leaves, place):
    leaves.bake()
    expected = leaves.render()
    bpy.ops.ed.undo_push()
    deliver(place)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert leaves.render() == pytest.approx(expected)

    bpy.ops.ed.redo()
    assert not leaves.text.children[0].visible_camera
    assert leaves.overlap(leaves.render(), expected) > 0.9


@pytest.mark.parametrize("place", PLACES)
def test_moving_the_text_is_noticed_and_a_click_catches_up(leaves, extension, place):
    delivery = extension.blender.delivery
    leaves.bake()
    deliver(place)

    def is_behind():
        holder = (
            leaves.scene.sequence_editor.strips[0] if place == "to_strip" else bpy.data.node_groups["Text Wildglyph"]
        )
        corners, _ = extension.blender.record.current_bake(leaves.text)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        return delivery.framing.is_behind(holder, leaves.scene, depsgraph, leaves.text, corners)

    before = leaves.render()
    assert not is_behind()
    leaves.text.location.x = 3 * 20 / 160
    assert is_behind()
    deliver(place)
    assert not is_behind()
    assert leaves.overlap(leaves.render(), np.roll(before, 20, axis=1)) > 0.95


def test_material_without_a_look_is_upgraded_and_keeps_its_edits(leaves):
    """As version 0.1 made it, with no halo files."""
    (file,) = leaves.bake()
    shutil.rmtree(file.parent / "halo")
    material = leaves.addon.blender.material.new_material("Old")
    nodes = material.node_tree.nodes
    nodes["Wildglyph Frames"].image = leaves.image()
    material.node_tree.links.remove(nodes["Emission"].inputs["Strength"].links[0])
    nodes["Emission"].inputs["Strength"].default_value = 0.2
    leaves.text.children[0].active_material, leaves.text.wildglyph_look.nodes = material, None
    leaves.text["wildglyph_tint_amount"] = 1.0
    deliver("to_plane")
    picture = leaves.render()

    red, _, blue, _ = np.median(picture[picture[..., 3] > 0.95], axis=0)
    assert red < 0.3 < blue < 0.5


def test_missing_frames_are_refused(leaves):
    with pytest.raises(RuntimeError, match="no bake yet"):
        bpy.ops.wildglyph.to_compositor()
    leaves.bake(1, 2)[1].unlink()
    with pytest.raises(RuntimeError, match=r"0002\.png is missing"):
        bpy.ops.wildglyph.to_strip()
    assert leaves.text.children[0].visible_camera


def test_removal_restores_the_users_own_visibility(leaves):
    text = leaves.text
    text.visible_shadow, text.display_type = False, "WIRE"
    leaves.bake()
    leaves.bake()
    bpy.ops.wildglyph.remove()
    assert (text.hide_render, text.visible_camera, text.visible_shadow, text.display_type) == (
        False,
        True,
        False,
        "WIRE",
    )
