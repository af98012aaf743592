"""Divides the ink of a word among the letters of its spelling. Letters may touch, overhang, or be in pieces."""

import math
import unicodedata
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise

import numpy as np
from PIL import Image, ImageFont

from ..errors import WildglyphError
from ..fields import Field
from .outline import Outline, Points, trace
from .reader import doubt_of, doubts, glance
from .samples import HANGING, Sample, Samples, base_of
from .slant import rotation_of, slant_of

MAX_LETTERS = 40
_STEEPEST = math.radians(20)
_LEVEL = math.radians(0.4)  # Round letters dip below the line, and that is no tilt.
_SURVEY = 64  # The height at which cuts are looked for.
_SLACK = 0.25  # Heights that are added to widths before they are compared: an I may have serifs or none.
_PLAUSIBLE = 0.5  # The logarithm of how much wider or narrower than usual a letter may be.
_LOOKS = 0.05  # The cost of a nat of the reader's doubt.
_UNREAD = 16  # Nats, beyond which one misreading is as bad as another.
_SHORTER, _LONGER = 0.85, 0.15  # A spelling is wrong if one with a letter fewer, or more, costs this much less;
_HOPELESS = 0.8  # or if it costs this much a letter.


@dataclass(frozen=True)
class _Slice:
    """The part of a cluster between two upright cuts."""

    cluster: int
    edge: float  # The cluster's left.
    left: float
    right: float
    cost: float  # Of cutting at its left: 0 where the cluster starts.


def spelled(text: str) -> str:
    letters = "".join(each for each in unicodedata.normalize("NFC", text) if unicodedata.category(each)[0] not in "ZC")
    if not 0 < len(letters) <= MAX_LETTERS:
        raise WildglyphError(f"The spelling has {len(letters)} letters; it needs from 1 to {MAX_LETTERS}.")
    return letters


def split_word(pieces: list[Outline], letters: str) -> Samples:
    if _in_lines(pieces):
        raise WildglyphError("The letters seem to be on several lines. Give one line, or a picture for each letter.")
    tilt = _rough_tilt(pieces) if len(letters) > 3 else 0
    outlines = _divided([piece.turned(-tilt) for piece in pieces], letters)
    left = _tilt(outlines, letters)
    turn = tilt if abs(tilt + left) < _LEVEL else -left
    return Samples(tuple(map(Sample, letters, (outline.turned(turn) for outline in outlines))), "word")


def _in_lines(pieces: list[Outline]) -> bool:
    """Whether most large pieces have another of their size above or below them."""
    tallest = max(piece.size[1] for piece in pieces)
    large = [piece for piece in pieces if piece.size[1] > 0.55 * tallest]
    stacked = {
        piece
        for pair in combinations(large, 2)
        if _shared(*pair, 0) > 0.3 and _shared(*pair, 1) < -0.08
        for piece in pair
    }
    return len(stacked) > len(large) / 2


def _shared(one: Outline, other: Outline, axis: int) -> float:
    """How much of the smaller's extent lies within the other's."""
    overlap = min(one.high[axis], other.high[axis]) - max(one.low[axis], other.low[axis])
    return float(overlap / min(one.size[axis], other.size[axis]))


