"""Curves, meshes and images as the shape, and shapes that move."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler

SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="300" height="120" viewBox="0 0 300 120">
<path fill="#ff0000" fill-rule="evenodd" d="M10 10h100v100h-100z M40 40h40v40h-40z"/>
<circle cx="140" cy="60" r="45" fill="#0040ff"/>
<rect x="240" y="10" width="1.5" height="100" fill="#00ff00"/>
<path d="M260 10 L290 110" stroke="#000" fill="none"/>
</svg>"""


@pytest.fixture
def parts(studio):
    """An imported SVG in front of the camera, selected from the Outliner: none of it is active."""
    bpy.data.objects.remove(studio.text)
    (studio.folder / "logo.svg").write_text(SVG)
    bpy.ops.import_curve.svg(filepath=str(studio.folder / "logo.svg"))
    objects = sorted(bpy.data.collections["logo.svg"].objects, key=lambda obj: obj.name)
    studio.select(*objects)
    camera, unit = studio.scene.camera, objects[0].dimensions.x / 100
    bpy.context.view_layer.objects.active = camera
    low = min(point.co.y for point in objects[0].data.splines[0].bezier_points)
    camera.location.xy, camera.data.ortho_scale = (150 * unit, low + 50 * unit), 300 * unit
    studio.scene.render.resolution_x, studio.scene.render.resolution_y = 300, 120
    return objects


