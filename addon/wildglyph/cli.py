"""The `wildglyph` command."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from . import arguments as read
from .doctor import findings
from .engine import (
    CONTROLS,
    DEVICES,
    FORMATS,
    MORPH,
    Cues,
    Renderer,
    Shape,
    Shot,
    Style,
    Timing,
    WildglyphError,
    bundled_styles,
    number_labels,
    set_numbers,
    write_frames,
)
from .engine.colour import WHITE
from .engine.shot import check_canvas, check_length, fit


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

    doctor = commands.add_parser("doctor", help="say which devices work, and why others do not")
    doctor.add_argument("--json", action="store_true", help="print each line as an object")
    doctor.set_defaults(run=_doctor)

    render = commands.add_parser("render", help="write a title or a logo as frames")
    source = render.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="the title; a line break starts a new line")
    source.add_argument("--image", type=Path, metavar="FILE", help="a logo, on transparency or a plain ground")
    render.set_defaults(run=_render)

    countdown = commands.add_parser("countdown", help="write numbers that flow into one another")
    countdown.add_argument("first", type=read.count, metavar="FROM", help="a number, or a time such as 1:30")
    countdown.add_argument("last", type=read.count, metavar="TO")
    countdown.add_argument("--step", type=int, default=1, help="default 1, whichever way the count goes")
    countdown.add_argument("--digits", type=int, default=1, help="pad with zeros to this many")
    countdown.add_argument("--clock", action="store_true", help="show seconds as MM:SS")
    countdown.add_argument("--message", metavar="TEXT", help="follows the last number")
    countdown.add_argument("--hold", type=float, default=Timing.hold, metavar="SECONDS", help="of the message")
    countdown.set_defaults(run=_countdown)

    words = commands.add_parser("words", help="write words that flow into one another")
    words.add_argument("words", nargs="+", metavar="WORD")
    words.set_defaults(run=_words, hold=Timing.hold)

    alphabet = commands.add_parser("alphabet", help="make a whole font from a few letters")
    alphabet.add_argument(
        "samples", type=Path, metavar="SAMPLES", help="a folder of pictures (A.png), a picture of a word, or a font"
    )
    alphabet.add_argument("--text", help="the spelling of the word in the picture")
    alphabet.add_argument("--out", required=True, type=Path, metavar="FILE.ttf")
    alphabet.add_argument("--name", help="in font menus (default: the name of --out)")
    alphabet.add_argument("--model", type=Path, metavar="FILE", help="one that you trained (default: the bundled one)")
    alphabet.set_defaults(run=_alphabet)

    for command in (countdown, words):
        _add_timing(command)
    for command in (render, countdown, words):
        _add_shot(command)
    return parser.dispatch(arguments)


def _add_timing(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("timing")
    pace = group.add_mutually_exclusive_group()
    pace.add_argument("--seconds", type=float, default=Timing.seconds, help="for each; default 1")
    pace.add_argument("--bpm", type=float, help="one on each beat")
    pace.add_argument(
        "--markers", type=read.markers, default=(), metavar="1,26,49", help="the frames on which they land"
    )
    group.add_argument(
        "--anchor", type=read.frame, metavar="FRAME", help="the frame on which the last number or word lands"
    )
    group.add_argument("--morph", type=float, default=MORPH, metavar="SECONDS", help=f"default {MORPH}; 0 cuts")


def _add_shot(command: argparse.ArgumentParser) -> None:
    files = command.add_argument_group("output")
    files.add_argument("--out", required=True, type=Path, metavar="DIR")
    files.add_argument(
        "--frames", type=read.frames, metavar="1-48", help="the shot; default: from 1, as many as needed"
    )
    files.add_argument("--only", type=read.frames, metavar="25-48", help="write just these frames of the shot")
    files.add_argument("--size", type=read.size, default="1920x1080", metavar="1920x1080")
    files.add_argument("--fps", type=float, default=24.0, help="default 24")
    files.add_argument("--loop", action="store_true", help="the last frame leads into the first")
    files.add_argument("--format", choices=FORMATS, default="png")
    files.add_argument("--matte", action="store_true", help="also write alpha as grey, in DIR/matte")
    files.add_argument("--device", choices=DEVICES, default="auto")

    look = command.add_argument_group("look")
    look.add_argument("--style", required=True, metavar="NAME_OR_FILE")
    look.add_argument("--texture", metavar="NAME_OR_FILE", help="paint the style's structure with another's texture")
    look.add_argument("--seed", type=int, default=0, help="default 0")
    look.add_argument("--direction", type=float, default=0.0, metavar="DEGREES", help="turn the style anticlockwise")
    look.add_argument("--height", type=float, metavar="PIXELS", help="of a capital or a logo (default: fit the canvas)")
    look.add_argument("--font", type=Path, metavar="FILE", help="default: a bold sans serif, ASCII only")
    look.add_argument("--colour", type=read.colour, default=WHITE, help="of clean text; default white")

    keyed = command.add_argument_group("keyable", "One value, or frame:value keys such as 1:0,48:1, joined linearly.")
    for name, control in CONTROLS.items():
        keyed.add_argument(
            f"--{name.replace('_', '-')}",
            type=partial(read.keys, control),
            default=str(control.default),
            metavar="KEYS",
            help=f"{control.help}. Default {control.default:g}",
        )


def _styles(options: argparse.Namespace) -> None:
    cards = [Style.open(name).card for name in bundled_styles()]
    if options.json:
        print(json.dumps([asdict(card) for card in cards], indent=1))
    else:
        print("\n".join(f"{card.name:10}{card.source:7}{card.description}" for card in cards))


def _doctor(options: argparse.Namespace) -> None:
    for line in findings():
        print(json.dumps({"finding": line}) if options.json else line, flush=True)


def _alphabet(options: argparse.Namespace) -> None:
    from .engine.alphabet import Model, complete_font, read_samples  # Here, so that renders start without fontTools.

    done = complete_font(read_samples(options.samples, options.text), options.out, options.name, Model(options.model))
    print(f"Kept {len(done.given)} characters and added {len(done.added)}. Wrote {done.font} and {done.proof}.")


def _render(options: argparse.Namespace) -> None:
    shape = Shape.from_image(options.image) if options.image else _text(options, options.text)
    _write(options, shape, options.frames or range(1, 2), options.height)


def _countdown(options: argparse.Namespace) -> None:
    (first, last), times = zip(options.first, options.last, strict=True)
    labels = number_labels(first, last, options.step, options.digits, options.clock or any(times))
    shapes = set_numbers(labels, partial(Shape.from_line, font=options.font, colour=options.colour))
    height = _height(options, shapes)
    message = [_fitted(options, options.message, height)] if options.message else []
    _write_cues(options, shapes, message, height)


def _words(options: argparse.Namespace) -> None:
    height = _height(options, [_text(options, options.words[0])])
    _write_cues(options, [_fitted(options, word, height) for word in options.words], [], height)


def _text(options: argparse.Namespace, text: str) -> Shape:
    return Shape.from_text(text, options.font, options.colour)


def _height(options: argparse.Namespace, shapes: list[Shape]) -> float:
    check_canvas(options.size, options.direction, options.height)
    return options.height or fit(shapes, options.size, max(options.feature_size[1]), options.direction)


def _fitted(options: argparse.Namespace, text: str, height: float) -> Shape:
    """With a fit of its own, but no larger than a height that was asked for."""
    shape, (width, depth) = _text(options, text), options.size
    fitted = shape.fitted((width / height, depth / height), max(options.feature_size[1]), options.direction)
    return shape if options.height and fitted.cap > 1 else fitted


def _write_cues(options: argparse.Namespace, shapes: list[Shape], message: list[Shape], height: float) -> None:
    timing = Timing(**{name: getattr(options, name) for name in ("seconds", "bpm", "markers", "anchor", "hold")})
    first = options.frames[0] if options.frames else 1
    starts, last = timing.plan(len(shapes), first, options.fps, bool(message))
    frames = options.frames or range(min(first, starts[0]), last + 1)
    _write(options, Cues((*shapes, *message), starts, options.morph), frames, height)


def _write(options: argparse.Namespace, shape: Shape | Cues, frames: range, height: float | None) -> None:
    check_length(len(frames))
    tracks: dict[str, Any] = {name: tuple(np.interp(frames, *getattr(options, name)).tolist()) for name in CONTROLS}
    settings = {
        name: getattr(options, name) for name in ("style", "texture", "size", "fps", "seed", "direction", "loop")
    }
    shot = Shot(shape=shape, first_frame=frames[0], height=height, **settings | tracks)
    wanted = options.only or frames
    for frame in (wanted[0], wanted[-1]):
        shot.check_frame(frame)
    renderer = Renderer(shot, options.device)
    print(note := renderer.device_note, flush=True)
    for count, _ in enumerate(write_frames(renderer, options.out, wanted, options.format, options.matte), 1):
        if renderer.device_note != note:
            print(note := renderer.device_note, flush=True)
        if sys.stdout.isatty():
            print(f"{count}/{len(wanted)}", end="\r", flush=True)
    print(f"Wrote {len(wanted)} frame{'s' * (len(wanted) > 1)}.")


if __name__ == "__main__":
    sys.exit(main())
