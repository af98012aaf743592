"""New Style from Photo or Clip, with a stand-in for the trainer."""

import json
import sys
import time
from pathlib import Path

import bpy
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-in is started by its #! line.")


@pytest.fixture(autouse=True)
def environment(home):
    """Where the preferences look by default."""
    program = home / "trainer/bin/wildglyph-train"
    program.parent.mkdir(parents=True)
    program.write_text(f"#!{sys.executable} -S\n{Path(__file__).with_name('stand_in_trainer.py').read_text()}")
    program.chmod(0o755)
    return home / "trainer"


@pytest.fixture
def training(extension):
    yield extension.blender.training
    extension.blender.training.dismiss()


@pytest.fixture
def photo(studio, extension, training):  # noqa: ARG001
    """Writes the stand-in's script, and returns its path."""

    def write(style="maple", **script):
        file = studio.folder / "lava_flow.jpg"
        file.write_text(json.dumps({"style": str(extension.engine.bundled_styles()[style]), **script}))
        return str(file)

    return write


@pytest.fixture
def begin(studio, extension, training, photo):
    """Starts a training as the interface does, and follows it to its first preview."""

    def start(until="stopped"):
        run = extension.blender.runs.Run(photo(until=until), "Lava", {})
        started = training.start(run)
        studio.text.wildglyph.awaits = run.identity
        follow(training, lambda: "preview" in started.pictures)
        return started

    return start


def follow(training, condition=lambda: False):
    deadline = time.monotonic() + 30
    while training.tick() and not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def names(studio):
    return [item.name for item in studio.addon.blender.library.items().values()]


def test_script_gets_a_style_in_both_pickers_and_on_its_effect(studio, extension, photo, home, monkeypatch):
    monkeypatch.setenv("PYTHONHOME", "blender")
    monkeypatch.setenv("PYTHONPATH", "blender")
    options = {"name": "../-Läva/1", "minutes": 2.5, "matte": "mask.png", "trim": (0, 1.5), "crop": (0, 8, 640, 480)}
    assert bpy.ops.wildglyph.new_style(filepath=photo(), **options) == {"FINISHED"}

    call = json.loads((studio.folder / "lava_flow.call").read_text())
    expected = {"minutes": "2.5", "matte": str(studio.folder / "mask.png"), "trim": "0.000-1.500", "json": ""}
    assert call["options"].items() >= (expected | {"name": "../-Läva/1", "crop": "0,8,640,480"}).items()
    assert not {"PYTHONHOME", "PYTHONPATH"} & set(call["variables"])
    settings = studio.text.wildglyph
    assert Path(studio.shot()[0].style).parent == home / "styles"
    settings.texture_picker = settings.style_picker
    assert settings.texture == settings.style == extension.blender.styles.entries("fire")[-1][0]
    assert names(studio) == ["../-Läva/1"]
    assert not list((home / "runs").iterdir())


def test_second_style_of_the_same_name_leaves_the_first(studio, photo):
    for style in ("maple", "ivy"):
        bpy.ops.wildglyph.new_style(filepath=photo(style))
    assert names(studio) == ["Lava Flow"] * 2


def test_stopping_keeps_the_style_and_resuming_improves_it(studio, extension, training, begin, photo):
    begin()
    shown = studio.panel("training")
    assert {"About 3 min left", "Learning the pieces", "A network diverged", "Matte", "Preview"} <= set(shown)
    assert not bpy.ops.wildglyph.new_style.poll()
    bpy.ops.wildglyph.stop_training()
    follow(training)
    style, signature = studio.text.wildglyph.style, extension.blender.staleness.survey(studio.scene, studio.text)
    assert style.startswith("library:Lava-")
    training.dismiss()
    assert "Resume Lava" in studio.panel("training")

    photo()
    bpy.ops.wildglyph.resume_training()
    assert (studio.text.wildglyph.style, names(studio)) == (style, ["Lava"])
    assert extension.blender.staleness.survey(studio.scene, studio.text) != signature
    with pytest.raises(RuntimeError, match="no such unfinished training"):
        bpy.ops.wildglyph.resume_training()


