"""Builds the extension's zips, one for each platform, with Blender's own builder."""

import argparse
import importlib.metadata
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.13")  # Blender 4.5's and 5.2's.
FONTS = ("brotli==1.2.1", "contourpy==1.3.3", "fonttools==4.69.1")
IMAGING = ("openexr==3.5.5", "pillow==13.0.0", "pypng==0.20220715.0")
ONNXRUNTIME = "onnxruntime==1.32.0"
WEBGPU = "onnxruntime-ep-webgpu==0.5.0"
ONNXRUNTIME_CUDA = "onnxruntime-gpu[cuda,cudnn]==1.32.0"


@dataclass(frozen=True)
class Platform:
    tags: tuple[str, ...]  # The wheel tags that it runs.
    has_cuda: bool = False
    has_webgpu: bool = True
    onnxruntime: str = ONNXRUNTIME
    pythons: tuple[str, ...] = PYTHONS


PLATFORMS = {
    # Blender needs glibc 2.28. pip does not take that to include the older levels.
    "linux-x64": Platform(
        ("manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(12, 29))), has_cuda=True
    ),
    "windows-x64": Platform(("win_amd64",), has_cuda=True),
    "macos-arm64": Platform(("macosx_14_0_arm64",)),
    # The last onnxruntime and the last Blender for Intel Macs.
    "macos-x64": Platform(
        ("macosx_13_0_x86_64",), onnxruntime="onnxruntime==1.23.2", pythons=("3.11",), has_webgpu=False
    ),
}


def download_wheels(platform: Platform, folder: Path, *, cuda: bool) -> list[Path]:
    requirements = [*FONTS, *IMAGING, ONNXRUNTIME_CUDA if cuda else platform.onnxruntime]
    requirements += [WEBGPU] * platform.has_webgpu
    tags = [f"--platform={tag}" for tag in platform.tags]
    for python in platform.pythons:
        options = ["--quiet", "--only-binary=:all:", f"--python-version={python}", f"--dest={folder}", *tags]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, *requirements], check=True)
    for wheel in folder.glob("numpy-*"):  # Blender has its own, which every add-on shares.
        wheel.unlink()
    return sorted(folder.iterdir())


def run_blender_builder(*arguments: str | Path) -> None:
    files = importlib.metadata.files("bpy") or []
    script = next(file.locate() for file in files if file.name == "blender_ext.py")
    subprocess.run([sys.executable, script, *arguments], check=True)


def build(name: str, out: Path, *, cuda: bool) -> None:
    manifest = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8")
    stem = "{id}-{version}".format_map(tomllib.loads(manifest)) + ("-cuda" if cuda else "")
    out.mkdir(parents=True, exist_ok=True)
    # Staged beside the result, because /tmp is often too small for NVIDIA's libraries.
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        source = Path(scratch, "source")
        shutil.copytree(ROOT / "addon/wildglyph", source)
        shutil.copy(ROOT / "LICENSE", source)
        (source / "models").mkdir()
        for model in (*(ROOT / "models").glob("*.wgstyle"), *(ROOT / "models").glob("alphabet*")):
            shutil.copy(model, source / "models")
        wheels = [f"./wheels/{wheel.name}" for wheel in download_wheels(PLATFORMS[name], source / "wheels", cuda=cuda)]
        additions = f"platforms = {json.dumps([name])}\nwheels = {json.dumps(wheels)}\n"
        (source / "blender_manifest.toml").write_text(additions + manifest, encoding="utf-8")
        run_blender_builder(
            "build", "--split-platforms", "--source-dir", source, "--output-filepath", out / f"{stem}.zip"
        )
    run_blender_builder("validate", out / f"{stem}-{name.replace('-', '_')}.zip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, help="default: all")
    parser.add_argument("--cuda", action="store_true", help="bundle onnxruntime-gpu and NVIDIA's libraries")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    available = [name for name, platform in PLATFORMS.items() if platform.has_cuda or not options.cuda]
    if options.platform and options.platform not in available:
        parser.error(f"there is no CUDA for {options.platform}")
    for name in [options.platform] if options.platform else available:
        build(name, options.out.resolve(), cuda=options.cuda)


if __name__ == "__main__":
    main()
