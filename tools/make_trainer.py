"""Makes a Python environment with Wildglyph's trainer, for Blender to start. Run it again to update one.

The environment reads the trainer and its models from this checkout, which must stay where it is.
"""

import argparse
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)


def make(folder: Path, torch_index: str) -> None:
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if folder.exists() and any(folder.iterdir()) and not (folder / "pyvenv.cfg").exists():
        sys.exit(f"{folder} holds other files. Give a new or empty folder.")
    if not (python.exists() and any(python.parent.glob("pip*"))):
        run("Python could not make the environment.", sys.executable, "-m", "venv", folder)
    install = (python, "-m", "pip", "install")
    if torch_index:
        run("PyTorch could not be installed.", *install, f"--index-url={torch_index}", "torch")
    run("The trainer could not be installed.", *install, "--editable", ROOT, "--editable", ROOT / "training")
    run("PyTorch was installed, but does not load.", python, "-c", "import torch")


def run(failure: str, *command: object) -> None:
    if subprocess.run([str(word) for word in command], check=False).returncode:
        sys.exit(failure)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("The trainer needs Python {}.{} or later.".format(*OLDEST_PYTHON))
    default = runpy.run_path(str(ROOT / "addon/wildglyph/blender/user_folder.py"))["default_environment"]()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=default, help="default: %(default)s")
    parser.add_argument("--torch-index", default="", metavar="URL", help="from pytorch.org, for a CPU or CUDA build")
    options = parser.parse_args()
    folder = options.folder.expanduser().absolute()
    try:
        make(folder, options.torch_index)
    except OSError as error:
        sys.exit(f"Cannot make an environment in {folder}: {error.strerror}.")
    advice = "Blender finds it there" if folder == default else "Give Blender this folder in Wildglyph's preferences"
    print(f"The trainer is ready. {advice}:\n{folder}")


if __name__ == "__main__":
    main()
