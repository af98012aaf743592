"""Every character of a font, from its samples and the network."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from ..fields import Field
from .base_font import kept_letters
from .composing import composed
from .curves import Fitting, fit
from .finish import Finish, given_curves
from .frame import CHARACTERS, Measure
from .hollow import are_hollow, filled, lining
from .inking import Inking, plain_outline
from .letter import Letter
from .model import Model, framed
from .outline import Outline
from .placing import measures_of, placed
from .reader import GLANCE, doubt_of, doubts, glance
from .samples import Sample, Samples, base_of
from .spacing import tracking

_MOST_SHOWN = 32  # Samples that the network is given. More tell it nothing new.
_LINING = Fitting(0.002, 0.018, straight=0.003)
_TRIALS = 6
_ATTEMPTS = 6
_FAULTY = 3  # Nats of the reader's doubt.


def lettered(samples: Samples, model: Model) -> tuple[dict[str, Letter], float]:
    """The letters, and how many of the samples' own units a capital is high."""
    chosen = _chosen(samples.letters)
    names = "".join(samples.letters[at].character for at in chosen)
    hollow = are_hollow([samples.letters[at] for at in chosen])
    solid = filled if hollow else lambda sample: sample
    fields = np.stack([framed(solid(samples.letters[at]).outline) for at in chosen])

    # The network first says how large such letters are, and is then told how large these ones are.
    bases = "".join({base_of(sample.character) or "H": 0 for sample in samples.letters})
    _, expected = model.draw(names, fields, measures_of([samples.letters[at] for at in chosen]), False, bases)
    given, cap = placed(list(samples.letters), samples.layout, dict(zip(bases, expected, strict=True)))
    shown = [solid(given[at]) for at in chosen]
    finish, inking = Finish.of(shown), Inking.of(shown, fields)
    if not inking.pen:
        inking = replace(inking, bolder=_lack(model, inking, shown, fields))
    outlines, measures = _best_drawn(model, inking, shown, inking.shown(shown, fields))
    extra = tracking(given, measures) / 2 if samples.layout == "word" else 0

    def spaced(character: str, letter: Letter) -> Letter:
        left, right = measures[base_of(character) or "o"][Measure.LEFT :] + extra
        return letter.spaced(float(left), float(right))

    def new(character: str, outline: Outline) -> Letter:
        letter = Letter(finish.curves(outline, ord(character), bool(inking.pen)), 0)
        if hollow:
            inside = lining(letter.outline, float(np.median([given[at].outline.thickness for at in chosen])))
            letter = letter.plus(Letter(fit(inside, _LINING), 0))
        return spaced(character, letter)

    if samples.font:
        own = kept_letters(samples.font, cap)
    else:
        first = {sample.character: sample for sample in reversed(given)}
        own = {character: spaced(character, Letter(given_curves(sample), 0)) for character, sample in first.items()}
    letters = {each: own.get(each) or new(each, outline) for each, outline in outlines.items()}
    space = Letter([], 0.25 * letters["n"].advance + 0.17 + 2 * extra)
    return letters | composed(letters, finish) | {" ": space, "\u00a0": space} | own, cap


def _best_drawn(
    model: Model, inking: Inking, samples: list[Sample], fields: Field
) -> tuple[dict[str, Outline], dict[str, Field]]:
    """A letter that comes out broken or unreadable is drawn again from some of the samples, and the best is kept."""
    outlines, measures, faults = {}, {}, dict.fromkeys(CHARACTERS, np.inf)
    chance, chosen = np.random.default_rng(0), np.arange(len(samples))
    for attempt in range(min(_ATTEMPTS, 2 * len(samples) - 1)):
        wanted = "".join(each for each, fault in faults.items() if fault > _FAULTY)
        if not wanted or (attempt > 1 and len(wanted) > len(CHARACTERS) / 3):  # Then it is the hand that is wild.
            break
        for character, field, measured in _drawn(model, samples, fields, chosen.tolist(), wanted):
            outline, gaps = inking.outline(character, field, measured)
            if (fault := _doubt(character, outline) + 2 * gaps) < faults[character] - 1:
                outlines[character], measures[character], faults[character] = outline, measured, fault
        chosen = chance.permutation(len(samples))[: max(1, min(4, len(samples) // 2) - attempt // 2)]
    return outlines, measures


def _drawn(
    model: Model, samples: list[Sample], fields: Field, chosen: list[int], wanted: str
) -> Iterator[tuple[str, Field, Field]]:
    given = [samples[at] for at in chosen]
    names = "".join(each.character for each in given)
    return zip(wanted, *model.draw(names, fields[chosen], measures_of(given), True, wanted), strict=True)


def _doubt(character: str, outline: Outline) -> float:
    if not character.isalnum():  # Without their sizes, signs are too much alike.
        return 0
    small = outline.moved(-outline.low).scaled(2 * GLANCE / outline.size).paint(2 * GLANCE, 2 * GLANCE, 3)
    seen = glance(Image.fromarray((255 * small[::-1]).astype(np.uint8)), outline.size[0] / outline.size[1])
    return float(doubt_of(doubts([seen]), character)[0])


def _chosen(samples: tuple[Sample, ...]) -> list[int]:
    """Letters and digits, which say far more of a hand than punctuation does."""
    known = [at for at, sample in enumerate(samples) if sample.character in CHARACTERS]
    return _spread([at for at in known if samples[at].character.isalnum()] or known, _MOST_SHOWN)


def _spread(indices: list[int], most: int) -> list[int]:
    count = min(most, len(indices))
    return [indices[at * len(indices) // count] for at in range(count)]


def _lack(model: Model, inking: Inking, samples: list[Sample], fields: Field) -> float:
    """How much too light the network draws this hand, going by samples that it draws from the others."""
    lacks = []
    for left_out in _spread(list(range(len(samples))), _TRIALS):
        rest = [at for at in _spread(list(range(len(samples))), 2 * _TRIALS) if at != left_out] or [left_out]
        (drawn,) = _drawn(model, samples, fields, rest, samples[left_out].character)
        real = plain_outline(fields[left_out], samples[left_out].outline.size)
        lacks.append((real.thickness - inking.outline(*drawn)[0].thickness) / 2)
    return float(np.clip(np.median(lacks), -0.008, 0.008))