def node_modifier(obj):
    """Spells WILD, one more letter on each frame from frame 2, as instances that are never realised."""
    tree = bpy.data.node_groups.new("Typewriter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeInputSceneTime", "ShaderNodeMath", "FunctionNodeSliceString", "GeometryNodeStringToCurves")
    time, minus, cut, letters, fill, turn, output = map(
        tree.nodes.new, (*kinds, "GeometryNodeFillCurve", "GeometryNodeTransform", "NodeGroupOutput")
    )
    minus.inputs[1].default_value, cut.inputs["String"].default_value = -1, "WILD"
    turn.inputs["Translation"].default_value, turn.inputs["Rotation"].default_value = (-1, -0.5, 0), (0, 0, 0.3)
    tree.links.new(time.outputs["Frame"], minus.inputs[0])
    tree.links.new(minus.outputs[0], cut.inputs["Length"])
    for source, target in ((cut, letters), (letters, fill), (fill, turn), (turn, output)):
        tree.links.new(source.outputs[0], target.inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree


def test_svg_becomes_one_logo_with_its_colours_holes_and_hairlines(studio, extension, parts):
    plain = studio.render()
    bpy.ops.wildglyph.add()
    logo = bpy.context.object
    assert [obj for obj in parts if obj.wildglyph.enabled] == [logo]
    assert extension.blender.sources.source_objects(logo) == parts
    assert extension.blender.shapes.parts_without_faces(logo) == [parts[3].name]
    (artwork,) = studio.artwork(logo)

    assert studio.overlap(artwork, plain) > 0.96
    assert artwork[20, 20] == pytest.approx((1, 0, 0, 1), abs=0.01)
    assert artwork[60, 104] == pytest.approx((0, 0.25, 1, 1), abs=0.01)  # The circle lies over the square.
    assert artwork[60, 60, 3] == 0
    assert artwork[60, 235:246, 3].sum() == pytest.approx(1.5, abs=0.3)


def test_logo_bakes_moves_whole_and_comes_apart_as_it_was(studio, parts):
    plain = studio.render()
    bpy.ops.wildglyph.add()
    logo = bpy.context.object
    logo.wildglyph.style, logo.wildglyph.deformation = "maple", 0
    studio.select(parts[2])  # Any part stands for the whole.
    studio.bake()
    assert studio.overlap(studio.render(), plain) > 0.75

    logo.location.x, logo.rotation_euler.z = 0.01, 0.2
    assert studio.state(logo) == "FRESH"
    logo.location.x = logo.rotation_euler.z = 0
    parts[1].location.x += 0.001
    assert studio.state(logo) == "STALE"
    parts[1].location.x -= 0.001
    bpy.ops.wildglyph.remove()
    assert [obj.parent for obj in parts] == [None] * 4
    assert studio.render() == pytest.approx(plain, abs=0.01)


def test_parts_with_their_own_motion_keep_it(studio, parts):
    studio.scene.frame_end = 2
    studio.key(parts[0], "location", {1: (0, 0, 0), 2: (0.003, 0, 0)})
    plain = [studio.render(frame) for frame in (1, 2)]
    studio.select(*parts)
    bpy.ops.wildglyph.add()
    assert np.array_equal(studio.render(2), plain[1])
    assert studio.overlap(studio.artwork(parts[0], (2,))[0], plain[1]) > 0.96


def test_a_curve_that_is_only_a_line_says_what_to_do(studio, parts):
    bpy.data.batch_remove(parts[:3])
    studio.select(parts[3])
    bpy.ops.wildglyph.add()
    with pytest.raises(RuntimeError, match=r"only a line.*Bevel Depth"):
        bpy.ops.wildglyph.bake()
    parts[3].data.bevel_depth = 0.001
    plain = studio.render()
    assert studio.overlap(studio.artwork(parts[3])[0], plain) > 0.8


@pytest.mark.parametrize("turn", [(90, 0, 0), (90, 0, 90), (70, 0, 30), (0, 0, 0)])
def test_flat_mesh_in_any_plane_of_its_own_space(studio, turn):
    bpy.ops.wildglyph.remove()
    bpy.ops.object.convert(target="MESH")
    mesh, rotation = studio.text, Euler(map(math.radians, turn)).to_matrix().to_4x4()
    mesh.data.transform(rotation)
    mesh.matrix_world = rotation.inverted()
    plain = studio.render()
    bpy.ops.wildglyph.add()
    _, corners = studio.shot()

    assert studio.overlap(studio.artwork()[0], plain) > 0.9
    assert (mesh.matrix_world.to_3x3() @ (corners[3] - corners[0])).normalized().y > 0.99  # Flames rise up the letters.


def test_clean_text_has_its_materials_colour(studio):
    material = bpy.data.materials.new("Brand")
    material.diffuse_color = (1, 0.216, 0, 1)
    studio.text.data.materials.append(material)
    (artwork,) = studio.artwork()
    assert artwork[artwork[..., 3] == 1].mean(0) == pytest.approx((1, 0.5, 0, 1), abs=0.01)

    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (0, 0.216, 1, 1)
    studio.text.wildglyph.mode = "COUNTDOWN"
    (artwork,) = studio.artwork()
    assert artwork[artwork[..., 3] == 1].mean(0) == pytest.approx((0, 0.5, 1, 1), abs=0.01)


@pytest.fixture
def picture(studio):
    """An image Empty: 2 wide and 1 high from its origin, with a ring in its upper left."""
    pixels = np.zeros((100, 200, 4), np.uint8)
    pixels[10:60, 20:100] = (255, 128, 0, 255)
    pixels[25:45, 40:80] = 0
    studio.paint(studio.folder / "logo.png", pixels)
    bpy.ops.object.empty_add(type="IMAGE", location=(-1, -0.5, 0))
    empty = bpy.context.object
    empty.data = bpy.data.images.load(str(studio.folder / "logo.png"))
    empty.empty_display_size, empty.empty_image_offset = 2, (0, 0)
    bpy.ops.wildglyph.add()
    return empty


@pytest.mark.parametrize("kind", ["file", "packed", "float", "mesh plane"])
def test_image_lies_where_it_is_displayed(studio, picture, kind):
    if kind == "packed":
        picture.data.pack()
        (studio.folder / "logo.png").unlink()
    elif kind == "float":
        studio.scene.render.image_settings.file_format = "OPEN_EXR"
        picture.data.save_render(str(studio.folder / "logo.exr"))
        picture.data = bpy.data.images.load(str(studio.folder / "logo.exr"))
    elif kind == "mesh plane":
        bpy.ops.image.import_as_mesh_planes(files=[{"name": "logo.png"}], directory=str(studio.folder), height=1)
        picture = bpy.context.object
        picture.location, picture.rotation_euler = (0, 0, 0), (0, 0, 0)
        bpy.ops.wildglyph.add()
    (artwork,) = studio.artwork(picture)

    assert studio.box(artwork) == pytest.approx(np.array((-0.8, -0.4, 0, 0.1)) * 160 / 3 + (80, 48) * 2, abs=1)
    assert artwork[30, 60] == pytest.approx((1, 0.5, 0, 1), abs=0.01)
    assert artwork[40, 60, 3] == 0


def test_image_that_changes_or_goes_missing(studio, picture):
    picture.wildglyph.style = "maple"
    studio.bake()
    picture.data.pack()
    assert studio.state(picture) == "FRESH"
    picture.data.unpack(method="REMOVE")
    studio.paint(studio.folder / "logo.png", np.pad(np.full((40, 40, 4), 255), ((30, 30), (80, 80), (0, 0))))
    assert studio.state(picture) == "STALE"
    assert studio.shot(picture)[0].shape.extent == pytest.approx((0.4, 0.4))
    (studio.folder / "logo.png").unlink()
    with pytest.raises(RuntimeError, match=r"image .* is missing"):
        bpy.ops.wildglyph.bake()


@pytest.mark.parametrize("mover", ["build", "nodes on text", "nodes on mesh", "shape key", "handler"])
def test_moving_shape_is_followed_in_register(studio, mover):
    text, frames = studio.text, (1, 2, 3, 4)
    studio.scene.frame_end, text.data.align_x = 4, "LEFT"
    if mover in {"nodes on mesh", "shape key"}:
        bpy.ops.object.convert(target="MESH")
    if mover == "build":
        text.modifiers.new("Build", "BUILD").frame_duration = 3
    elif mover == "shape key":
        _, moved = text.shape_key_add(), text.shape_key_add()
        for point in moved.data:
            point.co = point.co * 1.5 - type(point.co)((1.2, 0, 0))
        studio.key(moved, "value", {1: 0, 4: 1})
    elif mover == "handler":
        bpy.app.handlers.frame_change_pre.append(
            lambda scene, _: setattr(text.data, "body", "FLY"[: scene.frame_current - 1])
        )
    else:
        node_modifier(text)
    plain = [studio.render(frame) for frame in frames]
    followed = studio.artwork(frames=frames)

    assert studio.overlap(plain[1], plain[3]) < 0.8
    assert followed[0][..., 3].any() == plain[0][..., 3].any() == (mover == "shape key")
    for ours, blenders in zip(followed[1:], plain[1:], strict=True):
        assert studio.overlap(ours, blenders) > 0.8


def test_still_shape_is_read_once_however_its_object_moves(studio, extension):
    studio.text.modifiers.new("Array", "ARRAY")
    studio.key(studio.text, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    studio.key(studio.text.wildglyph, "reveal", {1: 0, 9: 1})
    assert not extension.blender.staleness.survey(studio.scene, studio.text).shape_moves
    studio.key(studio.text.data, "size", {1: 1, 9: 2})
    assert extension.blender.staleness.survey(studio.scene, studio.text).shape_moves
