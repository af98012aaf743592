"""Unpacks the fonts that the bundled alphabet model trains on, from Debian's packages: tools/get_fonts.py DIR

Nothing is installed. Each row of models/alphabet-fonts.tsv becomes one folder, as `wildglyph-train alphabet` wants.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LIST = Path(__file__).parents[1] / "models" / "alphabet-fonts.tsv"


def gather(unpacked: Path, out: Path) -> None:
    """From a folder for each package."""
    for row in csv.DictReader(LIST.read_text().splitlines(), delimiter="\t"):
        package = row["Debian package"]
        within = f"**/{row['name']}/**/*" if package.startswith("texlive") else "**/*"
        files = [path for path in (unpacked / package).glob(within) if path.is_file()]
        # TeX Live holds most faces twice, and its Type 1 copies often lack characters.
        fonts = [path for path in files if path.suffix.lower() in (".ttf", ".otf")]
        folder = out / (row["name"] + (".collection" if row["kind"] == "collection" else ""))
        folder.mkdir(parents=True, exist_ok=True)
        for path in fonts or [path for path in files if path.suffix == ".pfb"]:
            shutil.copyfile(path, folder / path.name)


def main(out: Path) -> None:
    packages = sorted({line.split("\t")[1] for line in LIST.read_text().splitlines()[1:]})
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "download", *packages], cwd=folder, check=True)
        for archive in Path(folder).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, Path(folder, archive.name.partition("_")[0])], check=True)
        gather(Path(folder), out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
