"""The child process that bakes for Blender: `python -m wildglyph.worker SHOT JOB`, both of them files.

It reports on stdout, one JSON object a line, each with news of the job, or with {"error": message}. If Blender dies,
the next report fails on the closed pipe, which ends the worker too.
"""

import hashlib
import json
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from .engine import Renderer, Shot, Style, WildglyphError, fingerprints, write_frames
from .engine.output import frame_file, halo_file, matte_file
from .engine.session import Session


class Job(TypedDict):
    device: str
    folder: str
    format: str
    matte: bool
    old_folder: str  # Of the last bake,
    old_frames: dict[str, int]  # and its frames by their fingerprints.


def frame_files(folder: Path | str, frame: int, file_format: str, matte: bool) -> list[Path]:
    """All that a baked frame consists of."""
    mattes = [matte_file(folder, frame, file_format)] if matte else []
    return [frame_file(folder, frame, file_format), halo_file(folder, frame), *mattes]


@contextmanager
def reporting() -> Iterator[Callable[..., None]]:
    """Gives a function that sends its keyword arguments to Blender."""
    # Native libraries print to stdout, so the reports keep the pipe to themselves and the rest goes to stderr.
    with os.fdopen(os.dup(1), "w") as pipe:
        os.dup2(2, 1)
        yield lambda **news: print(json.dumps(news), file=pipe, flush=True)


def bake(shot: Shot, job: Job, report: Callable[..., None]) -> None:
    session = Session(job["device"])
    while not _bake_on_one_device(Renderer(shot, session), job, report):
        report(written=0, reused=0)


def _bake_on_one_device(renderer: Renderer, job: Job, report: Callable[..., None]) -> bool:
    """False if the GPU fails on the way."""
    shot, note = renderer.shot, renderer.device_note
    # Fire is chaotic: another computer or device draws other flames, which would jump if spliced onto these.
    maker = f"{platform.node()} {platform.machine()} {note} {job['format']}"
    prints = [hashlib.sha256(f"{maker} {each}".encode()).hexdigest()[:20] for each in fingerprints(shot)]
    luminous = Style.open(shot.texture or shot.style).card.luminous
    report(device=note, fingerprints=prints, luminous=luminous)
    changed, reused = [], 0
    for frame, fingerprint in zip(shot.frames, prints, strict=True):
        if fingerprint in job["old_frames"] and _copy(job, job["old_frames"][fingerprint], frame):
            reused += 1
            report(written=reused, reused=reused)
        else:
            changed.append(frame)
    written = write_frames(renderer, job["folder"], changed, job["format"], job["matte"], bleed=True, halo=True)
    for count, _ in enumerate(written, reused + 1):
        if renderer.device_note != note:
            return False
        report(written=count)
    return True


def _copy(job: Job, old_frame: int, frame: int) -> bool:
    """False if the old frame is no longer whole. Copies, unlike links, work on every disk and can be edited apart."""
    sources = frame_files(job["old_folder"], old_frame, job["format"], job["matte"])
    try:
        if not all(source.stat().st_size for source in sources):
            return False
        for source, target in zip(sources, frame_files(job["folder"], frame, job["format"], job["matte"]), strict=True):
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, target)
    except OSError:
        return False
    return True


def main(shot_file: str, job_file: str) -> int:
    with reporting() as report:
        try:
            bake(Shot.load(shot_file), json.loads(Path(job_file).read_bytes()), report)
        except WildglyphError as error:
            report(error=str(error))
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
