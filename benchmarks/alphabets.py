"""Times the completion of a font; and with --fonts, reads fonts made from six letters of each held-out face."""

import argparse
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from wildglyph.engine.alphabet import Model, complete_font, read_samples
from wildglyph.engine.alphabet.frame import CHARACTERS
from wildglyph_training.alphabet.judging import broken, picture, readings
from wildglyph_training.alphabet.run import kept_corpus

FACE = "/usr/share/fonts/truetype/freefont/FreeSerifBold.ttf"
_READABLE = 0.95  # Of an original's letters and digits.
_BLENDER = """
import sys, time, bpy, wildglyph
wildglyph.register()
start = time.perf_counter()
bpy.ops.wildglyph.complete_alphabet(filepath=sys.argv[1], spelling=sys.argv[2])
print("took", time.perf_counter() - start)
wildglyph.unregister()
"""


def letters_in(folder: Path, font: Path | str, letters: str, cap: int) -> Path:
    folder.mkdir()
    for each in letters:
        picture(font, each, cap).save(folder / f"{each}_{'lower' if each.islower() else 'upper'}.png")
    return folder


def timings(scratch: Path) -> None:
    picture(FACE, "Wander", 200).rotate(4, expand=True, fillcolor=255).save(scratch / "scan.png")
    picture(FACE, "Wander", 1100).rotate(4, expand=True, fillcolor=255).resize((6000, 4000)).convert("RGB").save(
        scratch / "photo.jpg"
    )
    cutter, font = subset.Subsetter(), TTFont(FACE)
    cutter.populate(text=string.ascii_uppercase)
    cutter.subset(font)
    font.save(scratch / "capitals.ttf")
    jobs = {
        "6 pictures, 200 px": (letters_in(scratch / "six", FACE, "WANDER", 200), ""),
        "26 pictures, 1,000 px": (letters_in(scratch / "all", FACE, string.ascii_uppercase, 1000), ""),
        "A scan of a word": (scratch / "scan.png", "Wander"),
        "A 24-megapixel photo of a word": (scratch / "photo.jpg", "Wander"),
        "A font of capitals": (scratch / "capitals.ttf", ""),
    }
    print("Seconds, the median of three.\n\n| Samples | Python | Command line | Blender |\n|---|---|---|---|")
    for name, (source, text) in jobs.items():
        runs = [_three_ways(source, text, scratch) for _ in range(3)]
        print(
            f"| {name} | {' | '.join(f'{statistics.median(each):.2f}' for each in zip(*runs, strict=True))} |",
            flush=True,
        )


def _three_ways(source: Path, text: str, scratch: Path) -> tuple[float, float, float]:
    start = time.perf_counter()
    complete_font(read_samples(source, text or None), scratch / "out.ttf")
    middle = time.perf_counter()
    command = [sys.executable, "-m", "wildglyph.cli", "alphabet", str(source), f"--out={scratch / 'out.ttf'}"]
    subprocess.run(command + [f"--text={text}"] * bool(text), check=True, capture_output=True)
    end = time.perf_counter()
    homes = dict.fromkeys(("WILDGLYPH_HOME", "BLENDER_USER_RESOURCES"), str(scratch))
    said = subprocess.run(
        [sys.executable, "-c", _BLENDER, source, text], check=True, capture_output=True, text=True, env=homes
    )
    return middle - start, end - middle, float(said.stdout.partition("took")[2].split()[0])


def legibility(fonts: Path, work: Path, model: Model, scratch: Path) -> None:
    corpus = kept_corpus(fonts, work)
    read: dict[str, list[bool]] = defaultdict(list)
    shares: dict[int, list[float]] = defaultdict(list)
    pieces: list[bool] = []
    for face in corpus.held_out.nonzero()[:, 0].tolist():
        path = Path(corpus.paths[face])
        original = [seen for kind in readings(path).values() for each, seen in kind if each.isalnum()]
        if statistics.mean(original) < _READABLE:
            continue
        usable = [each for each, sure in zip(CHARACTERS[:52], corpus.legibility[face], strict=False) if sure > 0]
        given = "".join(random.Random(path.name).sample(usable, 6))
        font = complete_font(
            read_samples(letters_in(scratch / str(face), path, given, 200)), scratch / "out.ttf", model=model
        ).font
        new = {kind: [seen for each, seen in found if each not in given] for kind, found in readings(font).items()}
        for kind, seen in new.items():
            read[kind] += seen
            read["all"] += seen
        shares[int(corpus.families[face])].append(statistics.mean(seen for kind in new.values() for seen in kind))
        drawn = "".join(each for each in CHARACTERS[:62] if each not in given)
        apart = broken(font, drawn)
        pieces += [each in apart for each in drawn]
        print(f"{path.stem} from {given}: {shares[int(corpus.families[face])][-1]:.0%} {apart}", file=sys.stderr)
    print(
        f"\n{sum(map(len, shares.values()))} readable faces of {int(corpus.held_out.sum())}, in {len(shares)} families."
    )
    print(", ".join(f"{kind} {statistics.mean(seen):.1%}" for kind, seen in sorted(read.items())))
    print(
        f"By family {statistics.mean(map(statistics.mean, shares.values())):.1%}. Broken {statistics.mean(pieces):.2%}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fonts", type=Path, metavar="DIR", help="the training corpus, from tools/get_fonts.py")
    parser.add_argument("--work", type=Path, default="runs/alphabet", metavar="DIR", help="where the corpus is kept")
    parser.add_argument("--model", type=Path, metavar="FILE", help="to read in place of the bundled one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.fonts:
            legibility(options.fonts, options.work, Model(options.model), Path(scratch))
        else:
            timings(Path(scratch))


if __name__ == "__main__":
    main()
