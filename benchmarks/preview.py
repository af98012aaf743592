"""What a Blender user waits for: drafts, and the sampling before a bake. Run it with the bpy module's Python."""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from PIL import Image, ImageDraw

import wildglyph
from wildglyph.blender import preview, sampling

ops: Any = bpy.ops
context: Any = bpy.context


def text(body: str, **settings: object) -> None:
    ops.object.text_add()
    context.object.data.body = body
    context.object.data.align_x = context.object.data.align_y = "CENTER"
    for name, value in settings.items():
        setattr(context.object.wildglyph, name, value)


def typewriter() -> None:
    text("WILDGLYPH")
    context.object.modifiers.new("Build", "BUILD")


def svg(folder: Path) -> None:
    discs = "".join(f'<circle cx="{index % 10 * 50}" cy="{index // 10 * 50}" r="20"/>' for index in range(50))
    (folder / "logo.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg">{discs}</svg>')
    ops.import_curve.svg(filepath=str(folder / "logo.svg"))
    ops.object.select_all(action="SELECT")


def image(folder: Path) -> None:
    ring = Image.new("RGBA", (3840, 2160))
    ImageDraw.Draw(ring).ellipse((900, 200, 2900, 1900), outline="orange", width=200)
    ring.save(folder / "logo.png")
    ops.object.empty_add(type="IMAGE")
    context.object.data = bpy.data.images.load(str(folder / "logo.png"))


def settle() -> tuple[float, float, float]:
    """Seconds to the first new picture and to the exact one, and the longest tick."""
    began, ticks, changes = time.perf_counter(), [], []
    old = getattr(preview.draft(context.object), "picture", None)
    while True:
        tick_began = time.perf_counter()
        wait = preview.tick()
        ticks.append(time.perf_counter() - tick_began)
        draft = preview.draft(context.object)
        assert draft
        assert not draft.problem, draft.problem
        if draft.picture != old:
            changes.append(time.perf_counter() - began)
        if not wait:
            return changes[0], changes[-1], max(ticks)
        time.sleep(wait)


def measure(name: str, build: Callable[[], None]) -> None:
    ops.wm.read_homefile(use_empty=True)
    ops.object.camera_add(location=(0, 0, 6))
    context.scene.camera = context.object
    build()
    ops.wildglyph.add()
    context.scene.frame_set(24)
    start, edits, steps = settle(), [], []
    for value in (0.3, 0.5, 0.8, 0.4, 0.7):
        context.object.wildglyph.deformation = value
        edits.append(settle())
    for frame in range(25, 30):
        context.scene.frame_set(frame)
        steps.append(settle()[0])
    began = time.perf_counter()
    sampling.sample_shot(context, context.object)
    sampled = time.perf_counter() - began
    first, exact, ticks = zip(*edits, strict=True)
    median = statistics.median
    seconds = start[0], median(first), median(exact), median(steps), max(ticks), start[2], sampled
    print(f"| {name} |", *(f"{1000 * each:.0f} |" for each in seconds), flush=True)


def main() -> None:
    wildglyph.register()
    print("Milliseconds: first draft, edit, edit until exact, next frame, longest tick, first tick, sampling")
    try:
        with tempfile.TemporaryDirectory() as folder:
            measure('"2027" in fire', partial(text, "2027"))
            measure('"2027" in maple', partial(text, "2027", style="maple"))
            measure("Countdown from 10", partial(text, "", mode="COUNTDOWN"))
            measure("Nine letters with a Build modifier", typewriter)
            measure("SVG of 50 parts", partial(svg, Path(folder)))
            measure("3840 × 2160 image", partial(image, Path(folder)))
    finally:
        wildglyph.unregister()


if __name__ == "__main__":
    main()