def _rough_tilt(pieces: list[Outline]) -> float:
    """The angle at which the outline is most crowded into rows, as it is along the baseline."""
    points = Outline.joined(pieces).points
    x, y = (points[:: len(points) // 20000 + 1] - points.mean(0)).T
    row = max(piece.thickness for piece in pieces) / 3

    def crowding(angle: float) -> float:
        heights = (y * math.cos(angle) - x * math.sin(angle)) / row
        return float((np.bincount((heights - heights.min()).astype(int)).astype(float) ** 2).sum())

    return float(max(np.linspace(-_STEEPEST, _STEEPEST, 81), key=crowding))


def _tilt(outlines: list[Outline], letters: str) -> float:
    """The median slope between the feet of letters that stand on the baseline."""
    feet = [
        (outline.centre[0], outline.low[1])
        for outline, letter in zip(outlines, letters, strict=True)
        if letter not in HANGING and letter == base_of(letter)
    ]
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in combinations(feet, 2) if b[0] > a[0]]
    if len(slopes) < 3:
        return rotation_of(Outline.joined(outlines)) or 0
    return float(np.clip(math.atan(np.median(slopes)), -_STEEPEST, _STEEPEST))


def _divided(pieces: list[Outline], letters: str) -> list[Outline]:
    slant = slant_of(Outline.joined(pieces))
    clusters = _clusters([piece.slanted(-slant) for piece in pieces], letters)
    height = float(np.percentile([cluster.size[1] for cluster in clusters], 75))
    if len(clusters) == len(letters) and '"' not in letters:
        widths = np.array([each.size[0] for each in clusters])
        misfits = _misfit(widths, _usual_widths(letters, widths.sum()), height)
        if np.abs(misfits).max() < _PLAUSIBLE:  # However strange they look to the reader.
            return [each.slanted(slant) for each in clusters]
    line, scale = Outline.joined(clusters), _SURVEY / height
    if len(clusters) > 4 * MAX_LETTERS or line.size[0] > 4 * MAX_LETTERS * height or line.size[1] > 8 * height:
        raise WildglyphError("The picture's ink is too scattered to be one word. Give a picture for each letter.")
    painted = [
        each.moved((-each.low[0], -line.low[1]))
        .scaled(scale)
        .paint(*(math.ceil(side * scale) + 1 for side in (each.size[0], line.size[1])))
        for each in clusters
    ]
    slices = [each for index, cluster in enumerate(clusters) for each in _slices(index, cluster, painted[index], scale)]
    pictures = [Image.fromarray((each[::-1] * 255).astype(np.uint8)) for each in painted]
    outlines = []
    for group in _grouped(slices, pictures, letters, height):
        parts, scraps = [], []
        for index, run in groupby(group, lambda each: each.cluster):
            first, *_ = within = list(run)
            parts.append(Outline.joined(_between(clusters[index], first.left, within[-1].right)))
            scraps.append(bool(first.cost) or within[-1].right < clusters[index].high[0])
        least = 0.1 * sum(part.area for part in parts)  # The tip of a neighbour's tail is not this letter's.
        own = (part for part, cut in zip(parts, scraps, strict=True) if not cut or part.area > least)
        outlines.append(Outline.joined(own).slanted(slant))
    return outlines


def _clusters(pieces: list[Outline], letters: str) -> list[Outline]:
    """From left to right. A piece that lies above, below or inside a larger one goes with it."""
    clusters: list[list[Outline]] = []
    for piece in sorted(pieces, key=lambda each: -each.area):
        shares = [_shared(piece, cluster[0], 0) for cluster in clusters]
        host = clusters[int(np.argmax(shares))] if clusters else []
        # A letter may shelter under another, as an o does under a T.
        lesser = bool(host) and (piece.size[1] < 0.45 * host[0].size[1] or _shared(piece, host[0], 1) < 0.3)
        spare = len(pieces) > len(letters) or (lesser and letters.isalnum())
        if host and spare and max(shares) > (0.3 if lesser else 0.85):
            host.append(piece)
        else:
            clusters.append([piece])
    return sorted(map(Outline.joined, clusters), key=lambda cluster: cluster.centre[0])


def _slices(index: int, cluster: Outline, painted: Field, scale: float) -> list[_Slice]:
    """Cut wherever there is less ink than on either side."""
    ink = np.convolve(painted.sum(0), [0.25, 0.5, 0.25], "same") / (cluster.thickness * scale)
    strokes = np.abs(np.diff(painted, axis=0, prepend=0, append=0)).sum(0) / 2  # A join is one; a bowl is two.
    cuts = [
        column
        for column in range(5, len(ink) - 5)
        if ink[column] <= ink[column - 2 : column + 3].min() + 0.15
        and ink[column] < 0.9 * max(ink[:column].max(), ink[column:].max())
    ]
    cuts = [
        each
        for _, run in groupby(enumerate(cuts), lambda pair: pair[1] - pair[0])
        for each in _thinned([at for _, at in run])
    ]
    edges = [cluster.low[0], *(cluster.low[0] + (column + 0.5) / scale for column in cuts), cluster.high[0]]
    costs = [0, *(0.1 + 0.05 * ink[column] + 0.08 * max(0, strokes[column] - 1) for column in cuts)]
    return [_Slice(index, cluster.low[0], *sides, cost) for sides, cost in zip(pairwise(edges), costs, strict=True)]


def _thinned(columns: list[int]) -> list[int]:
    return columns[len(columns) // 2 % 4 :: 4]


def _usual_widths(letters: str, total: float) -> Points:
    """The letters' shares of a total width."""
    face = ImageFont.load_default(100)
    boxes = [face.getbbox(base_of(letter) or "o") for letter in letters]
    widths = np.array([right - left - 8 for left, _, right, _ in boxes])
    return np.asarray(widths * total / widths.sum())


def _misfit(widths: Points, usual: Points, height: float) -> Points:
    """The logarithm of how much wider than usual."""
    return np.asarray(np.log((widths + _SLACK * height) / (usual + _SLACK * height)))


def _grouped(slices: list[_Slice], painted: list[Image.Image], letters: str, height: float) -> list[list[_Slice]]:
    """The cheapest way to give each letter a run of slices: by its looks, its width, and its cuts and joins."""
    mismatch = WildglyphError(
        f"The picture's {len(painted)} separate shapes do not divide into the {len(letters)} letters of {letters!r}. "
        "Check the spelling, or give a picture for each letter."
    )
    if len(slices) > 20 * MAX_LETTERS:
        raise mismatch
    left, right, cuts, owner = np.array([(each.left, each.right, each.cost, each.cluster) for each in slices]).T
    gaps = np.append(0, np.where(np.diff(owner), 0.05 + (left[1:] - right[:-1]).clip(0) / height * 4, 0)).cumsum()
    usual = _usual_widths(letters, (right - left).sum())

    # Every run that could be a letter, by its first slice and its last.
    whole = (owner == owner[:, None]) & (cuts == 0)[:, None] & (np.append(cuts[1:], 0) == 0)
    firsts, lasts = np.nonzero(np.triu(whole | (right - left[:, None] < 1.7 * usual.max() + _SLACK * height)))
    if not len(firsts):
        raise mismatch
    read = doubts(
        [_glance(slices[first : last + 1], painted, height) for first, last in zip(firsts, lasts, strict=True)]
    )
    doubt = np.array([doubt_of(read, letter) for letter in letters])
    misfit = _misfit((right[lasts] - left[firsts]).clip(0), usual[:, None], height)
    costs = np.full((len(letters) + 1, len(slices) + 1, len(slices) + 1), np.inf)  # Between two edges of slices.
    work = cuts[firsts] + gaps[lasts] - gaps[firsts]
    costs[:-1, firsts, lasts + 1] = work + misfit**2 + _LOOKS * doubt.clip(max=_UNREAD)
    costs[-1, firsts, lasts + 1] = work + _LOOKS * read[:, :62].min(1)  # Any letter at all.
    before, after = _cheapest(costs[:-1]), _cheapest(costs[-2::-1, ::-1, ::-1].swapaxes(1, 2))[::-1, ::-1]
    if before[-1, -1] == np.inf:
        raise mismatch
    ends = (before + after).argmin(1)

    # Shapes of their own may be as strange as their author likes. If we cut or joined any, the spelling has to fit.
    paired = (owner[ends[1:] - 1] - owner[ends[:-1]] == 1) & (cuts[ends[:-1]] == 0)
    if not np.where([each == '"' for each in letters], paired, whole[ends[:-1], ends[1:] - 1]).all():
        shorter = (before[:-1] + after[1:]).min()
        longer = min((first[:, None] + costs[-1] + rest).min() for first, rest in zip(before, after, strict=True))
        if before[-1, -1] > min(shorter + _SHORTER, longer + _LONGER, _HOPELESS * len(letters)):
            raise mismatch
    return [slices[start:end] for start, end in pairwise(ends)]


def _cheapest(costs: Points) -> Points:
    """For each number of letters from none, the least that it costs to end at each edge."""
    best = [np.append(0, np.full(costs.shape[1] - 1, np.inf))]
    for cost in costs:
        best.append((best[-1][:, None] + cost).min(0))
    return np.array(best)


def _glance(run: list[_Slice], painted: list[Image.Image], height: float) -> Field:
    start, scale = min(each.left for each in run), _SURVEY / height
    canvas = Image.new("L", (math.ceil((max(each.right for each in run) - start) * scale) + 1, painted[0].height))
    for index in {each.cluster for each in run}:
        edge = next(each.edge for each in run if each.cluster == index)
        canvas.paste(255, (round((edge - start) * scale), 0), painted[index])
    return glance(canvas)


def _between(cluster: Outline, left: float, right: float) -> list[Outline]:
    if left <= cluster.low[0] and right >= cluster.high[0]:
        return [cluster]
    corner = np.array([left, cluster.low[1] - 1])
    pieces = trace(cluster.moved(-corner).paint(math.ceil(right - left), math.ceil(cluster.size[1]) + 2, 4), 0.5)
    largest = max(piece.area for piece in pieces)
    # A scrap at the cut is a neighbour's overhang.
    own = [each for each in pieces if each.area > largest / 4 or 1 < each.low[0] < each.high[0] < right - left - 1]
    return [piece.moved(corner) for piece in own]
