"""Cuts single pieces, such as a leaf or a wisp, out of a photo."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from wildglyph.engine import WildglyphError

from .footage import read_footage
from .networks import PIECE_SIDE
from .planes import blur, distance, outline, resize, turned_windows
from .recipe import Cut

_NECK = 17  # Pixels: where a solid is no thicker than twice this, it may be parted from a neighbour or a stalk.
_RIM = 0.92  # The share of the half-side at which a piece's tip lies.


def cut_pieces(cut: Cut, folder: Path) -> Tensor:
    """(marks, 5, PIECE_SIDE, PIECE_SIDE), tips up: premultiplied RGBA, and a solid's distance field or else NaN."""
    picture = read_footage(cut, folder)[:1]
    corner = picture.new_tensor((cut.crop or (0, 0))[:2])
    rows, columns = torch.arange(picture.shape[2])[:, None], torch.arange(picture.shape[3])
    windows = []
    for mark in cut.marks:
        if len(mark) < 4 or len(mark) % 3 != 1 or mark[:2] == mark[2:4]:
            raise WildglyphError(f"The mark {list(mark)} needs a centre, a tip, and three numbers for each disc.")
        x, y, tip_x, tip_y = picture.new_tensor(mark[:4]) - corner.repeat(2)
        alone = picture
        for disc in picture.new_tensor(mark[4:]).view(-1, 3):
            away = torch.hypot(*(place - at for place, at in zip((columns, rows), disc[:2] - corner, strict=True)))
            alone = alone * ((away - disc[2]) / (1 if cut.solid else 0.5 * disc[2])).clamp(0, 1)
        zoom = _RIM * PIECE_SIDE / 2 / torch.hypot(tip_x - x, tip_y - y)
        shrink = min(1, 1.2 * float(zoom))  # Turning does not filter.
        centre, angle = shrink * torch.stack([y, x])[None], -torch.atan2(tip_x - x, y - tip_y)[None]
        scale = (zoom / shrink).expand(1, 2)
        windows.append(turned_windows(resize(alone, shrink, shrink), centre, angle, scale, PIECE_SIDE, "zeros"))
    upright = torch.cat(windows).clamp(0, 1)
    pieces = _solid(upright, cut) if cut.solid else _vapour(upright, cut)
    for mark, piece in zip(cut.marks, pieces, strict=True):
        if piece[3].max() < 0.1:
            raise WildglyphError(f"There is no subject at the mark {list(mark)} in {cut.path}.")
    return pieces


def _ellipse(width: float) -> Tensor:
    """0 in the middle and 1 at the rim."""
    span = (torch.arange(PIECE_SIDE) - PIECE_SIDE / 2) / (PIECE_SIDE / 2 - 3)
    return torch.hypot(span[:, None], span / width)


def _vapour(upright: Tensor, cut: Cut) -> Tensor:
    """Toward the rim the faintest parts go first, so that a piece ends in filaments and not in a fuzzy disc."""
    window = ((1 - _ellipse(cut.width)) / cut.feather).clamp(0, 1)
    alpha = upright[:, 3:]
    kept = (alpha - (1 - window) * blur(alpha, 12)).clamp(0) * torch.sin(window * torch.pi / 2)
    return F.pad(upright * kept / alpha.clamp_min(1e-4), (0, 0, 0, 0, 0, 1), value=torch.nan)


def _solid(upright: Tensor, cut: Cut) -> Tensor:
    ellipse = _ellipse(cut.width).expand_as(upright[:, 3:])
    subject = (outline(upright[:, 3:], cut.threshold, cut.smoothing) > 0) & (ellipse < 1)
    inside = outline((subject if cut.alone else _parted(subject, ellipse)).float(), 0.5, 1.2)
    # Edges take the colour just within them: their own is mixed with the ground's.
    within = upright * (inside / 2 - 0.5).clamp(0, 1)
    within = within + 0.02 * blur(within, 2.5) + 1e-4 * blur(within, 10)
    alpha = (inside / 1.3 + 0.5).clamp(0, 1)
    return torch.cat([within / within[:, 3:].clamp_min(1e-9) * alpha, inside], 1)


def _parted(subject: Tensor, ellipse: Tensor) -> Tensor:
    """The one in the middle, without its neighbours."""
    subject = ~_spread(ellipse >= 1, ~subject, PIECE_SIDE)  # Blemishes are not holes.
    thick = distance(subject.float()) > _NECK
    ours = _spread(thick & (ellipse < 0.12), thick, PIECE_SIDE)
    theirs = thick & ~ours
    for _ in range(5 * _NECK):
        ours, theirs = _spread(ours, subject & ~theirs, 1), _spread(theirs, subject & ~ours, 1)
    return ours


def _spread(seeds: Tensor, allowed: Tensor, steps: int) -> Tensor:
    for _ in range(steps):
        wide = F.pad(seeds, (1, 1, 1, 1))
        seeds = seeds | allowed & (
            wide[..., 2:, 1:-1] | wide[..., :-2, 1:-1] | wide[..., 1:-1, 2:] | wide[..., 1:-1, :-2]
        )
    return seeds
