"""Small networks that read single letters: one weeds the corpus, and one helps the engine to divide a word."""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

from wildglyph.engine.alphabet.frame import CHARACTERS, HAIR, reach
from wildglyph.engine.alphabet.reader import glance

from .lesson import Fonts

_GLYPHS = 12


def learn_reader(examples: Tensor, answers: Tensor, kinds: int, steps: int) -> nn.Module:
    """It gives log probabilities."""
    reader = nn.Sequential(nn.Linear(examples.shape[1], 384), nn.ReLU(), nn.Linear(384, kinds), nn.LogSoftmax(-1))
    optimiser = torch.optim.Adam(reader.parameters(), 1e-3)
    for picked in torch.randint(len(examples), (steps, 256)):
        optimiser.zero_grad()
        torch.autograd.backward(F.nll_loss(reader(examples[picked]), answers[picked]))
        optimiser.step()
    return reader.requires_grad_(False)


def scraps(fonts: Fonts, count: int) -> tuple[Tensor, Tensor]:
    """Glances at whole letters, some with a joining stroke; and at halves and pairs of letters, which are none."""
    chance, glances, answers = np.random.default_rng(0), [], []
    for _ in range(0, count, 4 * _GLYPHS):
        batch = fonts.batch(4, _GLYPHS)
        inks = ((batch.shown + HAIR).clamp(0, 1) * 255).byte().flatten(0, 1).numpy()
        frames = reach(batch.measures[..., :2].exp()).flatten(0, 1).tolist()
        for at, (letter, (width, height)) in enumerate(zip(batch.letters.flatten().tolist(), frames, strict=True)):
            ink, kind, spoiled = inks[at].copy(), chance.random(), letter < 62
            if kind < 0.14 and spoiled:
                cut = chance.integers(22, 38)
                ink = ink[:, :cut] if chance.random() < 0.5 else ink[:, -cut:]
            elif kind < 0.28 and spoiled:
                other = inks[at - 1][:, 4 : chance.integers(32, 60)]
                ink = np.hstack([ink[:, 4:60], other] if chance.random() < 0.5 else [other[:, ::-1], ink[:, 4:60]])
            else:
                spoiled = False
                if kind < 0.5 and 26 <= letter < 52:
                    ink = _joined(ink, chance)
            glances.append(glance(Image.fromarray(ink), width / height))
            answers.append(len(CHARACTERS) if spoiled else letter)
    return torch.from_numpy(np.stack(glances)), torch.tensor(answers)


def _joined(ink: NDArray[np.uint8], chance: np.random.Generator) -> NDArray[np.uint8]:
    """With the stubs of the strokes that led to it and from it."""
    ink = np.pad(ink, ((0, 0), (8, 8)))
    for side in (ink, ink[:, ::-1]):
        row, rise, pen = chance.integers(30, 56), chance.uniform(-0.3, 1), chance.integers(2, 6)
        start = int(side[row].argmax())
        for step in range(min(start, chance.integers(12)) if start < 30 else 0):
            top = round(row - rise * step)
            side[top : top + pen, start - step] = 255
    return ink
