"""A recipe: the TOML file from which one command rebuilds a style. docs/training.md lists the keys."""

import tomllib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli_w

from wildglyph.engine import WildglyphError
from wildglyph.engine.files import replacing
from wildglyph.engine.noise import Flow
from wildglyph.engine.scatter import Layer


@dataclass(frozen=True, kw_only=True)
class Source:
    """A photo, or a folder of frames, and how to cut the subject out of it."""

    path: str  # Within the footage folder.
    rate: float = 0.0  # A clip's own frames a second, where the style plays it faster.
    ground: tuple[int, int, int] = (0, 0, 0)  # Black means that the subject glows; on other colours it is opaque.
    key: tuple[float, ...] = ()  # Opacity, as weights of red, green, blue and alpha, and a bias;
    sky: float = 0.0  # less its own blur over this many pixels of the file;
    halo: float = 0.0  # with a glow of about this many.
    ramp: tuple[tuple[float, ...], ...] = ()  # Recolours by opacity: each stop is an opacity, then RGBA from 0 to 1.
    grade: tuple[tuple[float, float, float], ...] = ()  # Red, green and blue, each as weights of the file's three.
    traced: tuple[tuple[int, ...], ...] = ()  # Outlines as x, y, x, y...: nothing outside them is subject.
    crop: tuple[int, int, int, int] | None = None  # Left, top, right, bottom.
    scale: tuple[float, float] = (1.0, 1.0)  # Style pixels for each pixel of the file, across and down.
    threshold: float = 0.5  # The opacity at which the outline runs,
    smoothing: float = 0.7  # after a blur of this many style pixels.

    def __post_init__(self) -> None:
        shapes = (
            len(self.key) in {0, 5},
            all(len(stop) == 5 for stop in self.ramp),
            [len(row) for row in self.grade] in ([], [3, 3, 3]),
            all(len(corners) >= 6 and len(corners) % 2 == 0 for corners in self.traced),
        )
        for name, right in zip(("key", "ramp", "grade", "traced"), shapes, strict=True):
            if not right:
                raise ValueError(f"the {name} of {self.path} has the wrong count of numbers")


@dataclass(frozen=True, kw_only=True)
class Cut(Source):
    """Single pieces of a photo."""

    marks: tuple[tuple[int, ...], ...]  # x, y of a centre and of a tip; then x, y, radius of any discs to leave out.
    solid: bool = False  # It has an outline of its own, as a leaf has and a wisp has not.
    alone: bool = False  # Nothing else is in the photo, so a solid need not be parted from neighbours.
    width: float = 1.0  # Over its length.
    feather: float = 0.6  # The outer share over which a vapour dies away.


@dataclass(frozen=True, kw_only=True)
class Laying:
    """How a clip's plumes are laid along strokes at a deformation of 1. Lengths are in style pixels."""

    spacing: float  # Between pieces.
    reach: float  # How far past the outline they stand.
    erosion: float = 0.5  # The share of a stroke that is left to the pieces alone.
    drips: bool = True  # What falls is drops from one source, and not a plume upside down.


@dataclass(frozen=True, kw_only=True)
class Look:
    """Brightness inside the letters and at the far tips, and how far past the outline faint wisps may go."""

    core: float
    tip: float
    falloff: float = 30.0
    variety: float = 0.1  # The share by which brightness wanders with the coarsest noise.
    rim: float = 0.0  # Brightness added along the outline.
    wisps: float = 4.0
    softness: float = 1.0  # How many times wider than a flame's its edge is.
    solid: float = 0.68  # The least opacity within the letters, so that strokes are not painted away.
    defocus: float = 0.0  # A blur, which sets the painted picture back behind sharp pieces.
    haze: float = 0.04  # Opacity below this is dropped.
    darkest: tuple[float, float, float] = (0, 0, 0)  # Bounds on red, green and blue, against stray colours.
    lightest: tuple[float, float, float] = (1, 1, 1)
    warm: bool = False  # For flame: hues stay between red, yellow and white.

    def plain(self) -> "Look":
        """In one colour, midway between its bounds."""
        red, green, blue = ((low + high) / 2 for low, high in zip(self.darkest, self.lightest, strict=True))
        return replace(self, darkest=(red, green, blue), lightest=(red, green, blue))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    description: str = ""
    credit: str = ""
    seed: int = 0
    start: str | dict[str, str] = ""  # A style of the same kind that training starts from, or one for each network.
    structure: Source
    texture: Source
    look: Look
    laying: Laying | None = None  # Without it, the glyph networks learn from sketch pairs alone, as in the paper.
    pieces: tuple[Cut, ...] = ()
    scatter: tuple[Layer, ...] = ()
    flow: Flow = Flow()  # noqa: RUF009
    rate: float = 30.0
    stir: float = 0.0
    luminous: bool = False
    gain: tuple[float, ...] = (1.0,)
    inset: float = 0.0
    batch: int = 32
    lettering: int = 64  # Words rendered to train on,
    plain_font: bool = False  # in weights of the built-in font, which needs nothing installed.
    steps: dict[str, int]
    widths: dict[str, tuple[int, ...]] = field(default_factory=dict)  # Of the glyph or texture network.

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Recipe":
        """From a file's tables, or a card's."""
        tables = {"structure": Source, "texture": Source, "look": Look, "laying": Laying, "flow": Flow}
        lists = {"pieces": Cut, "scatter": Layer}
        values = values | {key: kind(**values[key]) for key, kind in tables.items() if values.get(key) is not None}
        values |= {key: tuple(kind(**each) for each in values.get(key, ())) for key, kind in lists.items()}
        return cls(**values)

    @classmethod
    def load(cls, path: Path) -> "Recipe":
        try:
            return cls.of(tomllib.loads(path.read_text("utf-8-sig")))
        except (OSError, ValueError, TypeError) as error:
            raise WildglyphError(f"The recipe {path} cannot be read: {error}") from error

    def save(self, path: Path) -> None:
        values = asdict(self, dict_factory=lambda pairs: {key: value for key, value in pairs if value is not None})
        with replacing(path) as partial:
            partial.write_text(tomli_w.dumps(values), "utf-8")
