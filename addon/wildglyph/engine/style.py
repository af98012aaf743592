"""Style files: a zip of ONNX networks, a JSON card and a thumbnail. docs/style-format.md describes them."""

import json
import math
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .errors import WildglyphError
from .files import replacing
from .noise import Flow
from .scatter import Layer

FORMAT = 3
SUFFIX = ".wgstyle"
MAX_BYTES = 64 * 2**20  # Unpacked.
_NETWORKS = {"photo": ("glyph", "texture", "detail"), "clip": ("glyph", "predict", "texture", "detail")}
_MAX_LAYERS, _MAX_CODES = 8, 256


@dataclass(frozen=True, kw_only=True)
class Card:
    """What a style is, where it came from and how it moves."""

    name: str
    source: str  # "photo" or "clip".
    description: str = ""
    credit: str = ""  # Who made the reference, and its licence.
    rate: float = 30.0  # A clip style's steps a second.
    flow: Flow = field(default_factory=Flow)
    stir: float = 0.0  # How far a photo style sways, in style pixels.
    luminous: bool = False  # It gives off light, as fire does and leaves do not.
    gain: tuple[float, ...] = (1.0,)  # Of the structure's offset, at even steps of deformation from 0 to 1.
    inset: float = 0.0  # Style pixels by which the painted picture shrinks, to hide behind the pieces.
    scatter: tuple[Layer, ...] = ()  # Pieces over the painted picture, from the back to the front.
    training: dict[str, Any] = field(default_factory=dict)  # Recipe, time and hardware; for people only.

    def __post_init__(self) -> None:
        texts = (self.name, self.description, self.credit)
        numbers = (self.stir, self.inset, self.flow.rise, self.flow.churn, *self.gain)
        if not (
            self.source in _NETWORKS
            and all(isinstance(text, str) for text in texts)
            and all(math.isfinite(number) and abs(number) < 1e4 for number in numbers)
            and self.gain
            and 1 <= self.rate <= 240
            and 0.1 <= self.flow.stretch <= 10
            and len(self.scatter) <= _MAX_LAYERS
            and self.codes <= _MAX_CODES
        ):
            raise ValueError("its card has a value out of range")

    @property
    def codes(self) -> int:
        """How many the piece network has learned."""
        return max((max(layer.pieces) + 1 for layer in self.scatter), default=0)

    @property
    def networks(self) -> tuple[str, ...]:
        """In the order in which they are trained."""
        return ("piece",) * bool(self.scatter) + _NETWORKS[self.source]


@dataclass(frozen=True)
class Style:
    path: Path
    card: Card
    thumbnail: bytes = field(repr=False)  # PNG.
    networks: dict[str, bytes] = field(repr=False)  # ONNX.

    @classmethod
    def open(cls, name_or_path: Path | str) -> "Style":
        """Read a bundled style by name, or a style file, and check all of it."""
        path = find_style(name_or_path)
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise WildglyphError(f"The style {path} is over the limit of {MAX_BYTES >> 20} MB unpacked.")
                values = dict(json.loads(archive.read("card.json")))
                if values.pop("format") > FORMAT:
                    raise WildglyphError(f"The style {path} needs a newer Wildglyph.")
                scatter = tuple(Layer(**layer) for layer in values.pop("scatter", ()))
                card = Card(flow=Flow(**values.pop("flow")), scatter=scatter, **values)
                networks = {name: archive.read(f"{name}.onnx") for name in card.networks}
                return cls(path, card, archive.read("thumbnail.png"), networks)
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            KeyError,
            TypeError,
            ValueError,
            RuntimeError,
        ) as error:
            raise WildglyphError(f"The style {path} is damaged: {error}.") from error

    def save(self) -> None:
        """Write the file; an older one at the same path stays whole until the new one is complete."""
        with replacing(self.path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("card.json", json.dumps({"format": FORMAT, **asdict(self.card)}, indent=1))
            archive.writestr("thumbnail.png", self.thumbnail)
            for name, model in self.networks.items():
                archive.writestr(f"{name}.onnx", model)


def find_style(name_or_path: Path | str) -> Path:
    bundled = bundled_styles()
    path = bundled.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise WildglyphError(f"No style is called {name_or_path}. Give a style file, or {', '.join(bundled)}.")
    return path


def bundled_styles() -> dict[str, Path]:
    """The styles that ship with Wildglyph, by name."""
    return {path.stem: path for path in sorted(models_folder().glob(f"*{SUFFIX}"))}


def models_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / "models" if (package / "models").is_dir() else package.parents[1] / "models"  # A checkout.
