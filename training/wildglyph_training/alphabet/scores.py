"""The paper's scores, on (fonts, 26, 64, 64) coverage from 0 to 1."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from wildglyph.engine.alphabet.frame import SIDE, Measure, bones

from ..loop import autocast
from .capitals import field_of
from .network import AlphabetNet
from .ssim import ssim
from .varying import stretching

_FINER = 8  # Samples across a pixel: near enough to the exact area that a rasteriser gives.


def scores(drawn: Tensor, real: Tensor, observed: Tensor) -> dict[str, Tensor]:
    """SSIM, MSE and L1 for each font, three ways. `observed` is (fonts, 26)."""

    def whole(letters: Tensor) -> Tensor:
        apart = letters - real
        return torch.stack([ssim(letters, real, 3), (apart**2).mean((1, 2, 3)), apart.abs().mean((1, 2, 3))], 1)

    apart = drawn - real
    each = torch.stack([ssim(drawn, real, 2), (apart**2).mean((2, 3)), apart.abs().mean((2, 3))], 2)
    return {
        "samples copied": whole(torch.where(observed[..., None, None], real, drawn)),
        "samples redrawn": whole(drawn),
        "unobserved": (each * ~observed[..., None]).sum(1) / (~observed).sum(1, keepdim=True),
    }


def drawings(network: AlphabetNet, real: Tensor, given: Tensor) -> Iterator[tuple[str, Tensor]]:
    """All 26 letters from the (fonts, count) that are `given`, cut at a half in two ways."""
    fonts = torch.arange(len(real))[:, None]
    fields = field_of(real[fonts, given])
    unknown = torch.zeros(*given.shape, len(Measure)), torch.zeros(len(real), 1)
    with autocast(real.device):
        drawn, _ = network(
            fields, torch.from_numpy(bones(np.asarray(fields))), given, *unknown, torch.arange(26).expand(len(real), -1)
        )
    # As a font is: an outline at the threshold, which the rasteriser then antialiases.
    finer = stretching(SIDE, _FINER * SIDE)
    mean = torch.eye(SIDE).repeat_interleave(_FINER, 0) / _FINER
    coverage = drawn.clamp(-20, 20).sigmoid()
    yield "outlines", torch.stack([mean.T @ (finer.T @ font @ finer > 0.5).float() @ mean for font in coverage])
    yield "pixels", (drawn > 0).float()


def nearest(library: Tensor, real: Tensor, observed: Tensor) -> Tensor:
    """For each font, the one in a library of bytes that has the least squared error on the observed letters."""
    errors = torch.zeros(len(real), len(library))
    for letter in range(26):
        theirs, wanted = library[:, letter].flatten(1) / 255, observed[:, letter]
        errors[wanted] += (theirs**2).sum(1) - 2 * real[wanted, letter].flatten(1) @ theirs.T
    return library[errors.argmin(1)] / 255
