"""Parts what moves from a still scene, with OpenCV's GrabCut."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildglyph.engine import WildglyphError

from ..frames import Picture
from .imaging import blurred, depth, sized, snapped
from .keying import unmixed

_SIDE = 200  # GrabCut's pixels on the longer side.
_STIR = 0.035  # The least change that is not grain.
_DISTINCT = 7  # Standard deviations from the scene's colours.
_ADVICE = "Crop to the subject, give a matte that is white on it, or use one frame as a photo."


class MovingSubject:
    """Motion says where the subject may be, and which colours are the scene's. GrabCut learns both sets of colours."""

    def __init__(self, samples: list[Picture]) -> None:
        height, width = samples[0].shape[:2]
        zoom = _SIDE / max(height, width)
        self._size = max(8, round(width * zoom)), max(8, round(height * zoom))
        small = np.stack([sized(sample, self._size) for sample in samples])
        change = blurred(small.std(0).max(2), 1.5)
        moves = change > max(_STIR, 0.18 * change.max())
        reach = depth(moves) > -0.08 * _SIDE
        if moves.sum() < 30:
            raise WildglyphError(f"Nothing in the clip moves, and its ground is not plain. {_ADVICE}")
        if restless := reach.mean() > 0.9:  # As from a hand-held camera. The scene is the usual colours of quiet parts.
            quiet = small[:, change <= np.percentile(change, 25)].reshape(-1, 3)
            away = np.abs(quiet - np.median(quiet, 0)).max(1)
            oddness = _oddness(small, quiet[away <= np.percentile(away, 60)])
            seeds = (oddness > (0.7 * _DISTINCT) ** 2) & ((oddness > _DISTINCT**2).mean() > 0.003)
            reach = depth(seeds.any(0)) > -4
        else:  # Where it comes and goes, the subject is the side of the change that is less like the still scene.
            oddness = _oddness(small, small[:, ~reach].reshape(-1, 3))
            seeds = moves & (oddness > oddness.mean(0)) & (oddness > np.percentile(oddness[:, moves], 65))
        if not 0.0005 < seeds[::3].mean() < 0.7:
            raise WildglyphError(f"Everything in the clip moves, and no subject stands out from it. {_ADVICE}")
        self._labels = np.where(reach, cv2.GC_PR_BGD, cv2.GC_BGD).astype(np.uint8)
        self._models = np.zeros((1, 65)), np.zeros((1, 65))
        cv2.setRNGSeed(0)
        labels = np.where(seeds, cv2.GC_PR_FGD, self._labels).astype(np.uint8)
        self._grab(np.vstack(list(small[::3])), np.vstack(list(labels[::3])), cv2.GC_INIT_WITH_MASK)
        self._usual = np.median(samples, 0).astype(np.float32)
        toward = small[seeds].mean(0) - self._usual
        self._toward = toward / np.abs(toward).sum(2, keepdims=True).clip(0.1)
        hidden = depth(self._rough(self._usual) > 0) > -3  # Where the subject hardly ever leaves.
        self._known = sized(blurred(reach & ~hidden & (not restless), 1), (width, height))

    def cut(self, colour: Picture) -> Picture:
        """Premultiplied RGBA."""
        rough = self._rough(colour)
        zoom = len(colour) / len(rough)
        alpha = snapped(sized(blurred(rough, 0.8), (colour.shape[1], len(colour))), colour, max(1, 1.5 * zoom))
        # Faint parts have the scene's colours, but show as a change wherever the scene behind them is known.
        passing = (blurred(((colour - self._usual) * self._toward).sum(2), 0.7) - 1.5 * _STIR) / 0.35 * self._known
        return unmixed(colour, np.maximum(1.4 * alpha - 0.25, passing).clip(0, 1))

    def _rough(self, colour: Picture) -> Picture:
        return self._grab(sized(colour, self._size), self._labels.copy(), cv2.GC_EVAL_FREEZE_MODEL)

    def _grab(self, colour: Picture, labels: NDArray[np.uint8], mode: int) -> Picture:
        cv2.grabCut(np.rint(255 * colour).astype(np.uint8), labels, (0, 0, 0, 0), *self._models, 1, mode)
        return np.asarray(labels == cv2.GC_PR_FGD, np.float32)


def _oddness(frames: Picture, scene: Picture) -> Picture:
    """Each pixel's squared Mahalanobis distance from (count, 3) colours."""
    away, precision = frames - scene.mean(0), np.linalg.inv(np.cov(scene.T) + 1e-3 * np.eye(3))
    return np.asarray(((away @ precision) * away).sum(3), np.float32)
