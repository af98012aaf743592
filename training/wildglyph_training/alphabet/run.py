"""Trains an alphabet network, on a folder of fonts or on the paper's data."""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file

from wildglyph.engine.alphabet.frame import CHARACTERS
from wildglyph.engine.files import replacing

from ..loop import fit
from .corpus import Corpus, read_corpus
from .export import reader_to_onnx, to_onnx
from .lesson import AlphabetLesson, Fonts
from .network import AlphabetNet, Design
from .reader import learn_reader, scraps
from .varying import Variations


def trained(design: Design, fonts: Fonts, steps: int, batch: int, device: torch.device, weights: Path) -> AlphabetNet:
    """Resumes, or only loads the `weights` if they are finished."""
    torch.manual_seed(0)
    network = AlphabetNet(design)
    if not weights.exists():
        weights.parent.mkdir(parents=True, exist_ok=True)
        fit(AlphabetLesson(network, fonts, batch), steps, 0, device, weights)
    network.load_state_dict(load_file(weights))
    return network.cpu().requires_grad_(False)


def kept_corpus(fonts: Path, work: Path) -> Corpus:
    """Read once, and again only if the folder's files change."""
    listing = sorted((str(path), path.stat().st_size) for path in fonts.resolve().glob("*/*"))
    file = work / "corpus.pt"
    if not file.exists() or torch.load(file, mmap=True)[0] != listing:
        corpus = read_corpus(fonts.resolve())
        work.mkdir(parents=True, exist_ok=True)
        with replacing(file) as partial:
            torch.save((listing, vars(corpus)), partial)
    return Corpus(**torch.load(file, mmap=True)[1])


def build_model(fonts: Path, out: Path, work: Path, steps: int, batch: int, device: torch.device) -> None:
    corpus = kept_corpus(fonts, work)
    weights = work / f"alphabet-{len(corpus.paths)}-{steps}-{batch}.safetensors"
    faces = corpus.taught
    network = trained(Design(len(CHARACTERS)), Variations(corpus, faces), steps, batch, device, weights)
    with safe_open(weights, "pt") as file:
        training = file.metadata() | {"batch": str(batch), "faces": str(int(faces.sum()))}
    _write(to_onnx(network, training), out)


def build_reader(fonts: Path, out: Path, work: Path, steps: int) -> None:
    corpus = kept_corpus(fonts, work)
    torch.manual_seed(0)
    examples, answers = scraps(Variations(corpus, corpus.taught), 60 * steps)
    _write(reader_to_onnx(learn_reader(examples, answers, len(CHARACTERS) + 1, steps)), out)


def _write(model: bytes, out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as partial:
        partial.write_bytes(model)
