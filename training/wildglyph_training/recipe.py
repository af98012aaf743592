"""A recipe: the TOML file from which one command rebuilds a style. docs/training.md lists the keys."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from wildglyph.engine import WildglyphError
from wildglyph.engine.noise import Flow


@dataclass(frozen=True, kw_only=True)
class Source:
    """A photo, or a folder of frames, and how to cut the subject out of it."""

    path: str  # Within the footage folder.
    ground: tuple[int, int, int] = (0, 0, 0)  # Black means that the subject glows; on other colours it is opaque.
    crop: tuple[int, int, int, int] | None = None  # Left, top, right, bottom.
    scale: tuple[float, float] = (1.0, 1.0)  # Style pixels for each pixel of the file, across and down.
    threshold: float = 0.5  # The opacity at which the outline runs,
    smoothing: float = 0.7  # after a blur of this many style pixels.


@dataclass(frozen=True, kw_only=True)
class Laying:
    """How pieces of the footage are laid along strokes at a deformation of 1. Lengths are in style pixels."""

    spacing: float  # Between pieces.
    reach: float  # How far past the outline they stand.
    erosion: float = 0.5  # The share of a stroke that is left to the pieces alone.
    sprigs: tuple[tuple[int, int, int, int], ...] = ()  # In a photo: x, y of each one's centre, then of its tip.
    radius: float = 40.0  # From a sprig's centre to its tip.


@dataclass(frozen=True, kw_only=True)
class Look:
    """Brightness inside the letters and at the far tips, and how far past the outline faint wisps may go."""

    core: float
    tip: float
    falloff: float = 30.0
    variety: float = 0.1  # The share by which brightness wanders with the coarsest noise.
    wisps: float = 4.0
    haze: float = 0.04  # Opacity below this is dropped.
    darkest: tuple[float, float, float] = (0, 0, 0)  # Bounds on red, green and blue, against stray colours.
    lightest: tuple[float, float, float] = (1, 1, 1)
    warm: bool = False  # For flame: hues stay between red, yellow and white.


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    description: str = ""
    credit: str = ""
    seed: int = 0
    start: str = ""  # A style of the same kind whose networks training starts from.
    structure: Source
    texture: Source
    look: Look
    laying: Laying | None = None  # Without it, the glyph networks learn from sketch pairs alone, as in the paper.
    flow: Flow = Flow()  # noqa: RUF009
    rate: float = 30.0
    stir: float = 0.0
    luminous: bool = False
    batch: int = 32
    lettering: int = 64  # Words rendered to train on.
    steps: dict[str, int]

    @classmethod
    def load(cls, path: Path) -> "Recipe":
        tables = {"structure": Source, "texture": Source, "look": Look, "laying": Laying, "flow": Flow}
        try:
            values = tomllib.loads(path.read_text("utf-8-sig"))
            return cls(**values | {key: kind(**values[key]) for key, kind in tables.items() if key in values})
        except (OSError, ValueError, TypeError) as error:
            raise WildglyphError(f"The recipe {path} cannot be read: {error}") from error
