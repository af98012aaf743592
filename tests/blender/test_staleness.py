"""Which changes flag a bake, and what a rebake keeps."""

import contextlib

import bpy
import numpy as np
import pytest

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSerif-Bold.ttf"


@pytest.fixture
def signature(studio, extension):
    return lambda: extension.blender.staleness.survey(studio.scene, studio.text).signature


@pytest.fixture
def counts(signature):
    """Whether changing a property would flag a bake. Changing it back must always clear the flag."""

    def check(struct, name, value):
        before, old = signature(), getattr(struct, name)
        old = old.copy() if hasattr(old, "freeze") else old
        setattr(struct, name, value)
        changed = signature() != before
        setattr(struct, name, old)
        assert signature() == before, name
        return changed

    return check


def curve_of(studio, block):
    return studio.addon.blender.animation.action_curves(block.animation_data)[0]


def test_settings_text_and_timeline_count(studio, extension, counts):
    text, scene = studio.text, studio.scene
    array = text.modifiers.new("Array", "ARRAY")
    changes = {
        text.wildglyph: dict.fromkeys(extension.engine.CONTROLS, 0.45)
        | {"style": "maple", "texture": "maple", "seed": 1, "loop": True, "direction": 1, "mode": "WORDS"}
        | {"resolution": 99, "format": "exr", "matte": True},
        text.data: {"body": "FI", "font": bpy.data.fonts.load(FONT), "size": 2, "offset": 0, "align_x": "LEFT"},
        text.data.body_format[0]: {"use_underline": True},
        array: {"count": 3, "show_viewport": False},
        scene: {"frame_end": 2, "frame_start": 0},
        scene.render: {"fps": 25, "fps_base": 1.001, "resolution_x": 320},
    }
    for struct, values in reversed(changes.items()):
        assert [name for name, value in values.items() if not counts(struct, name, value)] == []


