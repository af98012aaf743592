"""Finds the separate things in a photo, with Meta's Segment Anything 2.1 (Apache 2.0)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from wildglyph.engine import WildglyphError

from ..frames import Mask, Picture
from ..hub import Hub
from ..loop import autocast
from .imaging import blurred, depth, parts, sized

MODEL = "facebook/sam2.1-hiera-tiny"
_SIDE = 1024  # The model's own.
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_ROUNDS, _POINTS = 8, 8
_SURE = 0.72  # Of the model's own guess at its overlap with the truth, times how little a threshold matters.
_LARGEST = 0.45  # Of the picture.


@dataclass(frozen=True, eq=False)
class Segment:
    mask: Mask  # At the survey's size.
    confidence: float = 1.0


Segmenter = Callable[[Picture, Picture], list[Segment]]


def segments(hub: Hub, device: torch.device, colour: Picture, interest: Picture) -> list[Segment]:
    """Asks what lies at the places of greatest `interest`, a plane of the survey's size, then at the next."""
    model, size = _model(hub, device), (interest.shape[1], len(interest))
    square = (sized(colour, (_SIDE, _SIDE)) - _MEAN) / _DEVIATION
    left, found = interest.copy(), list[Segment]()
    with torch.inference_mode(), autocast(device):
        embeddings = model.get_image_embeddings(torch.from_numpy(square).permute(2, 0, 1)[None].to(device))
        for _ in range(_ROUNDS):
            if not (points := _take(left)):
                break
            places = ((torch.tensor(points) + 0.5) / torch.tensor(size) * _SIDE)[None, :, None].to(device)
            answer = model(image_embeddings=embeddings, input_points=places)
            planes, overlaps = answer.pred_masks[0].float().cpu().numpy(), answer.iou_scores[0].float().tolist()
            for (x, y), choices, guesses in zip(points, planes, overlaps, strict=True):
                for plane, guess in zip(choices, guesses, strict=True):
                    logits = sized(plane, size)
                    confidence = guess * (logits > 1).sum() / max(1, (logits > -1).sum())
                    mask = next((part for part in parts(logits > 0, 60) if part[y, x]), None)
                    if mask is None or confidence < _SURE or mask.mean() > _LARGEST:
                        continue
                    if mask.sum() > 0.85 * (logits > 0).sum():
                        found.append(Segment(mask, float(confidence)))
                        left[depth(mask) > -2] *= 0.3 if mask.mean() < 0.06 else 0.9
    return found


def _take(left: Picture) -> list[tuple[int, int]]:
    """The (x, y) of its highest places. They are struck out, and their surroundings lowered."""
    points, (rows, columns) = list[tuple[int, int]](), np.indices(left.shape)
    while len(points) < _POINTS and left.max() > 0:
        y, x = divmod(int((left * blurred(left > 0, 2)).argmax()), left.shape[1])
        points.append((x, y))
        away = np.hypot(rows - y, columns - x)
        left *= (away > 7) * (1 - 0.6 * np.exp(-((away / 24) ** 2)))
    return points


def _model(hub: Hub, device: torch.device) -> Any:
    from transformers import Sam2Model, logging  # Here, because it takes seconds and many styles do without it.

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        folder = hub.fetch(MODEL, 156).parent
        return Sam2Model.from_pretrained(folder, config=hub.fetch(MODEL, file="config.json")).to(device).eval()
    except OSError as error:
        raise WildglyphError(f"The segmentation model {MODEL} cannot be read: {error}") from error
