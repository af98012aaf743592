"""Preview sheets."""

from pathlib import Path

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor


def save_sheet(rows: list[Tensor], path: Path) -> None:
    """Each row is a batch of masks, or of premultiplied RGBA, which every third row shows on white."""
    strips = []
    for index, row in enumerate(rows):
        colour = row.expand(-1, 3, -1, -1) if row.shape[1] == 1 else row[:, :3] + (index % 3 == 2) * (1 - row[:, 3:])
        strips.append(torch.cat(list(colour), 2))
    width = max(strip.shape[2] for strip in strips)
    sheet = torch.cat([F.pad(strip, (0, width - strip.shape[2])) for strip in strips], 1)
    Image.fromarray((sheet.clamp(0, 1) * 255).byte().permute(1, 2, 0).cpu().numpy()).save(path)
