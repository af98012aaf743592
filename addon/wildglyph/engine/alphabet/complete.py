"""From samples to a font file and its proof sheet."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import WildglyphError
from ..files import replacing
from .base_font import drawn_characters
from .font_file import CAP, EM, font_bytes
from .frame import CHARACTERS
from .lettering import lettered
from .model import Model
from .proof import proof_sheet
from .samples import Samples
from .spacing import kerning


@dataclass(frozen=True)
class Completed:
    font: Path
    proof: Path
    given: str  # The characters that stay as they were drawn,
    added: str  # and the others.


def complete_font(samples: Samples, out: Path | str, name: str | None = None, model: Model | None = None) -> Completed:
    """Write a TrueType font, named for its file unless a `name` is given, and a proof sheet beside it."""
    out = Path(out)
    if out.suffix.lower() != ".ttf":
        raise WildglyphError(f"The font will be TrueType, so its name must end in .ttf, which {out} does not.")
    if samples.source and out.exists() and out.samefile(samples.source):
        raise WildglyphError(f"{out} is the font to be completed. Write the new one under another name.")
    letters, cap = lettered(samples, model or Model())
    base, given = samples.font, {sample.character for sample in samples.letters}
    kerns = {} if base else kerning({each: letters[each] for each in CHARACTERS})
    if base:
        given = drawn_characters(base)
        letters = {character: letter for character, letter in letters.items() if character not in given}
    font = font_bytes(letters, kerns, (name or out.stem).strip()[:60], cap if base else CAP, base)
    sheet = proof_sheet(font, given, base["head"].unitsPerEm / cap if base else EM / CAP)
    proof = out.with_suffix(".proof.png")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with replacing(out) as partial_font, replacing(proof) as partial_proof:
            partial_font.write_bytes(font)
            sheet.save(partial_proof, "PNG", compress_level=2)
    except OSError as error:
        raise WildglyphError(f"Cannot write {out}: {error.strerror}.") from error
    return Completed(out, proof, "".join(sorted(given)), "".join(each for each in letters if each not in given))
