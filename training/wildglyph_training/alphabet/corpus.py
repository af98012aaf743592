"""Folders of fonts as a training corpus: read, weeded, grouped into families and split by family."""

import contextlib
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine import WildglyphError
from wildglyph.engine.alphabet.frame import CHARACTERS, OUTSIDE, Measure

from .faces import LEVELS, Face, read_face
from .reader import learn_reader

_COLLECTION = ".collection"  # Ends the name of a folder that holds many families.
_MOST_FACES = 16  # Of one family's folder.
_HELD_OUT = 12  # One family in so many.
_TWINS = 0.004  # |a-b|² / (|a|²+|b|²) under which two faces' capitals are one design.
_ILLEGIBLE = 0.004
_DIGITS = slice(CHARACTERS.index("0"), CHARACTERS.index("9") + 1)
_LOWER = slice(26, 52)


@dataclass(frozen=True)
class Corpus:
    paths: list[str]
    fields: Tensor  # (faces, characters, STORED, STORED) bytes.
    measures: Tensor
    legibility: Tensor  # Of each glyph, from 0 to 1. Those at 0 are not to be used.
    families: Tensor  # A number for each face, from its family's name.

    @property
    def held_out(self) -> Tensor:
        return self.families % _HELD_OUT == 0

    @property
    def taught(self) -> Tensor:
        return ~self.held_out | self.held_out.all()


def read_corpus(folder: Path) -> Corpus:
    """Each subfolder is a family, unless its name ends in .collection."""
    faces = []
    for source in sorted(folder.glob("*/")):
        paths = sorted(path for path in source.iterdir() if path.suffix.lower() in (".ttf", ".otf", ".pfb"))
        count = len(paths) if source.suffix == _COLLECTION else min(len(paths), _MOST_FACES)
        for index in range(count):
            with contextlib.suppress(OSError):  # FreeType cannot draw it.
                faces.append(read_face(paths[index * len(paths) // count]))
    if not any(faces):
        raise WildglyphError(f"{folder} has no folders of fonts with Latin capitals.")
    return gathered([face for face in faces if face])


def gathered(faces: list[Face]) -> Corpus:
    fields, measures, present = (
        torch.from_numpy(np.stack([getattr(face, name) for face in faces]))
        for name in ("fields", "measures", "present")
    )
    small = torch.stack([F.avg_pool2d((each > OUTSIDE * LEVELS - 8).float(), 4) for each in fields])
    legibility = _legibility(small, measures, present)
    usable = present & (legibility > _ILLEGIBLE)
    kept = usable[:, :26].float().mean(1) > 0.7
    # Users who draw capitals expect true lower case and figures that line up.
    lower = [CHARACTERS.index(each) for each in "abdehnrq"]
    usable[:, _LOWER] &= (usable[:, lower].float().mean(1, keepdim=True) > 0.7) & _has_descenders(measures)
    heights = measures[:, _DIGITS, Measure.HEIGHT]
    usable[:, _DIGITS] &= (heights[:, :3].mean(1) > heights[:, [6, 8]].mean(1) - 0.15)[:, None]
    faces = [face for face, keep in zip(faces, kept, strict=True) if keep]
    families = _families(faces, small[kept, :26].flatten(1))
    return Corpus(
        [str(face.path) for face in faces], fields[kept], measures[kept], (usable * legibility)[kept], families
    )


def _has_descenders(measures: Tensor) -> Tensor:
    """Or ascenders: small capitals have neither."""
    heights = measures[..., Measure.HEIGHT]
    tall, short = ([CHARACTERS.index(each) for each in group] for group in ("bdhpy", "acenr"))
    return (heights[:, tall].mean(1) > heights[:, short].mean(1) + 0.1)[:, None]


def _legibility(small: Tensor, measures: Tensor, present: Tensor) -> Tensor:
    """How sure a reader is that each glyph is what it claims to be, having learned from the other half of the faces.

    This weeds out symbol fonts, Greek in Latin places, and capitals in the place of lower case.
    """
    torch.manual_seed(0)
    sizes = measures[..., [Measure.HEIGHT, Measure.BOTTOM]].clamp(-3, 1)
    inputs = torch.cat([small.flatten(2) - 0.3, 4 * sizes], 2)
    labels = torch.arange(len(CHARACTERS)).expand(len(small), -1)
    legibility, first = present.float(), torch.arange(len(small))[:, None] // 20 % 2 == 0
    for half in (first, ~first):
        if (present & half).sum() < 100 * len(CHARACTERS):  # Too few to learn from: trust them.
            continue
        reader = learn_reader(inputs[present & half], labels[present & half], len(CHARACTERS), 800)
        belief = reader(inputs).exp().gather(2, labels[..., None])[..., 0]
        legibility = torch.where(half, legibility, belief)
    return legibility


def _families(faces: list[Face], capitals: Tensor) -> Tensor:
    """Faces are kin if they share a family's folder, the start of a name, or a design."""
    names = [re.sub(r"[^a-z]|^qt", "", face.family.lower())[:6] or face.family for face in faces]
    folders = [str(face.path if face.path.parent.suffix == _COLLECTION else face.path.parent) for face in faces]
    power = (capitals**2).sum(1)
    kin = 1 - 2 * capitals @ capitals.T / (power + power[:, None]) < _TWINS
    for keys in map(np.array, (names, folders)):
        kin |= torch.from_numpy(keys == keys[:, None])
    families = torch.tensor([zlib.crc32(name.encode()) for name in names])
    while not (joined := torch.where(kin, families, 2**32).amin(1)).equal(families):
        families = joined
    return families
