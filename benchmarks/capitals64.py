"""Trains the alphabet network on Capitals64, and scores it on the whole test split as JointFontGAN's authors do."""

import argparse
import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from wildglyph_training.alphabet.capitals import LETTERS, Capitals
from wildglyph_training.alphabet.network import AlphabetNet, Design
from wildglyph_training.alphabet.run import trained
from wildglyph_training.alphabet.scores import drawings, nearest, scores
from wildglyph_training.sheets import save_sheet

DESIGNS = {
    "full": Design(LETTERS, latent=False),
    "no-skeletons": Design(LETTERS, latent=False, skeletons=False),
    "no-triplets": Design(LETTERS, latent=False, triplets=False),
}


class _ArraysOnly(pickle.Unpickler):
    """The letter orders come as a pickle, which could otherwise run anything."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in {("numpy.core.multiarray", "_reconstruct"), ("numpy", "ndarray"), ("numpy", "dtype")}:
            raise pickle.UnpicklingError(f"{module}.{name} is not part of an array")
        return super().find_class(module, name)


def letter_orders(file: Path, names: list[str]) -> Tensor:
    with file.open("rb") as stream:
        orders = _ArraysOnly(stream, encoding="latin1").load()
    by_name = {name.encode("latin1").decode(errors="surrogateescape"): order for name, order in orders.items()}
    return torch.stack([torch.tensor(by_name[name].tolist()) for name in names])


def report(name: str, network: AlphabetNet | Capitals, real: Tensor, given: Tensor, sheet: Path) -> None:
    """Of a network, or of retrieval from a library."""
    observed = torch.zeros(len(real), LETTERS, dtype=torch.bool).scatter(1, given, True)
    retrieved = nearest(network.ink, real, observed) if isinstance(network, Capitals) else None
    found: dict[str, dict[str, list[Tensor]]] = defaultdict(lambda: defaultdict(list))
    rows = []
    for fonts in torch.split(torch.arange(len(real)), 8):
        if isinstance(network, AlphabetNet):
            results = dict(drawings(network, real[fonts], given[fonts]))
        elif retrieved is not None:
            results = {"as stored": retrieved[fonts]}
        for cut, drawn in results.items():
            for way, values in scores(drawn, real[fonts], observed[fonts]).items():
                found[cut][way].append(values)
        if fonts[0] % 128 == 0:
            rows += [
                real[fonts[0], :, None] / (2 - observed[fonts[0], :, None, None, None].float()),
                next(iter(results.values()))[0, :, None],
            ]
    save_sheet(rows, sheet)
    for cut, ways in found.items():
        cells = [" / ".join(f"{value:.4f}" for value in torch.cat(values).mean(0)) for values in ways.values()]
        print(f"| {name}, {cut} | {given.shape[1]} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, type=Path, metavar="DIR", help="holds train, test and test_dict")
    parser.add_argument("--work", type=Path, default="runs/capitals64", metavar="DIR", help="for weights and pictures")
    parser.add_argument("--steps", type=int, default=14_000)
    parser.add_argument("--methods", nargs="+", choices=["nearest", *DESIGNS], default=["nearest", "full"])
    parser.add_argument("--letters", nargs="+", type=int, default=[1, 4, 8], help="how many are observed")
    options = parser.parse_args()
    train, test = Capitals(options.data / "train"), Capitals(options.data / "test")
    orders = letter_orders(options.data / "test_dict" / "dict.pkl", test.names)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    options.work.mkdir(parents=True, exist_ok=True)
    print(
        "SSIM / MSE / L1\n\n| Method | Letters | Samples copied | Samples redrawn | Unobserved |\n|---|---|---|---|---|"
    )
    for name in options.methods:
        weights = options.work / f"{name}-{options.steps}.safetensors"
        method = trained(DESIGNS[name], train, options.steps, 16, device, weights) if name in DESIGNS else train
        for count in options.letters:
            report(name, method, test.ink / 255, orders[:, -count:], weights.with_suffix(f".{count}.png"))


if __name__ == "__main__":
    main()