def test_matte_can_be_checked_first(studio, training, photo):
    bpy.ops.wildglyph.new_style(filepath=photo(), matte_only=True)
    assert (list(training.latest().pictures), names(studio)) == (["matte"], [])
    bpy.ops.wildglyph.resume_training()
    assert studio.text.wildglyph.style.startswith("library:Lava_Flow-")


@pytest.mark.parametrize("same_file", [True, False])
def test_training_outlasts_opening_a_file(studio, training, begin, same_file):
    other = studio.save("other.blend")
    started = begin()
    studio.text.name = "Renamed"
    bpy.ops.wm.open_mainfile(filepath=str(studio.save("title.blend") if same_file else other))
    assert bpy.app.timers.is_registered(training.tick)
    assert not started.poll()
    started.halt()
    assert names(studio) == ["Lava"]
    assert (bpy.context.object.wildglyph.style != "fire") == same_file


def test_disabling_ends_the_trainer_and_keeps_the_style(studio, extension, training, begin):
    process = begin()._trainer._process
    bpy.ops.preferences.addon_disable(module=extension.__name__)
    bpy.ops.preferences.addon_enable(module=extension.__name__)
    assert process.poll() == 0
    assert not bpy.app.timers.is_registered(training.tick)
    assert names(studio) == [run.name for run in extension.blender.runs.unfinished()] == ["Lava"]


def test_trainer_that_will_not_stop_is_killed_and_no_other_may_share_its_run(studio, extension, training, begin):
    started = begin(until="killed")
    with pytest.raises(extension.engine.WildglyphError, match="Another Blender"):
        started.run.claim()
    started.stop(grace=0)
    follow(training)
    assert (started.problem, names(studio)) == ("", ["Lava"])


def test_refusals_are_one_line_and_leave_nothing(studio, photo, home):
    with pytest.raises(RuntimeError, match=r"^Error: The matte is empty — give one\.\s*$"):
        bpy.ops.wildglyph.new_style(filepath=photo(refuse="The matte is empty — give one."))
    for options, message in [({"trim": (2, 0)}, "trim must end"), ({"crop": (5, 0, 5, 9)}, "crop's Right")]:
        with pytest.raises(RuntimeError, match=message):
            bpy.ops.wildglyph.new_style(filepath=photo(), **options)
    assert (studio.text.wildglyph.style, list((home / "runs").iterdir())) == ("fire", [])


def test_crash_leaves_a_style_that_discarding_the_run_keeps(studio, photo, home):
    with pytest.raises(RuntimeError, match="Out of memory"):
        bpy.ops.wildglyph.new_style(filepath=photo(crash="Out of memory"))
    assert {"Out of memory", "Resume Lava Flow"} <= set(studio.panel("training"))
    bpy.ops.wildglyph.discard_training()
    assert (names(studio), list((home / "runs").iterdir())) == (["Lava Flow"], [])


def test_preferences_say_where_the_trainer_is(studio, extension, environment, photo):
    preferences, find = bpy.context.preferences.addons[extension.__name__].preferences, extension.blender.trainer
    moved = environment.rename(studio.folder / "elsewhere")
    assert "python3 tools/make_trainer.py" in studio.panel("training")
    try:
        preferences.trainer = str(studio.folder)
        with pytest.raises(RuntimeError, match=r"no trainer in .*tools/make_trainer\.py"):
            bpy.ops.wildglyph.new_style(filepath=photo())
        program = moved / "bin/wildglyph-train"
        for path in (program, program.parent, moved):
            preferences.trainer = str(path)
            assert find.find_program() == program
        program.write_text("#!/moved/python\n")
        with pytest.raises(RuntimeError, match="does not start"):
            bpy.ops.wildglyph.new_style(filepath=photo())
        program.rename(program.with_suffix(".exe")).parent.rename(moved / "Scripts")
        assert find.find_program() == moved / "Scripts/wildglyph-train.exe"
    finally:
        preferences.trainer = ""