def test_placement_names_and_the_interface_do_not(studio, counts, signature):
    text = studio.text
    array = text.modifiers.new("Array", "ARRAY")
    marker = studio.scene.timeline_markers.new("Beat", frame=5)
    changes = {
        text: {"location": (1, 2, 3), "scale": (2, 2, 2), "name": "Text", "parent": studio.scene.camera},
        text.data: {"name": "Other"},
        text.wildglyph: {"preview": False},
        text.wildglyph.countdown: {"start": 3},
        array: {"name": "Other", "show_expanded": False},
        marker: {"frame": 6},
        studio.scene.render: {"resolution_percentage": 50},
        studio.scene.camera: {"location": (0, 1, 9)},
    }
    for struct, values in changes.items():
        assert [name for name, value in values.items() if counts(struct, name, value)] == []
    before = signature()
    studio.key(text, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    text["note"] = 1.0
    text.keyframe_insert('["note"]')
    text.hide_viewport = True
    assert signature() == before


def test_keys_on_other_frames_count_but_scrubbing_does_not(studio, counts, signature):
    text = studio.text
    studio.key(text.wildglyph, "reveal", {1: 0, 9: 1, 20: 1})
    studio.key(text.data, "size", {1: 1, 9: 2})
    before = signature()
    studio.scene.frame_set(5)
    assert signature() == before
    for block in (text, text.data):
        key = curve_of(studio, block).keyframe_points[-1]
        assert counts(key, "co", (30, 0.5))
        assert counts(key, "interpolation", "CONSTANT")
        assert counts(curve_of(studio, block), "mute", True)

    action, text.animation_data.action = text.animation_data.action, None
    strip = text.animation_data.nla_tracks.new().strips.new("Reveal", 1, action)
    before = signature()
    studio.scene.frame_set(2)
    assert signature() == before
    assert counts(strip, "use_reverse", True)


def test_drivers_count_with_what_they_read(studio, counts, signature):
    knob = bpy.data.objects.new("Knob", None)
    studio.scene.collection.objects.link(knob)
    driver = studio.text.wildglyph.driver_add("deformation").driver
    variable = driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path, driver.expression = knob, "location[0]", "var + frame / 99"
    assert counts(driver, "expression", "var")
    assert counts(knob, "location", (0.5, 0, 0))
    assert not counts(knob, "location", (0, 0.5, 0))
    assert not counts(knob, "name", "Dial")

    studio.key(knob, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    for variable.type in ("SINGLE_PROP", "TRANSFORMS"):
        before = signature()
        studio.scene.frame_set(studio.scene.frame_current + 2)
        assert signature() == before
        assert counts(curve_of(studio, knob).keyframe_points[1], "co", (9, 0.5))


def test_countdown_follows_its_markers_and_not_the_body(studio, counts):
    studio.text.wildglyph.mode = "COUNTDOWN"
    countdown, marker = studio.text.wildglyph.countdown, studio.scene.timeline_markers.new("Zero", frame=300)
    assert not counts(marker, "frame", 310)
    assert not counts(studio.text.data, "body", "Other")
    countdown.anchor, countdown.anchor_marker = "MARKER", "Zero"
    assert counts(marker, "frame", 310)
    assert counts(studio.text.data, "size", 2)
    for name, value in {"start": 5, "digits": 2, "clock": True, "message": "Hi", "morph": 0, "seconds": 2}.items():
        assert counts(countdown, name, value)


def test_geometry_nodes_and_colours_count(studio, counts, signature):
    bpy.ops.object.convert(target="MESH")
    mesh = studio.text
    assert counts(mesh.data.vertices[0], "co", (9, 9, 0))
    assert not counts(mesh.data.vertices[0], "select", not mesh.data.vertices[0].select)

    bpy.ops.node.new_geometry_nodes_modifier()
    modifier = mesh.modifiers[0]
    node = modifier.node_group.nodes.new("GeometryNodeTransform")
    socket = modifier.node_group.interface.new_socket("Amount", socket_type="NodeSocketFloat")
    assert counts(node.inputs["Translation"], "default_value", (1, 0, 0))
    assert not counts(node, "location", (50, 50))
    before = signature()
    if bpy.app.version < (5, 2):
        modifier[socket.identifier] = 2.0
    else:
        getattr(modifier.properties.inputs, socket.identifier).value = 2.0
    assert signature() != before

    mesh.data.materials.append(material := bpy.data.materials.new("Brand"))
    assert not counts(material, "diffuse_color", (1, 0, 0, 1))
    mesh.wildglyph.clean = 1
    before, material.diffuse_color = signature(), (0, 1, 0, 1)
    assert signature() != before


def test_every_modifier_constraint_and_node_is_the_same_on_any_frame_and_after_reopening(studio, signature):
    bpy.ops.object.convert(target="MESH")
    bpy.ops.node.new_geometry_nodes_modifier()
    mesh, camera = studio.text, studio.scene.camera
    nodes = mesh.modifiers[0].node_group.nodes
    for name in dir(bpy.types):
        if name.startswith(("GeometryNode", "FunctionNode", "ShaderNode")):
            with contextlib.suppress(RuntimeError):  # Not a node for this kind of tree.
                nodes.new(name)
    for kind in bpy.types.Modifier.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
        with contextlib.suppress(TypeError):  # Not for meshes.
            if modifier := mesh.modifiers.new(kind, kind):
                modifier.show_viewport = kind == "COLLISION"
    for kind in bpy.types.Constraint.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
        camera.constraints.new(kind)
    mesh.modifiers["MIRROR"].mirror_object = camera
    assert len(nodes) > 200
    assert len(mesh.modifiers) > 50

    bpy.context.view_layer.update()
    before = signature()
    studio.scene.frame_set(7)
    assert signature() == before
    bpy.ops.wm.open_mainfile(filepath=str(studio.save("all.blend")))
    assert signature() == before


def test_rebake_redoes_changed_and_missing_frames_only(studio, extension):
    settings = studio.text.wildglyph
    settings.style, settings.format, settings.matte = "maple", "png16", True
    studio.key(settings, "deformation", {1: 0.2, 4: 0.2, 5: 0.9})
    studio.bake(1, 5)
    bpy.ops.wm.open_mainfile(filepath=str(studio.save("title.blend")))
    assert studio.state() == "FRESH"
    _, old = extension.blender.record.current_bake(studio.text)
    old.file(2).unlink()
    old.matte_file(3).write_bytes(b"")
    before = {file: file.read_bytes() for file in old.folder.rglob("*.png")}
    studio.key(studio.text.wildglyph, "deformation", {5: 0.6})
    assert studio.state() == "MISSING"
    studio.bake()

    _, new = extension.blender.record.current_bake(studio.text)
    assert studio.state() == "FRESH"
    assert "Redid 3 of 5." in studio.text.wildglyph.last_bake
    assert [file.stat().st_size > 0 for file in new.folder.rglob("*.png")] == [True] * 15
    assert {file: file.read_bytes() for file in old.folder.rglob("*.png")} == before
    assert new.file(4).read_bytes() == before[old.file(4)]
    assert not np.array_equal(studio.read(new.file(5)), studio.read(old.file(5)))

    studio.text.wildglyph.format = "png"  # The same names, with other contents.
    studio.bake()
    assert "Redid" not in studio.text.wildglyph.last_bake
    studio.files()[2].unlink()
    assert studio.state() == "MISSING"
