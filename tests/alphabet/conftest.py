import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import ots
import pytest
from PIL import Image, ImageDraw, ImageFont

from wildglyph.engine.alphabet import Model


def _ink(font, text, size=160):
    """Coverage from 0 to 1, with a margin."""
    face = ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC)
    picture = Image.new("L", (int(face.getlength(text)) + size, 2 * size))
    ImageDraw.Draw(picture).text((size / 2, 1.35 * size), text, 255, face, "ls")
    return np.asarray(picture) / 255


def _scan(ink, file, pen=(0, 0, 0), paper=(255, 255, 255), tilt=0, shade=0, noise=0):
    ink = np.asarray(Image.fromarray(np.float32(ink)).rotate(tilt, Image.BICUBIC, expand=True)).clip(0, 1)[..., None]
    light = np.linspace(1 - shade, 1, ink.shape[1])[:, None]
    pixels = (ink * pen + (1 - ink) * paper) * light + np.random.default_rng(0).normal(0, noise, (*ink.shape[:2], 3))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file)
    return file


def _likeness(one, other):
    """The overlap of two coverages or outlines, once their boxes are made the same."""

    def boxed(shape):
        if hasattr(shape, "rings"):
            shape = shape.moved(-shape.low).scaled(200 / shape.size).paint(200, 200)[::-1]
        picture = Image.fromarray(np.uint8(shape > 0.5) * 255)
        return np.asarray(picture.crop(picture.getbbox()).resize((128, 128))) > 127

    one, other = boxed(one), boxed(other)
    return (one & other).sum() / (one | other).sum()


def _sanitised(font):
    done = ots.sanitize(str(font), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode == 0 and b"WARNING" not in done.stdout


@pytest.fixture(scope="session")
def desk():
    """Installed faces, and ways to make and compare pictures of them."""
    files = {path.stem: path for path in Path("/usr/share/fonts").rglob("*.[ot]tf")}
    return SimpleNamespace(faces=files, ink=_ink, scan=_scan, likeness=_likeness, sanitised=_sanitised, model=Model())
