"""The `wildglyph` command."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

import numpy as np

from .engine import DEVICES, Renderer, Shape, Shot, Style, WildglyphError, bundled_styles, write_frames
from .engine.shot import check_length


class Parser(argparse.ArgumentParser):
    """Reports a wrong option as every other error is reported: in one line."""

    def error(self, message: str) -> NoReturn:
        raise WildglyphError(f"{message} (see {self.prog} --help)")

    def dispatch(self, arguments: Sequence[str] | None) -> int:
        """Call the chosen subcommand's `run`, and return the exit status."""
        try:
            options = self.parse_args(arguments)
            run: Callable[[argparse.Namespace], None] = options.run
            run(options)
        except WildglyphError as error:
            print(f"{self.prog}: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            print(f"{self.prog}: interrupted", file=sys.stderr)
            return 130
        return 0


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="wildglyph", description="Animated text made of fire or leaves.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    styles = commands.add_parser("styles", help="list the bundled styles")
    styles.add_argument("--json", action="store_true", help="print each style's whole card")
    styles.set_defaults(run=_styles)

    render = commands.add_parser("render", help="write a title as PNG frames")
    render.add_argument("text", metavar="TEXT", help="the title; a line break starts a new line")
    render.add_argument("--style", required=True, metavar="NAME_OR_FILE")
    render.add_argument("--out", required=True, type=Path, metavar="DIR")
    render.add_argument("--frames", type=_frames, default="1", metavar="1-48", help="a range or one frame (default 1)")
    render.add_argument("--only", type=_frames, metavar="25-48", help="write just these frames of the shot")
    render.add_argument("--size", type=_size, default="1920x1080", metavar="1920x1080")
    render.add_argument("--fps", type=float, default=24.0, help="default 24")
    render.add_argument("--seed", type=int, default=0, help="default 0")
    render.add_argument(
        "--deformation", type=_keys, default="0.6", metavar="0.6|1:0,48:1", help="0 to 1, or frame:value keys"
    )
    render.add_argument("--height", type=float, metavar="PIXELS", help="capital height (default: fit the canvas)")
    render.add_argument("--font", type=Path, metavar="FILE", help="default: a bold sans serif, ASCII only")
    render.add_argument("--device", choices=DEVICES, default="auto")
    render.set_defaults(run=_render)
    return parser.dispatch(arguments)


def _styles(options: argparse.Namespace) -> None:
    cards = [Style.open(name).card for name in bundled_styles()]
    if options.json:
        print(json.dumps([asdict(card) for card in cards], indent=1))
    else:
        print("\n".join(f"{card.name:10}{card.source:7}{card.description}" for card in cards))


def _render(options: argparse.Namespace) -> None:
    shot = Shot(
        shape=Shape.from_text(options.text, options.font),
        style=options.style,
        size=options.size,
        deformation=tuple(np.interp(options.frames, *options.deformation).tolist()),
        first_frame=options.frames[0],
        fps=options.fps,
        seed=options.seed,
        height=options.height,
    )
    frames = options.only or shot.frames
    for frame in (frames[0], frames[-1]):
        shot.check_frame(frame)
    renderer = Renderer(shot, options.device)
    print(renderer.device_note, flush=True)
    for count, _ in enumerate(write_frames(renderer, options.out, frames), 1):
        if sys.stdout.isatty():
            print(f"{count}/{len(frames)}", end="\r", flush=True)
    print(f"Wrote {len(frames)} frame{'s' * (len(frames) > 1)}.")


def _frames(text: str) -> range:
    match = re.fullmatch(r"\s*(-?\d{1,9})\s*(?:-\s*(-?\d{1,9})\s*)?", text)
    frames = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
    if not frames:
        raise argparse.ArgumentTypeError(f"{text!r} is not a frame or a rising range such as 1-48")
    check_length(len(frames))
    return frames


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1920x1080")
    return int(match[1]), int(match[2])


def _keys(text: str) -> tuple[list[int], list[float]]:
    """Frames in order, and their values."""
    parts = [part.split(":") for part in text.split(",")] if ":" in text else [["0", text]]
    try:
        keys = {int(frame): float(value) for frame, value in parts}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a value such as 0.6, or keys such as 1:0,48:1") from None
    if len(keys) < len(parts):
        raise argparse.ArgumentTypeError(f"{text!r} has two keys on one frame")
    if not all(0 <= value <= 1 for value in keys.values()):
        raise argparse.ArgumentTypeError(f"{text!r} goes outside 0 to 1")
    return sorted(keys), [keys[frame] for frame in sorted(keys)]


if __name__ == "__main__":
    sys.exit(main())
