"""Simulates dripping water with Blender's liquid solver and writes its silhouette, as a clip to train on.

The solver does not start in the bpy wheels (4.5 and 5.2: "'LevelsetGrid' object has no attribute 'setConst'"), so
this script reruns itself in the `blender` program. That borrows Pillow from here and needs the same Python version.
Tuned on Blender 3.4.1. Lengths are in pixels and times in frames, with the origin at the picture's top centre.
"""

import argparse
import gc
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, cast

import bpy
from PIL import Image, ImageDraw, ImageFilter

SIZE = (160, 320)
FRAMES = 102
WARM_UP = 32
FPS = 25
OVERSAMPLING = 3
ROUNDING = 3.0
METRES_PER_PIXEL = 0.01

CELL = 4
DOMAIN = (104, 64, 368)
HEADROOM = 20
GRAVITY = 0.14
NOZZLE_DEPTH = 10
NOZZLE_SPEED = 2.2
# Each drip's duration, nozzle radius and sideways speed. A brief one makes a satellite, if a pause follows.
DRIPS = (
    (19, 11, 0.2),
    (17, 9.5, -0.3),
    (21, 11.5, 0.1),
    (7, 6.5, -0.3),
    (5, 0.1, 0),
    (16, 9, 0.3),
    (19, 11, -0.25),
    (7, 7, 0.3),
    (5, 0.1, 0),
    (17, 9.5, 0.1),
    (20, 11, -0.2),
)
# How far the nozzle is open over one drip. Left open it pours a jet; the narrow stretch feeds the neck.
OPENING = ((0, 0.7), (0.12, 1), (0.33, 0.9), (0.45, 0.55), (0.72, 0.45), (0.78, 0.01), (0.95, 0.01))


def add_fluid(kind: str) -> Any:
    """Gives the active object a fluid modifier, and returns that."""
    modifier = cast(Any, bpy.context.object).modifiers.new("Fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


def add_nozzle() -> None:
    bpy.ops.mesh.primitive_ico_sphere_add(radius=1, location=(0, 0, -NOZZLE_DEPTH * METRES_PER_PIXEL))
    modifier = add_fluid("FLOW")
    nozzle, settings = modifier.id_data, modifier.flow_settings
    settings.flow_type = "LIQUID"
    settings.flow_behavior = "INFLOW"
    settings.use_initial_velocity = True
    start = 1
    for duration, radius, sway in DRIPS:
        for share, opening in OPENING:
            nozzle.scale = (opening * radius * METRES_PER_PIXEL,) * 3
            nozzle.keyframe_insert("scale", frame=start + share * duration)
        settings.velocity_coord = [speed * METRES_PER_PIXEL * FPS for speed in (sway, 0, -NOZZLE_SPEED)]
        settings.keyframe_insert("velocity_coord", frame=start + duration / 4)
        start += duration


def add_domain(cache: str) -> Any:
    width, depth, height = (length * METRES_PER_PIXEL for length in DOMAIN)
    centre = (0, 0, HEADROOM * METRES_PER_PIXEL - height / 2)
    bpy.ops.mesh.primitive_cube_add(size=1, scale=(width, depth, height), location=centre)
    modifier = add_fluid("DOMAIN")
    settings = modifier.domain_settings
    settings.domain_type = "LIQUID"
    settings.cache_directory = cache
    settings.cache_frame_end = WARM_UP + FRAMES
    settings.resolution_max = max(DOMAIN) // CELL
    settings.timesteps_min = 2
    settings.use_collision_border_bottom = False
    settings.flip_ratio = 0.8
    settings.use_diffusion = True
    settings.viscosity_base, settings.viscosity_exponent = 1, 3
    settings.surface_tension = 3
    settings.use_mesh = True
    settings.mesh_particle_radius = 1.5
    return modifier.id_data


def enable_surface_tension() -> None:
    """Hands the pressure solve the liquid's surface: Blender 3.4 leaves it out, and surface tension then does nothing.

    The solver must be running already, since importing `manta` before Blender does breaks it.
    """
    manta = sys.modules["manta"]
    laplacian, solve = manta.getLaplacian, manta.solvePressure
    surfaces = []

    def note_surface(**grids: object) -> None:
        surfaces.append(grids["grid"])
        laplacian(**grids)

    def solve_with_surface(**options: object) -> None:
        # Popped because Blender aborts on exit if a grid is still referenced.
        solve(**{"phi": surfaces.pop(), **options})

    # The solver's scripts run in a namespace that no module name leads to.
    for names in gc.get_referrers(solve):
        if isinstance(names, dict) and "solvePressure" in names:
            names.update(getLaplacian=note_surface, solvePressure=solve_with_surface)


def silhouette(liquid: Any, frame: int) -> Image.Image:
    width, height = (side * OVERSAMPLING for side in SIZE)
    scale = OVERSAMPLING / METRES_PER_PIXEL
    places = (liquid.matrix_world @ vertex.co for vertex in liquid.data.vertices)
    points = [(width / 2 + place.x * scale, -place.z * scale) for place in places]
    picture = Image.new("L", (width, height))
    draw = ImageDraw.Draw(picture)
    for polygon in liquid.data.polygons:
        draw.polygon([points[index] for index in polygon.vertices], fill=255)
    # The blob that hides the nozzle is drawn, not simulated: the nozzle runs dry between drips.
    middle = width / 2 + 1.5 * math.sin(frame / 7) * OVERSAMPLING
    swell = math.sin(frame / 3.1)
    across, down = (26 - swell) * OVERSAMPLING, (23 + 2 * swell) * OVERSAMPLING
    draw.ellipse((middle - across, -down, middle + across, down), fill=255)
    blurred = picture.filter(ImageFilter.GaussianBlur(ROUNDING * OVERSAMPLING))
    return blurred.point(lambda level: 255 * (level > 127)).reduce(OVERSAMPLING)


def simulate(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.data.scenes[0]
    scene.render.fps = FPS
    scene.gravity = (0, 0, -GRAVITY * METRES_PER_PIXEL * FPS**2)
    with tempfile.TemporaryDirectory() as cache:
        add_nozzle()
        domain = add_domain(cache)
        scene.frame_set(1)
        if not any(Path(cache).glob("mesh/*")):
            raise RuntimeError(f"The liquid solver of Blender {bpy.app.version_string} did not start.")
        enable_surface_tension()
        for frame in range(2, WARM_UP + FRAMES + 1):
            scene.frame_set(frame)
            if frame > WARM_UP:
                liquid = domain.evaluated_get(bpy.context.evaluated_depsgraph_get())
                silhouette(liquid, frame).save(folder / f"{frame - WARM_UP:03}.png")


def main() -> None:
    if "--python" in sys.argv:  # Inside the Blender program.
        simulate(Path(sys.argv[-1]))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write 001.png, 002.png...")
    parser.add_argument("--blender", default="blender", help="the Blender program (default: %(default)s)")
    arguments = parser.parse_args()
    if not shutil.which(arguments.blender):
        parser.error(f"cannot find the program {arguments.blender}: install Blender, or name it with --blender")
    options = ["--background", "--factory-startup", "--threads", "1", "--python-use-system-env"]
    script = ["--python-exit-code", "1", "--python", __file__, "--", str(arguments.folder)]
    environment = os.environ | {"PYTHONPATH": str(Path(Image.__file__).parents[1])}
    sys.exit(subprocess.call([arguments.blender, *options, *script], env=environment))


if __name__ == "__main__":
    main()
