"""One whole evaluation: draws the style and its rivals, measures them alike, and writes the evidence."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from wildglyph.engine import Card, Style, WildglyphError
from wildglyph.engine.fields import CAP
from wildglyph.engine.session import Session

from ..frames import premultiplied, straight
from . import pictures
from .artists import Artist, Take, styled
from .deformation import LEVELS, PROBE, response, response_scores
from .film import Film
from .flow import Movement, boiling
from .likeness import COARSE_LAYERS, FINE_LAYERS, ResNet, distance
from .reading import legibility, readings, share_read
from .reference import Reference
from .rivals import clipped, interpolated
from .sharpness import DIGIT, TITLE, Enlargement, fine_detail
from .table import CLIPPED, FLOWING, INTERPOLATED, LANCZOS, REFERENCE, STYLE, Report
from .words import CHINESE, FEW, HEAVY, SERIF, WORDS, Word

_COMPARED = (HEAVY, SERIF, CHINESE)  # With the reference.
_BOIL = 0.2  # Seconds between the frames in which boiling is sought: from one to the next, a slow boil hardly shows.


def evaluate(name_or_path: str, out: Path, footage: Path | None = None, quick: bool = False) -> Report:
    """Writes the pictures and scores.json into `out`. `quick` reads only a few words."""
    style, session = Style.open(name_or_path), Session()
    card, report = style.card, Report(style.card.name)
    pieces = Reference.of_pieces(card, footage) if footage and card.scatter else None
    texture = pieces if pieces and card.source == "photo" else footage and Reference.read(card, "texture", footage)
    clip = Reference.read(card, "structure", footage) if footage and card.source == "clip" else None
    network = ResNet() if texture else None
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as folder:
            artists: dict[str, Artist] = {STYLE: cache(styled(str(style.path), session))}
            if texture:
                artists[CLIPPED] = cache(clipped(texture.scaled(), card))
            if card.source == "clip":
                artists[INTERPOLATED] = cache(interpolated(style, session, Path(folder)))
            _lettering(report, artists, FEW if quick else WORDS)
            flowing = {FLOWING: interpolated(style, session, Path(folder), flowing=True)} if clip else {}
            _motion(report, artists | flowing, card, clip, out)
            digit = _sizes(report, artists[STYLE], out)
            if texture and network:
                _likeness(report, artists, texture, network)
                _fineness(report, digit, pieces or texture, network)
            else:
                report.notes.append(
                    "Without --footage, the clipped rival and all distances to the reference are left out."
                )
            pictures.contact_sheet(artists[STYLE], out / "sheet.png")
            takes = [Take(word, level) for word in _COMPARED for level in (0.5, 1)]
            pictures.rivals_sheet(
                artists, takes, texture.spread(1).scaled()[0] if texture else None, out / "rivals.png"
            )
        (out / "scores.json").write_text(json.dumps(asdict(report) | {"beats": report.beats}, indent=1) + "\n")
    except OSError as error:
        raise WildglyphError(f"The evaluation cannot be written to {out}: {error}") from error
    return report


def _lettering(report: Report, artists: dict[str, Artist], words: tuple[Word, ...]) -> None:
    for name, artist in artists.items():
        found = readings(artist, 0.5, words)
        report.add(name, {"legibility": share_read(found), "legibility_at_1": legibility(artist, 1, FEW)})
        report.add(name, response_scores(response(artist, LEVELS, *PROBE)))
        if name == STYLE:
            report.misread = {word: text for word, text in found.items() if word != text}
    counts = (len("".join(word.text for word in each).replace(" ", "")) for each in (words, FEW))
    report.notes.append("Tesseract was shown {} characters at 0.5, and {} at 1.".format(*counts))


def _motion(report: Report, artists: dict[str, Artist], card: Card, clip: Reference | None, out: Path) -> None:
    rate = clip.rate if clip else card.rate
    films = {name: Film.draw(artist, rate) for name, artist in artists.items()}
    shown = {name: film.early for name, film in films.items()}
    real = None
    if clip:
        if len(clip.frames) < 2:
            raise WildglyphError(f"The footage of {card.name} is a single picture, where a clip is needed.")
        shown[REFERENCE] = straight(clip.scaled())
        real = Movement.of(shown[REFERENCE], rate, streaming=True)
        report.add(REFERENCE, real.scores())
    for name, film in films.items():
        movement = Movement.of(film.early, rate, streaming=card.source == "clip" or bool(card.flow.rise))
        report.add(name, film.scores() | movement.scores() | (movement.against(real) if real else {}))
        if card.source == "photo":
            report.add(name, {"boiling": boiling(film.early[:: max(1, min(round(_BOIL * rate), 12))])})
    pictures.animation(shown, rate, out / "animation.webp")


def _sizes(report: Report, artist: Artist, out: Path) -> Enlargement:
    digit, title = (Enlargement.draw(artist, take) for take in (DIGIT, TITLE))
    report.add(STYLE, digit.scores(digit.large))
    report.add(LANCZOS, digit.scores(digit.lanczos))
    pictures.sharpness_sheet({"700 px at 1080p": digit, "UHD": title}, out / "sharpness.png")
    return digit


def _likeness(report: Report, artists: dict[str, Artist], texture: Reference, network: ResNet) -> None:
    real = network.describe(texture.spread(4).scaled(), COARSE_LAYERS)
    for name, artist in artists.items():
        for key, level in (("distance", 0.5), ("distance_at_1", 1)):
            made = (premultiplied(artist(Take(word, level))[0]) for word in _COMPARED)
            report.add(name, {key: distance(network.describe(made, COARSE_LAYERS), real)})


def _fineness(report: Report, digit: Enlargement, texture: Reference, network: ResNet) -> None:
    zoom = DIGIT.cap / CAP
    close = texture.close_up().scaled(zoom)
    real = network.describe(close, FINE_LAYERS)
    for name, picture in ((STYLE, digit.large), (LANCZOS, digit.lanczos)):
        report.add(name, {"fine_distance": distance(network.describe([picture], FINE_LAYERS), real)})
    report.add(REFERENCE, {"fine_detail": fine_detail(close[0])})
    if (enlarged := zoom * max(texture.scale)) > 1.5:
        report.notes.append(
            f"At 700 px the reference is itself enlarged {enlarged:.1f} times, which favours soft frames."
        )
